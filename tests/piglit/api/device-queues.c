/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Creating device queues, asking about them, choosing the default one and passing
 * them to kernels, with each error.
 */

#include "test.h"

#define ON_DEVICE (CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

#define DEVICE_INFO(t, name, type)    TEST_INFO(clGetDeviceInfo, (t)->device, name, type)
#define QUEUE_INFO(queue, name, type) TEST_INFO(clGetCommandQueueInfo, queue, name, type)
#define DEFAULT_OF(queue)             QUEUE_INFO(queue, CL_QUEUE_DEVICE_DEFAULT, cl_command_queue)

static const char *const source = "kernel void is_default(global int *out, queue_t q)\n"
                                  "{\n"
                                  "   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),\n"
                                  "                  ^{ *out = q == get_default_queue(); });\n"
                                  "}\n";

static cl_int
creation_error(struct test *t, cl_queue_properties flags, cl_queue_properties size_B)
{
   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, flags, CL_QUEUE_SIZE, size_B, 0};
   cl_int error;

   CHECK(!clCreateCommandQueueWithProperties(t->context, t->device, properties, NULL));
   CHECK(!clCreateCommandQueueWithProperties(t->context, t->device, properties, &error));
   return error;
}

static void
check_limits(struct test *t)
{
   const cl_uint max_B = DEVICE_INFO(t, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint);
   const cl_uint max_queues = DEVICE_INFO(t, CL_DEVICE_MAX_ON_DEVICE_QUEUES, cl_uint);
   cl_command_queue queues[64];

   CHECK(max_B >= 64 << 20);
   CHECK(max_queues >= 8 && max_queues <= ARRAY_SIZE(queues));
   CHECK(DEVICE_INFO(t, CL_DEVICE_MAX_ON_DEVICE_EVENTS, cl_uint) >= 16384);
   CHECK_EQ(DEVICE_INFO(t, CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, cl_bitfield),
            CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
   CHECK_EQ(DEVICE_INFO(t, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, cl_bitfield),
            CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);

   CHECK_EQ(creation_error(t, CL_QUEUE_ON_DEVICE, 16384), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t, CL_QUEUE_ON_DEVICE_DEFAULT, 16384), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t, 0, 16384), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t, ON_DEVICE | 1 << 20, 16384), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t, ON_DEVICE, max_B + 1), CL_INVALID_VALUE);
   CHECK_EQ(creation_error(t, ON_DEVICE, (1ull << 32) + 16384), CL_INVALID_VALUE);

   for (cl_uint i = 0; i < max_queues; i++)
      queues[i] = test_device_queue(t, 16384, false);
   for (cl_uint i = 0; i < max_queues; i++)
      CHECK_CL(clReleaseCommandQueue(queues[i]));
}

static void
check_queries(struct test *t)
{
   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, ON_DEVICE, 0};
   cl_command_queue queue =
      clCreateCommandQueueWithProperties(t->context, t->device, properties, NULL);
   cl_queue_properties returned[8];
   size_t size_B;

   CHECK_EQ(QUEUE_INFO(queue, CL_QUEUE_SIZE, cl_uint),
            DEVICE_INFO(t, CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint));
   CHECK_EQ(QUEUE_INFO(queue, CL_QUEUE_PROPERTIES, cl_bitfield), ON_DEVICE);
   CHECK(QUEUE_INFO(queue, CL_QUEUE_CONTEXT, cl_context) == t->context);
   CHECK(QUEUE_INFO(queue, CL_QUEUE_DEVICE, cl_device_id) == t->device);
   CHECK(DEFAULT_OF(queue) == NULL);

   CHECK_CL(
      clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof(returned), returned, &size_B));
   CHECK(size_B == sizeof(properties) && !memcmp(returned, properties, size_B));

   CHECK_EQ(clGetCommandQueueInfo(t->queue, CL_QUEUE_SIZE, 0, NULL, &size_B),
            CL_INVALID_COMMAND_QUEUE);
   CHECK_EQ(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL), CL_INVALID_COMMAND_QUEUE);
   CHECK_EQ(clFinish(queue), CL_INVALID_COMMAND_QUEUE);
   CHECK_CL(clReleaseCommandQueue(queue));
}

static bool
child_finds_default(struct test *t, cl_program program, cl_command_queue queue)
{
   cl_mem out = test_buffer(t, sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "is_default", out, queue);

   test_run(t, kernel, 1, 1);
   const bool found = test_read_int(t, out, 0);
   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   return found;
}

static void
check_default(struct test *t, cl_program program)
{
   cl_command_queue first = test_device_queue(t, 20000, true);
   cl_command_queue second = test_device_queue(t, 16384, false);

   CHECK_EQ(QUEUE_INFO(first, CL_QUEUE_SIZE, cl_uint), 20000);
   CHECK(test_device_queue(t, 20000, true) == first);
   CHECK_EQ(QUEUE_INFO(first, CL_QUEUE_REFERENCE_COUNT, cl_uint), 2);
   CHECK_CL(clReleaseCommandQueue(first));

   CHECK(DEFAULT_OF(t->queue) == first && DEFAULT_OF(second) == first);
   CHECK(child_finds_default(t, program, first) && !child_finds_default(t, program, second));

   CHECK_EQ(clSetDefaultDeviceCommandQueue(t->context, t->device, t->queue),
            CL_INVALID_COMMAND_QUEUE);
   CHECK_CL(clSetDefaultDeviceCommandQueue(t->context, t->device, second));
   CHECK(DEFAULT_OF(t->queue) == second);
   CHECK(child_finds_default(t, program, second) && !child_finds_default(t, program, first));

   TEST_RELEASE(clReleaseCommandQueue, first, second);
}

static void
check_kernel(struct test *t, cl_program program)
{
   cl_kernel kernel = test_kernel(program, "is_default");
   struct test stranger = test_open();
   cl_command_queue foreign = test_device_queue(&stranger, 16384, false), null = NULL;
   cl_uint num_kernels;
   char names[64];

   CHECK_EQ(clSetKernelArg(kernel, 1, sizeof(null), &t->queue), CL_INVALID_DEVICE_QUEUE);
   CHECK_EQ(clSetKernelArg(kernel, 1, sizeof(null), &foreign), CL_INVALID_DEVICE_QUEUE);
   CHECK_EQ(clSetKernelArg(kernel, 1, sizeof(null), &null), CL_INVALID_DEVICE_QUEUE);
   CHECK_EQ(clSetKernelArg(kernel, 1, 1, &foreign), CL_INVALID_ARG_SIZE);
   CHECK_EQ(clSetDefaultDeviceCommandQueue(t->context, t->device, foreign),
            CL_INVALID_COMMAND_QUEUE);

   /* Neither the block's kernel nor the hidden arguments show. */
   CHECK_EQ(TEST_INFO(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, cl_uint), 2);
   CHECK_CL(clCreateKernelsInProgram(program, 0, NULL, &num_kernels));
   CHECK_EQ(num_kernels, 1);
   CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof(names), names, NULL));
   CHECK(!strcmp(names, "is_default"));

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseCommandQueue(foreign));
   test_close(&stranger);
}

/* Together these would hold more commands than the device has memory for. */
static void
check_largest_queues(struct test *t)
{
   static const char spread[] = "#define FOUR(F, n) F(n##0) F(n##1) F(n##2) F(n##3)\n"
                                "#define EACH(F) FOUR(F, a) FOUR(F, b) FOUR(F, c)\n"
                                "#define PARAMETER(q) , queue_t q\n"
                                "#define COUNT(q) enqueue_kernel(q, 0, ndrange_1D(1), 1, &gate, "
                                "NULL, ^{ atomic_inc(out); });\n"
                                "kernel void spread(global int *out EACH(PARAMETER))\n"
                                "{\n"
                                "   clk_event_t gate = create_user_event();\n"
                                "   EACH(COUNT)\n"
                                "   set_user_event_status(gate, CL_COMPLETE);\n"
                                "   release_event(gate);\n"
                                "}\n";
   cl_program program = test_build(t, spread, "-cl-std=CL2.0");
   cl_mem out = test_buffer(t, sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "spread", out);
   cl_command_queue queues[12];

   for (unsigned i = 0; i < ARRAY_SIZE(queues); i++) {
      queues[i] =
         test_device_queue(t, DEVICE_INFO(t, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint), false);
      test_set_arg(kernel, 1 + i, queues[i]);
   }
   test_run(t, kernel, 1, 1);
   CHECK_EQ(test_read_int(t, out, 0), ARRAY_SIZE(queues));

   for (unsigned i = 0; i < ARRAY_SIZE(queues); i++)
      CHECK_CL(clReleaseCommandQueue(queues[i]));
   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");

   check_limits(&t);
   check_queries(&t);
   check_default(&t, program);
   check_kernel(&t, program);
   check_largest_queues(&t);

   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
