/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A buffer of the advertised size works to its end, for kernels and for every kind
 * of transfer. And a buffer keeps its address when the host overwrites all of it.
 */

#include "test.h"

static const char *const source =
   "kernel void put(global int *buffer, ulong index, int value) { buffer[index] = value; }\n"
   "kernel void locate(global ulong *out, global int *buffer, int i) { out[i] = (ulong)buffer; }\n";

static void
check_limits(struct test *t, cl_ulong size_B)
{
   cl_int error;

   CHECK(!clCreateBuffer(t->context, 0, size_B + 1, NULL, &error));
   CHECK_EQ(error, CL_INVALID_BUFFER_SIZE);

   CHECK(TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong) <= 4 * size_B);

   const cl_ulong constant_B =
      TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, cl_ulong);
   CHECK(constant_B >= 65536 && constant_B <= size_B);
}

/* Puts 1 to 5 in the last five ints, each in another way. */
static void
check_end(struct test *t, cl_program program, cl_ulong size_B)
{
   const size_t first = size_B / sizeof(cl_int) - 5, int_B = sizeof(cl_int);
   const cl_int one = 1, two = 2, three = 3, five = 5;
   cl_int error, found[5];

   cl_mem buffer = clCreateBuffer(t->context, 0, size_B, NULL, &error);
   CHECK_CL(error);

   cl_kernel put = TEST_KERNEL(program, "put", buffer);
   cl_ulong index = first;
   test_set_arg(put, 1, index);
   test_set_arg(put, 2, one);
   test_run(t, put, 1, 1);

   CHECK_CL(clEnqueueWriteBuffer(t->queue, buffer, CL_TRUE, (first + 1) * int_B, int_B, &two, 0,
                                 NULL, NULL));
   CHECK_CL(clEnqueueFillBuffer(t->queue, buffer, &three, int_B, (first + 2) * int_B, int_B, 0,
                                NULL, NULL));

   cl_int *map = clEnqueueMapBuffer(t->queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                    (first + 2) * int_B, 2 * int_B, 0, NULL, NULL, &error);
   CHECK_CL(error);
   map[1] = map[0] + 1;
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, buffer, map, 0, NULL, NULL));

   index = first - 1;
   test_set_arg(put, 1, index);
   test_set_arg(put, 2, five);
   test_run(t, put, 1, 1);
   CHECK_CL(clEnqueueCopyBuffer(t->queue, buffer, buffer, index * int_B, (first + 4) * int_B, int_B,
                                0, NULL, NULL));

   test_read(t, buffer, first, ARRAY_SIZE(found), found);
   for (unsigned i = 0; i < ARRAY_SIZE(found); i++)
      CHECK_EQ(found[i], i + 1);

   CHECK_CL(clReleaseKernel(put));
   CHECK_CL(clReleaseMemObject(buffer));
}

static void
check_stays_put(struct test *t, cl_program program)
{
   const cl_int data[16] = {0};
   cl_ulong addresses[2];
   cl_mem out = test_buffer(t, sizeof(addresses)), buffer = test_buffer(t, sizeof(data));
   cl_kernel locate = TEST_KERNEL(program, "locate", out, buffer);

   for (cl_int i = 0; i < 2; i++) {
      test_set_arg(locate, 2, i);
      CHECK_CL(clReleaseEvent(test_launch(t->queue, locate, 1, 1)));
      CHECK_CL(
         clEnqueueWriteBuffer(t->queue, buffer, CL_FALSE, 0, sizeof(data), data, 0, NULL, NULL));
   }

   CHECK_CL(
      clEnqueueReadBuffer(t->queue, out, CL_TRUE, 0, sizeof(addresses), addresses, 0, NULL, NULL));
   CHECK(addresses[0] && addresses[0] == addresses[1]);

   CHECK_CL(clReleaseKernel(locate));
   TEST_RELEASE(clReleaseMemObject, out, buffer);
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "");
   const cl_ulong size_B =
      TEST_INFO(clGetDeviceInfo, t.device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong);

   check_limits(&t, size_B);
   check_end(&t, program, size_B);
   check_stays_put(&t, program);

   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
