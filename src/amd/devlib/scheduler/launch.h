/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The end of the scheduler's run, which one work-item does. It launches as much of the plan as
 * there is time and room for, and decides whether the tree goes on, yields or is done.
 */

#pragma once

#include "dispatches.h"
#include "enqueue/trace.h"
#include "in_place.h"
#include "workspace.h"

/* A job that is this far past its deadline launches no last round. */
#define GRACE_MS 10

/* What a round has launched so far, and what it still may. */
struct round {
   ulong start_ticks;
   uint num_dispatches, num_groups;
   uint tasks;          /* a bit for each class among the dispatches */
   uint num_open_units; /* whose claims could not be counted */
   uint room;
   bool is_probe, may_relay, relays;
};

/* Learns from the last round how long groups take, and how much uncounted units claim. */
static DEVENQ_INLINE void
measure_round(global struct devenq_tree *tree, local struct workspace *w)
{
   local struct devenq_state *state = &w->state;

   if (state->needs_timing && !w->was_cut) {
      const uint ticks = devenq_min(w->desk.now_ticks - state->launch_ticks, (ulong)INT_MAX);
      const uint clock_kHz = devenq_setup(tree)->clock_kHz;

      if (DEVENQ_HAS_TIMEOUT && state->was_probe)
         state->pace = devenq_pace_after_probe(ticks, clock_kHz, DEVENQ_ROUND_GROUPS);
      else if (DEVENQ_HAS_TIMEOUT)
         state->pace =
            devenq_pace_after_round(state->pace, state->num_groups, ticks, DEVENQ_ROUND_GROUPS);

      if (ticks < devenq_quick_ticks(clock_kHz))
         state->quick_tasks |= state->launched_tasks;
   }
   state->needs_timing = false;

   if (state->num_open_units && !w->was_cut) {
      state->claims_lately = devenq_claims_lately(
         state->claims_lately, count_claims(w->desk.board.counters) - state->claims_before,
         state->num_open_units);
      state->num_open_units = 0;
   }
}

static DEVENQ_INLINE void
add_launch(global struct devenq_tree *tree, struct round *r, struct devenq_launch launch)
{
   write_launch(tree, r->num_dispatches, launch, r->start_ticks);
   r->num_dispatches++;
   r->num_groups += launch.num_groups;
}

/* Launches a batch's next units, as at most that many hardware groups. Returns whether they were
 * its last.
 */
static DEVENQ_INLINE bool
launch_batch(global struct devenq_tree *tree, local const struct workspace *w, struct round *r,
             uint index, uint max_groups)
{
   const struct devenq_batch batch = devenq_setup(tree)->batches[index];
   const ulong left = batch.span.num_units - batch.num_launched;
   const uint claims = devenq_unit_claims(batch.need, w->state.claims_lately);
   uint count = devenq_min(left, (ulong)max_groups * units_per_group(tree, batch.bucket));

   /* If the store cannot grow, a unit that might not find room is still better run than not. */
   if ((ulong)count * claims > r->room)
      count = devenq_max(devenq_units_in(r->room, claims), (uint)!r->num_dispatches);
   if (batch.runs_in_place)
      count = left;
   if (!count)
      return !left;

   struct devenq_launch launch = assign_units(tree, r->num_dispatches, batch, count);
   launch.list = r->num_groups;

   if (batch.runs_in_place) {
      launch.flags = DEVENQ_RUNS_IN_PLACE;
      launch.shape = IN_PLACE_SHAPE;
      launch.local_B = sizeof(struct in_place_memory);
      launch.num_groups = 1;
   } else if (r->may_relay && !r->is_probe && count == left && can_relay(tree, launch)) {
      launch.flags = DEVENQ_RELAYS;
      r->relays = true;
   }

   add_launch(tree, r, launch);
   r->tasks |= classes_of(tree, batch.bucket);
   r->room = __builtin_elementwise_sub_sat(r->room, count * claims);
   r->num_open_units += batch.need.least_margin && !batch.runs_in_place ? count : 0;
   devenq_setup(tree)->batches[index].num_launched = batch.num_launched + count;
   return count == left;
}

/* Tasks that are known to be quick need no probe, whichever kernel runs them, once there is a
 * window. */
static DEVENQ_INLINE bool
needs_probe(global struct devenq_tree *tree, local const struct workspace *w, uint bucket)
{
   if (devenq_setup(tree)->was_probed[bucket])
      return false;

   const uint classes = bucket == DEVENQ_SHARED_BUCKET ? ~0u : classes_of(tree, bucket);
   if (!w->state.pace.window || !(classes & w->state.quick_tasks))
      return true;

   devenq_setup(tree)->was_probed[bucket] = true;
   return false;
}

/* Launches the probes of new buckets or, if there are none, as much as the window allows. Probes
 * have a round to themselves, as their time would otherwise tell nothing.
 */
static DEVENQ_INLINE void
launch_batches(global struct devenq_tree *tree, local struct workspace *w, struct round *r)
{
   local struct devenq_state *state = &w->state;
   const bool is_timed = !devenq_setup(tree)->batches[0].runs_in_place;
   const uint window = DEVENQ_HAS_TIMEOUT && is_timed ? state->pace.window : 1u << 24;
   const uint num_batches = state->num_batches;
   uint next_batch = state->next_batch;

   r->may_relay &= next_batch + 1 == num_batches && !state->closed_top;

#pragma nounroll
   for (r->is_probe = DEVENQ_HAS_TIMEOUT && is_timed;; r->is_probe = false) {
#pragma nounroll
      for (uint i = next_batch; i < num_batches && r->num_dispatches < DEVENQ_ROUND_DISPATCHES;
           i++) {
         const uint bucket = r->is_probe ? devenq_setup(tree)->batches[i].bucket : 0;
         if (r->is_probe && !needs_probe(tree, w, bucket))
            continue;

         const uint before = r->num_dispatches;
         const bool is_done = launch_batch(tree, w, r, i, r->is_probe ? 1 : window - r->num_groups);
         next_batch += is_done && i == next_batch;

         if (r->is_probe && r->num_dispatches > before)
            devenq_setup(tree)->was_probed[bucket] = true;
      }
      if (r->num_dispatches || !r->is_probe)
         break;
   }

   state->next_batch = next_batch;
   state->needs_timing = is_timed;
   state->was_probe = r->is_probe;
   state->launched_tasks = r->tasks;
   state->num_open_units = r->num_open_units;
   state->claims_before = count_claims(w->desk.board.counters);
}

/* Launches the groups that the last round's cutoff kept from running, and no others. */
static DEVENQ_INLINE void
launch_postponed(global struct devenq_tree *tree, local struct workspace *w, struct round *r)
{
   local struct devenq_state *state = &w->state;

#pragma nounroll
   for (uint slot = state->first_slot; slot < state->first_slot + state->num_dispatches; slot++) {
      global struct devenq_dispatch *dispatches = devenq_setup(tree)->dispatches;
      struct devenq_launch launch = dispatches[slot].launch;

      launch.list ^= DEVENQ_ROUND_GROUPS;
      launch.flags = DEVENQ_IS_RELAUNCH;
      launch.num_groups = tree->claims.num_postponed[slot];
      if (launch.num_groups) {
         tree->claims.num_postponed[slot] = 0;
         dispatches[r->num_dispatches] = dispatches[slot];
         add_launch(tree, r, launch);
      }
   }

   state->pace = devenq_pace_after_cutoff(state->pace, state->num_groups - r->num_groups);
   state->needs_timing = true;
   tree->claims.was_cut = false;
}

/* Returns the capacity that the store should have before any more is launched, or 0. */
static DEVENQ_INLINE uint
ask_for_room(global struct devenq_tree *tree, local struct workspace *w, uint room)
{
   constant struct devenq_store *store = &devenq_setup(tree)->store;
   global const struct devenq_batch *batch = &devenq_setup(tree)->batches[w->state.next_batch];
   const uint claims = devenq_unit_claims(batch->need, w->state.claims_lately);
   const ulong needed = (batch->span.num_units - batch->num_launched) * claims;
   const bool is_short = !batch->runs_in_place && needed > room;

   if (is_short)
      w->state.cramped_rounds +=
         needed > (ulong)DEVENQ_CRAMPED_ROUNDS * room ? DEVENQ_CRAMPED_ROUNDS : 1;

   const uint wanted = devenq_capacity_wanted((struct devenq_crowding){
      store->capacity, store->cheap_capacity, store->max_capacity, room,
      batch->runs_in_place ? 0 : claims, is_short, w->state.cramped_rounds});

   if (wanted)
      w->state.cramped_rounds = 0;
   return wanted;
}

/* The offer is made afresh each time, as the store may have moved at a yield. */
static DEVENQ_INLINE void
make_offer(global struct devenq_tree *tree, local struct devenq_board *board, uint room)
{
   board->offer.bottom_B = bottom_of(tree, devenq_stack_of(board->offer.stride_B));
   offer_room(&board->offer, board->counters, room, devenq_setup(tree)->store.num_events);
}

static DEVENQ_INLINE void
write_report(global struct devenq_tree *tree, local const struct workspace *w,
             enum devenq_outcome outcome, uint wanted_capacity)
{
   global struct devenq_report *report = devenq_setup(tree)->report;
   const uint open = devenq_stack_of(w->desk.board.offer.stride_B);

   report->wanted_capacity = wanted_capacity;
   report->heights[open] = DEVENQ_RANK_COMMANDS(w->desk.board.counters.top);
   report->heights[!open] = DEVENQ_RANK_COMMANDS(w->state.closed_top) + w->state.num_planned;
   report->num_stuck = outcome == DEVENQ_DONE ? count_parked(&w->desk.board) : 0;
   report->has_overflowed = w->desk.board.counters.has_overflowed;
   report->refusals = tree->claims.refusals;
   report->outcome = outcome;
}

static DEVENQ_INLINE void
end_run(global struct devenq_tree *tree, local struct workspace *w)
{
   local struct devenq_state *state = &w->state;
   const ulong now_ticks = w->desk.now_ticks;
   const bool has_more = has_more_to_launch(w);

   /* A job that is overdue ends even if the tree has nothing left, since other launches may follow
    * in it. The first round after a yield always runs, so that every job gets somewhere.
    */
   const bool is_overdue =
      !state->has_yielded &&
      now_ticks >= w->deadline_ticks + GRACE_MS * devenq_setup(tree)->clock_kHz;
   const bool is_done = w->desk.board.counters.has_overflowed || (!has_more && !is_overdue);

   /* Postponed groups have their room already, and know where the store is. */
   struct round r = {.room = room_left(tree, w)};
   const uint wanted = has_more && !w->was_cut ? ask_for_room(tree, w, r.room) : 0;
   const bool goes_on =
      !is_done && !wanted && now_ticks < w->deadline_ticks && !devenq_trace_is_filling(tree);

   make_offer(tree, &w->desk.board, r.room);
   if (!is_done && !is_overdue && !wanted) {
      r.start_ticks = devenq_clock();
      r.may_relay = goes_on;
      if (DEVENQ_HAS_TIMEOUT && w->was_cut)
         launch_postponed(tree, w, &r);
      else
         launch_batches(tree, w, &r);

      state->launch_ticks = r.start_ticks;
      state->first_slot = 0;
      state->num_dispatches = r.num_dispatches;
      state->num_groups = r.num_groups;
   }

   if (devenq_setup(tree)->trace_capacity) {
      devenq_trace_round(tree, now_ticks, r.num_dispatches,
                         count_stacked(w) + count_parked(&w->desk.board));
   }

   state->has_yielded = !goes_on;
   if (!goes_on)
      write_report(tree, w, is_done ? DEVENQ_DONE : DEVENQ_YIELDED, wanted);

   if (r.relays) {
      tree->claims.num_ended = 0;
      end_with_relay(tree, 0);
      return;
   }

   if (!r.num_dispatches)
      emit_nothing(tree, 0);
   emit_end(tree, devenq_max(r.num_dispatches, 1u) - 1,
            goes_on   ? DEVENQ_EXIT_LOOP
            : is_done ? DEVENQ_EXIT_DONE
                      : DEVENQ_EXIT_YIELD);
}
