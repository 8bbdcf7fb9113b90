/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel or a block with many registers keeps them, and says how large a group they allow. One
 * that asks for a large group gives registers up.
 */

//! no-check as a checked kernel keeps its variables in private memory

#include "test.h"

#define VALUES 180

static const char *const source =
   "#define VALUES 180\n"
   "void churn(global int *out, int rounds)\n"
   "{\n"
   "   uint v[VALUES], sum = 0;\n"
   "   _Pragma(\"unroll\") for (int i = 0; i < VALUES; i++) v[i] = get_local_id(0) + i;\n"
   "   _Pragma(\"nounroll\") for (int r = 0; r < rounds; r++)\n"
   "      _Pragma(\"unroll\") for (int i = 0; i < VALUES; i++) v[i] = v[i] * 3 ^ v[(i + 7) % "
   "VALUES];\n"
   "   _Pragma(\"unroll\") for (int i = 0; i < VALUES; i++) sum += v[i];\n"
   "   out[8 + get_local_id(0)] = sum;\n"
   "}\n"
   "kernel void light(global int *out) { out[0] = 1; }\n"
   "kernel void heavy(global int *out) { churn(out, out[7] + 2); }\n"
   "kernel __attribute__((reqd_work_group_size(1024, 1, 1)))\n"
   "void required(global int *out) { churn(out, out[7] + 2); }\n"
   "kernel void parent(global int *out)\n"
   "{\n"
   "   void (^block)(void) = ^{ churn(out, out[7] + 2); };\n"
   "   const size_t most = out[0] = get_kernel_work_group_size(block);\n"
   "   out[1] = enqueue_kernel(get_default_queue(), 0, ndrange_1D(most, most), block);\n"
   "   out[2] = enqueue_kernel(get_default_queue(), 0, ndrange_1D(most + 1, most + 1), block);\n"
   "}\n"
   "kernel void insistent(global int *out)\n"
   "{\n"
   "   enqueue_kernel(get_default_queue(), 0, ndrange_1D(1024, 1024), ^{ churn(out, out[7] + 2); "
   "});\n"
   "}\n";

#define CLK_INVALID_NDRANGE (-160)

static void
check_last_item(struct test *t, cl_mem out, unsigned group_size)
{
   cl_uint v[VALUES], sum = 0;

   for (unsigned i = 0; i < VALUES; i++)
      v[i] = group_size - 1 + i;
   for (unsigned i = 0; i < 2 * VALUES; i++)
      v[i % VALUES] = v[i % VALUES] * 3 ^ v[(i + 7) % VALUES];
   for (unsigned i = 0; i < VALUES; i++)
      sum += v[i];
   CHECK_EQ((cl_uint)test_read_int(t, out, 8 + group_size - 1), sum);
}

static size_t
query(struct test *t, cl_kernel kernel, cl_kernel_work_group_info name)
{
   size_t value;

   CHECK_CL(clGetKernelWorkGroupInfo(kernel, t->device, name, sizeof(value), &value, NULL));
   return value;
}

int
main(void)
{
   struct test t = test_open();
   cl_command_queue queue = test_device_queue(&t, 16384, true);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0 -g");
   cl_mem outs[4];

   for (unsigned i = 0; i < ARRAY_SIZE(outs); i++)
      outs[i] = test_buffer(&t, (8 + 1024) * sizeof(cl_int));

   cl_kernel light = test_kernel(program, "light"), heavy = TEST_KERNEL(program, "heavy", outs[0]);
   cl_kernel required = TEST_KERNEL(program, "required", outs[1]);
   cl_kernel parent = TEST_KERNEL(program, "parent", outs[2]);
   cl_kernel insistent = TEST_KERNEL(program, "insistent", outs[3]);

   CHECK_EQ(TEST_INFO(clGetDeviceInfo, t.device, CL_DEVICE_MAX_WORK_GROUP_SIZE, size_t), 1024);
   CHECK_EQ(query(&t, light, CL_KERNEL_WORK_GROUP_SIZE), 1024);

   const size_t most = query(&t, heavy, CL_KERNEL_WORK_GROUP_SIZE), more = most + 1;
   CHECK(most >= 256 && most <= 1024);
   CHECK_EQ(query(&t, heavy, CL_KERNEL_PRIVATE_MEM_SIZE), 0);
   test_run(&t, heavy, most, most);
   check_last_item(&t, outs[0], most);
   CHECK_EQ(clEnqueueNDRangeKernel(t.queue, heavy, 1, NULL, &more, &more, 0, NULL, NULL),
            most < 1024 ? CL_INVALID_WORK_GROUP_SIZE : CL_INVALID_WORK_ITEM_SIZE);

   test_run(&t, required, 1024, 1024);
   check_last_item(&t, outs[1], 1024);

   test_run(&t, parent, 1, 1);
   CHECK(test_read_int(&t, outs[2], 0) >= 256);
   CHECK_EQ(test_read_int(&t, outs[2], 1), 0);
   CHECK_EQ(test_read_int(&t, outs[2], 2), CLK_INVALID_NDRANGE);
   check_last_item(&t, outs[2], test_read_int(&t, outs[2], 0));

   test_run(&t, insistent, 1, 1);
   check_last_item(&t, outs[3], 1024);

   TEST_RELEASE(clReleaseKernel, light, heavy, required, parent, insistent);
   TEST_RELEASE(clReleaseMemObject, outs[0], outs[1], outs[2], outs[3]);
   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(queue));
   test_close(&t);
   return test_pass();
}
