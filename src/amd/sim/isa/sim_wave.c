/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A wave's first state, and the loop that runs its instructions. */

#include <stdio.h>

#include "util/ralloc.h"

#include "sim_disassemble.h"
#include "sim_source.h"
#include "sim_wait.h"
#include "sim_watch.h"

/* A wave that touches no shared memory still has to let the timeout be noticed. */
#define MAX_TURN_INSTRUCTIONS 4096

#define MAX_INSTRUCTION_B (SIM_MAX_INST_WORDS * sizeof(uint32_t))

/* The size is here too, so that finding the next entry takes one load. */
struct sim_code_entry {
   const struct sim_inst *inst; /* NULL until it is fetched */
   size_t size_dw;
};

void
sim_wave_set_mode(struct sim_wave *wave, uint32_t mode)
{
   const unsigned single = BITFIELD_BIT(SIM_F32);
   const unsigned others = BITFIELD_BIT(SIM_F16) | BITFIELD_BIT(SIM_F64);

   /* GFX12 has neither of these bits ("MODE register" in the RDNA 4 manual). */
   wave->mode = wave->gfx_level >= GFX12 ? mode & ~(SIM_MODE_DX10_CLAMP | SIM_MODE_IEEE) : mode;
   wave->flush_inputs = (mode & 0x10 ? 0 : single) | (mode & 0x40 ? 0 : others);
   wave->flush_outputs = (mode & 0x20 ? 0 : single) | (mode & 0x80 ? 0 : others);
   if (mode & SIM_MODE_ROUND)
      sim_fault("rounding other than to nearest even is not simulated");
}

/* Before GFX12 the ids follow the user SGPRs. Returns the SGPR after them. */
static unsigned
init_ids(struct sim_wave *wave, uint32_t rsrc2, unsigned num_waves)
{
   unsigned next = G_00B84C_USER_SGPR(rsrc2);

   if (G_00B84C_TGID_X_EN(rsrc2))
      wave->sgprs[next++] = wave->group->id[0];
   if (G_00B84C_TGID_Y_EN(rsrc2))
      wave->sgprs[next++] = wave->group->id[1];
   if (G_00B84C_TGID_Z_EN(rsrc2))
      wave->sgprs[next++] = wave->group->id[2];
   if (G_00B84C_TG_SIZE_EN(rsrc2)) {
      const uint32_t index = wave->index_in_group;
      wave->sgprs[next++] =
         (uint32_t)(index == 0) << 31 | index << (wave->gfx_level >= GFX10_3 ? 20 : 6) | num_waves;
   }
   return next;
}

/* GFX12 has them in the trap handler's registers. */
static unsigned
init_gfx12_ids(struct sim_wave *wave, uint32_t rsrc2, unsigned num_waves)
{
   const uint32_t *id = wave->group->id;
   const bool has_yz = G_00B84C_TGID_Y_EN(rsrc2) || G_00B84C_TGID_Z_EN(rsrc2);
   unsigned next = G_00B84C_USER_SGPR(rsrc2);

   if (has_yz)
      wave->sgprs[SIM_TTMP + 7] = (id[1] & 0xffff) | (G_00B84C_TGID_Z_EN(rsrc2) ? id[2] << 16 : 0);
   wave->sgprs[SIM_TTMP + 8] = has_yz << 30 | wave->index_in_group << 25;
   wave->sgprs[SIM_TTMP + 9] = id[0];
   if (G_00B84C_TG_SIZE_EN(rsrc2))
      wave->sgprs[next++] = num_waves;
   return next;
}

/* "Initial Wave State" in the ISA manuals. */
static void
init_sgprs(struct sim_wave *wave, unsigned group_threads)
{
   const struct sim_dispatch *dispatch = wave->group->dispatch;
   const uint32_t rsrc2 = dispatch->rsrc2;
   const unsigned num_waves = DIV_ROUND_UP(group_threads, wave->size);

   sim_fill(wave->sgprs, SIM_POISON, SIM_SCC);
   sim_fill(&wave->sgprs[SIM_SCC], 0, SIM_NUM_SGPRS - SIM_SCC);
   memcpy(wave->sgprs, dispatch->user_sgprs, G_00B84C_USER_SGPR(rsrc2) * 4);

   const unsigned next = wave->gfx_level >= GFX12 ? init_gfx12_ids(wave, rsrc2, num_waves)
                                                  : init_ids(wave, rsrc2, num_waves);

   if (wave->gfx_level >= GFX11)
      sim_set_sgpr_pair(wave, SIM_FLAT_SCRATCH, dispatch->scratch_va + wave->scratch_offset);
   else if (G_00B84C_SCRATCH_EN(rsrc2))
      wave->sgprs[next] = wave->scratch_offset;

   const unsigned num_lanes = MIN2(group_threads - wave->index_in_group * wave->size, wave->size);
   sim_set_sgpr_pair(wave, SIM_EXEC, BITFIELD64_MASK(num_lanes));
}

/* Turns the place that a thread would have in rows into the one that it has in tiles. No source
 * gives the order within a tile, so we take rows there.
 */
static uint32_t
tile_ids(uint32_t x, uint32_t y, const uint32_t tile[2], unsigned width)
{
   const unsigned in_band = y % tile[1] * width + x, tile_threads = tile[0] * tile[1];
   const unsigned in_tile = in_band % tile_threads;

   return (in_band / tile_threads * tile[0] + in_tile % tile[0]) |
          (y - y % tile[1] + in_tile / tile[0]) << 10;
}

SIM_VECTORIZED static void
init_vgprs(struct sim_wave *wave, const uint32_t group_size[3])
{
   const unsigned dimensions = G_00B84C_TIDIG_COMP_CNT(wave->group->dispatch->rsrc2) + 1;
   const unsigned first = wave->index_in_group * wave->size;
   const unsigned num_lanes = util_last_bit64(sim_exec(wave));

   sim_fill(wave->vgprs[0], SIM_POISON, wave->num_vgprs * SIM_MAX_LANES);

   if (dimensions == 1 && group_size[1] * group_size[2] == 1) {
      for (unsigned lane = 0; lane < num_lanes; lane++)
         wave->vgprs[0][lane] = first + lane;
      return;
   }

   /* A partial group at the edge of the grid may not be made of whole tiles. */
   const uint32_t *tile = wave->group->dispatch->tile;
   const bool is_tiled = tile[1] > 1 && !(group_size[0] % tile[0]) && !(group_size[1] % tile[1]);

   uint32_t x = first % group_size[0];
   uint32_t y = first / group_size[0] % group_size[1];
   uint32_t z = first / group_size[0] / group_size[1];
   for (unsigned lane = 0; lane < num_lanes; lane++) {
      if (wave->gfx_level >= GFX11) {
         const uint32_t xy = is_tiled ? tile_ids(x, y, tile, group_size[0]) : x | y << 10;
         wave->vgprs[0][lane] = (xy | z << 20) & BITFIELD_MASK(10 * MIN2(dimensions, 3));
      } else {
         wave->vgprs[0][lane] = x;
         wave->vgprs[1][lane] = dimensions > 1 ? y : SIM_POISON;
         wave->vgprs[2][lane] = dimensions > 2 ? z : SIM_POISON;
      }

      if (++x == group_size[0]) {
         x = 0;
         if (++y == group_size[1])
            y = 0, z++;
      }
   }
}

void
sim_wave_start(struct sim_wave *wave, const uint32_t group_size[3])
{
   const struct sim_dispatch *dispatch = wave->group->dispatch;

   wave->pc = dispatch->code_va;
   wave->inst = NULL;
   wave->size = dispatch->wave_size;
   wave->num_vgprs = dispatch->num_vgprs;
   wave->index_vgprs = false;
   wave->scratch = (struct sim_scratch){0};
   sim_waits_reset(wave);
   sim_wave_set_mode(wave, G_00B848_FLOAT_MODE(dispatch->rsrc1) |
                              (G_00B848_DX10_CLAMP(dispatch->rsrc1) ? SIM_MODE_DX10_CLAMP : 0) |
                              (G_00B848_IEEE_MODE(dispatch->rsrc1) ? SIM_MODE_IEEE : 0));
   init_sgprs(wave, group_size[0] * group_size[1] * group_size[2]);
   init_vgprs(wave, group_size);
   sim_watch_start(wave);
}

static ATTRIBUTE_NOINLINE const struct sim_inst *
fetch(struct sim_wave *wave)
{
   uint32_t words[MAX_INSTRUCTION_B / 4];
   unsigned size_B = sizeof(words);

   /* The buffer may end before the longest instruction would. */
   if (wave->pc % SIM_PAGE_B + size_B > SIM_PAGE_B) {
      const struct sim_range *range =
         sim_find_range(wave->memory, wave->pc, AMDGPU_VM_PAGE_EXECUTABLE);
      size_B = MIN2(size_B, range->va + range->size_B - (wave->pc & SIM_VA_MASK));
   }
   sim_memory_read(wave->memory, wave->pc, words, size_B);
   return sim_decode(wave->shaders->decoder, words, size_B / 4, wave->size);
}

/* Finds the instruction at the PC in the instruction cache, and fetches it on a miss. */
static const struct sim_code_entry *
look_up(struct sim_wave *wave)
{
   struct sim_memory *memory = wave->memory;
   struct sim_page *page = sim_translate(wave->memory, wave->pc, AMDGPU_VM_PAGE_EXECUTABLE);

   if (unlikely(page->code_generation != memory->code_generation)) {
      /* A wave that runs off the page comes to an entry that is always empty. */
      const size_t size = (SIM_PAGE_B + MAX_INSTRUCTION_B) / 4 * sizeof(struct sim_code_entry);
      if (!page->code)
         page->code = sim_check_alloc(ralloc_size(page, size));
      memset(page->code, 0, size);
      page->code_generation = memory->code_generation;
   }

   struct sim_code_entry *entry = (struct sim_code_entry *)page->code + wave->pc % SIM_PAGE_B / 4;
   if (unlikely(!entry->inst)) {
      entry->inst = fetch(wave);
      entry->size_dw = entry->inst->size_B / 4;
   }
   return entry;
}

static ALWAYS_INLINE void
run(struct sim_wave *wave, bool is_watched)
{
   unsigned count = 0;

   wave->shaders->running = wave;
   const struct sim_code_entry *entry = look_up(wave);
   uint64_t pc = wave->pc;

   while (true) {
      const struct sim_inst *inst = entry->inst;
      const uint64_t next_pc = pc + entry->size_dw * 4;

      wave->inst = inst;
      wave->inst_va = pc;
      wave->pc = next_pc;
      if (unlikely(inst->num_vgprs > wave->num_vgprs)) {
         sim_fault("v%u is beyond the %u VGPRs that the dispatch allocated", inst->num_vgprs - 1,
                   wave->num_vgprs);
      }
      if (inst->register_filter & wave->waits.filter)
         sim_check_registers(wave, inst);
      if (is_watched) {
         sim_watcher.instruction(&wave->watched, pc,
                                 inst->num_vgprs ? (int)util_bitcount64(sim_exec(wave)) : -1);
      }
      inst->execute(wave, inst);
      if (++count == MAX_TURN_INSTRUCTIONS || wave->credit <= 0)
         break;

      entry += entry->size_dw;
      if (likely(wave->pc == next_pc && entry->inst)) {
         pc = next_pc;
      } else {
         entry = look_up(wave);
         pc = wave->pc;
      }
   }
   wave->shaders->running = NULL;

   wave->shaders->stats.wave_instructions += count;
   wave->shaders->timer.ns += count * SIM_INSTRUCTION_NS;
}

/* The loop is built twice, so that it loses no time when nobody watches. */
void
sim_wave_run(struct sim_wave *wave)
{
   if (unlikely(sim_watcher.instruction))
      run(wave, true);
   else
      run(wave, false);
}

/* Whether the instruction reads a register that nothing has written, or a copy of one. */
static bool
reads_poison(const struct sim_wave *wave, const struct sim_inst *inst)
{
   for (unsigned i = 0; i < inst->num_registers; i++) {
      const struct sim_registers registers = inst->registers[i];

      for (unsigned reg = registers.first; reg < registers.first + registers.count; reg++) {
         u_foreach_bit64 (lane, registers.is_vgpr ? sim_exec(wave) : 1) {
            if ((registers.is_vgpr ? wave->vgprs[reg][lane] : wave->sgprs[reg]) == SIM_POISON)
               return true;
         }
      }
   }
   return false;
}

void
sim_wave_describe(const struct sim_wave *wave)
{
   const struct sim_dispatch *dispatch = wave->group->dispatch;

   if (wave->inst) {
      sim_log("  at 0x%" PRIx64 ": %s", wave->inst_va, wave->inst->text);
      sim_describe_source(wave->memory->space, wave->inst_va);
   }
   sim_log("  in wave %u of group (%u, %u, %u), with exec 0x%" PRIx64, wave->index_in_group,
           wave->group->id[0], wave->group->id[1], wave->group->id[2], sim_exec(wave));
   sim_log("  of the shader at 0x%" PRIx64 ", dispatched by the packet at 0x%" PRIx64,
           dispatch->code_va, dispatch->packet_va);

   /* LLVM asks for user SGPRs that it never reads, so most waves have some that are unset. */
   char names[SIM_MAX_USER_SGPRS * 4 + 1] = "";
   u_foreach_bit (i, dispatch->unset_user_sgprs)
      snprintf(names + strlen(names), sizeof(names) - strlen(names), " s%u", i);
   if (names[0] && wave->inst && reads_poison(wave, wave->inst))
      sim_log("  whose user SGPRs%s were never set, and began as 0x%x", names, SIM_POISON);
}
