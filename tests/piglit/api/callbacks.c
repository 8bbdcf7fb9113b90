/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Callbacks come when they should, with the right status, and hold nothing up. */

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include "chain.h"
#include "counting.h"

struct calls {
   sem_t made;
   cl_int statuses[3];
   unsigned count;
};

static void CL_CALLBACK
note_status(cl_event event, cl_int status, void *data)
{
   struct calls *calls = data;

   calls->statuses[calls->count++] = status;
   sem_post(&calls->made);
}

static void
watch(cl_event event, struct calls *calls)
{
   sem_init(&calls->made, 0, 0);
   calls->count = 0;
   for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
      CHECK_CL(clSetEventCallback(event, status, note_status, calls));
}

static void
check_statuses_of_a_tree(struct counting *c)
{
   cl_program program = test_build(&c->t, chain_source, "-cl-std=CL2.0");
   cl_mem out = test_buffer(&c->t, 3 * sizeof(cl_int));
   cl_kernel endless = TEST_KERNEL(program, "until_stopped", out);
   cl_kernel stop = TEST_KERNEL(program, "stop", out);
   cl_event gate = create_gate(&c->t), tree = launch_after(c->t.queue, endless, gate);
   static struct calls calls;

   watch(tree, &calls);
   CHECK(test_status(tree) == CL_QUEUED && test_status(gate) == CL_SUBMITTED);
   open_gate(gate, CL_COMPLETE);

   sem_wait(&calls.made);
   sem_wait(&calls.made);
   CHECK(calls.statuses[0] == CL_SUBMITTED && calls.statuses[1] == CL_RUNNING);
   CHECK_EQ(test_status(tree), CL_RUNNING);

   CHECK_EQ(test_wait(launch_after(c->other, stop, NULL)), CL_COMPLETE);
   CHECK_EQ(test_wait(tree), CL_COMPLETE);
   sem_wait(&calls.made);
   CHECK_EQ(calls.statuses[2], CL_COMPLETE);

   TEST_RELEASE(clReleaseKernel, endless, stop);
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

static void
check_statuses_of_a_failure(struct counting *c)
{
   cl_event gate = create_gate(&c->t), event = launch_after(c->t.queue, c->count, gate);
   static struct calls calls;

   watch(event, &calls);
   CHECK_CL(clReleaseEvent(event));
   open_gate(gate, -1);
   for (int i = 0; i < 3; i++) {
      sem_wait(&calls.made);
      CHECK_EQ(calls.statuses[i], CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
   }
}

static pthread_mutex_t application_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t entered, left;

static void
take_the_lock(void)
{
   sem_post(&entered);
   pthread_mutex_lock(&application_lock);
   pthread_mutex_unlock(&application_lock);
   sem_post(&left);
}

static void CL_CALLBACK
on_event(cl_event event, cl_int status, void *data)
{
   take_the_lock();
}

static void CL_CALLBACK
on_destruction(cl_mem buffer, void *data)
{
   take_the_lock();
}

/* Every queue's callback is stuck on a lock that this holds while it waits for their commands. */
static void
check_stuck_callbacks(struct counting *c)
{
   cl_command_queue queues[6];

   sem_init(&entered, 0, 0);
   sem_init(&left, 0, 0);
   pthread_mutex_lock(&application_lock);

   for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
      cl_event gate = create_gate(&c->t);
      cl_mem buffer = test_buffer(&c->t, sizeof(cl_int));
      cl_kernel kernel = TEST_KERNEL(c->program, "tree", buffer);

      queues[i] = create_queue(&c->t, 0);
      cl_event tree = launch_after(queues[i], kernel, gate);
      CHECK_CL(i ? clSetEventCallback(tree, CL_COMPLETE, on_event, NULL)
                 : clSetMemObjectDestructorCallback(buffer, on_destruction, NULL));
      CHECK_CL(clReleaseKernel(kernel));
      CHECK_CL(clReleaseMemObject(buffer));
      CHECK_CL(clReleaseEvent(tree));
      open_gate(gate, CL_COMPLETE);

      sem_wait(&entered);
      CHECK_EQ(test_wait(launch_after(queues[i], c->tree, NULL)), CL_COMPLETE);
   }

   CHECK_EQ(take_count(c, c->t.queue), ARRAY_SIZE(queues));
   pthread_mutex_unlock(&application_lock);
   for (size_t i = 0; i < ARRAY_SIZE(queues); i++) {
      sem_wait(&left);
      CHECK_CL(clReleaseCommandQueue(queues[i]));
   }
}

static void CL_CALLBACK
on_context_destruction(cl_context context, void *called)
{
   *(bool *)called = true;
}

/* A context whose queue is idle goes with its last release, and nothing is printed of it. */
static void
check_context_destructor(void)
{
   struct test t = test_open();
   FILE *errors = tmpfile();
   const int saved = dup(STDERR_FILENO);
   bool called = false;

   CHECK(errors && saved >= 0 && dup2(fileno(errors), STDERR_FILENO) >= 0);
   const cl_int error = clSetContextDestructorCallback(t.context, on_context_destruction, &called);
   CHECK(dup2(saved, STDERR_FILENO) >= 0);

   CHECK_CL(error);
   CHECK_EQ(lseek(fileno(errors), 0, SEEK_END), 0);
   fclose(errors);
   CHECK_CL(clFinish(t.queue));
   test_close(&t);
   CHECK(called);
}

int
main(void)
{
   struct counting c = counting_open();

   check_statuses_of_a_tree(&c);
   check_statuses_of_a_failure(&c);
   check_stuck_callbacks(&c);
   check_context_destructor();

   /* A large fill makes radeonsi compile a shader, whose statistics are not errors. */
   cl_mem large = test_buffer(&c.t, 1 << 20);
   CHECK_CL(clEnqueueFillBuffer(c.t.queue, large, &(cl_long2){{1, 2}}, sizeof(cl_long2), 0, 1 << 20,
                                0, NULL, NULL));
   CHECK_EQ(test_read_int(&c.t, large, 2), 2);
   CHECK_CL(clReleaseMemObject(large));
   CHECK(!test_was_notified("\n"));
   return counting_pass(&c);
}
