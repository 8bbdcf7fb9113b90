/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The comparisons that only the simulator has: with AMD's pipe library, and with stock Clover. */

#include <stdio.h>
#include <time.h>

#include "opencl/opencl.h"
#include "workloads/workloads.h"

/* The header of a pipe, as AMD's library lays it out. */
struct rocm_pipe {
   uint64_t read_index, write_index, capacity, pad[13];
};

static void
run_rocm_pipes(unsigned num_packets, unsigned packet_B)
{
   static const char *const ways[] = {"work_item", "sub_group", "work_group"};
   const struct rocm_pipe header = {.capacity = num_packets};

   /* Each word of the build options starts with a dash, and so the file's name does. */
   opencl_build("rocm_pipes", "-cl-std=CL2.0 -mlink-builtin-bitcode -rocm.bc");

   for (unsigned i = 0; i < ARRAY_SIZE(ways); i++) {
      device_memory pipe = device_buffer(sizeof(header) + (size_t)num_packets * packet_B);

      device_write(pipe, &header, sizeof(header));
      measure_pipe(ways[i], pipe, num_packets, packet_B);
   }
}

static void
time_build(const char *name, const char *options)
{
   const clock_t start = clock();

   opencl_build(name, options);
   printf("{\"label\": \"%s\", \"ms\": %.2f}\n", name, (clock() - start) * 1e3 / CLOCKS_PER_SEC);
}

/* Builds the ordinary program `size` times, and as often the one that enqueues, if asked to. */
static void
run_builds(unsigned size, unsigned with_enqueue)
{
   for (unsigned i = 0; i < size; i++) {
      time_build("ordinary", "");
      if (with_enqueue)
         time_build("enqueuing", "-cl-std=CL2.0");
   }
}

static void
run_ordinary(unsigned size, unsigned unused)
{
   opencl_build("ordinary", "");
   device_memory data = device_buffer(size * sizeof(int));

   device_launch("add_one", RANGE(size, WIDTH), ARGUMENTS(ARG(data)));
   expect_all(data, size, 1);
}

const struct workload device_workloads[] = {
   {"rocm-pipes", run_rocm_pipes},
   {"builds", run_builds},
   {"ordinary", run_ordinary},
   {NULL, NULL},
};
