/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Everything that a tree uses is released before the tree starts, or while it
 * runs, and it finishes all the same.
 */

//! also running

#include "test.h"

#define LINKS 300

static const char *const source =
   "kernel void chain(global int *out, write_only pipe int p, queue_t q, int left)\n"
   "{\n"
   "   *out += write_pipe(p, &left) == 0;\n"
   "   if (left > 1)\n"
   "      enqueue_kernel(left % 2 ? q : get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT,\n"
   "                     ndrange_1D(1), ^{ chain(out, p, q, left - 1); });\n"
   "}\n";

int
main(int argc, char **argv)
{
   struct test t = test_open();
   cl_command_queue first = test_device_queue(&t, 16384, true);
   cl_command_queue second = test_device_queue(&t, 16384, false);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_mem out = test_buffer(&t, sizeof(cl_int)), pipe = test_pipe(&t, sizeof(cl_int), LINKS);
   cl_kernel kernel = TEST_KERNEL(program, "chain", out, pipe, second);
   cl_event gate = clCreateUserEvent(t.context, NULL), read;
   const cl_int links = LINKS;
   const size_t one = 1;
   const bool running = argc > 1;
   cl_int result = 0;

   test_set_arg(kernel, 3, links);
   CHECK_CL(clEnqueueNDRangeKernel(t.queue, kernel, 1, NULL, &one, &one, 1, &gate, NULL));
   CHECK_CL(
      clEnqueueReadBuffer(t.queue, out, CL_FALSE, 0, sizeof(result), &result, 0, NULL, &read));
   if (running)
      CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
   CHECK_CL(clFlush(t.queue));

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseMemObject, out, pipe);
   TEST_RELEASE(clReleaseCommandQueue, first, second);
   test_close(&t);

   if (!running)
      CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
   CHECK_CL(clReleaseEvent(gate));
   CHECK_EQ(test_wait(read), CL_COMPLETE);
   CHECK_EQ(result, LINKS);
   return test_pass();
}
