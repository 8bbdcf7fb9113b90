/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An event completes after the last of 600 generations, and the links run in place. They must
 * leave when the time is up, and in the safe mode.
 */

//! also DEVENQ_BUDGET_US=100
//! queue default 131072
//! launch parent 1 1
//! expect 0 : 600 1..600
//! stats dispatches <= 8

void
generation(global int *out, int depth)
{
   out[depth] = out[depth - 1] + 1;
   if (depth < 600)
      TASK(^{ generation(out, depth + 1); });
}

kernel void
parent(global int *out)
{
   clk_event_t family;

   TASK(0, NULL, &family, ^{ generation(out, 1); });
   TASK(1, &family, NULL, ^{ out[0] = out[600]; });
   release_event(family);
}
