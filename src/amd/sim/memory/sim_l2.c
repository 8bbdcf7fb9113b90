/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What L2 keeps of memory that something else has changed.
 *
 * Neither the host nor, on GFX8 and GFX12, the command processor writes through L2. A driver must
 * invalidate it before a shader loads what they wrote (radeonsi's si_begin_new_gfx_cs and
 * si_query_hw_get_result_resource). A load that could find an old line there is reported.
 */

#include "util/ralloc.h"
#include "util/u_atomic.h"

#include "sim_memory.h"

/* The end of a job copies at most this many pages, to keep it cheap. */
#define MAX_COPIES 16

/* On GFX8 some packets can ask to go through L2. From GFX9 every access does, whatever its packet
 * says. On GFX12 none does, as the command processor is wired to the memory side of L2 (Mesa's
 * cp_sdma_ge_use_system_memory_scope; CacheCoherBypassGl2AccessMask in PAL's gfx12Barrier.cpp).
 */
bool
sim_cp_uses_l2(const struct sim_chip *chip, bool asks_for_l2)
{
   return chip->gfx_level == GFX8 ? asks_for_l2 : chip->gfx_level < GFX12;
}

/* The rings share L2, and we do not follow what the others do to it. */
static void
take_over(struct sim_memory *memory)
{
   if (p_atomic_xchg(&memory->chip->last_l2_user, (const void *)memory) != memory)
      memory->l2_generation++;
}

static uint32_t
dword_of(const struct sim_page *page, unsigned index)
{
   /* The host may be writing to a part of the page that no job uses. */
   return __atomic_load_n((const uint32_t *)page->data + index, __ATOMIC_RELAXED);
}

static void
mark(struct sim_page *page, unsigned line, uint32_t dwords)
{
   if (!page->any_behind_l2)
      memset(page->behind_l2, 0, sizeof(page->behind_l2));
   page->any_behind_l2 = true;
   page->behind_l2[line] |= dwords;
}

void
sim_l2_begin_job(struct sim_memory *memory)
{
   take_over(memory);
}

/* We do not see the host write. So we copy pages as the GPU goes idle, and compare them later. */
void
sim_l2_end_job(struct sim_memory *memory, const struct sim_address_space *space)
{
   take_over(memory);

   for (unsigned i = 0, num_copies = 0; i < SIM_TLB_ENTRIES && num_copies < MAX_COPIES; i++) {
      struct sim_page *page = space->tlb[i];
      if (!page || page->l2_generation != memory->l2_generation)
         continue;

      if (!page->l2_copy)
         page->l2_copy = sim_check_alloc(ralloc_size(page, SIM_PAGE_B));
      for (unsigned j = 0; j < SIM_PAGE_B / 4; j++)
         page->l2_copy[j] = dword_of(page, j);
      page->has_l2_copy = true;
      num_copies++;
   }
}

/* This comes before a job's first access to the page, so any difference is the host's doing. */
void
sim_l2_find_host_writes(const struct sim_memory *memory, struct sim_page *page)
{
   const unsigned line_dw = SIM_LINE_B / 4;

   if (page->has_l2_copy && page->l2_generation == memory->l2_generation) {
      for (unsigned i = 0; i < SIM_PAGE_B / 4; i++) {
         if (page->l2_copy[i] != dword_of(page, i))
            mark(page, i / line_dw, 1u << i % line_dw);
      }
   }
   page->has_l2_copy = false;
}

void
sim_l2_write(const struct sim_memory *memory, struct sim_page *page, uint64_t va, uint32_t dwords,
             bool through_l2)
{
   const unsigned line = va % SIM_PAGE_B / SIM_LINE_B;

   if (through_l2 || sim_is_uncached(page))
      page->behind_l2[line] &= ~dwords;
   else if (page->l2_generation == memory->l2_generation)
      mark(page, line, dwords);
}
