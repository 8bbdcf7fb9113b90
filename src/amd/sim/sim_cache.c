/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The shaders' scalar, vector and GL1 caches, after "Memory Model" in LLVM's AMDGPUUsage.
 *
 * They write through, and nothing keeps them coherent with each other. A load that races with a
 * store from another compute unit may get the old value, which a program is allowed to live
 * with. A stale line that has outlived a wait for idle is reported instead: there the command
 * stream ordered the two accesses, and forgot the cache.
 */

#include "sim_engine.h"

void
sim_cache_operate(struct sim_memory *memory, unsigned ops)
{
   for (unsigned cu = 0; cu < SIM_NUM_CUS; cu++) {
      memory->vector[cu].generation += !!(ops & SIM_INVALIDATE_VECTOR);
      memory->scalar[cu / 2].generation += !!(ops & SIM_INVALIDATE_SCALAR);
      memory->gl1[cu / 2].generation += !!(ops & SIM_INVALIDATE_GL1);
   }
   if (ops & SIM_INVALIDATE_CODE)
      memory->code_generation++;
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
line_in_memory(struct sim_engine *engine, uint64_t va)
{
   return sim_translate(engine, va, AMDGPU_VM_PAGE_READABLE)->data +
          (va % SIM_PAGE_B & -SIM_LINE_B);
}

/* Returns the line as a load sees it, or NULL if a part of it is stale in the way that is
 * reported. Only sim_cache_load knows whether that part is used.
 */
const uint8_t *
sim_cache_load_line(struct sim_engine *engine, struct sim_cache_path path, uint64_t va)
{
   const uint8_t *fresh = line_in_memory(engine, va);
   const uint64_t epoch = engine->memory.epoch;
   const unsigned index = index_of(va);

   if (!path.near)
      return fresh;

   if (!holds(path.near, va)) {
      if (path.far && holds(path.far, va)) {
         fill(path.near, va, path.far->lines[index], path.far->tags[index].epoch);
      } else {
         fill(path.near, va, fresh, epoch);
         if (path.far)
            fill(path.far, va, path.near->lines[index], epoch);
         return path.near->lines[index];
      }
   }

   if (unlikely(path.near->tags[index].epoch != epoch || sim.options.report_races)) {
      if (memcmp(path.near->lines[index], fresh, SIM_LINE_B) != 0)
         return NULL;
      path.near->tags[index].epoch = epoch;
   }
   return path.near->lines[index];
}

static const char *
name_of_stale_cache(const struct sim_memory *memory, struct sim_cache_path path, uint64_t va)
{
   const unsigned index = index_of(va);

   if (path.far && holds(path.far, va) &&
       !memcmp(path.far->lines[index], path.near->lines[index], SIM_LINE_B))
      return "GL1 cache, or a cache in front of it,";
   if (path.near >= memory->gl1)
      return "GL1 cache";
   return path.near >= memory->scalar ? "scalar cache" : "vector cache";
}

void
sim_cache_load(struct sim_engine *engine, struct sim_cache_path path, uint64_t va, void *data,
               unsigned size_B)
{
   for (unsigned done = 0, step; done < size_B; done += step, va += step) {
      const unsigned offset = va % SIM_LINE_B;
      const uint8_t *line = sim_cache_load_line(engine, path, va);
      step = MIN2(size_B - done, SIM_LINE_B - offset);

      if (unlikely(!line)) {
         assume(path.near);
         line = path.near->lines[index_of(va)];
         if (memcmp(line + offset, line_in_memory(engine, va) + offset, step) != 0) {
            sim_fault(engine,
                      "stale read of 0x%" PRIx64 ": the %s was not invalidated after the write", va,
                      name_of_stale_cache(&engine->memory, path, va));
         }
      }
      memcpy((uint8_t *)data + done, line + offset, step);
   }
}

struct sim_line_store
sim_cache_store_line(struct sim_engine *engine, struct sim_cache_path path, uint64_t va)
{
   struct sim_page *page = sim_translate(engine, va, AMDGPU_VM_PAGE_WRITEABLE);

   sim_cache_evict(path.far, va);
   return (struct sim_line_store){
      .memory = page->data + (va % SIM_PAGE_B & -SIM_LINE_B),
      .cached = holds(path.near, va) ? path.near->lines[index_of(va)] : NULL,
      .hidden = sim_hidden_dwords(&engine->memory, page, va),
   };
}
