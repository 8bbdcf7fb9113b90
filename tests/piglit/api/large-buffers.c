/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Every command works across the line at 4 GiB in a buffer, in a sub-buffer and in shared virtual
 * memory, and those bytes move between GPUs. A GPU with less memory does the same at the end of its
 * largest buffer.
 */

//! also +navi31

#include "test.h"

#define INTS   4096 /* on each side of the line */
#define HALF_B (INTS * sizeof(cl_int))

static const char source[] = "kernel void add(global int *p, ulong first) { p[first + "
                             "get_global_id(0)] += get_global_id(0); }";

static struct test gpus[2]; /* the first device and the last */
static cl_kernel add;
static size_t line; /* in bytes */
static cl_int model[2 * INTS];

static void
run_add(struct test *t, cl_ulong first)
{
   test_set_arg(add, 1, first);
   test_run(t, add, 2 * INTS, 0);
   for (cl_int i = 0; i < 2 * INTS; i++)
      model[i] += i;
}

static void
compare(struct test *t, cl_mem buffer)
{
   static cl_int found[2 * INTS];

   test_read(t, buffer, line / sizeof(cl_int) - INTS, 2 * INTS, found);
   CHECK(!memcmp(found, model, sizeof(model)));
}

static void
check_buffer(void)
{
   cl_command_queue queue = gpus[0].queue;
   cl_mem buffer = clCreateBuffer(gpus[0].context, 0, line + HALF_B, NULL, NULL);
   const cl_buffer_region region = {line - HALF_B, 2 * HALF_B}, beyond = {line, HALF_B};
   cl_mem across = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
   cl_mem upper = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &beyond, NULL);
   const cl_int seven = 7;

   CHECK(buffer && across && upper);
   CHECK_CL(clEnqueueFillBuffer(queue, buffer, &seven, sizeof(seven), region.origin, region.size, 0,
                                NULL, NULL));
   CHECK_CL(clFinish(queue));
   for (unsigned i = 0; i < 2 * INTS; i++)
      model[i] = seven;
   test_set_arg(add, 0, across);
   run_add(&gpus[1], 0);
   compare(&gpus[0], buffer);

   /* An offset that lost its upper bits would land on these, at the start of the buffer. */
   CHECK_CL(clEnqueueCopyBuffer(queue, across, buffer, 0, 0, 2 * HALF_B, 0, NULL, NULL));
   CHECK_CL(clEnqueueWriteBuffer(queue, upper, CL_TRUE, 0, sizeof(seven), &seven, 0, NULL, NULL));
   model[INTS] = seven;
   CHECK_EQ(test_read_int(&gpus[0], buffer, 0), seven);
   CHECK_EQ(test_read_int(&gpus[0], buffer, INTS), seven + INTS);

   cl_int *mapped = clEnqueueMapBuffer(gpus[1].queue, buffer, CL_TRUE, CL_MAP_WRITE, region.origin,
                                       region.size, 0, NULL, NULL, NULL);
   CHECK(mapped && !memcmp(mapped, model, sizeof(model)));
   mapped[INTS + 1] = model[INTS + 1] = -1;
   CHECK_CL(clEnqueueUnmapMemObject(gpus[1].queue, buffer, mapped, 0, NULL, NULL));
   CHECK_CL(clFinish(gpus[1].queue));
   compare(&gpus[0], buffer);

   /* Two rows, whose pitch is the whole distance to the line. */
   cl_int column[2];
   CHECK_CL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, (size_t[]){sizeof(cl_int), 0, 0},
                                    (size_t[3]){0}, (size_t[]){sizeof(cl_int), 2, 1}, line, 0, 0, 0,
                                    column, 0, NULL, NULL));
   CHECK_EQ(column[0], seven + 1);
   CHECK_EQ(column[1], -1);

   TEST_RELEASE(clReleaseMemObject, across, upper, buffer);
}

static void
check_svm(void)
{
   struct test *t = &gpus[0];
   char *bytes = clSVMAlloc(t->context, 0, line + HALF_B, 0);

   CHECK(bytes);
   void *across = bytes + line - HALF_B;
   CHECK_CL(clEnqueueSVMMemcpy(t->queue, CL_TRUE, across, model, sizeof(model), 0, NULL, NULL));
   CHECK_CL(clSetKernelArgSVMPointer(add, 0, bytes));
   run_add(t, line / sizeof(cl_int) - INTS);

   CHECK_CL(
      clEnqueueSVMMap(gpus[1].queue, CL_TRUE, CL_MAP_READ, across, sizeof(model), 0, NULL, NULL));
   CHECK(!memcmp(across, model, sizeof(model)));
   clSVMFree(t->context, bytes);
}

int
main(void)
{
   line = 4ull << 30;
   test_open_pair(gpus);
   for (unsigned i = 0; i < 2; i++) {
      cl_device_id device = gpus[i].device;
      const cl_ulong most_B =
         TEST_INFO(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong);

      /* So any GPU that has 8 GiB gets to the line. */
      CHECK(3 * most_B >
            2 * TEST_INFO(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong));
      line = most_B - HALF_B < line ? most_B - HALF_B : line;
   }

   cl_program program = test_build(&gpus[0], source, "");
   add = test_kernel(program, "add");
   check_buffer();
   check_svm();

   CHECK_CL(clReleaseKernel(add));
   CHECK_CL(clReleaseProgram(program));
   test_close_pair(gpus);
   return test_pass();
}
