/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Kernels that count, for the tests of host queues. */

#pragma once

#include "test.h"

/* Each adds one to out[0]: at once, after a while, in a child, or `links` generations down. */
static const char *const counting_source =
   "#define NEXT(call) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, \\\n"
   "                                  ndrange_1D(1), ^{ call; })\n"
   "kernel void count(global int *out) { out[0]++; }\n"
   "kernel void slow(global int *out) { for (volatile int i = 0; i < 20000; i++); out[0]++; }\n"
   "kernel void tree(global int *out) { NEXT(out[0]++); }\n"
   "kernel void deep(global int *out, int links)\n"
   "{\n"
   "   if (links)\n"
   "      NEXT(deep(out, links - 1));\n"
   "   else\n"
   "      out[0]++;\n"
   "}\n";

struct counting {
   struct test t;
   cl_command_queue other, device_queue; /* `other` is in order too */
   cl_program program;
   cl_mem out;
   cl_kernel count, slow, tree;
};

static inline cl_command_queue
create_queue(struct test *t, cl_command_queue_properties flags)
{
   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, 0};
   cl_command_queue queue =
      clCreateCommandQueueWithProperties(t->context, t->device, properties, NULL);

   CHECK(queue);
   return queue;
}

static inline struct counting
counting_open(void)
{
   struct counting c = {.t = test_open()};

   c.other = create_queue(&c.t, 0);
   c.device_queue = test_device_queue(&c.t, 16384, true);
   c.program = test_build(&c.t, counting_source, "-cl-std=CL2.0");
   c.out = test_buffer(&c.t, sizeof(cl_int));
   c.count = TEST_KERNEL(c.program, "count", c.out);
   c.slow = TEST_KERNEL(c.program, "slow", c.out);
   c.tree = TEST_KERNEL(c.program, "tree", c.out);
   return c;
}

static inline int
counting_pass(struct counting *c)
{
   TEST_RELEASE(clReleaseKernel, c->count, c->slow, c->tree);
   CHECK_CL(clReleaseMemObject(c->out));
   CHECK_CL(clReleaseProgram(c->program));
   TEST_RELEASE(clReleaseCommandQueue, c->other, c->device_queue);
   test_close(&c->t);
   return test_pass();
}

/* One work-item, behind `after` unless that is NULL. */
static inline cl_event
launch_after(cl_command_queue queue, cl_kernel kernel, cl_event after)
{
   cl_event event;

   CHECK_CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, after != NULL,
                                   after ? &after : NULL, &event));
   return event;
}

/* Returns the count as `queue` sees it, and sets it to 0. */
static inline cl_int
take_count(struct counting *c, cl_command_queue queue)
{
   cl_int count;

   CHECK_CL(clEnqueueReadBuffer(queue, c->out, CL_TRUE, 0, sizeof(count), &count, 0, NULL, NULL));
   CHECK_CL(
      clEnqueueWriteBuffer(queue, c->out, CL_TRUE, 0, sizeof(count), &(cl_int){0}, 0, NULL, NULL));
   return count;
}

static inline cl_event
create_gate(struct test *t)
{
   cl_event gate = clCreateUserEvent(t->context, NULL);

   CHECK(gate);
   return gate;
}

/* Ends the user event, and releases it. */
static inline void
open_gate(cl_event gate, cl_int status)
{
   CHECK_CL(clSetUserEventStatus(gate, status));
   CHECK_CL(clReleaseEvent(gate));
}
