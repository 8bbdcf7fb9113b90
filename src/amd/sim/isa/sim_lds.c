/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The local data share. */

#include "sim_access.h"

/* GFX8 also takes M0 as a limit. */
static unsigned
lds_limit_B(const struct sim_wave *wave)
{
   return MIN2(wave->group->dispatch->lds_B,
               wave->gfx_level == GFX8 ? wave->sgprs[SIM_M0] : UINT32_MAX);
}

static ALWAYS_INLINE void
check_in_range(uint32_t offset, unsigned size_B, unsigned limit_B)
{
   if (unlikely((uint64_t)offset + size_B > limit_B))
      sim_fault("LDS offset %u is beyond the %u bytes that the group was given", offset, limit_B);
}

static ALWAYS_INLINE void
access_lanes(unsigned size_B, struct sim_wave *wave, const struct sim_access *access,
             uint64_t lanes, const uint32_t *offsets)
{
   const uint32_t *data = wave->vgprs[access->data[0]];
   uint32_t *dst = wave->vgprs[access->dst];
   const enum sim_access_kind kind = access->kind;
   const unsigned limit_B = lds_limit_B(wave);

   sim_foreach_lane (lane, lanes) {
      check_in_range(offsets[lane], size_B, limit_B);

      uint8_t *at = wave->group->lds + offsets[lane];
      if (kind == SIM_LOAD) {
         sim_load_lane(access, size_B, dst + lane, at);
      } else if (kind == SIM_STORE) {
         sim_store_lane(access, size_B, data + lane, at);
      } else if (size_B == 4 || size_B == 8) {
         uint64_t old = 0;
         memcpy(&old, at, size_B);
         memcpy(at, &(uint64_t){sim_atomic_result(wave, access, lane, old)}, size_B);
         if (access->returns)
            sim_load_lane(access, size_B, dst + lane, (const uint8_t *)&old);
      }
   }
}

void
sim_access_lds(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
               const uint32_t *offsets)
{
   wave->credit -= access->kind == SIM_ATOMIC ? SIM_ATOMIC_CREDIT : 1;
   sim_order_lds(wave, access, lanes, offsets);
   sim_watch_access(wave, SIM_SPACE_LDS, access, lanes);
   SIM_WITH_SIZE(access->size_B, access_lanes, wave, access, lanes, offsets);
}

static void
find_offsets(const struct sim_wave *wave, const struct sim_inst *inst, unsigned index,
             uint32_t *restrict offsets)
{
   const uint32_t *addresses = wave->vgprs[inst->src[0].reg];
   const uint32_t offset = inst->access.offset[index];

   for (unsigned lane = 0; lane < SIM_MAX_LANES; lane++)
      offsets[lane] = addresses[lane] + offset;
}

static void
execute_single(struct sim_wave *wave, const struct sim_inst *inst)
{
   uint32_t offsets[SIM_MAX_LANES];

   find_offsets(wave, inst, 0, offsets);
   sim_access_lds(wave, &inst->access, sim_exec(wave), offsets);
   sim_issue(wave, SIM_QUEUE_LDS, sim_exec(wave));
}

/* Each lane reads both places before it writes either, and its result may overwrite its data. */
static void
exchange_two(struct sim_wave *wave, const struct sim_access *access,
             uint32_t offsets[2][SIM_MAX_LANES])
{
   const unsigned size_B = access->size_B;
   uint8_t *lds = wave->group->lds;

   wave->credit -= SIM_ATOMIC_CREDIT;
   sim_foreach_lane (lane, sim_exec(wave)) {
      uint8_t old[16];

      for (unsigned i = 0; i < 2; i++) {
         check_in_range(offsets[i][lane], size_B, lds_limit_B(wave));
         memcpy(old + i * size_B, lds + offsets[i][lane], size_B);
      }
      for (unsigned i = 0; i < 2; i++)
         sim_store_lane(access, size_B, &wave->vgprs[access->data[i]][lane],
                        lds + offsets[i][lane]);
      sim_load_lane(access, 2 * size_B, &wave->vgprs[access->dst][lane], old);
   }
}

static void
execute_double(struct sim_wave *wave, const struct sim_inst *inst)
{
   struct sim_access second = inst->access;
   uint32_t offsets[2][SIM_MAX_LANES];

   second.dst += second.size_B / 4;
   second.data[0] = second.data[1];
   find_offsets(wave, inst, 0, offsets[0]);
   find_offsets(wave, inst, 1, offsets[1]);

   if (second.kind == SIM_ATOMIC) {
      exchange_two(wave, &inst->access, offsets);
   } else {
      sim_access_lds(wave, &inst->access, sim_exec(wave), offsets[0]);
      sim_access_lds(wave, &second, sim_exec(wave), offsets[1]);
   }
   sim_issue(wave, SIM_QUEUE_LDS, sim_exec(wave));
}

bool
sim_bind_lds(struct sim_asm *line, struct sim_inst *inst)
{
   const char *name = sim_after(line->mnemonic, "ds_");
   struct sim_access *access = &inst->access;
   unsigned next = 0;

   if (!name || !sim_parse_access(name, access))
      return false;

   line->returns_later = access->kind == SIM_LOAD || access->returns;
   if (line->returns_later)
      access->dst = line->operands[next++].reg;
   inst->src[0] = sim_asm_source(line, next++, SIM_U32);

   /* ds_cmpst has the value to compare first, unlike every other compare-and-swap. */
   const bool swapped = sim_after(name, "cmpst_");
   access->data[swapped] = line->operands[next].reg;
   access->data[!swapped] = line->operands[next + 1].reg;

   if (!sim_after(name, "read2") && !sim_after(name, "write2") && !sim_after(name, "wrxchg2") &&
       !strstr(name, "2addr")) {
      access->offset[0] = sim_asm_number(line, "offset", 0);
      inst->execute = execute_single;
      return true;
   }

   const unsigned unit_B =
      access->size_B * (strstr(name, "st64") || strstr(name, "stride64") ? 64 : 1);
   access->offset[0] = sim_asm_number(line, "offset0", 0) * unit_B;
   access->offset[1] = sim_asm_number(line, "offset1", 0) * unit_B;
   inst->execute = execute_double;
   return true;
}
