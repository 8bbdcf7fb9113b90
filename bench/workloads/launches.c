/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of kernels/launches.cl and kernels/events.cl. */

#include "workloads.h"

#define WAITS        64
#define SOLVER_ITEMS 2048

/* Launches a kernel that brings each of `num_ints` zeros to `result`. */
static void
measure(const char *kernel, struct range range, struct argument second, size_t num_ints, int result)
{
   device_memory data = device_buffer(num_ints * sizeof(int));

   for (unsigned run = 0; run < device_runs; run++) {
      device_fill(data, 0, num_ints * sizeof(int));
      device_begin();
      device_launch(kernel, range, ARGUMENTS(ARG(data), second));
      device_end("all");
      expect_all(data, num_ints, result);
   }
}

#define NO_ARG      ((struct argument){0, NULL})
#define WITH(value) ((struct argument)ARG(value))

void
run_plain(unsigned size, unsigned unused)
{
   device_open("launches", 1);
   measure("plain", RANGE(size * WIDTH, WIDTH), NO_ARG, size * WIDTH, 1);
}

void
run_fan_out(unsigned size, unsigned commands)
{
   device_open("launches", commands ?: size);
   measure("fan_out", RANGE(size, WIDTH), NO_ARG, size * WIDTH, 1);
}

void
run_uneven(unsigned size, unsigned commands)
{
   uint32_t *starts = allocate(size + 1, sizeof(*starts));
   uint64_t random = 0;

   for (unsigned i = 0; i < size; i++)
      starts[i + 1] = starts[i] + 1 + next_random(&random) % (4 * WIDTH);

   device_open("launches", commands ?: size);
   device_memory buffer = device_buffer((size + 1) * sizeof(*starts));
   device_write(buffer, starts, (size + 1) * sizeof(*starts));
   measure("uneven", RANGE(size, WIDTH), WITH(buffer), starts[size], 1);
   free(starts);
}

void
run_tree(unsigned size, unsigned commands)
{
   device_open("launches", commands ?: size);
   measure("tree", RANGE(WIDTH, WIDTH), WITH(size), size * WIDTH, 1);
}

void
run_chain(unsigned size, unsigned commands)
{
   device_open("launches", commands ?: size);
   measure("chain", RANGE(WIDTH, WIDTH), WITH(size), WIDTH, size);
}

void
run_solver(unsigned size, unsigned commands)
{
   device_open("launches", commands ?: size);
   measure("solver", RANGE(1, 1), WITH(size), SOLVER_ITEMS, size);
}

/* The host looks at each link's result before it launches the next. */
void
run_host_chain(unsigned size, unsigned unused)
{
   device_open("launches", 1);
   device_memory data = device_buffer(WIDTH * sizeof(int));

   for (unsigned run = 0; run < device_runs; run++) {
      device_fill(data, 0, WIDTH * sizeof(int));
      device_begin();
      for (unsigned i = 0, done = 0; i < size && done == i; i++) {
         device_launch("plain", RANGE(WIDTH, WIDTH), ARGUMENTS(ARG(data)));
         device_read(data, &done, sizeof(done));
      }
      device_end("all");
      expect_all(data, WIDTH, size);
   }
}

void
run_event_chain(unsigned size, unsigned commands)
{
   device_open("events", commands ?: size);
   measure("event_chain", RANGE(1, 1), WITH(size), WIDTH, size);
}

void
run_nested_chain(unsigned size, unsigned commands)
{
   device_open("events", commands ?: size);
   measure("nested_chain", RANGE(WIDTH, WIDTH), WITH(size), WIDTH, size);
}

void
run_markers(unsigned size, unsigned unused)
{
   device_open("events", size * (WAITS + 2));
   measure("markers", RANGE(size, 1), NO_ARG, size * WAITS * WIDTH, 2);
}
