/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of kernels/recursion.cl. */

#include "workloads.h"

#define MAX_DEPTH 26

/* Launches a kernel that is to bring the first `num_results` of `num_ints` zeros to `result`. */
static void
measure(const char *kernel, unsigned size, size_t num_ints, size_t num_results, int result)
{
   device_memory data = device_buffer(num_ints * sizeof(int));

   for (unsigned run = 0; run < device_runs; run++) {
      device_fill(data, 0, num_ints * sizeof(int));
      device_begin();
      device_launch(kernel, RANGE(1, 1), ARGUMENTS(ARG(data), ARG(size)));
      device_end("all");
      expect_all(data, num_results, result);
   }
}

void
run_deep_nesting(unsigned num_links, unsigned commands)
{
   device_open("recursion", commands ?: 2048);
   measure("deep_nesting", num_links, 2, 2, num_links);
}

void
run_fibonacci(unsigned n, unsigned commands)
{
   if (n > MAX_DEPTH)
      fail("the depth is %d at most", MAX_DEPTH);

   int number = 0;
   for (int i = 0, next = 1; i < (int)n; i++) {
      next += number;
      number = next - number;
   }

   device_open("recursion", commands ?: 32768);
   measure("fibonacci", n, (size_t)1 << n, 1, number);
}

void
run_leaves(unsigned depth, unsigned commands)
{
   if (depth > MAX_DEPTH)
      fail("the depth is %d at most", MAX_DEPTH);

   device_open("recursion", commands ?: 8192);
   measure("count_leaves", depth, 1, 1, 1 << depth);
}
