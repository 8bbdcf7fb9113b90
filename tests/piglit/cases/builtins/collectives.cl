/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each collective against a plain loop, in groups whose last sub-group is
 * partial and in a child. out[0] counts right results, 21 for each work-item,
 * and out[1] wrong ones.
 */

//! also unoptimised AMD_DEBUG=w64cs
//! no-spirv O2

//! queue default 16384
//! launch test_int 357 256
//! expect 0 : 7497 0
//! clear
//! launch test_uint 34 33
//! expect 0 : 714 0
//! clear
//! launch test_long 9x5x3 7x5x2
//! expect 0 : 2835 0
//! clear
//! launch test_ulong 65 65
//! expect 0 : 1365 0
//! clear
//! launch test_double 70 70
//! expect 0 : 1470 0
//! clear
//! launch parent 1 1
//! expect 0 : 2520 0

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define add(a, b) ((a) + (b))

#define CHECK(condition) wrong += !(condition), checks++

#define CHECK_SCANS(T, scope, op, identity, first, end)                                            \
   do {                                                                                            \
      T before = identity, total = identity;                                                       \
      for (uint i = first; i < end; i++) {                                                         \
         before = i == id ? total : before;                                                        \
         total = op(total, value_##T(i));                                                          \
      }                                                                                            \
      CHECK(scope##_scan_exclusive_##op(x) == before);                                             \
      CHECK(scope##_scan_inclusive_##op(x) == op(before, x));                                      \
      CHECK(scope##_reduce_##op(x) == total);                                                      \
   } while (0)

#define TEST(T, scale, lowest, highest)                                                            \
   static T value_##T(uint id)                                                                     \
   {                                                                                               \
      return (T)((int)(id * 37 % 101) - 50) * scale;                                               \
   }                                                                                               \
                                                                                                   \
   kernel void test_##T(global int *out)                                                           \
   {                                                                                               \
      const uint3 size = (uint3)(get_local_size(0), get_local_size(1), get_local_size(2));         \
      const uint id = get_local_linear_id(), count = size.x * size.y * size.z;                     \
      const uint first = id - get_sub_group_local_id(), end = first + get_sub_group_size();        \
      const T x = value_##T(id);                                                                   \
      int checks = 0, wrong = 0;                                                                   \
                                                                                                   \
      CHECK_SCANS(T, work_group, add, 0, 0, count);                                                \
      CHECK_SCANS(T, work_group, min, highest, 0, count);                                          \
      CHECK_SCANS(T, work_group, max, lowest, 0, count);                                           \
      CHECK_SCANS(T, sub_group, add, 0, first, end);                                               \
      CHECK_SCANS(T, sub_group, min, highest, first, end);                                         \
      CHECK_SCANS(T, sub_group, max, lowest, first, end);                                          \
      CHECK(sub_group_broadcast(x, end - first - 1) == value_##T(end - 1));                        \
      CHECK(work_group_broadcast(x, size.x - 1, 0) == value_##T(size.x - 1));                      \
      CHECK(work_group_broadcast(x, size.x - 1, size.y - 1, size.z - 1) == value_##T(count - 1));  \
                                                                                                   \
      atomic_add(&out[0], checks - wrong);                                                         \
      atomic_add(&out[1], wrong);                                                                  \
   }

TEST(int, 1000, INT_MIN, INT_MAX)
TEST(uint, 1000, 0, UINT_MAX)
TEST(long, 0x123456789, LONG_MIN, LONG_MAX)
TEST(ulong, 0x123456789, 0, ULONG_MAX)
TEST(float, 0.25f, -INFINITY, INFINITY)
TEST(double, 0x1.00000001p0, -INFINITY, INFINITY)

kernel void
parent(global int *out)
{
   const size_t range[] = {12, 10}, group[] = {9, 8};
   ENQUEUE(ndrange_2D(range, group), ^{ test_float(out); });
}
