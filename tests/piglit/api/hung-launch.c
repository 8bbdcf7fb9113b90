/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* However the kernel driver ends a hung launch, that launch fails, and so does what waits for it.
 * What had completed stays complete, and a new queue works.
 */

//! also AMDGPU_SIM_RECOVERY=soft AMDGPU_SIM_RECOVERY=ring

#include <unistd.h>

#include "test.h"

static const char source[] = "kernel void count(global int *out) { out[0]++; }";

int
main(int argc, char **argv)
{
   /* The simulator reads its settings as the process starts. */
   if (!getenv("AMDGPU_SIM_HANG_DISPATCH")) {
      setenv("AMDGPU_SIM_HANG_DISPATCH", "2", true);
      execv("/proc/self/exe", argv);
   }

   /* Copies to and from a buffer would be dispatches too. */
   struct test t = test_open();
   cl_int *counts = clSVMAlloc(t.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(*counts), 0);
   cl_kernel count = test_kernel(test_build(&t, source, ""), "count");

   *counts = 0;
   CHECK_CL(clSetKernelArgSVMPointer(count, 0, counts));

   cl_command_queue other = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   cl_event before = test_launch(t.queue, count, 1, 1), dependant;

   CHECK_CL(clWaitForEvents(1, &before));
   cl_event hung = test_launch(t.queue, count, 1, 1);
   CHECK_CL(
      clEnqueueNDRangeKernel(other, count, 1, NULL, &(size_t){1}, NULL, 1, &hung, &dependant));

   CHECK_EQ(test_wait(dependant), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
   CHECK_EQ(test_wait(hung), CL_OUT_OF_RESOURCES);
   CHECK_EQ(test_wait(before), CL_COMPLETE);
   CHECK(test_was_notified("reset"));
   CHECK_EQ(counts[0], 1);

   CHECK_EQ(test_wait(test_launch(t.queue, count, 1, 1)), CL_OUT_OF_RESOURCES);
   CHECK_EQ(clFinish(t.queue), CL_OUT_OF_RESOURCES);

   t.queue = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   test_run(&t, count, 1, 1);
   CHECK_EQ(counts[0], 2);
   return test_pass();
}
