/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the parts of the scheduler share. It is one work-group, so its steps are
 * kept apart by barriers, and its counters are in local memory.
 *
 * It is built twice: as a kernel of its own (scheduler.cl), and into a program's task
 * kernel (tasks.cl), where it lacks the parts that sort and launch.
 */

#pragma once

#include "enqueue/event.h"

/* How many of a pool a spawner claims. See room.h. */
struct claims {
   uint likely, most;
};

/* A devenq_pool, as the round found it. */
struct pool_state {
   uint num_claimed;
   uint num_free;   /* on its stack; this grows as the round frees more */
   uint num_unused; /* that have never been handed out */
   uint capacity;
   struct claims claims;
};

/* The pools are numbered: first that of the events, and then those of the queues. */
#define EVENT_POOL    0
#define QUEUE_POOL(i) (1 + (i))

/* Sums over a list of commands that differ. See survey.h. */
struct tally {
   uint is_mixed;
   uint needs_sort;
   uint num_spawners;
   uint num_items;
   uint tasks;
};

struct counters {
   /* As the tree was when the round began. */
   uint num_running;
   uint num_changed;
   uint num_deferred;
   uint last_spawners;
   uint quick_tasks;
   uint work; /* the length of the longest list that the round starts with */

   uint num_ready; /* the height of that stack */
   uint num_fired;
   uint overflow;    /* see devenq_report */
   ulong item_total; /* a rank, for a round that runs in place */
   ulong now_ticks;
   struct tally tally;

   struct pool_state pools[QUEUE_POOL(DEVENQ_MAX_QUEUES)];
};

struct round {
   global struct devenq_tree *tree;
   local struct counters *counters;
   uint id;        /* of this work-item */
   uint num_lanes; /* that take part */
   uint num_queues;
   bool has_events;
   uint num_freed; /* wraps of the only queue that its pool_state does not count */
   ulong now_ticks;
};

struct list {
   global struct devenq_entry *entries;
   uint count;
};

/* Runs with whole waves, so that their lanes can share atomics. The body must
 * check `i < count` itself.
 */
#define foreach_in_waves(r, i, count)                                                              \
   _Pragma("nounroll") for (uint i = (r)->id; i - devenq_lane() < (count); i += (r)->num_lanes)

#define foreach_in_lanes(r, i, count)                                                              \
   _Pragma("nounroll") for (uint i = (r)->id; i < (count); i += (r)->num_lanes)

static inline DEVENQ_CONSTANT struct devenq_tree *
setup(struct round *r)
{
   return devenq_setup(r->tree);
}

static inline void
step_barrier(struct round *r)
{
   devenq_partial_barrier(r->num_lanes);
}

/* Orders memory among the lanes of the first wave, when the others are elsewhere. */
static inline void
first_wave_barrier(void)
{
   devenq_partial_barrier(devenq_wave_size());
}

#define local_atomic(operation, word, value)                                                       \
   __opencl_atomic_fetch_##operation((local atomic_uint *)(word) + devenq_hidden_zero(), value,    \
                                     memory_order_relaxed, memory_scope_work_group)

static inline uint
whole_waves(uint lanes)
{
   return (lanes + devenq_wave_size() - 1) & -devenq_wave_size();
}

static inline global struct devenq_pool *
pool_of(struct round *r, uint number)
{
   return number == EVENT_POOL ? &r->tree->event_pool : &r->tree->queues[number - 1].wraps;
}

#define foreach_pool(r, number)                                                                    \
   _Pragma("nounroll") for (uint number = (r)->has_events ? EVENT_POOL : QUEUE_POOL(0);            \
                            number <= (r)->num_queues; number++)

#define foreach_queue(r, queue)                                                                    \
   _Pragma("nounroll") for (uint queue = 0; queue < (r)->num_queues; queue++)

/* What kernels have enqueued on a queue since the last plan. */
static inline struct list
submitted_to(struct round *r, uint queue)
{
   const uint first = queue ? setup(r)->queues[queue].wraps.first : 0;
   return (struct list){setup(r)->submitted + first,
                        devenq_uniform(r->counters->pools[QUEUE_POOL(queue)].num_claimed)};
}

static inline void
free_wrap(struct round *r, uint wrap)
{
   foreach_queue (r, i) {
      DEVENQ_CONSTANT struct devenq_pool *pool = &setup(r)->queues[i].wraps;
      const bool mine = wrap - pool->first < pool->capacity;
      const uint position = devenq_take_number(&r->counters->pools[QUEUE_POOL(i)].num_free, mine);

      if (mine)
         setup(r)->free_wraps[pool->first + position] = wrap;
   }
}

static inline uint
running_wrap(struct round *r, uint i)
{
   return setup(r)->running[i] & DEVENQ_RANK_MASK;
}
