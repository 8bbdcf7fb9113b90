/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Launches of two host queues run at the same time, though they share a program and a heap of
 * shared virtual memory. They take turns only if both have one pipe.
 *
 * The first launch watches a flag that the second sets. The host sees the first start through
 * fine-grained memory, which the simulator allows and a real GPU's cache may not.
 */

#include <sched.h>

#include "test.h"

static const char source[] =
   "bool wait_for(volatile global atomic_int *flags, int tries)\n"
   "{\n"
   "   atomic_store(&flags[0], 1);\n"
   "   while (tries-- && !atomic_load(&flags[1]))\n"
   "      continue;\n"
   "   return atomic_load(&flags[1]);\n"
   "}\n"
   "kernel void watch(write_only pipe int p, global atomic_int *flags, int tries)\n"
   "{\n"
   "   const int seen = wait_for(flags, tries);\n"
   "   atomic_store(&flags[2], seen + 10 * write_pipe(p, &seen));\n"
   "}\n"
   "kernel void set(read_only pipe int p, global atomic_int *flags)\n"
   "{\n"
   "   int packet;\n"
   "   atomic_store(&flags[1], 1);\n"
   "   atomic_store(&flags[3], !read_pipe(p, &packet));\n"
   "}\n";

/* Returns whether the first launch saw the second run. */
static bool
overlap(struct test *t, cl_command_queue other, cl_program program, bool share_a_pipe)
{
   cl_mem pipes[] = {test_pipe(t, sizeof(cl_int), 1), test_pipe(t, sizeof(cl_int), 1)};
   cl_kernel watch = TEST_KERNEL(program, "watch", pipes[0]);
   cl_kernel set = TEST_KERNEL(program, "set", pipes[!share_a_pipe]);
   cl_int *flags = clSVMAlloc(t->context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 4 * sizeof(cl_int), 0);

   /* The larger number leaves the host seconds to submit the second launch. */
   const cl_int tries = share_a_pipe ? 300000 : 20000000;

   memset(flags, 0, 4 * sizeof(cl_int));
   CHECK_CL(clSetKernelArgSVMPointer(watch, 1, flags));
   CHECK_CL(clSetKernelArgSVMPointer(set, 1, flags));
   test_set_arg(watch, 2, tries);

   cl_event watching = test_launch(t->queue, watch, 1, 1);
   CHECK_CL(clFlush(t->queue));
   while (!__atomic_load_n(&flags[0], __ATOMIC_RELAXED) && test_status(watching) > CL_COMPLETE)
      sched_yield();

   CHECK_EQ(test_wait(test_launch(other, set, 1, 1)), CL_COMPLETE);
   CHECK_EQ(test_wait(watching), CL_COMPLETE);
   CHECK_EQ(flags[3], share_a_pipe);
   const cl_int seen = flags[2];
   CHECK(seen >= 0);

   clSVMFree(t->context, flags);
   TEST_RELEASE(clReleaseKernel, watch, set);
   TEST_RELEASE(clReleaseMemObject, pipes[0], pipes[1]);
   return seen;
}

int
main(void)
{
   struct test t = test_open();
   cl_command_queue other = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   char name[256];

   CHECK(clSVMAlloc(t.context, 0, 1, 0));
   CHECK(!overlap(&t, other, program, true));

   /* Raven's queues all have its one graphics ring. */
   CHECK_CL(clGetDeviceInfo(t.device, CL_DEVICE_NAME, sizeof(name), name, NULL));
   if (!strcasestr(name, "raven"))
      CHECK(overlap(&t, other, program, false));

   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(other));
   test_close(&t);
   return test_pass();
}
