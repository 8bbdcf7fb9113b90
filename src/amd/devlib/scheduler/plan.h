/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sorts the ready children by bucket into the table of running children, from
 * which each group finds its wrap. It is a counting sort: rank the children
 * within their buckets, give each bucket its place, and scatter. Children that
 * are all alike, as siblings mostly are, need no sort.
 */

#pragma once

#include "scheduler.h"

static ulong
shuffle64(ulong value, uint lane)
{
   return (ulong)devenq_shuffle(value >> 32, lane) << 32 | devenq_shuffle(value, lane);
}

static ulong
read_lane64(ulong value, uint lane)
{
   return (ulong)devenq_read_lane(value >> 32, lane) << 32 | devenq_read_lane(value, lane);
}

/* The sum over this lane and those before it. All lanes must be active. */
static ulong
wave_prefix_sum(ulong value)
{
#pragma unroll
   for (uint distance = 1; distance < devenq_wave_size(); distance *= 2) {
      const ulong other = shuffle64(value, devenq_lane() - distance);
      value += devenq_lane() >= distance ? other : 0;
   }
   return value;
}

static void
raise_to(local uint *maximum, uint value)
{
   local atomic_uint *word = (local atomic_uint *)maximum;

   if (__opencl_atomic_load(word, memory_order_relaxed, memory_scope_work_group) < value)
      __opencl_atomic_fetch_max(word, value, memory_order_relaxed, memory_scope_work_group);
}

/* Adds the lanes in `members` to a bucket with one atomic, and returns their ranks. */
static ulong
join_bucket(struct round *r, local struct bucket *bucket, ulong members, uint groups)
{
   const bool is_member = members >> devenq_lane() & 1;
   const uint leader = devenq_first_lane(members);
   const uint leader_groups = devenq_read_lane(groups, leader);
   const ulong weight = (ulong)groups << DEVENQ_RANK_BITS | 1;
   ulong before, sum;

   if (devenq_ballot(is_member && groups != leader_groups)) {
      const ulong through = wave_prefix_sum(is_member ? weight : 0);
      before = through - weight;
      sum = read_lane64(through, devenq_wave_size() - 1);
   } else {
      before = weight * devenq_lanes_below(members);
      sum = weight * __builtin_popcountl(members);
   }

   ulong first = 0;
   if (devenq_lane() == leader) {
      first = __opencl_atomic_fetch_add((local atomic_ulong *)&bucket->total, sum,
                                        memory_order_relaxed, memory_scope_work_group);
      if (first + sum < first)
         r->counters->overflow = true;
   }
   return read_lane64(first, leader) + before;
}

static void
rank_children(struct round *r, global struct devenq_entry *entries, uint count)
{
   foreach_in_waves (r, i, count) {
      const bool active = i < count;
      const struct devenq_entry entry = entries[active ? i : 0];

      for (ulong left = devenq_ballot(active); left;) {
         const uint index = devenq_read_lane(entry.bucket, devenq_first_lane(left));
         const bool is_member = active && entry.bucket == index;
         const ulong members = devenq_ballot(is_member);
         const ulong rank = join_bucket(r, &r->buckets[index], members, entry.groups);

         if (is_member) {
            entries[i].groups = rank;
            raise_to(&r->buckets[index].max_groups, entry.groups);
            raise_to(&r->buckets[index].local_16B, entry.local_16B);
         }
         left &= ~members;
      }
   }
}

static void
set_plan(global struct devenq_tree *tree, uint num_batches, uint num_running)
{
   tree->num_running = num_running;
   tree->num_batches = num_batches;
   tree->next_batch = 0;
}

/* One wave does this. It makes a batch of each bucket that has children. */
static void
place_buckets(struct round *r)
{
   global struct devenq_tree *tree = r->tree;
   const uint num_buckets = tree->num_blocks * DEVENQ_NUM_SHAPES;
   uint num_batches = 0, num_running = 0;

   for (uint base = 0; base < num_buckets; base += devenq_wave_size()) {
      const uint mine = base + devenq_lane();

      for (ulong left = devenq_ballot(mine < num_buckets && r->buckets[mine].total); left;
           left &= left - 1) {
         const uint index = base + devenq_first_lane(left);
         const struct bucket bucket = r->buckets[index];
         const uint num_children = bucket.total & DEVENQ_RANK_MASK;
         const ulong num_groups = bucket.total >> DEVENQ_RANK_BITS;
         const bool all_alike = num_groups == (ulong)num_children * bucket.max_groups;

         if (mine == index) {
            tree->batches[num_batches] = (struct devenq_batch){
               .bucket = index,
               .local_16B = bucket.local_16B,
               .first_child = num_running,
               .num_children = num_children,
               .num_groups = num_groups,
               .groups_per_child = all_alike ? bucket.max_groups : 0,
            };
            r->buckets[index].first_child = num_running;
         }
         num_batches++;
         num_running += num_children;
      }
   }

   if (r->id == 0)
      set_plan(tree, num_batches, num_running);
}

static void
scatter_children(struct round *r, global struct devenq_entry *entries, uint count)
{
   foreach_in_lanes (r, i, count) {
      const struct devenq_entry entry = entries[i];
      const uint place = r->buckets[entry.bucket].first_child + (entry.groups & DEVENQ_RANK_MASK);

      r->tree->running[place] = (entry.groups & ~(ulong)DEVENQ_RANK_MASK) | entry.wrap;
   }
}

/* Makes one batch of a list, unless its children turn out to differ. Their
 * groups find them by a division, so the table needs no ranks.
 */
static bool
plan_alike(struct round *r, global const struct devenq_entry *entries, uint count)
{
   if (!count) {
      if (r->id == 0)
         set_plan(r->tree, 0, 0);
      return true;
   }

   global ulong *running = r->tree->running;
   global struct devenq_batch *batch = r->tree->batches;
   const struct devenq_entry first = entries[0];

   foreach_in_lanes (r, i, count) {
      const struct devenq_entry entry = entries[i];

      running[i] = entry.wrap;
      if ((entry.bucket ^ first.bucket) | (entry.local_16B ^ first.local_16B) |
          (entry.groups ^ first.groups)) {
         r->counters->mixed = true;
         break;
      }
   }
   step_barrier(r);

   if (r->counters->mixed)
      return false;

   if (r->id == 0) {
      *batch = (struct devenq_batch){
         .bucket = first.bucket,
         .local_16B = first.local_16B,
         .num_children = count,
         .num_groups = first.groups * count,
         .groups_per_child = first.groups,
      };
      set_plan(r->tree, 1, count);
   }
   return true;
}

/* Without events, whatever was submitted is ready, and is read where it lies. */
#define READY_LIST(r, has_events, i)                                                               \
   (has_events) ? (r)->tree->released : (r)->tree->submitted + (r)->tree->queues[i].wraps.first,   \
      (has_events) ? (r)->counters->num_released : (r)->counters->num_submitted[i]

static void
plan(struct round *r, bool has_events)
{
   const uint num_lists = has_events ? 1 : r->num_queues;

   if (num_lists == 1 && plan_alike(r, READY_LIST(r, has_events, 0)))
      return;

   foreach_in_lanes (r, i, r->tree->num_blocks * DEVENQ_NUM_SHAPES)
      r->buckets[i] = (struct bucket){0};
   step_barrier(r);

   for (uint i = 0; i < num_lists; i++)
      rank_children(r, READY_LIST(r, has_events, i));
   step_barrier(r);

   if (r->id < devenq_wave_size())
      place_buckets(r);
   step_barrier(r);

   for (uint i = 0; i < num_lists; i++)
      scatter_children(r, READY_LIST(r, has_events, i));
}
