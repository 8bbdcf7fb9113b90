/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rule that a wave waits for a store before another wave may count on it.
 *
 * A barrier waits for no counter (S_BARRIER in the RDNA 3 manual). A store that is unfinished when
 * its wave reaches a barrier is called late here, and a plain load of it from beyond the barrier is
 * reported. Global accesses from one compute unit stay in order, so they need no wait (LLVM's
 * AMDGPU memory model).
 *
 * Between groups there is no barrier to tell a missing wait from a race that the program accepts,
 * so those loads are reported only on request.
 */

#include "memory/sim_options.h"

#include "sim_wait.h"

#define foreach_store(store, waits)                                                                \
   for (struct sim_recent_store *store = (waits)->stores;                                          \
        store < (waits)->stores + MIN2((waits)->num_stores, SIM_RECENT_STORES); store++)

static bool
is_unfinished(const struct sim_waits *waits, const struct sim_recent_store *store)
{
   return store->ticket > waits->counters[store->queue].finished;
}

void
sim_waits_at_barrier(struct sim_wave *wave)
{
   struct sim_waits *waits = &wave->waits;

   waits->num_barriers++;
   wave->shaders->waves_with_late_stores &= ~sim_wave_bit(wave);
   foreach_store (store, waits) {
      store->late_for_barrier = is_unfinished(waits, store) ? waits->num_barriers : 0;
      if (store->late_for_barrier)
         wave->shaders->waves_with_late_stores |= sim_wave_bit(wave);
   }
}

/* Returns where the addresses go. */
static uint64_t *
remember(struct sim_wave *wave, enum sim_queue queue, const struct sim_access *access,
         uint64_t lanes)
{
   struct sim_waits *waits = &wave->waits;
   struct sim_recent_store *store = &waits->stores[waits->num_stores++ % SIM_RECENT_STORES];

   store->queue = queue;
   store->ticket = waits->counters[queue].issued + 1;
   store->late_for_barrier = 0;
   store->inst_va = wave->inst_va;
   store->size_B = access->size_B;
   store->lanes = lanes;
   store->span.end = 0;
   return store->addresses;
}

static struct sim_span
span_of(const uint64_t *addresses, uint64_t lanes, unsigned size_B)
{
   struct sim_span span = {UINT64_MAX, 0};

   sim_foreach_lane (lane, lanes) {
      span.start = MIN2(span.start, addresses[lane]);
      span.end = MAX2(span.end, addresses[lane] + size_B);
   }
   return span;
}

static void
check_overlap(const struct sim_wave *wave, struct sim_recent_store *store,
              const uint64_t *addresses, uint64_t lanes, unsigned size_B, struct sim_span span)
{
   if (!store->span.end)
      store->span = span_of(store->addresses, store->lanes, store->size_B);
   if (span.end <= store->span.start || store->span.end <= span.start)
      return;

   sim_foreach_lane (reader, lanes) {
      sim_foreach_lane (writer, store->lanes) {
         if (addresses[reader] < store->addresses[writer] + store->size_B &&
             store->addresses[writer] < addresses[reader] + size_B) {
            sim_fault("the load of 0x%" PRIx64 " may overtake another wave's store at 0x%" PRIx64
                      ", which no %s covered in time",
                      addresses[reader], store->inst_va, sim_wait_name(wave, store->queue));
         }
      }
   }
}

static ATTRIBUTE_NOINLINE void
check_load(struct sim_wave *wave, uint64_t writers, bool lds, const struct sim_access *access,
           uint64_t lanes, const uint64_t *addresses)
{
   const struct sim_span span = span_of(addresses, lanes, access->size_B);

   u_foreach_bit64 (i, writers) {
      struct sim_wave *writer = &wave->shaders->waves[i];
      if (!lds && writer->vector_caches.near == wave->vector_caches.near)
         continue;

      foreach_store (store, &writer->waits) {
         const bool unordered =
            writer->group == wave->group
               ? store->late_for_barrier && store->late_for_barrier <= wave->waits.num_barriers
               : is_unfinished(&writer->waits, store);
         if (unordered && (store->queue == SIM_QUEUE_LDS) == lds)
            check_overlap(wave, store, addresses, lanes, access->size_B, span);
      }
   }
}

static uint64_t
other_waves_of_group(const struct sim_wave *wave)
{
   return wave->group->waves & ~sim_wave_bit(wave);
}

SIM_VECTORIZED void
sim_order_lds(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
              const uint32_t *offsets)
{
   const bool loads = access->kind == SIM_LOAD;
   const uint64_t others =
      other_waves_of_group(wave) & (loads ? wave->shaders->waves_with_late_stores : UINT64_MAX);
   if (!others || !lanes || access->returns)
      return;

   uint64_t loaded[SIM_MAX_LANES];
   uint64_t *restrict addresses = loads ? loaded : remember(wave, SIM_QUEUE_LDS, access, lanes);
   for (unsigned lane = 0; lane < SIM_MAX_LANES; lane++)
      addresses[lane] = offsets[lane];

   if (loads)
      check_load(wave, others, true, access, lanes, addresses);
}

void
sim_order_global(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                 const uint64_t *va)
{
   /* An atomic load has GLC, and may race. */
   if (access->kind == SIM_LOAD && !access->glc) {
      const uint64_t writers = sim_options.report_races ? wave->shaders->resident_waves
                                                        : other_waves_of_group(wave) &
                                                             wave->shaders->waves_with_late_stores;
      if (writers)
         check_load(wave, writers, false, access, lanes, va);
   } else if (access->kind != SIM_LOAD && !access->returns && lanes) {
      if (sim_options.report_races || (wave->gfx_level >= GFX10 && other_waves_of_group(wave))) {
         memcpy(remember(wave, sim_vector_queue(wave, access), access, lanes), va,
                wave->size * sizeof(*va));
      }
   }
}
