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
   const bool is_shared = entry.bucket < DEVENQ_TASK_CLASSES && quick_tasks >> entry.bucket & 1;
   return is_shared ? DEVENQ_SHARED_BUCKET : entry.bucket;
}

static void
tally_mixed(struct round *r, struct list list, struct devenq_entry first)
{
   local struct tally *tally = &r->counters->tally;
   const uint quick_tasks = r->counters->quick_tasks;
   uint num_spawners = 0, num_items = 0, tasks = 0;
   global ulong *running = setup(r)->running;
   bool needs_sort = false;

   foreach_in_lanes (r, i, list.count) {
      const struct devenq_entry entry = list.entries[i];

      running[i] = entry.wrap;
      num_spawners += entry.spawns;
      num_items = devenq_min(num_items + (entry.items ?: TOO_MANY_ITEMS), (uint)TOO_MANY_ITEMS);
      tasks |= (uint) !!entry.items << entry.task;
      needs_sort |= (bucket_of(entry, quick_tasks) ^ bucket_of(first, quick_tasks)) |
                    (entry.local_16B ^ first.local_16B) | (entry.groups ^ first.groups);
   }

   if (needs_sort)
      tally->needs_sort = true;
   local_atomic(add, &tally->num_spawners, num_spawners);
   local_atomic(add, &tally->num_items, num_items);
   local_atomic(or, &tally->tasks, tasks);
   step_barrier(r);
}

/* Puts part of the list in the table. Returns whether any of that differs from `first`. */
static bool
finds_others(struct round *r, struct list list, struct devenq_entry first, uint start, uint end)
{
   global ulong *running = setup(r)->running + start;
   bool is_mixed = false;

   foreach_in_lanes (r, i, end - start) {
      const struct devenq_entry entry = list.entries[start + i];

      running[i] = entry.wrap;
      is_mixed |= (entry.bucket ^ first.bucket) | (entry.local_16B ^ first.local_16B) |
                  (entry.rank ^ first.rank);
   }
   if (is_mixed)
      r->counters->tally.is_mixed = true;

   step_barrier(r);
   return devenq_uniform(r->counters->tally.is_mixed);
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
      /* A long list that is mixed mostly shows that at once, and is then read only once. */
      const uint sample = devenq_min(list.count, r->num_lanes);
      bool is_mixed = finds_others(r, list, first, 0, sample);

      if (!is_mixed && sample < list.count) {
         step_barrier(r);
         is_mixed = finds_others(r, list, first, sample, list.count);
      }

      if (is_mixed) {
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
