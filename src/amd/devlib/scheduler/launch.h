/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The end of a round, which one work-item does: it launches what there is time for,
 * and decides whether the tree goes on, yields or is done.
 */

#pragma once

#include "pace.h"
#include "record.h"

#ifdef DEVENQ_EMIT_HEADER
#include DEVENQ_EMIT_HEADER
#else
#include "emit_pm4.h"
#endif

/* A submission that is this far past its deadline launches no last round. */
#define GRACE_MS 10

/* What has been launched in this round so far. */
struct launches {
   ulong start_ticks;
   uint num_dispatches;
   uint num_groups;
};

static bool
has_more_to_launch(global struct devenq_tree *tree)
{
   return tree->next_batch < tree->num_batches || (DEVENQ_HAS_TIMEOUT && tree->pace.was_cut);
}

static void
add_dispatch(global struct devenq_tree *tree, struct launches *l, struct devenq_dispatch dispatch,
             uint num_groups)
{
   const uint shape = DEVENQ_SHAPE_OF(dispatch.bucket);

   /* The waves of a group agree on whether it is late through a word of local memory. */
   const bool must_agree =
      DEVENQ_HAS_TIMEOUT && num_groups > 1 && DEVENQ_SHAPE_LANES(shape) > block_wave_size(tree);

   dispatch.start_ticks = l->start_ticks;
   dispatch.cutoff_ticks = CUTOFF_MS * tree->clock_kHz;
   dispatch.plain_ticks = must_agree || dispatch.is_relaunch ? 0 : dispatch.cutoff_ticks;
   dispatch.num_postponed = 0;
   tree->dispatches[l->num_dispatches] = dispatch;
   emit_dispatch(tree, l->num_dispatches, DEVENQ_KERNEL_OF(dispatch.bucket), shape,
                 devenq_max(dispatch.local_16B, (uint)must_agree) * 16, num_groups);

   l->num_dispatches++;
   l->num_groups += num_groups;
}

/* Launches a batch's next groups, as at most `most` hardware groups. Returns whether
 * those were its last.
 */
static bool
launch_batch(global struct devenq_tree *tree, struct launches *l, uint index, uint most)
{
   const struct devenq_batch batch = tree->batches[index];
   uint bucket = batch.bucket, packing = 1;

   /* The groups of these batches are single work-items, many to a hardware group. */
   if (bucket == DEVENQ_IN_PLACE_BUCKET) {
      packing = DEVENQ_MAX_IN_PLACE_ITEMS;
   } else if (bucket <= DEVENQ_SHARED_BUCKET) {
      packing = block_wave_size(tree);
      bucket = DEVENQ_BUCKET(DEVENQ_TASK_KERNEL, packing > DEVENQ_SHAPE_LANES(0));
   }

   const ulong left = batch.num_groups - batch.next_group;
   const uint count = devenq_min(left, (ulong)most * packing);
   if (!count)
      return !left;

   /* Skip whole children here, so that groups need only a 32-bit division. */
   const uint skipped =
      batch.next_group && batch.groups_per_child ? batch.next_group / batch.groups_per_child : 0;

   const struct devenq_dispatch dispatch = {
      .hidden = tree->hidden,
      .children = tree->running + batch.first_child + skipped,
      .wraps = tree->wraps,
      .first_group = batch.next_group - (ulong)skipped * batch.groups_per_child,
      .wrap_B = tree->wrap_B,
      .num_children = batch.num_children - skipped,
      .groups_per_child = batch.groups_per_child,
      .num_items = count,
      .list = l->num_groups,
      .bucket = bucket,
      .local_16B = batch.local_16B,
   };
   add_dispatch(tree, l, dispatch, (count + packing - 1) >> __builtin_ctz(packing));
   tree->batches[index].next_group = batch.next_group + count;
   return count == left;
}

/* Launches the probes of new buckets or, if there are none, as much as the window allows.
 * Probes have a round to themselves, as their time would otherwise tell nothing.
 */
static void
launch_batches(global struct devenq_tree *tree, struct launches *l)
{
   global struct devenq_pace *pace = &tree->pace;
   const uint num_batches = tree->num_batches;
   const bool is_in_place = tree->batches[0].bucket == DEVENQ_IN_PLACE_BUCKET;
   const uint window = DEVENQ_HAS_TIMEOUT && !is_in_place ? pace->window : 1u << 30;
   uint next_batch = tree->next_batch, probed_tasks = 0;
   bool probes = DEVENQ_HAS_TIMEOUT && !is_in_place;

   for (;; probes = false) {
      for (uint i = next_batch; i < num_batches && l->num_dispatches < DEVENQ_ROUND_DISPATCHES;
           i++) {
         if (probes) {
            const uint bucket = tree->batches[i].bucket;
            if (!needs_probe(pace, bucket))
               continue;
            probed_tasks |= bucket < DEVENQ_TASK_CLASSES ? 1u << bucket : 0;
            probed_tasks |=
               num_batches == 1 && bucket > DEVENQ_IN_PLACE_BUCKET ? tree->running_tasks : 0;
         }

         const bool is_done = launch_batch(tree, l, i, probes ? 1 : window - l->num_groups);
         next_batch += is_done && i == next_batch;
      }
      if (l->num_dispatches || !probes)
         break;
   }

   tree->next_batch = next_batch;
   pace->was_probe = probes;
   pace->probed_tasks = probed_tasks;

   /* The time of many rounds in place says nothing about a window. */
   if (is_in_place)
      l->num_groups = 0;
}

/* Launches the groups that the last round's cutoff kept from running, and no others. */
static void
launch_postponed(global struct devenq_tree *tree, struct launches *l)
{
   for (uint i = 0; i < tree->pace.num_dispatches; i++) {
      struct devenq_dispatch dispatch = tree->dispatches[i];

      dispatch.list ^= DEVENQ_ROUND_GROUPS;
      dispatch.is_relaunch = true;
      if (dispatch.num_postponed)
         add_dispatch(tree, l, dispatch, dispatch.num_postponed);
   }

   /* As many as did start are at least enough to fill the GPU. */
   tree->pace.window = tree->pace.num_groups - l->num_groups;
   tree->pace.was_cut = false;
}

/* Returns the number of dispatches. */
static uint
launch_round(global struct devenq_tree *tree)
{
   struct launches l = {.start_ticks = DEVENQ_HAS_TIMEOUT ? devenq_clock() : 0};

   if (DEVENQ_HAS_TIMEOUT && tree->pace.was_cut)
      launch_postponed(tree, &l);
   else
      launch_batches(tree, &l);

   tree->pace.launch_ticks = l.start_ticks;
   tree->pace.num_dispatches = l.num_dispatches;
   tree->pace.num_groups = l.num_groups;
   return l.num_dispatches;
}

static void
launch(struct round *r)
{
   global struct devenq_tree *tree = r->tree;

   /* The kernel driver resets the GPU if a submission takes too long. One that is overdue
    * yields even if the tree has nothing left, since other launches may follow in it.
    */
   const ulong deadline =
      tree->deadline_ticks ?: (tree->root_ticks ?: r->now_ticks) + tree->budget_ticks;
   const bool is_overdue = r->now_ticks >= deadline + GRACE_MS * tree->clock_kHz;
   const bool is_done = r->counters->overflow || (!has_more_to_launch(tree) && !is_overdue);
   const uint num_dispatches = is_done || is_overdue ? 0 : launch_round(tree);

   const bool has_room = !tree->trace_capacity || trace_round(r, num_dispatches);
   const enum devenq_state state = is_done                               ? DEVENQ_STATE_DONE
                                   : r->now_ticks < deadline && has_room ? DEVENQ_STATE_RUNNING
                                                                         : DEVENQ_STATE_YIELDED;

   /* A tree that is done leaves its deadline to the next one in the submission. */
   tree->deadline_ticks = state == DEVENQ_STATE_YIELDED ? 0 : deadline;
   tree->root_ticks = 0;

   if (is_done) {
      tree->report->num_stuck = count_commands(tree);
      tree->report->overflow = r->counters->overflow;
      tree->report->refusals = tree->refusals;
   }
   if (state != DEVENQ_STATE_RUNNING)
      tree->report->state = state;

   emit_end(tree, num_dispatches, state);
}
