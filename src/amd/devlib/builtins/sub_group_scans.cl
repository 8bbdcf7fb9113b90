/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The reductions and scans of the cl_khr_subgroup_* extensions, over whichever lanes are active.
 *
 * Each lane links to the nearest active one below it. A step takes in that lane's total and
 * then its link, so the reach of every link doubles.
 */

#include "lanes.h"

#define NO_LANE    UINT_MAX
#define WHOLE_WAVE 64

enum operation {
   OP_add,
   OP_mul,
   OP_min,
   OP_max,
   OP_and,
   OP_or,
   OP_xor,
};

enum result {
   reduce,
   scan_inclusive,
   scan_exclusive,
};

#define ARITHMETIC(op, a, b)                                                                       \
   (op == OP_add   ? a + b                                                                         \
    : op == OP_mul ? a * b                                                                         \
    : op == OP_min ? devenq_min(a, b)                                                              \
                   : devenq_max(a, b))
#define BITWISE(op, a, b)                                                                          \
   (op == OP_and ? a & b : op == OP_or ? a | b : op == OP_xor ? a ^ b : ARITHMETIC(op, a, b))

/* `cluster` is a power of two. The lowering inlines this, and the library stays small. */
#define SCAN(T, combine)                                                                           \
   static __attribute__((noinline)) T OVERLOAD scan(enum result result, enum operation op,         \
                                                    T identity, uint cluster, T x)                 \
   {                                                                                               \
      cluster = devenq_min(cluster, devenq_wave_size());                                           \
      const ulong members = devenq_ballot(true) & ULONG_MAX >> (64 - cluster)                      \
                                                                  << (devenq_lane() & -cluster);   \
      const ulong below = members & lanes_below(devenq_lane());                                    \
      const uint neighbour = below ? last_lane(below) : NO_LANE;                                   \
                                                                                                   \
      for (uint reach = 1, link = neighbour; reach < cluster; reach *= 2) {                        \
         const uint source = link == NO_LANE ? devenq_lane() : link;                               \
         const T total = from_lane(x, source);                                                     \
                                                                                                   \
         x = link == NO_LANE ? x : combine(op, total, x);                                          \
         link = from_lane(link, source);                                                           \
      }                                                                                            \
      if (result == scan_inclusive)                                                                \
         return x;                                                                                 \
      if (result == reduce)                                                                        \
         return from_lane(x, last_lane(members));                                                  \
                                                                                                   \
      const T before = from_lane(x, below ? neighbour : devenq_lane());                            \
      return below ? before : identity;                                                            \
   }

SCAN(int, BITWISE)
SCAN(uint, BITWISE)
SCAN(long, BITWISE)
SCAN(ulong, BITWISE)
SCAN(half, ARITHMETIC)
SCAN(float, ARITHMETIC)
SCAN(double, ARITHMETIC)

/* The work is done in the type `Wide`, and `input` makes that of x. */
#define FUNCTION(T, name, result, op, Wide, identity, input)                                       \
   T OVERLOAD name(T x)                                                                            \
   {                                                                                               \
      return scan(result, OP_##op, (Wide)(T)(identity), WHOLE_WAVE, (Wide)input(x));               \
   }

#define RESULTS(T, prefix, suffix, ...)                                                            \
   FUNCTION(T, prefix##reduce_##suffix, reduce, __VA_ARGS__)                                       \
   FUNCTION(T, prefix##scan_inclusive_##suffix, scan_inclusive, __VA_ARGS__)                       \
   FUNCTION(T, prefix##scan_exclusive_##suffix, scan_exclusive, __VA_ARGS__)

#define NAMED_OPERATION(T, suffix, op, Wide, identity, input)                                      \
   RESULTS(T, sub_group_non_uniform_, suffix, op, Wide, identity, input)                           \
   T OVERLOAD sub_group_clustered_reduce_##suffix(T x, uint cluster)                               \
   {                                                                                               \
      return scan(reduce, OP_##op, (Wide)0, cluster, (Wide)input(x));                              \
   }
#define OPERATION(T, op, Wide, identity) NAMED_OPERATION(T, op, op, Wide, identity, +)

/* Sums and products of integers are unsigned, so that they may wrap. */
#define OF_NUMBER(T, Sum, Ordered, lowest, highest)                                                \
   OPERATION(T, add, Sum, 0)                                                                       \
   OPERATION(T, mul, Sum, 1)                                                                       \
   OPERATION(T, min, Ordered, highest)                                                             \
   OPERATION(T, max, Ordered, lowest)

#define OF_INTEGER(T, Sum, ...)                                                                    \
   OF_NUMBER(T, Sum, __VA_ARGS__)                                                                  \
   OPERATION(T, and, Sum, -1)                                                                      \
   OPERATION(T, or, Sum, 0)                                                                        \
   OPERATION(T, xor, Sum, 0)

/* cl_khr_subgroup_extended_types adds these types to what collective.cl has. */
#define OF_SMALL_INTEGER(T, lowest, highest)                                                       \
   OF_INTEGER(T, uint, int, lowest, highest)                                                       \
   RESULTS(T, sub_group_, add, add, uint, 0, +)                                                    \
   RESULTS(T, sub_group_, min, min, int, highest, +)                                               \
   RESULTS(T, sub_group_, max, max, int, lowest, +)

OF_SMALL_INTEGER(char, CHAR_MIN, CHAR_MAX)
OF_SMALL_INTEGER(uchar, 0, UCHAR_MAX)
OF_SMALL_INTEGER(short, SHRT_MIN, SHRT_MAX)
OF_SMALL_INTEGER(ushort, 0, USHRT_MAX)
OF_INTEGER(int, uint, int, INT_MIN, INT_MAX)
OF_INTEGER(uint, uint, uint, 0, UINT_MAX)
OF_INTEGER(long, ulong, long, LONG_MIN, LONG_MAX)
OF_INTEGER(ulong, ulong, ulong, 0, ULONG_MAX)
OF_NUMBER(half, half, half, -INFINITY, INFINITY)
OF_NUMBER(float, float, float, -INFINITY, INFINITY)
OF_NUMBER(double, double, double, -INFINITY, INFINITY)

NAMED_OPERATION(int, logical_and, and, uint, 1, !!)
NAMED_OPERATION(int, logical_or, or, uint, 0, !!)
NAMED_OPERATION(int, logical_xor, xor, uint, 0, !!)
