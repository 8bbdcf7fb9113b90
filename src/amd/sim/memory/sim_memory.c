/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Address translation within a job's buffer list, and the writes that are hidden from some. */

#include "sim_memory.h"

#include "util/hash_table.h"
#include "util/ralloc.h"

/* Forgets every page, and empties the caches. No job may be in flight. */
void
sim_memory_reset(struct sim_memory *memory)
{
   sim_memory_finish(memory);
   memory->pages = sim_check_alloc(_mesa_hash_table_u64_create(NULL));
   memory->num_pages = 0;
   sim_cache_operate(memory, ~0u);
}

void
sim_memory_finish(struct sim_memory *memory)
{
   ralloc_free(memory->pages);
}

static int
compare_va_with_range(const void *key, const void *element)
{
   const uint64_t va = *(const uint64_t *)key;
   const struct sim_range *range = element;
   return va < range->va ? -1 : va - range->va >= range->size_B;
}

const struct sim_range *
sim_find_range(struct sim_memory *memory, uint64_t va, uint32_t access)
{
   const char *verb = access == AMDGPU_VM_PAGE_WRITEABLE    ? "write to"
                      : access == AMDGPU_VM_PAGE_EXECUTABLE ? "instruction fetch from"
                                                            : "read of";
   const struct util_dynarray *ranges = &memory->space->ranges;
   const uint64_t key = va & SIM_VA_MASK;

   /* The bits above the 48 that are translated are all clear or all set. */
   if (va != key && va != (key | ~SIM_VA_MASK))
      sim_fault("%s 0x%" PRIx64 ", which is not a valid address", verb, va);

   const struct sim_range *range = !ranges->size
                                      ? NULL
                                      : bsearch(&key, ranges->data, ranges->size / sizeof(*range),
                                                sizeof(*range), compare_va_with_range);
   if (!range) {
      sim_fault("%s 0x%" PRIx64 ", %s", verb, va,
                memory->space->is_mapped(memory->space, key)
                   ? "whose buffer is not in the submission's list"
                   : "which is not mapped");
   }
   if (!(range->flags & access)) {
      sim_fault("%s 0x%" PRIx64 ", which is %s", verb, va,
                access == AMDGPU_VM_PAGE_WRITEABLE ? "read-only" : "not mapped for that");
   }
   return range;
}

static ATTRIBUTE_NOINLINE struct sim_page *
walk(struct sim_memory *memory, uint64_t va, uint32_t access)
{
   const struct sim_range *range = sim_find_range(memory, va, access);
   const uint64_t page_va = va & SIM_VA_MASK & -SIM_PAGE_B;

   struct sim_page *page = _mesa_hash_table_u64_search(memory->pages, page_va);
   if (!page) {
      page = sim_check_alloc(rzalloc(memory->pages, struct sim_page));
      _mesa_hash_table_u64_insert(memory->pages, page_va, page);
      memory->num_pages++;
   }

   /* The address may have belonged to another buffer in an earlier job. */
   const uint8_t *data = range->storage->data + range->offset + (page_va - range->va);
   if (page->storage_id != range->storage->id || page->data != data) {
      *page = (struct sim_page){
         .data = sim_range_data(range, page_va, SIM_PAGE_B),
         .storage_id = range->storage->id,
         .is_system = range->storage->is_system,
         .hazard_time = memory->hazard_time,
         .epoch = memory->epoch,
         .l2_copy = page->l2_copy,
         .kept = page->kept,
         .code = page->code,
         .code_generation = page->code_generation,
      };
   }
   sim_l2_find_host_writes(memory, page);
   page->flags = range->flags;
   page->va = va & -SIM_PAGE_B;
   return page;
}

struct sim_page *
sim_translate(struct sim_memory *memory, uint64_t va, uint32_t access)
{
   /* Large buffers are well aligned, so the higher bits help to keep them apart. */
   const uint64_t number = va / SIM_PAGE_B;
   struct sim_page **entry = &memory->space->tlb[(number + (number >> 9) * 37) % SIM_TLB_ENTRIES];

   if (unlikely(!*entry || (*entry)->va != number * SIM_PAGE_B || !((*entry)->flags & access)))
      *entry = walk(memory, va, access);
   memory->saw_system_memory |= (*entry)->is_system;
   return *entry;
}

/* Pages learn of this, and of sim_end_hazard, when they are next used. */
void
sim_end_epoch(struct sim_memory *memory)
{
   memory->hazard_time++;
   memory->epoch++;
}

void
sim_end_hazard(struct sim_memory *memory, enum sim_hazard hazard)
{
   memory->hazard_time++;
   if (hazard == SIM_READ_AHEAD)
      memory->refetch_time = memory->hazard_time;
   else
      memory->write_back_time = memory->hazard_time;
}

static ATTRIBUTE_NOINLINE void
catch_up(const struct sim_memory *memory, struct sim_page *page)
{
   const uint64_t line = 0xffff;
   uint64_t keep = 0, age = 0;

   if (memory->refetch_time <= page->hazard_time)
      keep |= line << SIM_READ_AHEAD;
   if (memory->write_back_time <= page->hazard_time)
      keep |= line << SIM_IN_L2;
   if (memory->epoch == page->epoch)
      keep |= line << SIM_THIS_EPOCH | line << SIM_LAST_EPOCH;
   if (memory->epoch == page->epoch + 1)
      age = line << SIM_THIS_EPOCH;

   for (unsigned i = 0; i < SIM_LINES_PER_PAGE; i++) {
      const uint64_t hidden = page->hidden[i];
      page->hidden[i] = (hidden & keep) | (hidden & age) << (SIM_LAST_EPOCH - SIM_THIS_EPOCH);
   }
   page->hazard_time = memory->hazard_time;
   page->epoch = memory->epoch;
}

uint64_t *
sim_hidden_dwords(struct sim_memory *memory, struct sim_page *page, uint64_t va)
{
   if (unlikely(page->hazard_time != memory->hazard_time))
      catch_up(memory, page);
   return &page->hidden[va % SIM_PAGE_B / SIM_LINE_B];
}

bool
sim_is_hidden(struct sim_memory *memory, uint64_t va, enum sim_hazard hazard)
{
   struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_READABLE);
   return *sim_hidden_dwords(memory, page, va) >> hazard >> (va % SIM_LINE_B / 4) & 1;
}

void
sim_memory_read(struct sim_memory *memory, uint64_t va, void *data, uint64_t size_B)
{
   for (uint64_t done = 0, step; done < size_B; done += step, va += step) {
      const struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_READABLE);
      step = MIN2(size_B - done, SIM_PAGE_B - va % SIM_PAGE_B);
      memcpy((uint8_t *)data + done, page->data + va % SIM_PAGE_B, step);
   }
}

/* Comes before a write that the CP may have read ahead of, if AMDGPU_SIM_STALE is set. */
void
sim_keep_stale(const struct sim_memory *memory, struct sim_page *page)
{
   if (page->kept_job == memory->job ||
       (sim_options.staleness == SIM_STALE_ENTERED && page->fetched_job != memory->job))
      return;

   if (!page->kept)
      page->kept = sim_check_alloc(ralloc_size(page, SIM_PAGE_B));
   memcpy(page->kept, page->data, SIM_PAGE_B);
   page->kept_job = memory->job;
}

/* Reads commands. */
void
sim_memory_fetch(struct sim_memory *memory, uint64_t va, uint32_t *dwords, unsigned count)
{
   for (unsigned i = 0; i < count; i++, va += 4) {
      struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_READABLE);
      const uint8_t *data = page->kept_job == memory->job ? page->kept : page->data;

      memcpy(&dwords[i], data + va % SIM_PAGE_B, 4);
      page->fetched_job = memory->job;
   }
}

/* A write of the command processor, behind the shaders' caches. `hazards` has bit N set for each
 * enum sim_hazard N, and SIM_IN_L2 says that the packet asks to go through L2.
 */
void
sim_memory_write(struct sim_memory *memory, uint64_t va, const void *data, uint64_t size_B,
                 uint32_t hazards)
{
   const bool through_l2 = sim_cp_uses_l2(memory->chip, hazards & 1u << SIM_IN_L2);

   if (!through_l2)
      hazards &= ~(1u << SIM_IN_L2);

   for (uint64_t done = 0, step; done < size_B; done += step, va += step) {
      struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_WRITEABLE);
      step = MIN2(size_B - done, SIM_LINE_B - va % SIM_LINE_B);

      if (unlikely(sim_options.staleness) && hazards & 1u << SIM_READ_AHEAD)
         sim_keep_stale(memory, page);
      else if (page->kept_job == memory->job)
         memcpy(page->kept + va % SIM_PAGE_B, (const uint8_t *)data + done, step);
      memcpy(page->data + va % SIM_PAGE_B, (const uint8_t *)data + done, step);

      const uint32_t dwords = sim_dword_mask(va % SIM_LINE_B, step);
      uint64_t *hidden = sim_hidden_dwords(memory, page, va);

      /* PAL's gfx12Barrier.cpp writes L2 back between a shader's write and one that goes past it.
       */
      if (memory->chip->gfx_level >= GFX12 && *hidden >> SIM_IN_L2 & dwords) {
         sim_fault("the command processor writes 0x%" PRIx64 ", and an older value is still in L2, "
                   "whose write-back would replace it",
                   va);
      }
      *hidden |= dwords * hazards;
      sim_l2_write(memory, page, va, dwords, through_l2);
   }
}
