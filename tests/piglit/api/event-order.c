/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A command ends only after all that it waits for, and waits for nothing else. */

#include <pthread.h>
#include <stdatomic.h>

#include "counting.h"

/* Commands with nothing for the GPU to do still wait for another queue's kernel. */
static void
check_idle_commands_wait(struct counting *c)
{
   for (int kind = 0; kind < 4; kind++) {
      cl_event kernel = launch_after(c->t.queue, c->slow, NULL), event;
      cl_int *mapped = NULL;

      CHECK_CL(clFlush(c->t.queue));
      if (kind == 0)
         CHECK_CL(clEnqueueMarkerWithWaitList(c->other, 1, &kernel, &event));
      else if (kind == 1)
         CHECK_CL(clEnqueueBarrierWithWaitList(c->other, 1, &kernel, &event));
      else if (kind == 2)
         CHECK_CL(clEnqueueNDRangeKernel(c->other, c->count, 1, NULL, &(size_t){0}, NULL, 1,
                                         &kernel, &event));
      else
         mapped = clEnqueueMapBuffer(c->other, c->out, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     sizeof(cl_int), 1, &kernel, &event, NULL);

      CHECK_EQ(test_wait(event), CL_COMPLETE);
      CHECK_EQ(test_status(kernel), CL_COMPLETE);
      CHECK_CL(clReleaseEvent(kernel));
      if (mapped) {
         CHECK_EQ(*mapped, 4);
         *mapped = 100;
         CHECK_CL(clEnqueueUnmapMemObject(c->other, c->out, mapped, 0, NULL, NULL));
      }
   }
   CHECK_EQ(take_count(c, c->other), 100);
}

static cl_uint
map_count(cl_mem buffer)
{
   return TEST_INFO(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT, cl_uint);
}

static void
check_map_behind_unmap(struct counting *c)
{
   cl_event gate = create_gate(&c->t), event;
   cl_int *first = clEnqueueMapBuffer(c->t.queue, c->out, CL_TRUE, CL_MAP_WRITE, 0, sizeof(cl_int),
                                      0, NULL, NULL, NULL);
   CHECK(first);
   CHECK_EQ(map_count(c->out), 1);
   *first = 10;

   CHECK_CL(clEnqueueUnmapMemObject(c->t.queue, c->out, first, 1, &gate, NULL));
   CHECK_CL(clReleaseEvent(launch_after(c->t.queue, c->tree, NULL)));
   cl_int *second = clEnqueueMapBuffer(c->t.queue, c->out, CL_FALSE, CL_MAP_READ, 0, sizeof(cl_int),
                                       0, NULL, &event, NULL);
   CHECK(second);
   open_gate(gate, CL_COMPLETE);
   CHECK_EQ(test_wait(event), CL_COMPLETE);
   CHECK_EQ(*second, 11);

   CHECK_EQ(map_count(c->out), 1);
   CHECK_CL(clEnqueueUnmapMemObject(c->t.queue, c->out, second, 0, NULL, NULL));
   CHECK_EQ(clEnqueueUnmapMemObject(c->t.queue, c->out, second, 0, NULL, NULL), CL_INVALID_VALUE);
   CHECK_EQ(take_count(c, c->t.queue), 11);
   CHECK_EQ(map_count(c->out), 0);
}

static atomic_bool stop_flushing;

static void *
keep_flushing(void *queue)
{
   while (!stop_flushing) {
      CHECK_CL(clFlush(queue));
      sched_yield();
   }
   return NULL;
}

static void
check_flush_from_another_thread(struct counting *c)
{
   pthread_t thread;

   CHECK(!pthread_create(&thread, NULL, keep_flushing, c->t.queue));
   for (int i = 0; i < 200; i++) {
      CHECK_EQ(test_wait(launch_after(c->t.queue, c->count, NULL)), CL_COMPLETE);
      CHECK_EQ(take_count(c, c->other), 1);
   }
   stop_flushing = true;
   CHECK(!pthread_join(thread, NULL));
}

static void
check_out_of_order(struct counting *c)
{
   cl_command_queue queue = create_queue(&c->t, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
   cl_event gate = create_gate(&c->t), marker, behind_barrier;
   cl_event held = launch_after(queue, c->count, gate);

   /* A marker waits for what came before, but holds nothing back. A barrier does both. */
   CHECK_CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &marker));
   CHECK_EQ(test_wait(launch_after(queue, c->tree, NULL)), CL_COMPLETE);
   CHECK_EQ(take_count(c, queue), 1);

   CHECK_CL(clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
   behind_barrier = launch_after(queue, c->count, NULL);
   CHECK_CL(clFlush(queue));
   CHECK_EQ(take_count(c, c->other), 0);
   CHECK(test_status(held) == CL_QUEUED && test_status(marker) == CL_QUEUED);
   CHECK_EQ(test_status(behind_barrier), CL_QUEUED);

   open_gate(gate, CL_COMPLETE);
   CHECK_CL(clFinish(queue));
   CHECK_EQ(take_count(c, c->other), 2);
   TEST_RELEASE(clReleaseEvent, held, marker, behind_barrier);
   CHECK_CL(clReleaseCommandQueue(queue));
}

/* A failure spreads through wait lists, to any depth, but not down the queue. */
static void
check_long_failed_chain(struct counting *c)
{
   cl_event gate = create_gate(&c->t), last = launch_after(c->t.queue, c->count, gate);

   for (int i = 0; i < 50000; i++) {
      cl_event next;
      CHECK_CL(clEnqueueMarkerWithWaitList(i % 10000 ? c->t.queue : c->other, 1, &last, &next));
      CHECK_CL(clReleaseEvent(last));
      last = next;
   }

   cl_event unrelated = launch_after(c->t.queue, c->count, NULL);
   open_gate(gate, -1234);
   CHECK_EQ(test_wait(unrelated), CL_COMPLETE);
   CHECK_EQ(test_wait(last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
   CHECK_EQ(take_count(c, c->t.queue), 1);
}

static void
check_pipe_migrates(struct counting *c)
{
   cl_mem pipe = test_pipe(&c->t, sizeof(cl_int), 16);
   cl_event event;

   CHECK_CL(clEnqueueMigrateMemObjects(c->t.queue, 1, &pipe, 0, 0, NULL, &event));
   CHECK_EQ(test_wait(event), CL_COMPLETE);
   CHECK_CL(clReleaseMemObject(pipe));
}

int
main(void)
{
   struct counting c = counting_open();

   check_idle_commands_wait(&c);
   check_map_behind_unmap(&c);
   check_flush_from_another_thread(&c);
   check_out_of_order(&c);
   check_long_failed_chain(&c);
   check_pipe_migrates(&c);
   return counting_pass(&c);
}
