/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a program and its kernels say about themselves, also once saved and loaded. */

#include "test.h"

static const char source[] =
   "__attribute__((vec_type_hint(uchar4), work_group_size_hint(1, 2, 3)))\n"
   "__attribute__((reqd_work_group_size(4, 2, 1)))\n"
   "kernel void hinted(global const float4 *restrict in, local int *shared, short3 value) {}\n"
   "__attribute__((vec_type_hint(long))) kernel void scalar(void) {}\n"
   "kernel void plain(void) {}\n";

static void
check_attributes(cl_program program, const char *name, const char *expected)
{
   cl_kernel kernel = test_kernel(program, name);
   char text[256];

   CHECK_CL(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof(text), text, NULL));
   if (strcmp(text, expected) != 0)
      test_fail("the attributes of %s are '%s'", name, text);
   CHECK_CL(clReleaseKernel(kernel));
}

static void
check_arg(cl_kernel kernel, cl_uint index, const char *name, const char *type, cl_uint space,
          cl_kernel_arg_type_qualifier qualifiers)
{
   cl_kernel_arg_type_qualifier found;
   cl_uint found_space;
   char text[256];

   CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof(text), text, NULL));
   CHECK(!strcmp(text, name));
   CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(text), text, NULL));
   CHECK(!strcmp(text, type));
   CHECK_CL(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(found_space),
                               &found_space, NULL));
   CHECK_EQ(found_space, space);
   CHECK_CL(
      clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof(found), &found, NULL));
   CHECK_EQ(found, qualifiers);
}

static void
check_program(cl_program program)
{
   CHECK_EQ(TEST_INFO(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS, size_t), 3);
   check_attributes(
      program, "hinted",
      "vec_type_hint(uchar4) work_group_size_hint(1,2,3) reqd_work_group_size(4,2,1)");
   check_attributes(program, "scalar", "vec_type_hint(long)");
   check_attributes(program, "plain", "");

   cl_kernel kernel = test_kernel(program, "hinted");
   check_arg(kernel, 0, "in", "float4*", CL_KERNEL_ARG_ADDRESS_GLOBAL,
             CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
   check_arg(kernel, 1, "shared", "int*", CL_KERNEL_ARG_ADDRESS_LOCAL, 0);
   check_arg(kernel, 2, "value", "short3", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
   CHECK_CL(clReleaseKernel(kernel));
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_source(&t, source);
   size_t count;

   CHECK_EQ(clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof(count), &count, NULL),
            CL_INVALID_PROGRAM_EXECUTABLE);
   CHECK_CL(clBuildProgram(program, 0, NULL, "-cl-kernel-arg-info", NULL, NULL));
   check_program(program);

   cl_program loaded = test_reload(&t, program);
   CHECK_CL(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
   check_program(loaded);

   const cl_uint spirv_magic = 0x07230203;
   cl_int error;
   CHECK(!clCreateProgramWithIL(t.context, &spirv_magic, sizeof(spirv_magic), &error));
   CHECK_EQ(error, CL_INVALID_VALUE);

   TEST_RELEASE(clReleaseProgram, program, loaded);
   test_close(&t);
   return test_pass();
}
