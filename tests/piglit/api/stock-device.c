/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A stock Clover device and one of ours cannot share a buffer, so they cannot share a context.
 * Each kind still has contexts of its own.
 */

//! beside vega10 navi31

#include <unistd.h>

#include "test.h"

static void CL_CALLBACK
keep_message(const char *text, const void *info, size_t info_B, void *data)
{
   snprintf(data, 256, "%s", text);
}

static bool
is_ours(cl_device_id device)
{
   return TEST_INFO(clGetDeviceInfo, device, CL_DEVICE_IMAGE_SUPPORT, cl_bool);
}

int
main(int argc, char **argv)
{
   /* This leaves device enqueue to navi31 and takes it from vega10. The simulator reads its
    * settings as the process starts.
    */
   if (!getenv("AMDGPU_SIM_PREEMPTION")) {
      setenv("AMDGPU_SIM_PREEMPTION", "1", true);
      CHECK(!execv("/proc/self/exe", argv));
   }

   cl_platform_id platform;
   cl_device_id devices[3], chosen[3];
   cl_uint count, num_ours = 0;
   char message[256] = "";
   cl_int error;

   CHECK_CL(clGetPlatformIDs(1, &platform, NULL));
   CHECK_CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 3, devices, &count));
   CHECK_EQ(count, 3);
   for (unsigned i = 0; i < count; i++) {
      num_ours += is_ours(devices[i]);
      CHECK_CL(clReleaseContext(clCreateContext(NULL, 1, &devices[i], NULL, NULL, NULL)));
   }
   CHECK(num_ours && num_ours < count);

   CHECK(!clCreateContext(NULL, count, devices, keep_message, message, &error));
   CHECK_EQ(error, CL_DEVICE_NOT_AVAILABLE);
   CHECK(strstr(message, "cannot share a context"));

   cl_context context = clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, &error);
   CHECK_CL(error);
   CHECK_EQ(TEST_INFO(clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES, cl_uint), num_ours);
   CHECK_CL(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(chosen), chosen, NULL));
   for (unsigned i = 0; i < num_ours; i++)
      CHECK(is_ours(chosen[i]));

   CHECK_CL(clReleaseContext(context));
   return test_pass();
}
