/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A tree that runs until the host stops it blocks neither the host nor other
 * queues, and all that follows it sees the whole of it finished.
 */

//! also AMDGPU_SIM_STALE=all

#include <semaphore.h>

#include "chain.h"

struct completion {
   sem_t called;
   cl_int status;
};

static void CL_CALLBACK
on_complete(cl_event event, cl_int status, void *data)
{
   struct completion *completion = data;

   completion->status = status;
   sem_post(&completion->called);
}

static cl_ulong
time_of(cl_event event, cl_profiling_info name)
{
   return TEST_INFO(clGetEventProfilingInfo, event, name, cl_ulong);
}

int
main(void)
{
   struct test t = test_open(), side = t;
   cl_command_queue device_queue = test_device_queue(&t, 16384, true);
   cl_command_queue waiter = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   cl_program program = test_build(&t, chain_source, "-cl-std=CL2.0");
   cl_mem out = test_buffer(&t, 5 * sizeof(cl_int));
   cl_kernel endless = TEST_KERNEL(program, "until_stopped", out);
   cl_kernel stop = TEST_KERNEL(program, "stop", out);
   struct completion completion;
   cl_event marker, copied;

   side.queue = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   sem_init(&completion.called, 0, 0);

   /* The last generation sets out[2]. Commands behind the tree copy that to out[3] and out[4]. */
   cl_event tree = test_launch(t.queue, endless, 1, 1);
   CHECK_CL(clSetEventCallback(tree, CL_COMPLETE, on_complete, &completion));
   CHECK_CL(clEnqueueCopyBuffer(t.queue, out, out, 8, 12, 4, 0, NULL, NULL));
   CHECK_CL(clEnqueueMarkerWithWaitList(t.queue, 0, NULL, &marker));
   CHECK_CL(clEnqueueCopyBuffer(waiter, out, out, 8, 16, 4, 1, &tree, &copied));
   CHECK_CL(clFlush(t.queue));
   CHECK_CL(clFlush(waiter));

   /* Another queue gets its turn only if the tree yields. */
   for (cl_int seen = 0, turns = 0; turns < 3;) {
      const cl_int links = test_read_int(&side, out, 0);
      turns += links > seen;
      seen = links;
   }
   CHECK(test_status(tree) > CL_COMPLETE);
   CHECK(test_status(marker) > CL_COMPLETE && test_status(copied) > CL_COMPLETE);
   CHECK(sem_trywait(&completion.called) != 0);

   test_run(&side, stop, 1, 1);
   CHECK_EQ(test_wait(marker), CL_COMPLETE);
   CHECK_EQ(test_status(tree), CL_COMPLETE);
   CHECK_EQ(test_wait(copied), CL_COMPLETE);
   CHECK(test_read_int(&t, out, 3) == 1 && test_read_int(&t, out, 4) == 1);
   sem_wait(&completion.called);
   CHECK_EQ(completion.status, CL_COMPLETE);

   CHECK(time_of(tree, CL_PROFILING_COMMAND_START) <= time_of(tree, CL_PROFILING_COMMAND_END));
   CHECK(time_of(tree, CL_PROFILING_COMMAND_END) < time_of(tree, CL_PROFILING_COMMAND_COMPLETE));

   CHECK_CL(clReleaseEvent(tree));
   TEST_RELEASE(clReleaseKernel, endless, stop);
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseCommandQueue, side.queue, waiter, device_queue);
   test_close(&t);
   return test_pass();
}
