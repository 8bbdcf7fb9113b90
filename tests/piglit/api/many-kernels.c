/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A program is uploaded once, however many kernel objects and queues launch it. Its table takes
 * 1 MiB, so a copy for each would take a gigabyte.
 */

//! stats allocated_bytes < 100000000

#include <sys/resource.h>

#include "test.h"

#define KERNELS 1000

static const char source[] =
   "constant int table[1 << 18] = {1, 2};"
   "kernel void add(global int *out, int index) { atomic_add(out, table[index]); }";

static long
peak_kB(void)
{
   struct rusage usage;

   CHECK(!getrusage(RUSAGE_SELF, &usage));
   return usage.ru_maxrss;
}

int
main(void)
{
   struct test t = test_open();
   cl_command_queue other = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   cl_program program = test_build(&t, source, "");
   cl_mem out = test_buffer(&t, sizeof(cl_int));
   cl_kernel kernels[KERNELS];

   for (int i = 0; i < KERNELS; i++) {
      const cl_int index = i % 2;

      kernels[i] = TEST_KERNEL(program, "add", out);
      test_set_arg(kernels[i], 1, index);
      CHECK_CL(clReleaseEvent(test_launch(index ? other : t.queue, kernels[i], 1, 1)));
   }
   CHECK_CL(clFinish(other));
   CHECK_EQ(test_read_int(&t, out, 0), KERNELS / 2 * 3);
   CHECK(peak_kB() < 250000);

   for (int i = 0; i < KERNELS; i++)
      CHECK_CL(clReleaseKernel(kernels[i]));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(other));
   test_close(&t);
   return test_pass();
}
