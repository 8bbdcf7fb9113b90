/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A process exits cleanly while a tree that would never end is running. Piglit
 * checks its exit status.
 */

#include "chain.h"

int
main(void)
{
   struct test t = test_open(), side = t;
   cl_program program = test_build(&t, chain_source, "-cl-std=CL2.0");
   cl_mem out = test_buffer(&t, 3 * sizeof(cl_int));

   side.queue = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   test_device_queue(&t, 16384, true);
   cl_event tree = test_launch(t.queue, TEST_KERNEL(program, "until_stopped", out), 1, 1);
   CHECK_CL(clFlush(t.queue));

   while (test_read_int(&side, out, 0) < 2)
      continue;
   CHECK(TEST_INFO(clGetEventInfo, tree, CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int) > CL_COMPLETE);
   return test_pass();
}
