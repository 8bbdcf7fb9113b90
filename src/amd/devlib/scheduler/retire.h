/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The first half of a round: it reads what the kernels have claimed, frees what has
 * run, and finds the commands that are ready.
 */

#pragma once

#include "events.h"
#include "room.h"

static void
read_pool(struct round *r, uint number)
{
   global struct devenq_tree *tree = r->tree;
   global struct devenq_pool *pool = pool_of(r, number);
   local struct pool_state *state = &r->counters->pools[number];
   const struct devenq_pool old = *pool;
   const uint num_unused = old.capacity - old.num_used;
   const uint num_claimed = devenq_min(old.claimed, old.num_free + num_unused);
   const uint num_reused = devenq_min(num_claimed, old.num_free);

   *state = (struct pool_state){
      .num_claimed = num_claimed,
      .num_free = old.num_free - num_reused,
      .num_unused = num_unused - (num_claimed - num_reused),
      .capacity = old.capacity,
      .claims = measure_claims(old, number, num_claimed, tree->num_spawners, tree->num_deferred),
   };
   local_atomic(max, &r->counters->work, num_claimed);
}

/* The first wave does this, so that the others need not read the tree unless they have work. */
static void
begin_round(struct round *r, ulong now_ticks)
{
   global struct devenq_tree *tree = r->tree;
   local struct counters *counters = r->counters;

   if (r->id == 0) {
      const uint num_changed =
         r->has_events ? devenq_min(tree->num_changed, 2u * DEVENQ_MAX_EVENTS) : 0;

      counters->num_running = tree->num_running;
      counters->num_changed = num_changed;
      counters->num_deferred = tree->num_deferred;
      counters->last_spawners = tree->num_spawners;
      counters->quick_tasks = tree->pace.quick_tasks;
      counters->work = devenq_max(devenq_max(tree->num_running, num_changed),
                                  tree->num_ready - tree->num_deferred);
      counters->num_ready = tree->num_ready;
      counters->num_fired = 0;
      counters->overflow = false;
      counters->item_total = 0;
      counters->now_ticks = now_ticks;
      counters->tally = (struct tally){0};
   }
   devenq_order_lanes();

   if (r->id <= r->num_queues)
      read_pool(r, r->id);
}

/* A lane reads the places in the table that it goes on to write in survey(), so with
 * one queue no barrier need come between.
 */
static void
free_running(struct round *r, uint num_running, bool is_last)
{
   if (r->num_queues > 1) {
      foreach_in_lanes (r, i, num_running)
         free_wrap(r, running_wrap(r, i));
      return;
   }

   global const ulong *running = setup(r)->running;
   global uint *top = setup(r)->free_wraps + r->counters->pools[QUEUE_POOL(0)].num_free;

   /* If nothing is left to run, the tree is done and nobody needs them. */
   if (!is_last) {
      foreach_in_lanes (r, i, num_running)
         top[i] = running[i] & DEVENQ_RANK_MASK;
   }
   r->num_freed = num_running;
}

/* Copies a list to the stack of ready commands, from that height on. */
static void
push_list(struct round *r, struct list list, uint height)
{
   foreach_in_lanes (r, i, list.count)
      setup(r)->ready[height + i] = list.entries[i];
}

/* Returns all the commands that are ready, with the deferred ones first. */
static struct list
retire(struct round *r)
{
   const uint num_running = r->counters->num_running;

   if (r->has_events) {
      process_events(r, num_running, r->counters->num_changed);
      return (struct list){setup(r)->ready, devenq_uniform(r->counters->num_ready)};
   }

   uint height = devenq_uniform(r->counters->num_ready);
   const struct list first = submitted_to(r, 0);
   free_running(r, num_running, !(height | first.count));

   /* Without events, whatever was submitted is ready. If that is all, it is read where it lies. */
   if (!height && r->num_queues == 1)
      return first;

   foreach_queue (r, queue) {
      push_list(r, submitted_to(r, queue), height);
      height += submitted_to(r, queue).count;
   }
   step_barrier(r);
   return (struct list){setup(r)->ready, height};
}

/* Leaves the first `count` of the ready commands for a later round, and gets the pools
 * ready for the next claims.
 */
static void
end_round(struct round *r, struct list ready, uint count)
{
   global struct devenq_tree *tree = r->tree;

   if (!r->has_events && ready.entries != devenq_setup(tree)->ready)
      push_list(r, (struct list){ready.entries, count}, 0);

   if (r->id <= r->num_queues) {
      global struct devenq_pool *pool = pool_of(r, r->id);
      const struct pool_state state = r->counters->pools[r->id];

      pool->claimed = 0;
      pool->num_free = state.num_free + (r->id == EVENT_POOL ? 0 : r->num_freed);
      pool->num_used = state.capacity - state.num_unused;
      pool->likely_claims = state.claims.likely;
      pool->most_claims = state.claims.most;
   }

   if (r->id == 0) {
      tree->num_ready = count;
      tree->num_changed = 0;
   }
}
