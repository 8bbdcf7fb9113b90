/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A recursion of tasks that are joined by events. Its 33 rounds take about 20 dispatches, or 37 on
 * navi48, where the joins just miss counting as quick and so do not run in place.
 */

//! also DEVENQ_BUDGET_US=50 DEVENQ_SAFE_MODE=1
//! queue default 4194304
//! launch root 1 1
//! expect 1 : 1597
//! stats dispatches <= 40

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
