/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Ranks children of different sizes: each learns how many children, and how many of
 * their groups, come before it.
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
   for (uint distance = 1; distance < 64; distance *= 2) {
      if (distance >= devenq_wave_size())
         break;

      const ulong other = shuffle64(value, devenq_lane() - distance);
      value += devenq_lane() >= distance ? other : 0;
   }
   return value;
}

/* Adds the lanes in `members` to a total with one atomic, and returns their ranks. */
static ulong
take_ranks(struct round *r, local ulong *total, ulong members, uint groups)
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
      first = __opencl_atomic_fetch_add((local atomic_ulong *)total, sum, memory_order_relaxed,
                                        memory_scope_work_group);
      if (first + sum < first)
         r->counters->overflow = true;
   }
   return read_lane64(first, leader) + before;
}

static ulong
table_row(ulong rank, uint wrap)
{
   return (rank & ~(ulong)DEVENQ_RANK_MASK) | wrap;
}
