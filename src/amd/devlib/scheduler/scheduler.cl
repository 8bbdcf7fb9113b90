/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scheduler. It runs between rounds, with the GPU otherwise done with the
 * tree: it retires what ran, releases what that unblocks, and writes the
 * commands that launch what there is room and time for.
 *
 * Every step walks a list of what changed, so the size of the queue costs nothing.
 */

#include "launch.h"
#include "plan.h"
#include "retire.h"

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see what other waves put in local memory. */

static void
make_plan(struct round *r, local struct bucket *buckets)
{
   const struct list ready = retire(r);
   struct survey chosen = {0};

   if (r->id == 0)
      r->tree->next_batch = r->tree->num_batches = 0;

   if (ready.count) {
      chosen = choose(r, ready);
      plan(r, buckets, &chosen);
   }

   end_round(r, ready, ready.count - chosen.list.count);
   if (r->id == 0)
      note_running(r, &chosen, ready.count);
}

kernel __attribute__((reqd_work_group_size(DEVENQ_SCHEDULER_LANES, 1, 1))) void
devenq_scheduler(global struct devenq_tree *tree)
{
   local struct counters counters;
   local struct bucket buckets[DEVENQ_MAX_BUCKETS];
   local uint needs_plan;

   struct round r = {
      .tree = tree,
      .counters = &counters,
      .id = devenq_hw_local_id().x,
      .num_queues = devenq_setup(tree)->num_queues,
      .has_events = devenq_setup(tree)->waits_offset_B,
   };
   const uint first_id = devenq_uniform(r.id & -devenq_wave_size());

   if (!first_id) {
      r.now_ticks = devenq_clock();
      if (DEVENQ_HAS_TIMEOUT && r.id == 0)
         measure_round(&r);
      begin_round(&r, r.now_ticks);

      /* There may be some of the last plan left to launch. The first wave sees to that. */
      first_wave_barrier();
      if (r.id == 0) {
         needs_plan = !has_more_to_launch(tree);
         counters.work = needs_plan ? devenq_max(counters.work, 1u) : 1;
      }
   }
   devenq_partial_barrier(DEVENQ_SCHEDULER_LANES);

   /* Waves with nothing to do leave at once. */
   const uint work = devenq_uniform(counters.work);
   if (first_id >= work)
      return;

   r.num_lanes = whole_waves(devenq_min(work, (uint)DEVENQ_SCHEDULER_LANES));
   r.now_ticks = counters.now_ticks;
   if (devenq_uniform(needs_plan))
      make_plan(&r, buckets);

   if (!first_id) {
      first_wave_barrier();
      if (r.id == 0)
         launch(&r);
   }
}

/* NOLINTEND(clang-analyzer-core.*) */
