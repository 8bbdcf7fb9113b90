/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The sub-group and work-group collectives. A sub-group is a wave whose active
 * lanes are a prefix. A work-group combines its waves' results in the group
 * scratch, in the order of the waves, so a result is the same on every run.
 */

#include "lanes.h"

/* On some GPUs a shuffle reaches no further than this, so a wider wave is scanned in halves. */
#define ROW 32

_Static_assert(DEVENQ_MAX_GROUP_SIZE / ROW * sizeof(ulong) <= DEVENQ_PIPE_SCRATCH,
               "each wave has a word of the scratch");

enum operation {
   OP_add,
   OP_min,
   OP_max,
};

#define SCANS(T, lowest, highest)                                                                  \
   static T OVERLOAD combine(enum operation op, T a, T b)                                          \
   {                                                                                               \
      return op == OP_add ? a + b : op == OP_min ? devenq_min(a, b) : devenq_max(a, b);            \
   }                                                                                               \
                                                                                                   \
   static T identity_##T(enum operation op)                                                        \
   {                                                                                               \
      return op == OP_add ? 0 : op == OP_min ? highest : lowest;                                   \
   }                                                                                               \
                                                                                                   \
   static T OVERLOAD end_of_first_row(T x)                                                         \
   {                                                                                               \
      return read_lane(x, devenq_min(get_sub_group_size(), (uint)ROW) - 1);                        \
   }                                                                                               \
                                                                                                   \
   static T OVERLOAD scan_wave(enum operation op, T x)                                             \
   {                                                                                               \
      const uint lane = get_sub_group_local_id();                                                  \
                                                                                                   \
      devenq_wave_barrier();                                                                       \
      _Pragma("unroll") for (uint step = 1; step < ROW; step *= 2)                                 \
      {                                                                                            \
         const bool has_left = lane % ROW >= step;                                                 \
         const T left = shuffle(x, has_left ? lane - step : lane);                                 \
         x = has_left ? combine(op, left, x) : x;                                                  \
      }                                                                                            \
      if (devenq_wave_size() == ROW)                                                               \
         return x;                                                                                 \
                                                                                                   \
      const T first_row = end_of_first_row(x);                                                     \
      return lane >= ROW ? combine(op, first_row, x) : x;                                          \
   }                                                                                               \
                                                                                                   \
   /* Turns an inclusive scan into an exclusive one. */                                            \
   static T OVERLOAD shift_wave(enum operation op, T x)                                            \
   {                                                                                               \
      const uint lane = get_sub_group_local_id();                                                  \
      const T left = shuffle(x, lane % ROW ? lane - 1 : lane);                                     \
      const T first_row = end_of_first_row(x);                                                     \
      return lane % ROW ? left : lane ? first_row : identity_##T(op);                              \
   }                                                                                               \
                                                                                                   \
   /* Takes each wave's scan, and returns the total of the group's first `count` waves. */         \
   static T OVERLOAD total_of_waves(enum operation op, T scan, uint count)                         \
   {                                                                                               \
      __local T *totals = __devenq_group_scratch();                                                \
      if (get_sub_group_local_id() == get_sub_group_size() - 1)                                    \
         totals[get_sub_group_id()] = scan;                                                        \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                \
                                                                                                   \
      T total = count ? totals[0] : identity_##T(op);                                              \
      _Pragma("nounroll") for (uint wave = 1; wave < count; wave++)                                \
      {                                                                                            \
         total = combine(op, total, totals[wave]);                                                 \
      }                                                                                            \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                \
      return total;                                                                                \
   }

#define OPERATION(T, op)                                                                           \
   T OVERLOAD sub_group_scan_inclusive_##op(T x)                                                   \
   {                                                                                               \
      return scan_wave(OP_##op, x);                                                                \
   }                                                                                               \
   T OVERLOAD sub_group_scan_exclusive_##op(T x)                                                   \
   {                                                                                               \
      return shift_wave(OP_##op, scan_wave(OP_##op, x));                                           \
   }                                                                                               \
   T OVERLOAD sub_group_reduce_##op(T x)                                                           \
   {                                                                                               \
      return read_lane(scan_wave(OP_##op, x), get_sub_group_size() - 1);                           \
   }                                                                                               \
   T OVERLOAD work_group_scan_inclusive_##op(T x)                                                  \
   {                                                                                               \
      const T scan = scan_wave(OP_##op, x);                                                        \
      return combine(OP_##op, total_of_waves(OP_##op, scan, get_sub_group_id()), scan);            \
   }                                                                                               \
   T OVERLOAD work_group_scan_exclusive_##op(T x)                                                  \
   {                                                                                               \
      const T scan = scan_wave(OP_##op, x);                                                        \
      const T before = total_of_waves(OP_##op, scan, get_sub_group_id());                          \
      return combine(OP_##op, before, shift_wave(OP_##op, scan));                                  \
   }                                                                                               \
   T OVERLOAD work_group_reduce_##op(T x)                                                          \
   {                                                                                               \
      return total_of_waves(OP_##op, scan_wave(OP_##op, x), get_num_sub_groups());                 \
   }

#define BROADCASTS(T)                                                                              \
   T OVERLOAD sub_group_broadcast(T x, uint lane)                                                  \
   {                                                                                               \
      devenq_wave_barrier();                                                                       \
      return read_lane(x, lane);                                                                   \
   }                                                                                               \
   T OVERLOAD work_group_broadcast(T x, size_t id)                                                 \
   {                                                                                               \
      __local T *shared = __devenq_group_scratch();                                                \
      if (get_local_linear_id() == id)                                                             \
         *shared = x;                                                                              \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                \
                                                                                                   \
      x = *shared;                                                                                 \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                \
      return x;                                                                                    \
   }                                                                                               \
   T OVERLOAD work_group_broadcast(T x, size_t id_x, size_t id_y)                                  \
   {                                                                                               \
      return work_group_broadcast(x, id_y * get_local_size(0) + id_x);                             \
   }                                                                                               \
   T OVERLOAD work_group_broadcast(T x, size_t id_x, size_t id_y, size_t id_z)                     \
   {                                                                                               \
      return work_group_broadcast(x, id_x, id_z * get_local_size(1) + id_y);                       \
   }

#define COLLECTIVES(T, Bits, lowest, highest)                                                      \
   MOVE(T, Bits, shuffle, devenq_shuffle)                                                          \
   SCANS(T, lowest, highest) OPERATION(T, add) OPERATION(T, min) OPERATION(T, max) BROADCASTS(T)

COLLECTIVES(half, ushort, -INFINITY, INFINITY)
COLLECTIVES(int, uint, INT_MIN, INT_MAX)
COLLECTIVES(uint, uint, 0, UINT_MAX)
COLLECTIVES(float, uint, -INFINITY, INFINITY)
COLLECTIVES(long, ulong, LONG_MIN, LONG_MAX)
COLLECTIVES(ulong, ulong, 0, ULONG_MAX)
COLLECTIVES(double, ulong, -INFINITY, INFINITY)

int OVERLOAD
sub_group_any(int predicate)
{
   devenq_wave_barrier();
   return devenq_ballot(predicate) != 0;
}

int OVERLOAD
sub_group_all(int predicate)
{
   return !sub_group_any(!predicate);
}

int OVERLOAD
work_group_any(int predicate)
{
   return total_of_waves(OP_max, sub_group_any(predicate), get_num_sub_groups());
}

int OVERLOAD
work_group_all(int predicate)
{
   return !work_group_any(!predicate);
}
