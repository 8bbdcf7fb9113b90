/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A relay: the last wave of a small dispatch to end plans and launches the next round itself. A
 * step of an iterative solver then takes one dispatch and one wait for idle, where the scheduler's
 * own kernel would make that two of each.
 *
 * It takes only the simple case, in which nothing is held back, no event needs attention, and the
 * new commands are all in one bucket that has been timed. In any other it does nothing, and the
 * command processor goes on to the scheduler.
 *
 * The command processor may not yet have read the end of the slot that launched this dispatch. The
 * relay writes the next slot, and readies the one after that, so it takes turns at three.
 */

#include "dispatches.h"

/* Every wave calls this once, with all its lanes. If some were postponed, none is the last. */
static DEVENQ_INLINE bool
is_last_wave(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch)
{
   const uint num_waves = dispatch->launch.num_groups *
                          (DEVENQ_SHAPE_LANES(dispatch->launch.shape) / devenq_wave_size());
   global uint *num_ended = &dispatch->hidden.tree->claims.num_ended;
   uint before = 0;

   /* Without this fence and the next, the last wave could miss the others' marks and claims. */
   own_wave_barrier();
   devenq_fence(__ATOMIC_RELEASE, memory_scope_device);
   if (devenq_lane() == 0)
      before = devenq_lone_add(num_ended, 1);
   if (devenq_read_lane(before, 0) + 1 != num_waves)
      return false;

   devenq_fence(__ATOMIC_ACQUIRE, memory_scope_device);
   return true;
}

/* The scheduler would run a few tasks in place, which takes no dispatch at all. */
static DEVENQ_INLINE bool
may_run_in_place(global struct devenq_tree *tree, struct kinds kinds, uint num_groups)
{
   return kinds.are_tasks && !(devenq_setup(tree)->switches & DEVENQ_NO_IN_PLACE) &&
          num_groups * DEVENQ_SHAPE_LANES(DEVENQ_SHAPE_OF(kinds.bucket)) <=
             DEVENQ_MAX_IN_PLACE_ITEMS;
}

/* One work-item does what the scheduler's commit_plan() and end_run() would. */
static DEVENQ_INLINE void
launch_next(global struct devenq_tree *tree, struct devenq_batch batch, uint slot, uint room,
            uint num_events, ulong now_ticks)
{
   global struct devenq_state *state = &tree->state;
   const uint stack = batch.span.stack;
   struct devenq_launch launch = assign_units(tree, slot, batch, batch.span.num_units);
   const bool relays = can_relay(tree, launch);

   *mark_of(tree, stack, batch.bucket) = (struct devenq_stack_mark){0};
   tree->claims.counters.top = 0;
   tree->claims.num_ended = 0;

   tree->offer.bottom_B = bottom_of(tree, !stack);
   tree->offer.stride_B = stride_of(tree, !stack);
   tree->offer.limit = room;
   tree->offer.generation = 0;
   tree->offer.parked.limit = devenq_setup(tree)->num_events ? room : 0;

   state->plan_ticks = state->launch_ticks = now_ticks;
   state->num_planned = batch.span.count;
   state->first_slot = slot;
   state->num_groups = launch.num_groups;
   state->num_open_units = is_uncounted(batch.needs) ? batch.span.num_units : 0;
   state->commands_before = 0;
   state->events_before = num_events;

   launch.flags = relays ? DEVENQ_RELAYS : 0;
   write_launch(tree, slot, launch, now_ticks);
   if (relays)
      end_with_relay(tree, slot);
   else
      emit_end(tree, slot, DEVENQ_EXIT_LOOP);
}

/* The own kernel of a block that can enqueue ends with this. */
void
__devenq_relay(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch)
{
   global struct devenq_tree *tree = dispatch->hidden.tree;
   if (__builtin_expect(!(dispatch->launch.flags & DEVENQ_RELAYS), true) || !is_last_wave(dispatch))
      return;

   global const struct devenq_counters *counters = &tree->claims.counters;
   const ulong top = devenq_read_lane64(counters->top, 0), now_ticks = devenq_clock();
   const uint window = DEVENQ_HAS_TIMEOUT ? tree->state.pace.window : DEVENQ_ROUND_GROUPS;
   const bool needs_scheduler =
      counters->num_parked | counters->num_changes | counters->has_overflowed;

   if (devenq_read_lane(needs_scheduler | (now_ticks >= deadline_of(tree)) |
                           (DEVENQ_RANK_UNITS(top) - 1 >= window),
                        0))
      return;

   const uint stack = devenq_uniform(devenq_stack_of(tree->offer.stride_B));
   const uint num_groups = DEVENQ_RANK_UNITS(top);
   const struct kinds kinds = read_marks(tree, stack, 0);
   if (kinds.is_mixed || kinds.are_packed || may_run_in_place(tree, kinds, num_groups))
      return;

   /* Without this, the first lane could clear the mark before another had read it. */
   own_wave_barrier();
   if (devenq_lane() || (DEVENQ_HAS_TIMEOUT && !devenq_setup(tree)->was_probed[kinds.bucket]))
      return;

   const uint num_events = counters->num_events;
   const struct amounts claims = claims_of(kinds.needs, tree->state.margin);
   const struct amounts room =
      count_room(tree, DEVENQ_RANK_COMMANDS(top), count_in_use(tree->offer.parked, 0),
                 count_in_use(tree->offer.events, num_events));

   /* Like a round in place, this leaves half of the room. The scheduler can be more exact. */
   if ((ulong)num_groups * claims.commands > room.commands / 2 ||
       (ulong)num_groups * claims.events > room.events / 2)
      return;

   const struct devenq_batch batch = {
      .span = span_between(stack, 0, top),
      .bucket = kinds.bucket,
      .local_B = kinds.local_B,
      .needs = kinds.needs,
   };
   __builtin_assume(batch.bucket > DEVENQ_SHARED_BUCKET);
   launch_next(tree, batch, next_relay_slot(dispatch->slot), room.commands, num_events, now_ticks);
}
