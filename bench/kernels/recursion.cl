/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Recursions of tasks with one work-item each. */

#define TASK(...)                                                                                  \
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), __VA_ARGS__)

void
descend(global int *data, int left)
{
   data[0]++;
   if (left > 1)
      TASK(^{ descend(data, left - 1); });
}

/* A chain without events of its own, and a task that waits for all of it. */
kernel void
deep_nesting(global int *data, int num_links)
{
   clk_event_t chain;

   TASK(0, NULL, &chain, ^{ descend(data, num_links); });
   TASK(1, &chain, NULL, ^{ data[1] = data[0]; });
   release_event(chain);
}

/* Node n keeps its number in data[n], and its halves are nodes 2n + 1 and 2n + 2. */
void
add_halves(global int *data, int node, int n)
{
   if (n < 2) {
      data[node] = n;
      return;
   }

   clk_event_t halves[2];
   for (int i = 0; i < 2; i++)
      TASK(0, NULL, &halves[i], ^{ add_halves(data, 2 * node + 1 + i, n - 1 - i); });

   TASK(2, halves, NULL, ^{ data[node] = data[2 * node + 1] + data[2 * node + 2]; });
   release_event(halves[0]);
   release_event(halves[1]);
}

kernel void
fibonacci(global int *data, int n)
{
   add_halves(data, 0, n);
}

void
split(global int *data, int depth)
{
   if (!depth)
      atomic_inc(data);
   for (int side = 0; depth && side < 2; side++)
      TASK(^{ split(data, depth - 1); });
}

kernel void
count_leaves(global int *data, int depth)
{
   split(data, depth);
}
