/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Eight threads share a context, a program and a device queue. Half of them share
 * a host queue too.
 */

#include <pthread.h>

#include "chain.h"

#define THREADS  8
#define LAUNCHES 5
#define ROOTS    4
#define LINKS    6

static struct test shared;
static cl_program program;

static void *
work(void *own_queue)
{
   struct test t = shared;
   cl_mem out = test_buffer(&t, sizeof(cl_int));
   cl_kernel kernel = chain_kernel(program, out, LINKS);

   if (own_queue)
      t.queue = clCreateCommandQueueWithProperties(t.context, t.device, NULL, NULL);

   for (int i = 1; i <= LAUNCHES; i++) {
      test_run(&t, kernel, ROOTS, 1);
      CHECK_EQ(test_read_int(&t, out, 0), i * ROOTS * LINKS);
   }

   if (own_queue)
      CHECK_CL(clReleaseCommandQueue(t.queue));
   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   return NULL;
}

int
main(void)
{
   pthread_t threads[THREADS];

   shared = test_open();
   program = test_build(&shared, chain_source, "-cl-std=CL2.0");
   cl_command_queue device_queue = test_device_queue(&shared, 16384, true);

   for (size_t i = 0; i < THREADS; i++)
      CHECK_EQ(pthread_create(&threads[i], NULL, work, (void *)(i % 2)), 0);
   for (size_t i = 0; i < THREADS; i++)
      CHECK_EQ(pthread_join(threads[i], NULL), 0);

   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(device_queue));
   test_close(&shared);
   return test_pass();
}
