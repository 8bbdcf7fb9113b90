/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scheduler's own kernel. It runs between rounds, when nothing else of the tree is running.
 *
 * Unless the next round is a simple one, it settles events and makes a plan, or goes on with the
 * last. It then launches what there is time and room for. Its first wave does nearly all of that,
 * on a copy of the tree's counters and state in local memory. The other waves help with long lists
 * of events and with sorting.
 */

#include "events.h"
#include "launch.h"
#include "plan.h"
#include "simple.h"

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see what other waves put in local memory. */

static DEVENQ_INLINE void
begin(global struct devenq_tree *tree, local struct workspace *w)
{
   const ulong now_ticks = devenq_clock(), deadline_ticks = deadline_of(tree);
   const uint was_cut = DEVENQ_HAS_TIMEOUT ? tree->claims.was_cut : false;

   load_board(&w->desk.board, tree);
   copy_by_wave(local, &w->state, global, &tree->state);

   /* Without this, the first lane could read a word before the lane that copies it had done so. */
   own_wave_barrier();
   if (devenq_lane() == 0) {
      w->desk.now_ticks = now_ticks;
      w->desk.plan_ticks = w->state.plan_ticks;
      w->deadline_ticks = deadline_ticks;
      w->was_cut = was_cut;
      measure_round(tree, w);

      /* The wraps of a plan that has run are all freed by this. */
      if (!has_more_to_launch(w)) {
         w->state.num_planned = w->state.num_batches = w->state.next_batch = 0;
         w->num_event_items = count_event_work(&w->desk.board);
      }
   }
}

/* Returns whether a plan is to be made. */
static DEVENQ_INLINE bool
choose(global struct devenq_tree *tree, local struct workspace *w)
{
   /* Without this, the other lanes could miss what the first did to the board. */
   own_wave_barrier();

   if (devenq_uniform(has_more_to_launch(w) || !count_stacked(w) ||
                      w->desk.board.counters.has_overflowed))
      return false;

   const struct choice choice = choose_stack(tree, w);
   if (devenq_lane() == 0) {
      w->choice = choice;
      w->claims_tried = 0;
      w->num_to_sort = choice.kinds.is_mixed ? DEVENQ_RANK_COMMANDS(choice.top) : 0;
   }
   return true;
}

kernel __attribute__((reqd_work_group_size(DEVENQ_SCHEDULER_LANES, 1, 1))) void
devenq_scheduler(global struct devenq_tree *tree)
{
   local struct workspace w;
   struct crew crew = {tree, &w.desk, devenq_hw_local_id().x, devenq_wave_size(), false};
   const uint first_id = devenq_uniform(crew.id & -devenq_wave_size());
   const bool has_events = devenq_setup(tree)->store.num_events;
   const bool leads = !first_id && !launch_simple_round(tree, 0);

   if (crew.id == 0)
      w.num_event_items = w.num_to_sort = 0;
   if (leads)
      begin(tree, &w);

   if (has_events) {
      /* Without this, the other waves could not know whether they are needed. */
      devenq_partial_barrier(DEVENQ_SCHEDULER_LANES);
      const uint num_items = devenq_uniform(w.num_event_items);

      crew.num_lanes = num_items > devenq_wave_size() ? DEVENQ_SCHEDULER_LANES : devenq_wave_size();
      if (num_items && first_id < crew.num_lanes)
         settle_events(crew);
   }

   const bool plans = leads && choose(tree, &w);

   /* Without this, they could not know whether there are commands for them to sort. */
   devenq_partial_barrier(DEVENQ_SCHEDULER_LANES);
   const uint num_to_sort = devenq_uniform(devenq_max(w.num_to_sort, 1u));
   if (first_id >= num_to_sort)
      return;

   crew.num_lanes = devenq_min((num_to_sort + devenq_wave_size() - 1) & -devenq_wave_size(),
                               (uint)DEVENQ_SCHEDULER_LANES);
   if (plans || first_id)
      make_plan(crew, &w);
   if (!leads)
      return;

   /* Without these two, one lane could launch a batch, or copy a word back, before another had
    * written it.
    */
   own_wave_barrier();
   if (crew.id == 0)
      end_run(tree, &w);
   own_wave_barrier();

   store_board(tree, &w.desk.board);
   copy_by_wave(global, &tree->state, local, &w.state);
}

/* NOLINTEND(clang-analyzer-core.*) */
