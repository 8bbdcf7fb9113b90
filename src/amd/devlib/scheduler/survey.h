/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds out what kind of commands a list has. Siblings are mostly all alike, and then
 * one pass both shows that and fills the table of running children.
 */

#pragma once

#include "scheduler.h"

/* A list's `num_items` if some command of it cannot run in place. */
#define TOO_MANY_ITEMS (DEVENQ_MAX_IN_PLACE_ITEMS + 1)

struct survey {
   struct list list;
   struct devenq_entry first;
   struct tally tally;
};

static uint
bucket_of(struct devenq_entry entry, uint quick_tasks)
{
   const bool is_shared = entry.bucket < DEVENQ_MAX_TASKS && quick_tasks >> entry.bucket & 1;
   return is_shared ? DEVENQ_SHARED_BUCKET : entry.bucket;
}

static void
tally_mixed(struct round *r, struct list list, struct devenq_entry first)
{
   local struct tally *tally = &r->counters->tally;
   const uint quick_tasks = r->counters->quick_tasks;
   uint num_spawners = 0, num_items = 0, tasks = 0;
   bool needs_sort = false;

   foreach_item(r, i, struct devenq_entry, entry, list.entries, list.count, {
      num_spawners += entry.spawns;
      num_items = devenq_min(num_items + (entry.items ?: TOO_MANY_ITEMS), (uint)TOO_MANY_ITEMS);
      tasks |= (uint) !!entry.items << entry.task;
      needs_sort |= (bucket_of(entry, quick_tasks) ^ bucket_of(first, quick_tasks)) |
                    (entry.local_16B ^ first.local_16B) | (entry.groups ^ first.groups);
   });

   if (needs_sort)
      tally->needs_sort = true;
   local_atomic(add, &tally->num_spawners, num_spawners);
   local_atomic(add, &tally->num_items, num_items);
   local_atomic(or, &tally->tasks, tasks);
   step_barrier(r);
}

/* The list is not empty, and the counters' tally is clear. This puts the list's wraps in
 * the table of running children, in order and without ranks.
 */
static struct survey
survey(struct round *r, struct list list)
{
   global ulong *running = setup(r)->running;
   const struct devenq_entry first = list.entries[0];

   if (list.count == 1) {
      if (r->id == 0)
         running[0] = first.wrap;
   } else {
      bool is_mixed = false;

      foreach_item(r, i, struct devenq_entry, entry, list.entries, list.count, {
         running[i] = entry.wrap;
         is_mixed |= (entry.bucket ^ first.bucket) | (entry.local_16B ^ first.local_16B) |
                     (entry.rank ^ first.rank);
      });
      if (is_mixed)
         r->counters->tally.is_mixed = true;
      step_barrier(r);

      if (devenq_uniform(r->counters->tally.is_mixed)) {
         tally_mixed(r, list, first);
         return (struct survey){list, first, r->counters->tally};
      }
   }

   const struct tally tally = {
      .num_spawners = first.spawns ? list.count : 0,
      .num_items = (first.items ?: TOO_MANY_ITEMS) * devenq_min(list.count, (uint)TOO_MANY_ITEMS),
      .tasks = (uint) !!first.items << first.task,
   };
   return (struct survey){list, first, tally};
}

static void
clear_tally(struct round *r)
{
   step_barrier(r);
   if (r->id == 0)
      r->counters->tally = (struct tally){0};
   step_barrier(r);
}
