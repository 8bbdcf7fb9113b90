/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A buffer on the application's memory is mapped at that memory, whether or not
 * the driver could import it.
 */

#include "test.h"

#define PAGE_B 4096
#define COUNT  64

static const char source[] = "kernel void twice(global int *p) { p[get_global_id(0)] *= 2; }";

static cl_int *
map(struct test *t, cl_mem buffer, cl_map_flags flags, size_t first, size_t count)
{
   cl_int error;
   cl_int *words = clEnqueueMapBuffer(t->queue, buffer, CL_TRUE, flags, first * sizeof(cl_int),
                                      count * sizeof(cl_int), 0, NULL, NULL, &error);
   CHECK_CL(error);
   return words;
}

static void
check_buffer_on(struct test *t, cl_kernel kernel, cl_int *words)
{
   for (int i = 0; i < COUNT; i++)
      words[i] = i;

   cl_int error;
   cl_mem buffer =
      clCreateBuffer(t->context, CL_MEM_USE_HOST_PTR, COUNT * sizeof(*words), words, &error);
   CHECK_CL(error);
   test_set_arg(kernel, 0, buffer);
   test_run(t, kernel, COUNT, 0);

   CHECK(map(t, buffer, CL_MAP_READ | CL_MAP_WRITE, 8, 8) == words + 8);
   CHECK(map(t, buffer, CL_MAP_WRITE_INVALIDATE_REGION, 20, 1) == words + 20);
   CHECK_EQ(words[15], 30);
   words[9] = -1;
   words[20] = -2;
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, buffer, words + 8, 0, NULL, NULL));
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, buffer, words + 20, 0, NULL, NULL));
   test_run(t, kernel, COUNT, 0);

   CHECK(map(t, buffer, CL_MAP_READ, 0, COUNT) == words);
   for (int i = 0; i < COUNT; i++)
      CHECK_EQ(words[i], i == 9 ? -2 : i == 20 ? -4 : 4 * i);
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, buffer, words, 0, NULL, NULL));
   CHECK_CL(clFinish(t->queue));

   CHECK_EQ(TEST_INFO(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT, cl_uint), 0);
   CHECK_CL(clReleaseMemObject(buffer));
}

static void
check_bad_maps(struct test *t, cl_int *words)
{
   static const struct {
      cl_map_flags flags;
      size_t offset, size_B;
      cl_int error;
   } maps[] = {
      {CL_MAP_READ, 0, 0, CL_INVALID_VALUE},
      {CL_MAP_READ, 4, 8, CL_INVALID_VALUE},
      {CL_MAP_READ, SIZE_MAX, 2, CL_INVALID_VALUE},
      {CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, 0, 8, CL_INVALID_VALUE},
      {CL_MAP_WRITE, 0, 8, CL_INVALID_OPERATION},
   };
   cl_mem buffer =
      clCreateBuffer(t->context, CL_MEM_USE_HOST_PTR | CL_MEM_HOST_READ_ONLY, 8, words, NULL);

   for (size_t i = 0; i < ARRAY_SIZE(maps); i++) {
      cl_int error;
      CHECK(!clEnqueueMapBuffer(t->queue, buffer, CL_TRUE, maps[i].flags, maps[i].offset,
                                maps[i].size_B, 0, NULL, NULL, &error));
      CHECK_EQ(error, maps[i].error);
   }
   CHECK_CL(clReleaseMemObject(buffer));
}

int
main(void)
{
   static _Alignas(PAGE_B) cl_int page[PAGE_B / sizeof(cl_int)];
   struct test t = test_open();
   cl_program program = test_build(&t, source, "");
   cl_kernel kernel = test_kernel(program, "twice");

   check_buffer_on(&t, kernel, page);
   check_buffer_on(&t, kernel, page + COUNT + 1);
   check_bad_maps(&t, page);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
