/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The votes, ballots, broadcasts and shuffles of the cl_khr_subgroup_* extensions. Any of a
 * wave's lanes may be active.
 */

#include "lanes.h"

static uint
first_active_lane(void)
{
   return __builtin_ctzl(devenq_ballot(true));
}

static uint4
to_ballot(ulong mask)
{
   return (uint4)(as_uint2(mask), 0, 0);
}

/* Leaves out the bits that are beyond the largest sub-group. */
static ulong
to_mask(uint4 ballot)
{
   return as_ulong(ballot.lo) & ULONG_MAX >> (64 - get_max_sub_group_size());
}

static ulong
lanes_through(uint lane)
{
   return lanes_below(lane) << 1 | 1;
}

#define FUNCTION(Result, name, params, expression)                                                 \
   Result OVERLOAD name params                                                                     \
   {                                                                                               \
      return expression;                                                                           \
   }

FUNCTION(int, sub_group_elect, (void), devenq_lane() == first_active_lane())
FUNCTION(int, sub_group_non_uniform_any, (int predicate), devenq_ballot(predicate) != 0)
FUNCTION(int, sub_group_non_uniform_all, (int predicate), !devenq_ballot(!predicate))

FUNCTION(uint4, sub_group_ballot, (int predicate), to_ballot(devenq_ballot(predicate)))
FUNCTION(int, sub_group_inverse_ballot, (uint4 b), as_ulong(b.lo) >> devenq_lane() & 1)
FUNCTION(int, sub_group_ballot_bit_extract, (uint4 b, uint lane), as_ulong(b.lo) >> lane & 1)
FUNCTION(uint, sub_group_ballot_bit_count, (uint4 b), __builtin_popcountl(to_mask(b)))
FUNCTION(uint, sub_group_ballot_exclusive_scan, (uint4 b), devenq_lanes_below(as_ulong(b.lo)))
FUNCTION(uint, sub_group_ballot_inclusive_scan, (uint4 b),
         sub_group_ballot_exclusive_scan(b) + sub_group_inverse_ballot(b))
FUNCTION(uint, sub_group_ballot_find_lsb, (uint4 b), __builtin_ctzl(to_mask(b) | 1ul << 63))
FUNCTION(uint, sub_group_ballot_find_msb, (uint4 b), last_lane(to_mask(b) | 1))

#define MASK(relation, mask)                                                                       \
   FUNCTION(uint4, get_sub_group_##relation##_mask, (void), to_ballot(to_mask(to_ballot(mask))))
MASK(eq, 1ul << devenq_lane())
MASK(lt, lanes_below(devenq_lane()))
MASK(le, lanes_through(devenq_lane()))
MASK(gt, ~lanes_through(devenq_lane()))
MASK(ge, ~lanes_below(devenq_lane()))

#define VECTOR_BROADCAST(N, T, name) BY_ELEMENT(N, T, name, (T##N x, uint lane), (x[i], lane))

#define OF_TYPE(T)                                                                                 \
   FUNCTION(T, sub_group_non_uniform_broadcast, (T x, uint lane), read_lane(x, lane))              \
   FUNCTION(T, sub_group_broadcast_first, (T x), read_lane(x, first_active_lane()))                \
   FUNCTION(int, sub_group_non_uniform_all_equal, (T x),                                           \
            sub_group_non_uniform_all(x == sub_group_broadcast_first(x)))                          \
   FUNCTION(T, sub_group_shuffle, (T x, uint lane), from_lane(x, lane))                            \
   FUNCTION(T, sub_group_shuffle_xor, (T x, uint mask), from_lane(x, devenq_lane() ^ mask))        \
   FUNCTION(T, sub_group_shuffle_up, (T x, uint delta), from_lane(x, devenq_lane() - delta))       \
   FUNCTION(T, sub_group_shuffle_down, (T x, uint delta), from_lane(x, devenq_lane() + delta))     \
   T OVERLOAD sub_group_broadcast(T x, uint lane);                                                 \
   EACH_VECTOR_WIDTH(VECTOR_BROADCAST, T, sub_group_broadcast)                                     \
   EACH_VECTOR_WIDTH(VECTOR_BROADCAST, T, sub_group_non_uniform_broadcast)
EACH_SCALAR(OF_TYPE)
OF_TYPE(half)

/* collective.cl has those of cl_khr_subgroups. */
#define SMALL_BROADCAST(T) FUNCTION(T, sub_group_broadcast, (T x, uint lane), read_lane(x, lane))
SMALL_BROADCAST(char)
SMALL_BROADCAST(uchar)
SMALL_BROADCAST(short)
SMALL_BROADCAST(ushort)
