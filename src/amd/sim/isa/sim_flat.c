/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The addressing of flat, global and scratch instructions.
 *
 * src[0] is the address in VGPRs, and src[1] the one in SGPRs.
 */

#include "sim_access.h"

static ALWAYS_INLINE void
find_addresses(const struct sim_wave *wave, const struct sim_inst *inst, uint64_t *restrict va)
{
   const uint32_t *low = wave->vgprs[inst->src[0].reg];
   const uint64_t base = sim_read64(wave, &inst->src[1]) + inst->access.offset[0];

   /* With an address in SGPRs, the VGPR is a 32-bit offset. */
   const uint32_t high_mask = inst->src[1].reg == SIM_ZERO ? UINT32_MAX : 0;
   const uint32_t *high = high_mask ? low + SIM_MAX_LANES : low;

   for (size_t lane = 0; lane < SIM_MAX_LANES; lane++)
      va[lane] = base + (low[lane] | (uint64_t)(high[lane] & high_mask) << 32);
}

SIM_VECTORIZED static void
execute_global(struct sim_wave *wave, const struct sim_inst *inst)
{
   uint64_t va[SIM_MAX_LANES];

   find_addresses(wave, inst, va);
   sim_access_global(wave, &inst->access, sim_exec(wave), va);
   sim_issue(wave, sim_vector_queue(wave, &inst->access), sim_exec(wave));
}

static void
access_private(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
               const uint32_t *offsets, uint32_t offset)
{
   /* There FLAT_SCRATCH is an offset from a base in a register that no packet sets. */
   if (wave->gfx_level == GFX8)
      sim_fault("flat access to scratch is not simulated on GFX8");
   if (wave->sgprs[SIM_FLAT_SCRATCH + 1] == SIM_POISON)
      sim_fault("flat access to scratch, and FLAT_SCRATCH was never given an address");
   sim_access_scratch(wave, access, lanes, sim_sgpr_pair(wave, SIM_FLAT_SCRATCH), 0, offsets,
                      offset);
}

static void
execute_scratch(struct sim_wave *wave, const struct sim_inst *inst)
{
   access_private(wave, &inst->access, sim_exec(wave),
                  inst->src[0].is_vgpr ? wave->vgprs[inst->src[0].reg] : NULL,
                  sim_read32(wave, &inst->src[1]) + inst->access.offset[0]);
   sim_issue(wave, sim_vector_queue(wave, &inst->access), sim_exec(wave));
}

SIM_VECTORIZED static void
execute_flat(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint64_t exec = sim_exec(wave);
   uint64_t va[SIM_MAX_LANES], shared = 0, private = 0;
   uint32_t offsets[SIM_MAX_LANES];

   find_addresses(wave, inst, va);
   for (size_t lane = 0; lane < SIM_MAX_LANES; lane++) {
      shared |= (uint64_t)(va[lane] >> 32 == SIM_SHARED_APERTURE >> 32) << lane;
      private |= (uint64_t)(va[lane] >> 32 == SIM_PRIVATE_APERTURE >> 32) << lane;
      offsets[lane] = va[lane];
   }

   if (exec & shared)
      sim_access_lds(wave, &inst->access, exec & shared, offsets);
   if (exec & private)
      access_private(wave, &inst->access, exec & private, offsets, 0);
   sim_access_global(wave, &inst->access, exec & ~shared & ~private, va);

   /* A flat access counts as both kinds, and a lane's result comes back the way that it went. From
    * GFX10 the way that no lane took still keeps its place in its queue; before, it may finish at
    * once ("Ordering" under "FLAT" in the manuals; LLVM's hasFlatLgkmVMemCountInOrder).
    */
   const bool in_order = wave->gfx_level >= GFX10;
   if (in_order || exec & shared)
      sim_issue(wave, SIM_QUEUE_LDS, exec & shared);
   if (in_order || exec & ~shared || !exec)
      sim_issue(wave, sim_vector_queue(wave, &inst->access), exec & ~shared);
}

/* These two follow "VMEM Policies for Writeback and Invalidate Ops" in the RDNA 4 manual. The
 * first takes a place among the loads, and the second among the stores.
 */
static void
execute_invalidate(struct sim_wave *wave, const struct sim_inst *inst)
{
   if (inst->access.glc)
      sim_cache_invalidate(wave->memory, wave->vector_caches.near);
   if (inst->access.has_system_scope)
      sim_cache_operate(wave->memory, SIM_INVALIDATE_L2);
   sim_issue(wave, SIM_QUEUE_VECTOR, 0);
}

/* Stores have gone as far as L2 already (LLVM's SIGfx12CacheControl::insertRelease). */
static void
execute_write_back(struct sim_wave *wave, const struct sim_inst *inst)
{
   if (inst->access.has_system_scope)
      sim_cache_operate(wave->memory, SIM_WRITE_BACK_L2);
   sim_issue(wave, SIM_QUEUE_STORE, 0);
}

bool
sim_bind_flat(struct sim_asm *line, struct sim_inst *inst)
{
   struct sim_access *access = &inst->access;
   const char *name;
   unsigned next = 0;

   if (sim_asm_is(line, "global_inv global_wb")) {
      inst->execute = sim_asm_is(line, "global_inv") ? execute_invalidate : execute_write_back;
      sim_bind_cache_policy(line, access);
      line->returns_later = false;
      return true;
   }

   if ((name = sim_after(line->mnemonic, "global_")))
      inst->execute = execute_global;
   else if ((name = sim_after(line->mnemonic, "scratch_")))
      inst->execute = execute_scratch;
   else if ((name = sim_after(line->mnemonic, "flat_")))
      inst->execute = execute_flat;
   if (!name || !sim_parse_access(name, access))
      return false;

   sim_bind_cache_policy(line, access);
   access->offset[0] = sim_asm_number(line, "offset", 0);

   if (access->kind == SIM_LOAD || access->returns)
      access->dst = line->operands[next++].reg;
   inst->src[0] = sim_asm_source(line, next++, SIM_U32);
   if (access->kind != SIM_LOAD) {
      const struct sim_asm_operand *data = &line->operands[next++];
      access->data[0] = data->reg;
      access->data[1] = data->reg + data->num_regs - DIV_ROUND_UP(access->size_B, 4);
   }
   inst->src[1] = sim_asm_source(line, next, SIM_U64);
   return true;
}
