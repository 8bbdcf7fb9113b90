/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A million children pass through a 256 KiB queue in no more memory than a tenth
 * as many. The simulator's device memory is the process's, so this covers both.
 */

//! no-check as the checker's memory grows with the children

#include <sys/resource.h>

#include "test.h"

#define WIDTH 1000

/* A generation enqueues its leaves and the next generation, unless it is the last. */
static const char *const source =
   "kernel void generation(global int *out, int left)\n"
   "{\n"
   "   const int id = get_global_id(0), flag = CLK_ENQUEUE_FLAGS_NO_WAIT;\n"
   "   enqueue_kernel(get_default_queue(), flag, ndrange_1D(1), ^{ atomic_inc(&out[id]); });\n"
   "   if (id == 0 && left > 1)\n"
   "      enqueue_kernel(get_default_queue(), flag, ndrange_1D(get_global_size(0)),\n"
   "                     ^{ generation(out, left - 1); });\n"
   "}\n";

/* Returns the most memory that the process has had so far. */
static long
peak_KiB_after(struct test *t, cl_kernel kernel, cl_int generations)
{
   struct rusage usage;

   test_set_arg(kernel, 1, generations);
   test_run(t, kernel, WIDTH, 0);
   CHECK_EQ(getrusage(RUSAGE_SELF, &usage), 0);
   return usage.ru_maxrss;
}

int
main(void)
{
   struct test t = test_open();
   cl_command_queue queue = test_device_queue(&t, 256 << 10, true);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_mem out = test_buffer(&t, WIDTH * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "generation", out);
   cl_int counts[WIDTH];

   const long before_KiB = peak_KiB_after(&t, kernel, 100);
   CHECK(peak_KiB_after(&t, kernel, 1000) - before_KiB < 2048);

   test_read(&t, out, 0, WIDTH, counts);
   for (int i = 0; i < WIDTH; i++)
      CHECK_EQ(counts[i], 1100);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(queue));
   test_close(&t);
   return test_pass();
}
