/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scheduler. It runs between rounds, with the GPU otherwise done with the
 * tree: it retires what ran, releases what that unblocks, and writes the
 * commands that launch all that is ready.
 *
 * Every step walks a list of what changed, so the size of the queue costs nothing.
 */

#include "enqueue/trace.h"
#include "events.h"
#include "plan.h"

#ifdef DEVENQ_EMIT_HEADER
#include DEVENQ_EMIT_HEADER
#else
#include "emit_pm4.h"
#endif

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see what other waves put in local memory. */

static uint
pool_claims(global struct devenq_pool *pool)
{
   return devenq_min(pool->claimed, devenq_pool_available(pool));
}

/* How many are left on the free stack after the round's claims. */
static uint
left_free(global struct devenq_pool *pool)
{
   return pool->num_free - devenq_min(pool->claimed, pool->num_free);
}

static void
settle_pool(global struct devenq_pool *pool, uint num_free)
{
   pool->num_used += pool_claims(pool) - (pool->num_free - left_free(pool));
   pool->num_free = num_free;
   pool->claimed = 0;
}

/* The first wave does this, so that the others need not read the tree unless they have work. */
static void
begin_round(struct round *r)
{
   global struct devenq_tree *tree = r->tree;
   local struct counters *counters = r->counters;

   if (r->id < DEVENQ_MAX_QUEUES) {
      counters->num_submitted[r->id] = pool_claims(&tree->queues[r->id].wraps);
      counters->num_free_wraps[r->id] = left_free(&tree->queues[r->id].wraps);
   }
   if (r->id == 0) {
      counters->num_queues = tree->num_queues;
      counters->needs_plan = tree->next_batch == tree->num_batches;
      counters->num_running = tree->num_running;
      counters->num_changed = devenq_min(tree->num_changed, 2u * DEVENQ_MAX_EVENTS);
      counters->num_free_events = left_free(&tree->event_pool);
      counters->num_released = 0;
      counters->num_fired = 0;
      counters->mixed = false;
      counters->overflow = false;
      counters->now_ticks = devenq_clock();
   }
}

/* The whole waves that the round's longest list can keep busy. */
static uint
count_lanes(struct round *r)
{
   uint work = devenq_max(r->counters->num_running, r->counters->num_changed);

   for (uint i = 0; i < r->num_queues; i++)
      work = devenq_max(work, r->counters->num_submitted[i]);

   work = r->counters->needs_plan ? devenq_min(work, (uint)DEVENQ_SCHEDULER_LANES) : 0;
   return (devenq_max(work, 1u) + devenq_wave_size() - 1) & -devenq_wave_size();
}

/* Without events, that is only to free the wraps. A lane reads the places in the
 * table that it goes on to write in plan_alike(), so no barrier need come between.
 */
static void
retire(struct round *r, uint num_running)
{
   if (r->num_queues > 1) {
      foreach_in_lanes (r, i, num_running)
         free_wrap(r, running_wrap(r, i));
      return;
   }

   global const ulong *running = r->tree->running;
   global uint *top = r->tree->free_wraps + r->counters->num_free_wraps[0];

   /* If they enqueued nothing, the tree is done and nobody needs them. */
   if (r->counters->num_submitted[0]) {
      foreach_in_lanes (r, i, num_running)
         top[i] = running[i] & DEVENQ_RANK_MASK;
   }
   r->num_freed = num_running;
}

/* The work-item that launches does this, as it may read these next. */
static void
end_round(struct round *r, bool has_events)
{
   global struct devenq_tree *tree = r->tree;

   for (uint i = 0; i < r->num_queues; i++)
      settle_pool(&tree->queues[i].wraps, r->counters->num_free_wraps[i] + r->num_freed);

   if (has_events) {
      settle_pool(&tree->event_pool, r->counters->num_free_events);
      tree->num_changed = 0;
   }
}

static void
write_arguments(global struct devenq_tree *tree, uint index, const struct devenq_batch *batch,
                ulong first_group)
{
   /* Skip whole children here, so that groups need only a 32-bit division. */
   const uint skipped =
      first_group && batch->groups_per_child ? first_group / batch->groups_per_child : 0;

   tree->dispatches[index] = (struct devenq_dispatch){
      .hidden = tree->hidden,
      .children = tree->running + batch->first_child + skipped,
      .wraps = tree->wraps,
      .first_group = first_group - (ulong)skipped * batch->groups_per_child,
      .wrap_B = tree->wrap_B,
      .num_children = batch->num_children - skipped,
      .groups_per_child = batch->groups_per_child,
   };
}

/* Launches as much of the plan as one round may. Returns the number of dispatches. */
static uint
launch_batches(global struct devenq_tree *tree)
{
   uint count = 0, groups_left = DEVENQ_ROUND_GROUPS, next_batch = tree->next_batch;
   ulong next_group = tree->next_group;
   const uint num_batches = tree->num_batches;

   for (; next_batch < num_batches && count < DEVENQ_ROUND_DISPATCHES && groups_left; count++) {
      const struct devenq_batch batch = tree->batches[next_batch];
      const uint num_groups = devenq_min(batch.num_groups - next_group, (ulong)groups_left);

      write_arguments(tree, count, &batch, next_group);
      emit_dispatch(tree, count, batch.bucket, batch.local_16B * 16, num_groups);

      groups_left -= num_groups;
      next_group += num_groups;
      if (next_group == batch.num_groups) {
         next_batch++;
         next_group = 0;
      }
   }

   tree->next_batch = next_batch;
   tree->next_group = next_group;
   return count;
}

static uint
count_commands(global struct devenq_tree *tree)
{
   uint count = 0;

   for (uint i = 0; i < tree->num_queues; i++)
      count += tree->queues[i].wraps.num_used - tree->queues[i].wraps.num_free;
   return count;
}

/* Returns whether the trace has room for another round. */
static bool
trace_round(struct round *r, uint num_dispatches)
{
   const uint id = devenq_trace(
      r->tree, (struct devenq_trace_record){
                  .kind = DEVENQ_TRACE_ROUND,
                  .ticks = r->now_ticks,
                  .round = {devenq_clock() - r->now_ticks, num_dispatches, count_commands(r->tree)},
               });
   return id && id - r->tree->report->first_id < r->tree->trace_capacity / 4;
}

static void
report_done(struct round *r)
{
   r->tree->report->num_stuck = count_commands(r->tree);
   r->tree->report->overflow = r->counters->overflow;
   r->tree->report->state = DEVENQ_STATE_DONE;
}

/* One work-item does this. */
static void
launch(struct round *r)
{
   global struct devenq_tree *tree = r->tree;
   const uint num_dispatches = r->counters->overflow ? 0 : launch_batches(tree);

   /* The kernel driver resets the GPU if a submission takes too long. */
   const ulong deadline = tree->deadline_ticks ?: r->now_ticks + tree->budget_ticks;
   const bool has_room = !tree->trace_capacity || trace_round(r, num_dispatches);
   const bool in_time = r->now_ticks < deadline && has_room;
   tree->deadline_ticks = in_time || !num_dispatches ? deadline : 0;

   if (!num_dispatches)
      report_done(r);
   else if (!in_time)
      tree->report->state = DEVENQ_STATE_YIELDED;

   emit_end(tree, num_dispatches, num_dispatches && in_time);
}

kernel __attribute__((reqd_work_group_size(DEVENQ_SCHEDULER_LANES, 1, 1))) void
devenq_scheduler(global struct devenq_tree *tree)
{
   local struct counters counters;
   local struct bucket buckets[DEVENQ_MAX_BLOCKS * DEVENQ_NUM_SHAPES];

   struct round r = {
      .tree = tree,
      .counters = &counters,
      .buckets = buckets,
      .id = devenq_hw_local_id().x,
      .num_lanes = DEVENQ_SCHEDULER_LANES,
   };

   if (r.id < devenq_wave_size())
      begin_round(&r);
   step_barrier(&r);

   /* Waves with nothing to do leave at once. */
   r.num_queues = devenq_read_lane(counters.num_queues, 0);
   r.num_lanes = devenq_read_lane(count_lanes(&r), 0);
   if (devenq_read_lane(r.id, 0) >= r.num_lanes)
      return;

   r.now_ticks = counters.now_ticks;
   if (counters.needs_plan) {
      const bool has_events = tree->waits_offset_B;

      if (has_events)
         process_events(&r, counters.num_running, counters.num_changed);
      else
         retire(&r, counters.num_running);

      plan(&r, has_events);
      if (r.id == 0)
         end_round(&r, has_events);
   }

   if (r.id == 0)
      launch(&r);
}

/* NOLINTEND(clang-analyzer-core.*) */
