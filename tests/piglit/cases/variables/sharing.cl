/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A program's kernels and their children share its variables from one launch to
 * the next, and a new build starts afresh.
 */

//! also unoptimised

//! queue default 16384
//! launch count 100 10
//! launch parent 1 1
//! launch report 1 1
//! expect 0 : 1108 3 8
//! options -cl-std=CL3.0
//! launch report 1 1
//! expect 0 : 1000 1 -1

global int total = 1000;
constant int *global chosen;

static int
next_ticket(void)
{
   static global int ticket;
   return ++ticket;
}

kernel void
count(global int *out)
{
   atomic_inc(&total);
   if (get_global_id(0) == 0)
      next_ticket();
}

kernel void
parent(global int *out)
{
   /* A constant's address is good in other kernels too. */
   constant int digits[] = {7, 8, 9};
   chosen = &digits[1];

   ENQUEUE(ndrange_1D(8), ^{ count(out); });
}

kernel void
report(global int *out)
{
   out[0] = total;
   out[1] = next_ticket();
   out[2] = chosen ? *chosen : -1;
}
