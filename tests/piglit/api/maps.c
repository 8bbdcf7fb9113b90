/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A map of each kind, blocking or not, falls between the trees before and after it. */

//! also DEVENQ_DEBUG=bounds

#include <sys/mman.h>
#include <unistd.h>

#include "test.h"

#define COUNT 64

static const char source[] =
   "kernel void twice(global int *p) {"
   "   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(64),"
   "                  ^{ p[get_global_id(0)] *= 2; });"
   "}";

static void
check_map(struct test *t, cl_kernel kernel, cl_mem_flags kind, cl_map_flags flags, cl_bool blocking)
{
   cl_int initial[COUNT + 1], error;
   for (int i = 0; i <= COUNT; i++)
      initial[i] = 1;

   /* An odd address cannot be imported. */
   cl_mem buffer = clCreateBuffer(t->context, kind, COUNT * sizeof(cl_int), initial + 1, &error);
   CHECK_CL(error);
   test_set_arg(kernel, 0, buffer);
   CHECK_CL(clReleaseEvent(test_launch(t->queue, kernel, 1, 1)));

   cl_event mapped;
   cl_int *words = clEnqueueMapBuffer(t->queue, buffer, blocking, flags, sizeof(cl_int),
                                      sizeof(cl_int), 0, NULL, &mapped, &error);
   CHECK_CL(error);
   CHECK_EQ(test_wait(mapped), CL_COMPLETE);
   if (flags != CL_MAP_WRITE_INVALIDATE_REGION)
      CHECK_EQ(*words, 2);
   if (flags != CL_MAP_READ)
      *words = 5;
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, buffer, words, 0, NULL, NULL));

   test_run(t, kernel, 1, 1);
   CHECK_EQ(test_read_int(t, buffer, 0), 4);
   CHECK_EQ(test_read_int(t, buffer, 1), flags == CL_MAP_READ ? 4 : 10);
   CHECK_CL(clReleaseMemObject(buffer));
}

/* A failed map of another queue has the same pointer, and must not swallow what is written. */
static void
check_beside_failed_map(struct test *t)
{
   cl_int zero = 0;
   cl_mem buffer = clCreateBuffer(t->context, CL_MEM_COPY_HOST_PTR, sizeof(zero), &zero, NULL);
   cl_command_queue other = clCreateCommandQueueWithProperties(t->context, t->device, NULL, NULL);
   cl_event gate = clCreateUserEvent(t->context, NULL), failed;

   void *unusable = clEnqueueMapBuffer(other, buffer, CL_FALSE, CL_MAP_WRITE, 0, sizeof(zero), 1,
                                       &gate, &failed, NULL);
   CHECK_CL(clSetUserEventStatus(gate, -1));
   CHECK(test_wait(failed) < 0);

   cl_int *word = clEnqueueMapBuffer(t->queue, buffer, CL_TRUE, CL_MAP_WRITE, 0, sizeof(zero), 0,
                                     NULL, NULL, NULL);
   CHECK(word);
   *word = 7;
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, buffer, word, 0, NULL, NULL));
   CHECK_EQ(test_read_int(t, buffer, 0), 7);

   CHECK_CL(clEnqueueUnmapMemObject(other, buffer, unusable, 0, NULL, NULL));
   CHECK_CL(clFinish(other));
   CHECK_CL(clReleaseEvent(gate));
   CHECK_CL(clReleaseCommandQueue(other));
   CHECK_CL(clReleaseMemObject(buffer));
}

/* A mapped region is the application's alone, even if another part of the buffer is the first
 * to be used. A protected page stands for a thread that is writing there.
 */
static void
check_mapped_is_left_alone(struct test *t, cl_mem_flags kind)
{
   const size_t page_B = sysconf(_SC_PAGESIZE), half_B = 2 * page_B;
   cl_int *initial = calloc(2 * half_B + sizeof(cl_int), 1);
   CHECK(initial);
   initial[1 + half_B / sizeof(cl_int)] = 3;

   cl_mem whole = clCreateBuffer(t->context, kind, 2 * half_B, initial + 1, NULL), halves[2];
   for (size_t i = 0; i < 2; i++) {
      const cl_buffer_region half = {i * half_B, half_B};
      halves[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, NULL);
   }

   char *bytes = clEnqueueMapBuffer(t->queue, halves[0], CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                    half_B, 0, NULL, NULL, NULL);
   CHECK(bytes);
   char *page = bytes + -(uintptr_t)bytes % page_B;
   CHECK(!mprotect(page, page_B, PROT_NONE));
   CHECK_EQ(test_read_int(t, halves[1], 0), 3);
   CHECK(!mprotect(page, page_B, PROT_READ | PROT_WRITE));

   memset(bytes, 1, half_B);
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, halves[0], bytes, 0, NULL, NULL));
   CHECK_EQ(test_read_int(t, halves[0], 0), 0x01010101);

   for (size_t i = 0; i < 2; i++)
      CHECK_CL(clReleaseMemObject(halves[i]));
   CHECK_CL(clReleaseMemObject(whole));
   free(initial);
}

int
main(void)
{
   static const cl_mem_flags kinds[] = {
      CL_MEM_COPY_HOST_PTR | CL_MEM_KERNEL_READ_AND_WRITE,
      CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR,
      CL_MEM_USE_HOST_PTR,
   };
   static const cl_map_flags flags[] = {
      0, CL_MAP_READ, CL_MAP_WRITE, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION,
   };
   struct test t = test_open();
   cl_command_queue device_queue = test_device_queue(&t, 16384, true);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_kernel kernel = test_kernel(program, "twice");

   for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
      for (size_t j = 0; j < ARRAY_SIZE(flags); j++) {
         check_map(&t, kernel, kinds[i], flags[j], CL_TRUE);
         check_map(&t, kernel, kinds[i], flags[j], CL_FALSE);
      }
   }
   check_beside_failed_map(&t);
   check_mapped_is_left_alone(&t, CL_MEM_COPY_HOST_PTR);
   check_mapped_is_left_alone(&t, CL_MEM_USE_HOST_PTR);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(device_queue));
   test_close(&t);
   return test_pass();
}
