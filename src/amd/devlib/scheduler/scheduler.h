/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the parts of the scheduler share. It is one work-group, so its steps are
 * kept apart by barriers, and its counters are in local memory.
 */

#pragma once

#include "enqueue/event.h"

/* The ready children that can share a dispatch. */
struct bucket {
   ulong total;     /* a rank */
   uint max_groups; /* of one child */
   union {
      uint local_16B;   /* while they are counted */
      uint first_child; /* once they have a place in the table */
   };
};

struct counters {
   /* As the tree was when the round began. */
   uint num_queues;
   uint needs_plan; /* or there is some of the last one left to launch */
   uint num_running;
   uint num_changed;

   uint num_submitted[DEVENQ_MAX_QUEUES];
   uint num_free_wraps[DEVENQ_MAX_QUEUES];
   uint num_free_events;
   uint num_released;
   uint num_fired;
   uint mixed;    /* the ready children are not all alike */
   uint overflow; /* see devenq_report */
   ulong now_ticks;
};

struct round {
   global struct devenq_tree *tree;
   local struct counters *counters;
   local struct bucket *buckets;
   uint id;        /* of this work-item */
   uint num_lanes; /* that take part */
   uint num_queues;
   uint num_freed; /* wraps of the only queue that num_free_wraps does not count */
   ulong now_ticks;
};

/* Runs with whole waves, so that their lanes can share atomics. The body must
 * check `i < count` itself.
 */
#define foreach_in_waves(r, i, count)                                                              \
   for (uint i = (r)->id; i - devenq_lane() < (count); i += (r)->num_lanes)

#define foreach_in_lanes(r, i, count) for (uint i = (r)->id; i < (count); i += (r)->num_lanes)

static inline void
step_barrier(struct round *r)
{
   devenq_partial_barrier(r->num_lanes);
}

static inline void
free_wrap(struct round *r, uint wrap)
{
   for (uint i = 0; i < r->num_queues; i++) {
      global struct devenq_pool *pool = &r->tree->queues[i].wraps;
      const bool mine = wrap - pool->first < pool->capacity;
      const uint position = devenq_take_number(&r->counters->num_free_wraps[i], mine);

      if (mine)
         r->tree->free_wraps[pool->first + position] = wrap;
   }
}

static inline uint
running_wrap(struct round *r, uint i)
{
   return r->tree->running[i] & DEVENQ_RANK_MASK;
}
