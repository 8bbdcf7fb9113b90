/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of kernels/pipes.cl. */

#include <stdio.h>

#include "workloads.h"

#define GROUP_SIZE 256

static void
measure(const char *end, const char *way, unsigned num_packets, unsigned packet_B,
        const struct argument *args)
{
   char kernel[64], label[64];

   snprintf(kernel, sizeof(kernel), "%s_%s_%u", end, way, packet_B);
   snprintf(label, sizeof(label), "%s %s", end, way);
   device_begin();
   device_launch(kernel, RANGE(num_packets, GROUP_SIZE), args);
   device_end(label);
}

void
measure_pipe(const char *way, device_memory pipe, unsigned num_packets, unsigned packet_B)
{
   const size_t out_B = num_packets * sizeof(uint32_t);
   device_memory out = device_buffer(out_B);
   uint32_t *numbers = allocate(1, out_B);

   for (unsigned run = 0; run < device_runs; run++) {
      bool *seen = allocate(num_packets, sizeof(bool));

      device_fill(out, 0xff, out_B);
      measure("write", way, num_packets, packet_B, ARGUMENTS(ARG(pipe)));
      measure("read", way, num_packets, packet_B, ARGUMENTS(ARG(pipe), ARG(out)));

      device_read(out, numbers, out_B);
      for (unsigned i = 0; i < num_packets; i++) {
         if (numbers[i] >= num_packets || seen[numbers[i]])
            fail("%s: reader %u got no packet, a torn one or a copy", way, i);
         seen[numbers[i]] = true;
      }
      free(seen);
   }
   free(numbers);
}

void
run_pipes(unsigned num_packets, unsigned packet_B)
{
   device_open("pipes", 1);
   measure_pipe("array", device_buffer((size_t)num_packets * packet_B), num_packets, packet_B);
   measure_pipe("work_item", device_pipe(packet_B, num_packets), num_packets, packet_B);
   measure_pipe("sub_group", device_pipe(packet_B, num_packets), num_packets, packet_B);
   measure_pipe("work_group", device_pipe(packet_B, num_packets), num_packets, packet_B);
}
