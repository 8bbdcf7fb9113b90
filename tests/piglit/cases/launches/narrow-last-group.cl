/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rows of a full group fill whole waves. Those of the last group share one. */

//! launch rows 66x4 64x4
//! expect 0 : 10 11 12 13
//! expect 100 : 10 10 11 11 12 12 13 13

constant int labels[] = {10, 11, 12, 13};

kernel __attribute__((reqd_work_group_size(64, 4, 1))) void
rows(global int *out)
{
   const uint row = get_local_id(1);

   if (get_group_id(0))
      out[100 + 2 * row + get_local_id(0)] = labels[row];
   else if (!get_local_id(0))
      out[row] = labels[row];
}
