/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A wave spans several rows of a group unless each row is known to be whole waves. That is not so
 * without a required size, nor in a smaller group at the edge of a range.
 */

//! also unoptimised

kernel void
number(global int *out)
{
   out[4096 + get_global_id(0)] = 100 + get_global_id(0);
}

/* The load would go to the scalar unit if the row were uniform. */
#define STORE_ROW(out) ((out)[get_global_linear_id()] = (out)[4096 + get_local_id(1)])

//! launch number 16 16
//! launch any_size 10x4 10x4
//! expect 0 x10 : 100
//! expect 30 x10 : 103
kernel void
any_size(global int *out)
{
   STORE_ROW(out);
}

//! launch at_the_edge 74x4 64x4
//! expect 0 x74 : 100
//! expect 74 x74 : 101
//! expect 222 x74 : 103
kernel __attribute__((reqd_work_group_size(64, 4, 1))) void
at_the_edge(global int *out)
{
   STORE_ROW(out);
}

/* The four work-items at the edge are one sub-group. */

//! launch vote_at_the_edge 66x2 64x2
//! expect 64 : 11 11
//! expect 130 : 11 11
kernel __attribute__((reqd_work_group_size(64, 2, 1))) void
vote_at_the_edge(global int *out)
{
   const uint row = get_local_id(1);

   out[get_global_linear_id()] = 10 * !!sub_group_any(row) + sub_group_broadcast(row, 2);
}

/* The lanes' masks differ, though the low bits of each are clear. */

//! launch vote_on_masked_id 128 128
//! expect 64 x64 : 1
kernel __attribute__((reqd_work_group_size(128, 1, 1))) void
vote_on_masked_id(global int *out)
{
   const uint id = get_local_id(0);

   out[id] = !!sub_group_any(id & out[4096 + id % 2] << 6);
}
