/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Creating pipes, asking about them and passing them to kernels, with each error. */

#include "test.h"

static const char *const source =
   "typedef struct { int a, b, c; } triple;\n"
   "kernel void k(read_only pipe int in, write_only pipe triple out, global int *data)\n"
   "{\n"
   "   triple t = {0, 1, 2};\n"
   "   read_pipe(in, &t.a);\n"
   "   *data = write_pipe(out, &t);\n"
   "}\n";

static cl_int
creation_error(cl_context context, cl_mem_flags flags, cl_uint packet_B, cl_uint packets,
               const cl_pipe_properties *properties)
{
   cl_int error;

   CHECK(!clCreatePipe(context, flags, packet_B, packets, properties, NULL));
   CHECK(!clCreatePipe(context, flags, packet_B, packets, properties, &error));
   return error;
}

static void
check_creation(struct test *t)
{
   const cl_uint max_B =
      TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_PIPE_MAX_PACKET_SIZE, cl_uint);
   const cl_pipe_properties unknown[] = {0x1234, 1, 0};

   CHECK(max_B >= 1024);
   CHECK(TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_PIPE_SUPPORT, cl_bool));
   CHECK(TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_MAX_PIPE_ARGS, cl_uint) >= 16);
   CHECK(TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint) >=
         16);

   CHECK_EQ(creation_error(t->context, CL_MEM_READ_ONLY, 4, 4, NULL), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t->context, CL_MEM_USE_HOST_PTR, 4, 4, NULL), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t->context, 0, 4, 4, unknown), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t->context, 0, 0, 4, NULL), CL_INVALID_PIPE_SIZE);
   CHECK_EQ(creation_error(t->context, 0, 4, 0, NULL), CL_INVALID_PIPE_SIZE);
   CHECK_EQ(creation_error(t->context, 0, max_B + 1, 4, NULL), CL_INVALID_PIPE_SIZE);
   CHECK_EQ(creation_error(NULL, 0, 4, 4, NULL), CL_INVALID_CONTEXT);

   CHECK_EQ(creation_error(t->context, 0, max_B, 1u << 30, NULL), CL_MEM_OBJECT_ALLOCATION_FAILURE);
   CHECK_EQ(creation_error(t->context, 0, 1, CL_UINT_MAX, NULL), CL_MEM_OBJECT_ALLOCATION_FAILURE);

   cl_mem pipe = clCreatePipe(t->context, CL_MEM_HOST_NO_ACCESS, max_B, 1, NULL, NULL);
   CHECK_CL(clReleaseMemObject(pipe));
}

static void
check_queries(struct test *t, cl_mem pipe, cl_mem buffer)
{
   size_t size_B;
   cl_uint value;

   CHECK_EQ(TEST_INFO(clGetPipeInfo, pipe, CL_PIPE_PACKET_SIZE, cl_uint), 12);
   CHECK_EQ(TEST_INFO(clGetPipeInfo, pipe, CL_PIPE_MAX_PACKETS, cl_uint), 77);
   CHECK_CL(clGetPipeInfo(pipe, CL_PIPE_PROPERTIES, 0, NULL, &size_B));
   CHECK_EQ(size_B, 0);

   CHECK_EQ(clGetPipeInfo(pipe, CL_PIPE_PACKET_SIZE, 1, &value, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clGetPipeInfo(pipe, CL_MEM_SIZE, sizeof(value), &value, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clGetPipeInfo(buffer, CL_PIPE_PACKET_SIZE, sizeof(value), &value, NULL),
            CL_INVALID_MEM_OBJECT);

   CHECK_EQ(TEST_INFO(clGetMemObjectInfo, pipe, CL_MEM_TYPE, cl_mem_object_type),
            CL_MEM_OBJECT_PIPE);
   CHECK_EQ(TEST_INFO(clGetMemObjectInfo, pipe, CL_MEM_FLAGS, cl_mem_flags),
            CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS);
   CHECK(TEST_INFO(clGetMemObjectInfo, pipe, CL_MEM_CONTEXT, cl_context) == t->context);

   CHECK_EQ(clEnqueueReadBuffer(t->queue, pipe, CL_TRUE, 0, sizeof(value), &value, 0, NULL, NULL),
            CL_INVALID_MEM_OBJECT);
}

static void
check_argument_info(cl_kernel kernel, cl_uint index, const char *type,
                    cl_kernel_arg_access_qualifier access)
{
#define argument_info(kernel, ...) clGetKernelArgInfo(kernel, index, __VA_ARGS__)
   char name[32];

   CHECK_CL(argument_info(kernel, CL_KERNEL_ARG_TYPE_NAME, sizeof(name), name, NULL));
   CHECK(!strcmp(name, type));
   CHECK_EQ(TEST_INFO(argument_info, kernel, CL_KERNEL_ARG_TYPE_QUALIFIER, cl_bitfield),
            CL_KERNEL_ARG_TYPE_PIPE);
   CHECK_EQ(TEST_INFO(argument_info, kernel, CL_KERNEL_ARG_ACCESS_QUALIFIER, cl_uint), access);
}

int
main(void)
{
   struct test t = test_open();
   cl_mem ints = test_pipe(&t, 4, 5), triples = test_pipe(&t, 12, 77), buffer = test_buffer(&t, 4);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0 -cl-kernel-arg-info");
   cl_kernel kernel = test_kernel(program, "k");
   cl_mem null = NULL;

   check_creation(&t);
   check_queries(&t, triples, buffer);
   check_argument_info(kernel, 0, "int", CL_KERNEL_ARG_ACCESS_READ_ONLY);
   check_argument_info(kernel, 1, "triple", CL_KERNEL_ARG_ACCESS_WRITE_ONLY);

   CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(buffer), &buffer), CL_INVALID_MEM_OBJECT);
   CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(null), &null), CL_INVALID_MEM_OBJECT);
   CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(ints), NULL), CL_INVALID_ARG_VALUE);
   CHECK_EQ(clSetKernelArg(kernel, 0, 1, &ints), CL_INVALID_ARG_SIZE);
   CHECK_EQ(clSetKernelArg(kernel, 2, sizeof(ints), &ints), CL_INVALID_MEM_OBJECT);

   /* A packet that is larger than the pipe's is refused, at one stage or the other. */
   test_set_arg(kernel, 0, ints);
   test_set_arg(kernel, 2, buffer);
   if (clSetKernelArg(kernel, 1, sizeof(ints), &ints) == CL_SUCCESS) {
      test_run(&t, kernel, 1, 1);
      CHECK(test_read_int(&t, buffer, 0) < 0);
   }

   test_set_arg(kernel, 1, triples);
   test_run(&t, kernel, 1, 1);
   CHECK_EQ(test_read_int(&t, buffer, 0), 0);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseMemObject, ints, triples, buffer);
   test_close(&t);
   return test_pass();
}
