/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A recursion of tasks that are joined by events. It has 33 rounds, and fewer dispatches. */

//! also DEVENQ_BUDGET_US=50 DEVENQ_SAFE_MODE=1
//! queue default 4194304
//! launch root 1 1
//! expect 1 : 1597
//! stats dispatches <= 33

void
fibonacci(global int *out, int node, int n)
{
   if (n < 2) {
      out[node] = n;
      return;
   }

   clk_event_t halves[2];
   for (int i = 0; i < 2; i++)
      TASK(0, NULL, &halves[i], ^{ fibonacci(out, 2 * node + i, n - 1 - i); });

   TASK(2, halves, NULL, ^{ out[node] = out[2 * node] + out[2 * node + 1]; });
   release_event(halves[0]);
   release_event(halves[1]);
}

kernel void
root(global int *out)
{
   fibonacci(out, 1, 17);
}
