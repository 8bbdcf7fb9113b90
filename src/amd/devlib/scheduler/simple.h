/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Most rounds are simple: nothing is held back, no event needs attention, and the new commands are
 * all in one bucket, for which there is time and room. One wave plans and launches such a round
 * straight from the tree's counters and marks. In any other case it changes nothing, and the round
 * is left to plan.h and launch.h.
 */

#pragma once

#include "dispatches.h"

/* A few tasks are better run in place, which takes no dispatch at all. */
static DEVENQ_INLINE bool
may_run_in_place(global struct devenq_tree *tree, struct kinds kinds, uint num_units)
{
   const uint lanes = kinds.are_packed ? 1 : DEVENQ_SHAPE_LANES(DEVENQ_SHAPE_OF(kinds.bucket));

   return kinds.are_tasks && !(devenq_setup(tree)->switches & DEVENQ_NO_IN_PLACE) &&
          (ulong)num_units * lanes <= DEVENQ_MAX_IN_PLACE_ITEMS;
}

/* The margin for uncounted units must rise if the last round's claimed more than it says. */
static DEVENQ_INLINE bool
has_outrun_margin(struct devenq_state state, struct devenq_counters counters)
{
   return state.num_open_units && count_claims(counters) - state.claims_before >
                                     (ulong)state.claims_lately * state.num_open_units;
}

/* One work-item opens the other stack, notes the round in the state, and launches it. */
static DEVENQ_INLINE void
commit_simple_round(global struct devenq_tree *tree, struct devenq_batch batch, uint slot,
                    uint room, uint num_events, ulong now_ticks)
{
   global struct devenq_state *state = &tree->state;
   const uint other = !batch.span.stack;
   struct devenq_launch launch = assign_units(tree, slot, batch, batch.span.num_units);
   const bool relays = can_relay(tree, launch);

   tree->claims.counters.top = 0;
   tree->claims.num_ended = 0;

   tree->offer.bottom_B = bottom_of(tree, other);
   tree->offer.stride_B = stride_of(tree, other);
   tree->offer.generation = 0;
   offer_room(&tree->offer, (struct devenq_counters){.num_events = num_events}, room,
              devenq_setup(tree)->store.num_events);

   state->plan_ticks = state->launch_ticks = now_ticks;
   state->num_planned = batch.span.count;
   state->first_slot = slot;
   state->num_dispatches = 1;
   state->num_groups = launch.num_groups;
   state->needs_timing = true;
   state->was_probe = false;
   state->launched_tasks = classes_of(tree, batch.bucket);
   state->num_open_units = batch.need.least_margin ? batch.span.num_units : 0;
   state->claims_before = num_events;
   state->has_yielded = false;

   launch.flags = relays ? DEVENQ_RELAYS : 0;
   write_launch(tree, slot, launch, now_ticks);
   if (relays)
      end_with_relay(tree, slot);
   else
      emit_end(tree, slot, DEVENQ_EXIT_LOOP);
}

/* A whole wave does this once the last round has ended. Returns whether it launched a round. */
static DEVENQ_INLINE bool
launch_simple_round(global struct devenq_tree *tree, uint slot)
{
   const struct devenq_counters counters = tree->claims.counters;
   const struct devenq_offer offer = tree->offer;
   const struct devenq_state state = tree->state;
   const ulong now_ticks = devenq_read_lane64(devenq_clock(), 0);

   const uint is_unfinished = (state.num_batches - state.next_batch) | tree->claims.was_cut |
                              DEVENQ_RANK_COMMANDS(state.closed_top);
   const uint needs_attention = counters.num_parked | counters.num_changes |
                                counters.has_overflowed | (state.needs_timing & state.was_probe) |
                                devenq_setup(tree)->trace_capacity;

   if (devenq_uniform(is_unfinished || needs_attention || now_ticks >= deadline_of(tree) ||
                      DEVENQ_RANK_UNITS(counters.top) - 1 >= INT_MAX ||
                      has_outrun_margin(state, counters)))
      return false;

   const uint stack = devenq_uniform(devenq_stack_of(offer.stride_B));
   const uint num_units = devenq_uniform(DEVENQ_RANK_UNITS(counters.top));
   const struct kinds kinds = read_marks(tree, stack, devenq_uniform(state.quick_tasks));
   if (kinds.is_mixed || may_run_in_place(tree, kinds, num_units))
      return false;

   const bool has_time =
      !DEVENQ_HAS_TIMEOUT || (devenq_setup(tree)->was_probed[kinds.bucket] &&
                              num_units <= state.pace.window * units_per_group(tree, kinds.bucket));
   const uint claims = devenq_unit_claims(kinds.need, state.claims_lately);
   const uint room =
      count_room(tree, DEVENQ_RANK_COMMANDS(counters.top), count_in_use(offer.parked, 0),
                 count_in_use(offer.events, counters.num_events));
   const uint share = devenq_share_of(room, devenq_setup(tree)->store.capacity);

   if (devenq_uniform(!has_time || (ulong)num_units * claims > share))
      return false;

   /* Without this, the first lane could change the tree before another had read it. */
   own_wave_barrier();
   clear_marks(tree, stack);

   if (devenq_lane() == 0) {
      const struct devenq_batch batch = {
         .span = span_between(stack, 0, DEVENQ_RANK(num_units, DEVENQ_RANK_COMMANDS(counters.top))),
         .bucket = kinds.bucket,
         .local_B = kinds.local_B,
         .need = kinds.need,
      };
      commit_simple_round(tree, batch, slot, room, counters.num_events, now_ticks);
   }
   return true;
}
