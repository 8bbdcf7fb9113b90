/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sorts the chosen children by bucket into the table of running children, from
 * which each group finds its wrap. It is a counting sort: rank the children
 * within their buckets, give each bucket its place, and scatter. Children that
 * are all alike, as siblings mostly are, need no sort.
 */

#pragma once

#include "in_place.h"

/* The chosen children that can share a dispatch. */
struct bucket {
   ulong total;     /* a rank */
   uint max_groups; /* of one child */
   union {
      uint local_16B;   /* while they are counted */
      uint first_child; /* once they have a place in the table */
   };
};

static void
raise_to(local uint *maximum, uint value)
{
   local atomic_uint *word = (local atomic_uint *)maximum;

   if (__opencl_atomic_load(word, memory_order_relaxed, memory_scope_work_group) < value)
      local_atomic(max, word, value);
}

static void
rank_children(struct round *r, local struct bucket *buckets, struct list list)
{
   const uint quick_tasks = r->counters->quick_tasks;

   foreach_in_waves (r, i, list.count) {
      const bool active = i < list.count;
      const struct devenq_entry entry = list.entries[active ? i : 0];
      const uint own = bucket_of(entry, quick_tasks);

      for (ulong left = devenq_ballot(active); left;) {
         const uint index = devenq_read_lane(own, devenq_first_lane(left));
         const bool is_member = active && own == index;
         const ulong members = devenq_ballot(is_member);
         const ulong rank = take_ranks(r, &buckets[index].total, members, entry.groups);

         if (is_member) {
            list.entries[i].rank = rank;
            raise_to(&buckets[index].max_groups, entry.groups);
            raise_to(&buckets[index].local_16B, entry.local_16B);
         }
         left &= ~members;
      }
   }
}

/* One wave does this. It makes a batch of each bucket that has children. */
static void
place_buckets(struct round *r, local struct bucket *buckets)
{
   global struct devenq_tree *tree = r->tree;
   const uint num_buckets = DEVENQ_NUM_BUCKETS(devenq_setup(tree)->num_blocks);
   uint num_batches = 0, num_running = 0;

   for (uint base = 0; base < num_buckets; base += devenq_wave_size()) {
      const uint mine = base + devenq_lane();

      for (ulong left = devenq_ballot(mine < num_buckets && buckets[mine].total); left;
           left &= left - 1) {
         const uint index = base + devenq_first_lane(left);
         const struct bucket bucket = buckets[index];
         const uint num_children = bucket.total & DEVENQ_RANK_MASK;
         const ulong num_groups = bucket.total >> DEVENQ_RANK_BITS;
         const bool all_alike = num_groups == (ulong)num_children * bucket.max_groups;

         if (mine == index) {
            devenq_setup(tree)->batches[num_batches] = (struct devenq_batch){
               .bucket = index,
               .local_16B = bucket.local_16B,
               .first_child = num_running,
               .num_children = num_children,
               .num_groups = num_groups,
               .groups_per_child = all_alike ? bucket.max_groups : 0,
            };
            buckets[index].first_child = num_running;
         }
         num_batches++;
         num_running += num_children;
      }
   }

   if (r->id == 0)
      tree->num_batches = num_batches;
}

static void
sort_children(struct round *r, local struct bucket *buckets, struct list list)
{
   foreach_in_lanes (r, i, DEVENQ_NUM_BUCKETS(setup(r)->num_blocks))
      buckets[i] = (struct bucket){0};
   step_barrier(r);

   rank_children(r, buckets, list);
   step_barrier(r);

   if (r->id < devenq_wave_size())
      place_buckets(r, buckets);
   step_barrier(r);

   const uint quick_tasks = r->counters->quick_tasks;
   foreach_in_lanes (r, i, list.count) {
      const struct devenq_entry entry = list.entries[i];
      const uint first = buckets[bucket_of(entry, quick_tasks)].first_child;

      setup(r)->running[first + (entry.rank & DEVENQ_RANK_MASK)] =
         table_row(entry.rank, entry.wrap);
   }
}

/* Leaves the batches that are to be launched in the tree. */
static void
plan(struct round *r, local struct bucket *buckets, const struct survey *s)
{
   struct devenq_batch batch = {.num_children = s->list.count};

   if (fits_in_place(r, s) && !setup(r)->no_in_place) {
      batch.bucket = DEVENQ_IN_PLACE_BUCKET;
      batch.local_16B = (sizeof(struct in_place_memory) + 15) / 16;
      batch.num_groups = s->tally.num_items;
      batch.groups_per_child = plan_in_place(r, s);
   } else if (!devenq_uniform(s->tally.needs_sort)) {
      batch.bucket = bucket_of(s->first, r->counters->quick_tasks);
      batch.local_16B = s->first.local_16B;
      batch.num_groups = (ulong)s->first.groups * s->list.count;
      batch.groups_per_child = s->first.groups;
   } else {
      sort_children(r, buckets, s->list);
      return;
   }

   if (r->id == 0) {
      r->counters->overflow = batch.num_groups >> (64 - DEVENQ_RANK_BITS) != 0;
      setup(r)->batches[0] = batch;
      r->tree->num_batches = 1;
   }
}
