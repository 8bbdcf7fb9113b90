/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The shaders' scalar, vector and GL1 caches, after "Memory Model" in LLVM's AMDGPUUsage.
 *
 * They write through, and nothing keeps them coherent with each other. A load that races with a
 * store from another compute unit may get the old value, which a program is allowed to live
 * with. Across a wait for idle, though, the command stream has ordered the two and forgotten the
 * cache, and that is reported: when a line is stale, and also when it merely could have been.
 */

#include "sim_memory.h"

void
sim_cache_invalidate(const struct sim_memory *memory, struct sim_cache *cache)
{
   cache->generation++;
   cache->invalidated_in_epoch = memory->epoch;
}

void
sim_cache_operate(struct sim_memory *memory, unsigned ops)
{
   for (unsigned cu = 0; cu < SIM_NUM_CUS; cu++) {
      if (ops & SIM_INVALIDATE_VECTOR)
         sim_cache_invalidate(memory, &memory->vector[cu]);
      if (ops & SIM_INVALIDATE_SCALAR)
         sim_cache_invalidate(memory, &memory->scalar[cu / 2]);
      if (ops & SIM_INVALIDATE_GL1)
         sim_cache_invalidate(memory, &memory->gl1[cu / 2]);
   }
   if (ops & SIM_INVALIDATE_CODE)
      memory->code_generation++;
   if (ops & SIM_INVALIDATE_L2)
      memory->l2_generation++;
   if (ops & SIM_WRITE_BACK_L2)
      sim_end_hazard(memory, SIM_IN_L2);
}

static unsigned
index_of(uint64_t va)
{
   return (va / SIM_LINE_B + va / (SIM_LINE_B * SIM_CACHE_LINES) * 37) % SIM_CACHE_LINES;
}

static bool
holds(const struct sim_cache *cache, uint64_t va)
{
   const struct sim_cache_tag *tag = &cache->tags[index_of(va)];
   return tag->va == (va & SIM_VA_MASK & -SIM_LINE_B) && tag->generation == cache->generation;
}

/* The two spellings of a high address differ in bits that index_of() loses to the modulo. */
static_assert((1ull << 48) / (SIM_LINE_B * SIM_CACHE_LINES) % SIM_CACHE_LINES == 0, "");

void
sim_cache_evict(struct sim_cache *cache, uint64_t va)
{
   if (cache && holds(cache, va))
      cache->tags[index_of(va)].generation--;
}

static void
fill(struct sim_cache *cache, uint64_t va, const uint8_t *line, uint64_t epoch)
{
   const unsigned index = index_of(va);
   cache->tags[index] =
      (struct sim_cache_tag){va & SIM_VA_MASK & -SIM_LINE_B, cache->generation, epoch};
   memcpy(cache->lines[index], line, SIM_LINE_B);
}

static const uint8_t *
line_in_memory(struct sim_memory *memory, uint64_t va)
{
   return sim_translate(memory, va, AMDGPU_VM_PAGE_READABLE)->data +
          (va % SIM_PAGE_B & -SIM_LINE_B);
}

/* The cache on the path that has not been invalidated since the last wait for idle, if any. */
static const struct sim_cache *
forgotten_cache(const struct sim_memory *memory, struct sim_cache_path path)
{
   if (path.far && path.far->invalidated_in_epoch != memory->epoch)
      return path.far;
   return path.near->invalidated_in_epoch != memory->epoch ? path.near : NULL;
}

/* The dwords of the line that were written before that wait, if there is such a cache. */
static uint32_t
unsafe_dwords(struct sim_memory *memory, struct sim_cache_path path, uint64_t va)
{
   if (likely(!forgotten_cache(memory, path)))
      return 0;

   struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_READABLE);
   return *sim_hidden_dwords(memory, page, va) >> SIM_LAST_EPOCH;
}

static ALWAYS_INLINE const uint8_t *
load_above_l2(struct sim_memory *memory, struct sim_cache_path path, uint64_t va,
              const uint8_t *fresh)
{
   const uint64_t epoch = memory->epoch;
   const unsigned index = index_of(va);

   if (!path.near)
      return fresh;

   if (!holds(path.near, va)) {
      if (path.far && !holds(path.far, va))
         fill(path.far, va, fresh, epoch);
      if (path.far)
         fill(path.near, va, path.far->lines[index], path.far->tags[index].epoch);
      else
         fill(path.near, va, fresh, epoch);
   }

   if (unlikely(path.near->tags[index].epoch != epoch || sim_options.report_races)) {
      if (memcmp(path.near->lines[index], fresh, SIM_LINE_B) != 0)
         return NULL;
      path.near->tags[index].epoch = epoch;
   }
   return unsafe_dwords(memory, path, va) ? NULL : path.near->lines[index];
}

/* A vector address whose upper 17 bits differ from each other is in no aperture, and so a memory
 * violation ("Hole" in 6.9 of the RDNA 3 manual; 9.6 of the Vega manual). Scalar loads and
 * instruction fetches are not checked (3.11 of the Vega manual).
 */
static ALWAYS_INLINE void
check_not_in_hole(uint64_t va)
{
   if (unlikely(va != sim_extend_va(va))) {
      sim_fault("vector access to 0x%" PRIx64 ", which is in the address hole: its upper bits must "
                "repeat bit 47",
                va);
   }
}

/* Returns the line as a vector load sees it, or NULL if reading a part of it would be reported.
 * Only sim_cache_load knows whether that part is used.
 */
const uint8_t *
sim_cache_load_line(struct sim_memory *memory, struct sim_cache_path path, uint64_t va)
{
   struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_READABLE);

   check_not_in_hole(va);
   if (!path.skips_l2 && unlikely(sim_l2_load(memory, page, va)))
      return NULL;
   return load_above_l2(memory, path, va, page->data + (va % SIM_PAGE_B & -SIM_LINE_B));
}

static void
check_not_stale(struct sim_memory *memory, struct sim_cache_path path, uint64_t va, unsigned size_B)
{
   const unsigned index = index_of(va), offset = va % SIM_LINE_B;
   const bool differs =
      memcmp(path.near->lines[index] + offset, line_in_memory(memory, va) + offset, size_B) != 0;
   const bool is_race = path.near->tags[index].epoch == memory->epoch && !sim_options.report_races;

   if ((!differs || is_race) && !(unsafe_dwords(memory, path, va) & sim_dword_mask(offset, size_B)))
      return;

   const struct sim_cache *forgotten = forgotten_cache(memory, path);
   const struct sim_cache *cache = forgotten ? forgotten : path.near;
   sim_fault("stale read of 0x%" PRIx64 ": the %s cache was not invalidated after the write", va,
             cache >= memory->gl1      ? "GL1"
             : cache >= memory->scalar ? "scalar"
                                       : "vector");
}

/* Reports if L2 may have an old value of these bytes, which are all in one line. */
static ALWAYS_INLINE void
check_l2(struct sim_memory *memory, struct sim_page *page, uint64_t va, unsigned size_B)
{
   if (unlikely(sim_l2_load(memory, page, va) & sim_dword_mask(va % SIM_LINE_B, size_B))) {
      sim_fault("stale read of 0x%" PRIx64 ": L2 was not invalidated after a write that went "
                "past it",
                va);
   }
}

void
sim_cache_check_l2(struct sim_memory *memory, uint64_t va, unsigned size_B)
{
   check_l2(memory, sim_translate(memory, va, AMDGPU_VM_PAGE_WRITEABLE), va, size_B);
}

void
sim_cache_load(struct sim_memory *memory, struct sim_cache_path path, uint64_t va, void *data,
               unsigned size_B)
{
   for (unsigned done = 0, step; done < size_B; done += step, va += step) {
      struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_READABLE);
      step = MIN2(size_B - done, SIM_LINE_B - va % SIM_LINE_B);

      if (!path.skips_l2)
         check_l2(memory, page, va, step);

      const uint8_t *line =
         load_above_l2(memory, path, va, page->data + (va % SIM_PAGE_B & -SIM_LINE_B));
      if (unlikely(!line)) {
         assume(path.near);
         check_not_stale(memory, path, va, step);
         line = path.near->lines[index_of(va)];
      }
      memcpy((uint8_t *)data + done, line + va % SIM_LINE_B, step);
   }
}

struct sim_line_store
sim_cache_store_line(struct sim_memory *memory, struct sim_cache_path path, uint64_t va)
{
   struct sim_page *page = sim_translate(memory, va, AMDGPU_VM_PAGE_WRITEABLE);
   const bool reaches_memory = path.skips_l2 || sim_is_uncached(page);

   check_not_in_hole(va);

   if (unlikely(sim_options.staleness))
      sim_keep_stale(memory, page);

   /* We are not told which dwords the store makes fresh, so it counts for the whole line. */
   if (unlikely(page->any_behind_l2))
      sim_l2_write(memory, page, va, UINT16_MAX, true);

   sim_cache_evict(path.far, va);
   return (struct sim_line_store){
      .memory = page->data + (va % SIM_PAGE_B & -SIM_LINE_B),
      .cached = holds(path.near, va) ? path.near->lines[index_of(va)] : NULL,
      .hidden = sim_hidden_dwords(memory, page, va),
      .hazards = SIM_SHADER_HAZARDS & ~((uint64_t)reaches_memory << SIM_IN_L2),
   };
}
