/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A round of a few tasks runs in place: one group of the task kernel runs it, then does
 * the scheduler's work itself, and goes on for as long as the rounds stay small. That
 * saves two dispatches and two waits for idle on each.
 */

#pragma once

#include "rank.h"
#include "survey.h"

/* A task is quick if a lane gets through one of its work-items in this time. */
#define QUICK_US 40

/* The local memory of that group. */
struct in_place_memory {
   struct counters counters;

   /* The round that it runs next. It leaves if that has no work-items. */
   uint num_items, num_children, items_per_child;
};

static uint
quick_ticks(global struct devenq_tree *tree)
{
   return devenq_setup(tree)->clock_kHz / (1000 / QUICK_US);
}

/* One wave, or one of the child's own groups, is as fast in place as anywhere. More than
 * that would have the whole GPU in a dispatch, so their tasks must be known to be quick.
 */
static bool
fits_in_place(struct round *r, const struct survey *s)
{
   const uint num_items = s->tally.num_items;
   const bool is_one_group = s->list.count == 1 && s->first.groups == 1;
   const bool is_quick = !(s->tally.tasks & ~r->counters->quick_tasks);

   return devenq_uniform(num_items < TOO_MANY_ITEMS &&
                         (num_items <= devenq_wave_size() || is_one_group || is_quick));
}

/* Returns the work-items of each child. If they differ, it ranks the table and returns 0. */
static uint
plan_in_place(struct round *r, const struct survey *s)
{
   if (devenq_uniform(!s->tally.is_mixed || s->tally.num_items == s->list.count))
      return s->first.items;

   foreach_in_waves (r, i, s->list.count) {
      const bool active = i < s->list.count;
      const struct devenq_entry entry = s->list.entries[active ? i : 0];
      const ulong rank =
         take_ranks(r, &r->counters->item_total, devenq_ballot(active), entry.items);

      if (active)
         setup(r)->running[rank & DEVENQ_RANK_MASK] = table_row(rank, entry.wrap);
   }
   return 0;
}

/* One work-item does this, once the table of running children is to stand. */
static void
note_running(struct round *r, const struct survey *s, uint num_ready)
{
   r->tree->num_running = s->list.count;
   r->tree->num_spawners = s->tally.num_spawners;
   r->tree->running_tasks = s->tally.tasks;
   r->tree->num_deferred = num_ready - s->list.count;
}
