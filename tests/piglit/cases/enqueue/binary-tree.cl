/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each of a tree's 65,535 nodes runs once, and a level takes few dispatches. SPIR-V 1.3
 * cannot say that the loop's sum does not wrap, so there its enqueues are not counted, and cost
 * more.
 */

//! queue default 8388608
//! launch root 1 1
//! expect 1 x65535 : 1
//! stats dispatches <= 64
//! spirv-cost 120

void
visit(global int *out, int node)
{
   out[node]++;
   for (int child = 2 * node; child <= 2 * node + 1 && child < 65536; child++)
      TASK(^{ visit(out, child); });
}

kernel void
root(global int *out)
{
   visit(out, 1);
}
