/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The body of a program's task kernel, in which each lane runs a work-item of any child whose block
 * needs nothing of its work-group. So small children share waves, and small rounds need no dispatch
 * (in_place.h).
 */

#include "enqueue/child.h"
#include "events.h"
#include "in_place.h"
#include "marks.h"

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see what other waves put in local memory. */

/* After this many rounds in a row that needed no more lanes than this, the other waves end. They
 * would only slow a chain down.
 */
#define NARROW_ROUNDS 8
#define NARROW_LANES  64

/* Longer lists of events are left to the scheduler's own kernel, which has more lanes. */
#define MAX_EVENT_WORK (2 * DEVENQ_MAX_IN_PLACE_ITEMS)

/* The lowering defines this as a switch over the tasks. */
void __devenq_run_task(uint task, global const void *payload);

/* What all the lanes know of the round that they are running. */
struct progress {
   struct devenq_children children;
   uint lookup; /* enum devenq_lookup */
   uint num_items;
   uint num_lanes; /* that have not ended */
   uint max_items; /* that those may be given */
   uint num_narrow_rounds;
};

static DEVENQ_INLINE void
run_item(global const uchar *wraps, struct devenq_place place, bool is_1d, bool is_traced,
         uint dispatch_index)
{
   __private struct devenq_item *item = __devenq_item();
   global const struct devenq_wrap *wrap =
      (global const struct devenq_wrap *)(wraps + place.offset_B);

   devenq_enter_wrap(wrap, is_1d);
   devenq_enter_scope(wrap, place.index == 0);

   const uint3 id = item->offset.work_dim == 1
                       ? (uint3)(place.index, 0, 0)
                       : devenq_unflatten(place.index, load3(item->sizes.global_size));

   item->num_groups = count_groups(item);
   item->group_id = id / enqueued_size(item);
   item->local_size = size_of_group(item);
   item->local_id = id - item->group_id * enqueued_size(item);
   item->local_linear_id = flatten(item->local_id, item->local_size);

   if (is_traced && place.index == 0)
      devenq_trace_start(dispatch_index);
   __devenq_run_task(wrap->task, wrap + 1);
   devenq_leave_scope();
}

/* The running commands are taken to be as many as they can be, so that these limits hold for every
 * round until events are settled again.
 */
static DEVENQ_INLINE void
set_limits(global struct devenq_tree *tree, local struct in_place_memory *memory)
{
   local struct devenq_offer *offer = &memory->desk.board.offer;
   const uint room = count_room(tree, DEVENQ_MAX_IN_PLACE_ITEMS, count_in_use(offer->parked, 0),
                                count_in_use(offer->events, 0));

   offer_room(offer, (struct devenq_counters){0}, room, __devenq_uses_events());
   memory->max_items = most_items_in_place(memory->claims, room);
}

/* The first wave takes over the tree's board. */
static DEVENQ_INLINE void
move_in(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch, local struct in_place_memory *memory)
{
   global struct devenq_tree *tree = dispatch->hidden.tree;

   load_board(&memory->desk.board, tree);

   /* Without this, a late copy could undo what the first lane writes. */
   own_wave_barrier();
   if (devenq_lane() == 0) {
      memory->desk.board.counters.tasks = memory->desk.board.counters.has_others = 0;
      memory->desk.plan_ticks = devenq_clock();
      memory->next.first_B = dispatch->children.first_B;
      memory->running_tasks = tree->state.planned_tasks;
      memory->quick_tasks = tree->state.quick_tasks;
      memory->quick_ticks = devenq_quick_ticks(devenq_setup(tree)->clock_kHz);
      memory->trusted_tasks = memory->known_tasks = 0;
      memory->claims = 0;
      memory->deadline_ticks = deadline_of(tree);
      set_limits(tree, memory);
   }
}

/* The first wave hands the board back, with marks for the commands that were packed to stay. */
static DEVENQ_INLINE void
move_out(global struct devenq_tree *tree, local const struct in_place_memory *memory)
{
   local const struct devenq_board *board = &memory->desk.board;

   store_board(tree, board);
   if (devenq_lane() < DEVENQ_TASK_CLASSES && board->counters.tasks >> devenq_lane() & 1)
      mark_of(tree, devenq_stack_of(board->offer.stride_B), devenq_lane())->is_present = true;

   if (devenq_lane() == 0) {
      tree->state.quick_tasks = memory->quick_tasks;
      tree->state.plan_ticks = memory->desk.plan_ticks;
   }
}

/* The first lane learns from the last round's time, and of any new classes, and says whether a
 * round of that many work-items suits one group. A class is trusted if it is both quick and known.
 */
static DEVENQ_INLINE bool
reconsider(global struct devenq_tree *tree, local struct in_place_memory *memory, uint last_items,
           uint last_ticks, uint num_items, uint tasks)
{
   const uint passes = (last_items + DEVENQ_IN_PLACE_LANES - 1) / DEVENQ_IN_PLACE_LANES;
   const uint quick_tasks = last_ticks < passes * memory->quick_ticks
                               ? memory->quick_tasks | memory->running_tasks
                               : memory->quick_tasks & ~memory->running_tasks;
   const uint known_tasks = memory->known_tasks | memory->running_tasks | tasks;

   if (known_tasks != memory->known_tasks) {
      memory->claims =
         devenq_unit_claims(need_of_tasks(tree, known_tasks), tree->state.claims_lately);
      set_limits(tree, memory);
   }
   memory->quick_tasks = quick_tasks;
   memory->known_tasks = known_tasks;
   memory->trusted_tasks = quick_tasks & known_tasks;
   return suits_one_group(num_items, tasks, quick_tasks);
}

/* The first lane decides whether the group runs the open stack too, and if so swaps the stacks. */
static DEVENQ_INLINE void
plan_in_place(global struct devenq_tree *tree, local struct in_place_memory *memory,
              const struct progress *p, ulong now_ticks, bool must_leave, bool is_traced)
{
   local struct devenq_board *board = &memory->desk.board;
   const struct devenq_counters counters = board->counters;
   const uint last_ticks = now_ticks - memory->desk.plan_ticks;

   /* This is exact unless there are too many children to stay anyway. */
   const uint num_items = DEVENQ_RANK_UNITS(counters.top);
   const uint num_children = DEVENQ_RANK_COMMANDS(counters.top);

   must_leave |= counters.has_others | (now_ticks >= memory->deadline_ticks);
   must_leave |= is_traced && devenq_trace_is_filling(tree);

   const uint untrusted = (counters.tasks | memory->running_tasks) & ~memory->trusted_tasks;
   if (__builtin_expect(untrusted | (last_ticks >= memory->quick_ticks), false))
      must_leave |= !reconsider(tree, memory, p->num_items, last_ticks, num_items, counters.tasks);

   must_leave |= num_children - 1 >= DEVENQ_MAX_IN_PLACE_ITEMS;
   must_leave |= num_items > devenq_min(memory->max_items, p->max_items);
   if (__builtin_expect(must_leave, false)) {
      memory->next.num_items = 0;
      return;
   }

   const uint other_bottom_B = memory->next.first_B;
   const uint bottom_B = board->offer.bottom_B;
   const int stride_B = board->offer.stride_B;

   memory->next = (struct next_round){bottom_B, stride_B, num_children, num_items};
   board->offer.bottom_B = other_bottom_B;
   board->offer.stride_B = -stride_B;
   board->counters.top = 0;
   board->counters.tasks = board->counters.has_others = 0;
   memory->running_tasks = counters.tasks;
   memory->desk.plan_ticks = now_ticks;

   if (is_traced)
      devenq_trace_round(tree, now_ticks, 0, num_children + count_in_use(board->offer.parked, 0));
}

/* Returns whether this wave has another round to take part in. */
static DEVENQ_INLINE bool
next_round(global struct devenq_tree *tree, struct progress *p, uint first_id, bool is_traced)
{
   local struct in_place_memory *memory = devenq_dynamic_local_memory();
   const uint id = devenq_hw_local_id().x;

   /* Without this, the next round could start before this one had ended, or miss its stores. */
   devenq_partial_barrier(p->num_lanes);
   devenq_forget_memory();

   /* A wave that reads this only after the first has settled a short list alone gets 0, which also
    * tells it to take no part.
    */
   const uint num_event_items = __devenq_uses_events() ? count_event_work(&memory->desk.board) : 0;
   const ulong now_ticks = devenq_clock();

   if (__builtin_expect(num_event_items - 1 < MAX_EVENT_WORK, false)) {
      const uint num_lanes =
         num_event_items > devenq_wave_size() ? p->num_lanes : devenq_wave_size();

      if (first_id < num_lanes) {
         if (id == 0)
            memory->desk.now_ticks = now_ticks;
         settle_events((struct crew){tree, &memory->desk, id, num_lanes, true});
         if (id == 0)
            set_limits(tree, memory);
      }
   }
   if (id == 0)
      plan_in_place(tree, memory, p, now_ticks, num_event_items > MAX_EVENT_WORK, is_traced);

   /* Without this, a lane could read the last round's plan, or enqueue on the stack that it runs.
    */
   devenq_partial_barrier(p->num_lanes);
   const struct next_round next = memory->next;

   p->num_items = devenq_uniform(next.num_items);
   p->children.count = devenq_uniform(next.num_children);
   p->children.first_B = next.first_B;
   p->children.stride_B = next.stride_B;
   p->lookup = DEVENQ_LOOKUP_EACH;

   if (p->children.count != p->num_items) {
      p->lookup = p->children.count == 1 ? DEVENQ_LOOKUP_ONLY : DEVENQ_LOOKUP_SEARCH;
      p->children.stride_B = p->children.count == 1 ? 0 : next.stride_B;
      p->children.slope = slope_of(p->children.count, p->num_items);
   }

   if (p->num_lanes > NARROW_LANES) {
      p->num_narrow_rounds = p->num_items <= NARROW_LANES ? p->num_narrow_rounds + 1 : 0;
      if (p->num_narrow_rounds == NARROW_ROUNDS)
         p->num_lanes = p->max_items = NARROW_LANES;
      if (first_id >= p->num_lanes)
         p->num_items = 0;
   }
   return p->num_items;
}

static DEVENQ_INLINE void
run_tasks(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch, uint group, bool can_stay, bool is_1d,
          bool is_traced)
{
   const bool stays = can_stay && dispatch->launch.flags & DEVENQ_RUNS_IN_PLACE;
   const uint first_id = devenq_uniform(devenq_hw_local_id().x & -devenq_wave_size());
   uint dispatch_index = dispatch->slot;

   /* In a dispatch of packed children, a group is one wave and a lane has one work-item. */
   const uint first = group * devenq_wave_size() + devenq_hw_local_id().x;
   struct progress p = {
      .children = dispatch->children,
      .lookup = dispatch->lookup,
      .num_items = dispatch->num_units,
      .num_lanes = stays ? DEVENQ_IN_PLACE_LANES : dispatch->num_units,
      .max_items = DEVENQ_MAX_IN_PLACE_ITEMS,
   };

   __devenq_item()->is_in_place = stays;
   if (stays) {
      if (!first_id)
         move_in(dispatch, devenq_dynamic_local_memory());

      /* Without this, a lane could enqueue before there was a board. */
      devenq_partial_barrier(DEVENQ_IN_PLACE_LANES);
   }

#pragma nounroll
   do {
#pragma nounroll
      for (uint i = first; i < p.num_items; i += p.num_lanes) {
         run_item(dispatch->wraps,
                  devenq_find_child(dispatch->wraps, p.children, p.lookup, dispatch->num_skipped, i,
                                    false),
                  is_1d, is_traced, dispatch_index);
         if (!can_stay)
            break;
      }
      dispatch_index = DEVENQ_NONE;
   } while (stays && next_round(__devenq_tree(), &p, first_id, is_traced));

   if (stays && !first_id)
      move_out(__devenq_tree(), devenq_dynamic_local_memory());
}

/* The lowering picks one, so that a program links no more of the scheduler than it needs. `traits`
 * has the DEVENQ_BLOCK_* bits that all the tasks have.
 */
#define DEFINE_RUNNER(name, can_stay)                                                              \
   void __devenq_run_##name(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch, uint group,         \
                            uint traits, uint is_traced)                                           \
   {                                                                                               \
      run_tasks(dispatch, group, can_stay, traits &DEVENQ_BLOCK_IS_1D, is_traced);                 \
   }

DEFINE_RUNNER(packed, false)
DEFINE_RUNNER(in_place, true)

/* NOLINTEND(clang-analyzer-core.*) */
