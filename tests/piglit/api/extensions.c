/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The extensions of the host's API, and the timers. */

//! beside navi21

#include "test.h"

#include <CL/cl_ext.h>

/* Older headers lack the types of these. */
typedef cl_int (*suggest_fn)(cl_command_queue, cl_kernel, cl_uint, const size_t *, const size_t *,
                             size_t *);
typedef cl_command_queue (*create_queue_fn)(cl_context, cl_device_id, const cl_queue_properties *,
                                            cl_int *);

static void
check_identities(struct test *t)
{
   cl_device_id devices[2];
   cl_uchar uuids[2][CL_UUID_SIZE_KHR];
   cl_device_pci_bus_info_khr buses[2];

   CHECK_CL(clGetDeviceIDs(t->platform, CL_DEVICE_TYPE_GPU, 2, devices, NULL));
   for (unsigned i = 0; i < 2; i++) {
      CHECK_CL(clGetDeviceInfo(devices[i], CL_DEVICE_UUID_KHR, sizeof(uuids[i]), uuids[i], NULL));
      buses[i] = TEST_INFO(clGetDeviceInfo, devices[i], CL_DEVICE_PCI_BUS_INFO_KHR,
                           cl_device_pci_bus_info_khr);
      CHECK(!TEST_INFO(clGetDeviceInfo, devices[i], CL_DEVICE_LUID_VALID_KHR, cl_bool));
   }
   CHECK(memcmp(uuids[0], uuids[1], sizeof(uuids[0])) != 0);
   CHECK(memcmp(&buses[0], &buses[1], sizeof(buses[0])) != 0);
}

static void
check_suggestion(struct test *t, cl_kernel kernel, cl_mem out)
{
   const suggest_fn suggest =
      clGetExtensionFunctionAddressForPlatform(t->platform, "clGetKernelSuggestedLocalWorkSizeKHR");
   const size_t global[] = {30, 70}, empty = 0;
   size_t local[2];

   CHECK_EQ(suggest(t->queue, kernel, 2, NULL, global, local), CL_INVALID_KERNEL_ARGS);
   test_set_arg(kernel, 0, out);
   CHECK_EQ(suggest(t->queue, kernel, 4, NULL, global, local), CL_INVALID_WORK_DIMENSION);
   CHECK_EQ(suggest(t->queue, kernel, 1, NULL, &empty, local), CL_INVALID_GLOBAL_WORK_SIZE);
   CHECK_EQ(suggest(t->queue, kernel, 2, NULL, global, NULL), CL_INVALID_VALUE);

   CHECK_CL(suggest(t->queue, kernel, 2, NULL, global, local));
   CHECK_CL(clEnqueueNDRangeKernel(t->queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL));
   CHECK_EQ(test_read_int(t, out, 0), local[0]);
   CHECK_EQ(test_read_int(t, out, 1), local[1]);
}

/* The device's timer is the clock of the profiling times. */
static void
check_timers(struct test *t, cl_kernel kernel)
{
   const create_queue_fn create = clGetExtensionFunctionAddressForPlatform(
      t->platform, "clCreateCommandQueueWithPropertiesKHR");
   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   cl_command_queue queue = create(t->context, t->device, properties, NULL);
   cl_ulong device[2], host[3];

   CHECK(TEST_INFO(clGetPlatformInfo, t->platform, CL_PLATFORM_HOST_TIMER_RESOLUTION, cl_ulong));
   CHECK_CL(clGetDeviceAndHostTimer(t->device, &device[0], &host[0]));
   cl_event event = test_launch(queue, kernel, 64, 64);
   CHECK_CL(clFinish(queue));
   CHECK_CL(clGetHostTimer(t->device, &host[1]));
   CHECK_CL(clGetDeviceAndHostTimer(t->device, &device[1], &host[2]));

   const cl_ulong start =
      TEST_INFO(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, cl_ulong);
   CHECK(device[0] <= start && start <= device[1]);
   CHECK(host[0] < host[1] && host[1] <= host[2]);
   CHECK_EQ(clGetHostTimer(t->device, NULL), CL_INVALID_VALUE);

   CHECK_CL(clReleaseEvent(event));
   CHECK_CL(clReleaseCommandQueue(queue));
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t,
                                   "kernel void sizes(global int *out)\n"
                                   "{ out[0] = get_local_size(0); out[1] = get_local_size(1); }\n",
                                   "");
   cl_kernel kernel = test_kernel(program, "sizes");
   cl_mem out = test_buffer(&t, 2 * sizeof(cl_int));

   check_identities(&t);
   check_suggestion(&t, kernel, out);
   check_timers(&t, kernel);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
