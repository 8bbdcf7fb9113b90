/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The user can raise the size of the printf buffer, and the context is told only of lost output. */

#include "test.h"

/* With no precision, a zero prints as nothing. A record takes 4 bytes and 8 for each long. */
static const char source[] =
   "kernel void flood(global int *failures) {\n"
   "   if (printf(\"%.0ld%.0ld%.0ld%.0ld\", 0l, 0l, 0l, 0l) < 0) atomic_inc(failures);\n"
   "}\n";

#define RECORD_B (4 + 4 * 8)

int
main(void)
{
   setenv("DEVENQ_PRINTF_MIB", "2", true);

   struct test t = test_open();
   cl_mem failures = test_buffer(&t, sizeof(cl_int));
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_kernel flood = TEST_KERNEL(program, "flood", failures);
   const size_t size_B = TEST_INFO(clGetDeviceInfo, t.device, CL_DEVICE_PRINTF_BUFFER_SIZE, size_t);
   const size_t capacity = (size_B - 8) / RECORD_B;

   CHECK_EQ(size_B, 2 << 20);
   test_run(&t, flood, capacity, 64);
   CHECK_EQ(test_read_int(&t, failures, 0), 0);
   CHECK(!test_was_notified("printf"));

   test_run(&t, flood, capacity + 1, 64);
   CHECK_EQ(test_read_int(&t, failures, 0), 1);
   CHECK(test_was_notified("more than the 2 MiB"));

   CHECK_CL(clReleaseKernel(flood));
   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseMemObject(failures));
   test_close(&t);
   return test_pass();
}
