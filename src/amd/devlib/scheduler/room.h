/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Chooses which of the ready commands to launch, so that the commands which they
 * enqueue in turn will find room.
 *
 * Launching all of them walks a recursion level by level, and a level may be wider
 * than any queue. So when a pool is filling, only the newest commands run, which are
 * the deepest, and the others are deferred on a stack. That is a depth-first walk,
 * whose space grows only with the depth, as in a runtime that steals work.
 *
 * A spawner is a command whose block can enqueue. The others need no room.
 */

#pragma once

#include "survey.h"

/* What a spawner is taken to claim before any has run. */
#define UNMEASURED_CLAIMS 1024

/* Most commands of a search are leaves, which says nothing about the next. So an
 * estimate comes down only from more than this.
 */
#define LASTING_CLAIMS 16

/* One round may take this share of what is free, while half of the pool is. Below
 * that, the share shrinks with what is free, so that each level of a deep recursion
 * leaves some for the next.
 */
#define MAX_SHARE 0.875f

/* Learns from the last round's spawners. Their children are likely to claim as they did,
 * but a deferred command may be like any that has run since it was deferred.
 */
static struct claims
measure_claims(struct devenq_pool pool, uint number, uint num_claimed, uint num_spawners,
               uint num_deferred)
{
   if (!num_spawners)
      return (struct claims){pool.likely_claims, pool.most_claims};

   /* This rounds up, except by the error of the division. The first queue's estimate is
    * never 0, which is how count_room() knows that there is one.
    */
   const uint mean = devenq_divide(num_claimed, num_spawners) + 0.99f;
   const uint each = devenq_max(mean, (uint)(number == QUEUE_POOL(0)));
   const uint likely = devenq_max(each, devenq_min(pool.most_claims, (uint)LASTING_CLAIMS));

   return (struct claims){likely, num_deferred ? devenq_max(likely, pool.most_claims) : likely};
}

/* How many spawners may run at once, which is at least one. */
static uint
count_room(struct round *r, bool are_deferred)
{
   const bool is_measured = r->counters->pools[QUEUE_POOL(0)].claims.likely;
   float room = DEVENQ_RANK_MASK;

   foreach_pool (r, number) {
      const struct pool_state state = r->counters->pools[number];
      const uint estimate = are_deferred ? state.claims.most : state.claims.likely;
      const uint claims = is_measured ? estimate : UNMEASURED_CLAIMS;
      const float num_free =
         state.num_free + state.num_unused + (number == EVENT_POOL ? 0 : r->num_freed);
      const float free_share = devenq_divide(num_free, state.capacity);

      /* Commands that only replace themselves never need more than this round's room. */
      const float share = state.claims.most == 1 ? 1 : MAX_SHARE * devenq_min(2 * free_share, 1.0f);
      if (claims)
         room = devenq_min(room, devenq_divide(share * num_free, claims));
   }
   return devenq_uniform((uint)devenq_max(room, 1.0f));
}

/* Takes what retire() returned, unless that is empty. The chosen commands are the last of it. */
static struct survey
choose(struct round *r, struct list ready)
{
   const uint num_deferred = devenq_uniform(r->counters->num_deferred);
   const uint num_new = ready.count - num_deferred;
   uint count = num_new;

   /* Commands that need no room can only be found by looking, so look further each time. */
   if (num_deferred) {
      const uint num_running = devenq_uniform(r->counters->num_running);
      const bool were_leaves = 2 * devenq_uniform(r->counters->last_spawners) < num_running;

      count = devenq_max(count, devenq_max(count_room(r, true), were_leaves ? 2 * num_running : 0));
      count = devenq_min(count, ready.count);
   }

#pragma nounroll
   for (;;) {
      const struct survey s = survey(r, (struct list){ready.entries + ready.count - count, count});
      const uint num_spawners = devenq_uniform(s.tally.num_spawners);
      if (num_spawners <= 1)
         return s;

      const bool has_deferred = count > num_new;
      const uint room = count_room(r, has_deferred);
      if (num_spawners <= room)
         return s;

      count = has_deferred ? devenq_max(num_new, room) : room;
      clear_tally(r);
   }
}
