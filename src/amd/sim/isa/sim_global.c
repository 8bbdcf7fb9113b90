/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The lanes' accesses to global memory. Neighbouring lanes mostly share a cache line, so a line
 * is looked up only when it changes.
 */

#include "sim_access.h"

static bool
crosses_a_line(uint64_t va, unsigned size_B)
{
   return va % SIM_LINE_B + size_B > SIM_LINE_B;
}

/* A load that misses a cache on purpose also drops the line from it. */
static void
evict_bypassed(const struct sim_wave *wave, struct sim_cache_path path, uint64_t va)
{
   if (path.near != wave->vector_caches.near)
      sim_cache_evict(wave->vector_caches.near, va);
   if (path.near != wave->vector_caches.far && !path.far)
      sim_cache_evict(wave->vector_caches.far, va);
}

static ALWAYS_INLINE void
load(unsigned size_B, struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
     const uint64_t *va)
{
   const struct sim_cache_path path = sim_load_path(wave, wave->vector_caches, access);
   const bool bypasses = access->glc || access->dlc;
   uint32_t *dst = wave->vgprs[access->dst];
   uint64_t line_number = UINT64_MAX;
   const uint8_t *line = NULL;

   sim_foreach_lane (lane, lanes) {
      if (va[lane] / SIM_LINE_B != line_number) {
         line_number = va[lane] / SIM_LINE_B;
         line = sim_cache_load_line(wave->memory, path, va[lane]);
         if (bypasses)
            evict_bypassed(wave, path, va[lane]);
      }

      if (likely(line && !crosses_a_line(va[lane], size_B))) {
         sim_load_lane(access, size_B, dst + lane, line + va[lane] % SIM_LINE_B);
      } else {
         uint8_t bytes[16];
         sim_cache_load(wave->memory, path, va[lane], bytes, size_B);
         sim_load_lane(access, size_B, dst + lane, bytes);
         line_number = UINT64_MAX;
      }
   }
}

static ALWAYS_INLINE struct sim_line_store
store_line(struct sim_wave *wave, const struct sim_access *access, uint64_t va)
{
   struct sim_cache_path path = wave->vector_caches;

   path.skips_l2 = access->has_system_scope;
   return sim_cache_store_line(wave->memory, path, va);
}

static ATTRIBUTE_NOINLINE void
store_across_lines(struct sim_wave *wave, const struct sim_access *access, uint64_t va,
                   const uint8_t *bytes)
{
   for (unsigned i = 0; i < access->size_B; i++, va++) {
      const struct sim_line_store line = store_line(wave, access, va);
      const unsigned offset = va % SIM_LINE_B;

      line.memory[offset] = bytes[i];
      if (line.cached)
         line.cached[offset] = bytes[i];
      *line.hidden |= sim_dword_mask(offset, 1) * line.hazards;
   }
}

static ALWAYS_INLINE void
store(unsigned size_B, struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
      const uint64_t *va)
{
   const uint32_t *data = wave->vgprs[access->data[0]];

   while (lanes) {
      unsigned lane = __builtin_ctzll(lanes);
      const uint64_t line_va = va[lane] & -SIM_LINE_B;

      if (unlikely(crosses_a_line(va[lane], size_B))) {
         uint8_t bytes[16];
         sim_store_lane(access, size_B, data + lane, bytes);
         store_across_lines(wave, access, va[lane], bytes);
         lanes &= lanes - 1;
         continue;
      }

      const struct sim_line_store line = store_line(wave, access, va[lane]);
      uint32_t dwords = 0;
      do {
         const unsigned offset = va[lane] - line_va;
         sim_store_lane(access, size_B, data + lane, line.memory + offset);
         if (line.cached)
            sim_store_lane(access, size_B, data + lane, line.cached + offset);
         dwords |= sim_dword_mask(offset, size_B);
         lanes &= lanes - 1;
      } while (lanes && va[lane = __builtin_ctzll(lanes)] - line_va <= SIM_LINE_B - size_B);
      *line.hidden |= dwords * line.hazards;
   }
}

/* The host and the other rings may be at the same word. */
#define UPDATE(T)                                                                                  \
   do {                                                                                            \
      T seen = __atomic_load_n((T *)word, __ATOMIC_RELAXED);                                       \
      while (!__atomic_compare_exchange_n((T *)word, &seen,                                        \
                                          sim_atomic_result(wave, access, lane, seen), false,      \
                                          __ATOMIC_SEQ_CST, __ATOMIC_RELAXED))                     \
         ;                                                                                         \
      old = seen;                                                                                  \
   } while (0)

/* Atomics are done in L2. */
static void
atomic(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes, const uint64_t *va)
{
   wave->shaders->stats.global_atomics += util_bitcount64(lanes);

   sim_foreach_lane (lane, lanes) {
      if (va[lane] & (access->size_B - 1))
         sim_fault("an atomic at 0x%" PRIx64 " is not aligned", va[lane]);

      /* Where the command processor never uses L2, an atomic may find an old value there. */
      if (wave->gfx_level >= GFX12 && !access->has_system_scope)
         sim_cache_check_l2(wave->memory, va[lane], access->size_B);

      sim_cache_evict(wave->vector_caches.near, va[lane]);
      const struct sim_line_store line = store_line(wave, access, va[lane]);
      void *word = line.memory + va[lane] % SIM_LINE_B;
      uint64_t old;

      if (access->size_B == 8)
         UPDATE(uint64_t);
      else
         UPDATE(uint32_t);
      *line.hidden |= sim_dword_mask(va[lane] % SIM_LINE_B, access->size_B) * line.hazards;

      if (access->returns) {
         wave->vgprs[access->dst][lane] = old;
         if (access->size_B == 8)
            wave->vgprs[access->dst + 1][lane] = old >> 32;
      }
   }
}

void
sim_count_system_bytes(struct sim_wave *wave, uint64_t lanes, const uint64_t *va, unsigned size_B)
{
   sim_foreach_lane (lane, lanes) {
      if (sim_translate(wave->memory, va[lane], AMDGPU_VM_PAGE_READABLE)->is_system)
         wave->shaders->stats.system_bytes += size_B;
   }
   wave->memory->saw_system_memory = false;
}

SIM_VECTORIZED void
sim_access_global(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                  const uint64_t *va)
{
   wave->credit -= access->kind == SIM_ATOMIC ? SIM_ATOMIC_CREDIT : 1;
   sim_order_global(wave, access, lanes, va);
   sim_watch_access(wave, SIM_SPACE_GLOBAL, access, lanes);

   if (access->kind == SIM_LOAD)
      SIM_WITH_SIZE(access->size_B, load, wave, access, lanes, va);
   else if (access->kind == SIM_STORE)
      SIM_WITH_SIZE(access->size_B, store, wave, access, lanes, va);
   else
      atomic(wave, access, lanes, va);

   if (unlikely(wave->memory->saw_system_memory))
      sim_count_system_bytes(wave, lanes, va, access->size_B);
}

void
sim_access_bytes(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                 const uint64_t *va, uint8_t bytes[][SIM_MAX_TEXEL_B])
{
   const struct sim_cache_path path = sim_load_path(wave, wave->vector_caches, access);

   wave->credit--;
   sim_order_global(wave, access, lanes, va);
   sim_watch_access(wave, SIM_SPACE_GLOBAL, access, lanes);

   sim_foreach_lane (lane, lanes) {
      if (access->kind == SIM_STORE) {
         store_across_lines(wave, access, va[lane], bytes[lane]);
      } else {
         sim_cache_load(wave->memory, path, va[lane], bytes[lane], access->size_B);
         evict_bypassed(wave, path, va[lane]);
      }
   }

   if (unlikely(wave->memory->saw_system_memory))
      sim_count_system_bytes(wave, lanes, va, access->size_B);
}
