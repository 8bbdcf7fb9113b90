/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* In the safe mode a round is planned in one submission and runs in the next. However long the host
 * takes in between, that is no part of the round's time.
 *
 * The driver writes a kernel's output between the two, so a slow stdout holds it up there.
 */

#include <unistd.h>

#include "test.h"

#define DELAY_MS 100

static const char source[] =
   "kernel void parent(global ulong *times)\n"
   "{\n"
   "   clk_event_t event;\n"
   "   printf(\"planned\\n\");\n"
   "   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(128, 64), 0,\n"
   "                  NULL, &event, ^{ barrier(CLK_LOCAL_MEM_FENCE); });\n"
   "   capture_event_profiling_info(event, CLK_PROFILING_COMMAND_EXEC_TIME, times);\n"
   "   release_event(event);\n"
   "}\n";

static cl_ulong delay_ns;

/* The simulated clock of an idle GPU goes on only when it is read. */
static ssize_t
write_slowly(void *device, const char *text, size_t size_B)
{
   cl_ulong before, after, host;

   CHECK_CL(clGetDeviceAndHostTimer(device, &before, &host));
   usleep(DELAY_MS * 1000);
   CHECK_CL(clGetDeviceAndHostTimer(device, &after, &host));
   delay_ns += after - before;
   return size_B;
}

int
main(void)
{
   setenv("DEVENQ_SAFE_MODE", "1", true);

   struct test t = test_open();
   const cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES,
                                           CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE |
                                              CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT |
                                              CL_QUEUE_PROFILING_ENABLE,
                                           0};
   CHECK(clCreateCommandQueueWithProperties(t.context, t.device, profiled, NULL));

   cl_mem times = test_buffer(&t, 2 * sizeof(cl_ulong));
   cl_kernel parent = TEST_KERNEL(test_build(&t, source, "-cl-std=CL2.0"), "parent", times);
   FILE *real_stdout = stdout;

   stdout = fopencookie(t.device, "w", (cookie_io_functions_t){.write = write_slowly});
   test_run(&t, parent, 1, 1);
   stdout = real_stdout;

   const cl_int child_ns = test_read_int(&t, times, 0);
   CHECK(delay_ns >= DELAY_MS * 1000000ul);
   CHECK(child_ns > 0 && child_ns < DELAY_MS * 1000000 / 10);
   return test_pass();
}
