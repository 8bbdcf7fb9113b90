/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the parts of the scheduler share. Those parts run in three places:
 *
 *    scheduler.cl   a kernel of its own, which can do everything
 *    tasks.cl       the one group that runs small rounds in place
 *    relay.cl       the last wave of a small dispatch, which launches the next if that is simple
 */

#pragma once

#include "enqueue/event.h"
#include "enqueue/stack.h"

/* The local memory that the first two of those have in common. */
struct desk {
   struct devenq_board board;

   /* When the plan that has just run was made, and when the scheduler started. */
   ulong plan_ticks, now_ticks;

   /* The length of devenq_store::fired. */
   uint num_fired;
};

/* The lanes that share a step of the scheduler: either its first wave, or all that have not ended.
 */
struct crew {
   global struct devenq_tree *tree;
   local struct desk *desk;
   uint id;
   uint num_lanes;
   bool is_in_place;
};

#define foreach_in_lanes(crew, i, count)                                                           \
   _Pragma("nounroll") for (uint i = (crew).id; i < (count); i += (crew).num_lanes)

/* Runs with whole waves, so that their lanes can share atomics. The body must check `i < count`. */
#define foreach_in_waves(crew, i, count)                                                           \
   _Pragma("nounroll") for (uint i = (crew).id; i - devenq_lane() < (count); i += (crew).num_lanes)

static inline void
crew_barrier(struct crew crew)
{
   devenq_partial_barrier(crew.num_lanes);
}

/* Orders memory among the lanes of one wave, when the others are elsewhere. */
static inline void
own_wave_barrier(void)
{
   devenq_partial_barrier(devenq_wave_size());
}

/* A wave copies a small struct between global and local memory, a word to a lane. Spare lanes copy
 * the last word too, so that several copies can be under way together with no branch between them.
 * A barrier must come before and after, as the words do not have the types of the fields.
 */
#define copy_by_wave(to_space, to, from_space, from)                                               \
   do {                                                                                            \
      DEVENQ_ASSERT(sizeof(*(to)) <= DEVENQ_SHAPE_LANES(0) * sizeof(uint), "it fits any wave");    \
      const uint word_ = devenq_min(devenq_lane(), (uint)(sizeof(*(to)) / sizeof(uint)) - 1);      \
      ((to_space uint *)(to))[word_] = ((from_space const uint *)(from))[word_];                   \
   } while (0)

static DEVENQ_INLINE void
load_board(local struct devenq_board *board, global const struct devenq_tree *tree)
{
   copy_by_wave(local, &board->offer, global, &tree->offer);
   copy_by_wave(local, &board->counters, global, &tree->claims.counters);
}

static DEVENQ_INLINE void
store_board(global struct devenq_tree *tree, local const struct devenq_board *board)
{
   copy_by_wave(global, &tree->offer, local, &board->offer);
   copy_by_wave(global, &tree->claims.counters, local, &board->counters);
}

static inline int
stride_of(global struct devenq_tree *tree, uint stack)
{
   return stack ? -devenq_setup(tree)->wrap_B : devenq_setup(tree)->wrap_B;
}

static inline uint
bottom_of(global struct devenq_tree *tree, uint stack)
{
   return stack ? devenq_setup(tree)->store.bottom_B[1] : devenq_setup(tree)->store.bottom_B[0];
}

static inline uint
offset_in_stack(global struct devenq_tree *tree, uint stack, uint place)
{
   return bottom_of(tree, stack) + place * stride_of(tree, stack);
}

/* This errs on the high side by more than the division can, so that the guess is exact at the first
 * unit of each child when all have the same size.
 */
static inline uint
slope_of(uint num_children, ulong num_units)
{
   return devenq_divide(num_children * 0x1.00001p31f, num_units);
}

/* The commands of a stack from one rank up to another. */
static DEVENQ_INLINE struct devenq_span
span_between(uint stack, ulong cut, ulong top)
{
   return (struct devenq_span){
      .first_unit = DEVENQ_RANK_UNITS(cut),
      .num_units = DEVENQ_RANK_UNITS(top - cut),
      .stack = stack,
      .first = DEVENQ_RANK_COMMANDS(cut),
      .count = DEVENQ_RANK_COMMANDS(top - cut),
   };
}

static DEVENQ_INLINE struct devenq_children
children_of(global struct devenq_tree *tree, struct devenq_span span)
{
   return (struct devenq_children){
      .first_unit = span.first_unit,
      .table = span.is_sorted ? devenq_setup(tree)->store.sorted + span.first : NULL,
      .first_B = offset_in_stack(tree, span.stack, span.is_sorted ? 0 : span.first),
      .stride_B = stride_of(tree, span.stack),
      .count = span.count,
      .slope = slope_of(span.count, span.num_units),
   };
}

static inline ulong
deadline_of(global struct devenq_tree *tree)
{
#if DEVENQ_HAS_TIMEOUT
   return devenq_setup(tree)->job->start_ticks + devenq_setup(tree)->budget_ticks;
#else
   return ULONG_MAX / 2;
#endif
}

static inline uint
count_in_use(struct devenq_pool pool, uint num_claimed)
{
   return pool.num_used - pool.num_free + num_claimed;
}

/* How many more claims are sure to find room, if the stacks have that many commands. */
static DEVENQ_INLINE uint
count_room(global struct devenq_tree *tree, uint num_stacked, uint num_parked, uint num_events)
{
   constant struct devenq_store *store = &devenq_setup(tree)->store;
   const uint room = __builtin_elementwise_sub_sat(store->capacity, num_stacked + num_parked);

   return store->num_events ? devenq_min(room, store->num_events - num_events) : room;
}

/* Lets kernels make that many more claims than the counters have. */
#define offer_room(offer, counters, room, has_events)                                              \
   do {                                                                                            \
      (offer)->limit = DEVENQ_RANK_COMMANDS((counters).top) + (room);                              \
      (offer)->parked.limit = (has_events) ? (counters).num_parked + (room) : 0;                   \
      (offer)->events.limit = (has_events) ? (counters).num_events + (room) : 0;                   \
   } while (0)

/* A figure that grows by at least as much as kernels claim. */
static inline uint
count_claims(struct devenq_counters counters)
{
   return DEVENQ_RANK_COMMANDS(counters.top) + counters.num_parked + counters.num_events;
}
