/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of kernels/tasks.cl. */

#include <string.h>

#include "workloads.h"

/* As in tasks.cl. */
#define STEPS 200

#define GROUP_SIZE 256

static uint32_t
work(uint32_t id)
{
   uint32_t x = id + 1;

   for (uint32_t step = 0; step < STEPS; step++)
      x = (x ^ x >> 7) * 2654435761u + step;
   return x;
}

void
run_tasks(unsigned num_tasks, unsigned max_items)
{
   max_items = max_items ?: 1;
   if (num_tasks % GROUP_SIZE || max_items > WIDTH)
      fail("tasks come in multiples of %d, and have up to %d work-items", GROUP_SIZE, WIDTH);

   size_t num_items = 0;
   for (unsigned i = 0; i < num_tasks; i++)
      num_items += 1 + i % max_items;

   /* The plain launch has whole groups, and so a few work-items more. */
   const size_t num_flat = (num_items + GROUP_SIZE - 1) / GROUP_SIZE * GROUP_SIZE;
   const size_t data_B = num_flat * sizeof(uint32_t);
   uint32_t *expected = allocate(1, data_B), *results = allocate(1, data_B);

   for (size_t i = 0; i < num_items; i++)
      expected[i] = work(i);

   device_open("tasks", num_tasks);
   device_memory data = device_buffer(data_B);

   for (unsigned run = 0; run < 2 * device_runs; run++) {
      const bool is_plain = run % 2;

      device_fill(data, 0, data_B);
      device_begin();
      if (is_plain)
         device_launch("flat", RANGE(num_flat, GROUP_SIZE), ARGUMENTS(ARG(data)));
      else if (max_items == 1)
         device_launch("single_tasks", RANGE(num_tasks, GROUP_SIZE), ARGUMENTS(ARG(data)));
      else
         device_launch("small_tasks", RANGE(num_tasks, GROUP_SIZE),
                       ARGUMENTS(ARG(data), ARG(max_items)));
      device_end(is_plain ? "plain" : "device");

      device_read(data, results, data_B);
      if (memcmp(results, expected, num_items * sizeof(uint32_t)) != 0)
         fail("the results differ from the CPU's");
   }

   free(results);
   free(expected);
}
