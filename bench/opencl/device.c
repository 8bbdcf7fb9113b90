/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* device.h on any OpenCL platform, apart from the measuring. */

#include <stdlib.h>
#include <string.h>

#include "opencl.h"

/* Our driver and AMD's hold one command in this much of a device queue. */
#define COMMAND_B 128

#define MAX_KERNELS 32

cl_device_id opencl_device;

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_event last_launch;

/* Those of the program that have been launched, so that making one is timed only once. */
static struct {
   char *name;
   cl_kernel kernel;
} kernels[MAX_KERNELS];
static unsigned num_kernels;

static void
check(cl_int error, const char *what)
{
   if (error != CL_SUCCESS)
      fail("%s gave OpenCL error %d", what, error);
}

unsigned
opencl_devices(cl_device_id devices[MAX_DEVICES])
{
   cl_platform_id platforms[MAX_DEVICES];
   cl_uint num_platforms = 0, count = 0;

   clGetPlatformIDs(MAX_DEVICES, platforms, &num_platforms);
   for (unsigned i = 0; i < num_platforms && i < MAX_DEVICES && count < MAX_DEVICES; i++) {
      cl_uint more = 0;

      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MAX_DEVICES - count, devices + count, &more);
      count += more;
   }
   return count < MAX_DEVICES ? count : MAX_DEVICES;
}

static void
open_context(void)
{
   cl_device_id devices[MAX_DEVICES];
   cl_int error;

   if (context)
      return;
   if (!opencl_device) {
      if (!opencl_devices(devices))
         fail("there is no OpenCL device");
      opencl_device = devices[0];
   }

   context = clCreateContext(NULL, 1, &opencl_device, NULL, NULL, &error);
   check(error, "clCreateContext");

   /* The newer call would fail on stock Clover, which the simulator's counts compare with. */
   queue = clCreateCommandQueue(context, opencl_device, 0, &error);
   check(error, "creating the host queue");
}

cl_context
opencl_context(void)
{
   return context;
}

cl_command_queue
opencl_queue(void)
{
   return queue;
}

void
opencl_build_text(const char *name, const char *text, const char *options)
{
   cl_int error;

   while (num_kernels) {
      clReleaseKernel(kernels[--num_kernels].kernel);
      free(kernels[num_kernels].name);
   }

   open_context();
   program = clCreateProgramWithSource(context, 1, &text, NULL, &error);
   check(error, "clCreateProgramWithSource");

   if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
      size_t size_B = 0;
      clGetProgramBuildInfo(program, opencl_device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size_B);

      char *log = allocate(1, size_B + 1);
      clGetProgramBuildInfo(program, opencl_device, CL_PROGRAM_BUILD_LOG, size_B, log, NULL);
      fail("%s.cl does not build:\n%s", name, log);
   }
}

const struct opencl_source *
opencl_find_source(const char *name)
{
   const struct opencl_source *source = opencl_sources;

   while (source->name && strcmp(source->name, name) != 0)
      source++;
   if (!source->name)
      fail("there is no program named '%s'", name);
   return source;
}

void
opencl_build(const char *name, const char *options)
{
   opencl_build_text(name, opencl_find_source(name)->text, options);
}

void
device_open(const char *name, unsigned num_commands)
{
   char version[256] = "";
   cl_uint max_B;
   cl_int error;

   /* An OpenCL 3.0 device may have the features without having all of OpenCL C 2.0. */
   open_context();
   clGetDeviceInfo(opencl_device, CL_DEVICE_OPENCL_C_VERSION, sizeof(version), version, NULL);
   opencl_build(name, strstr(version, "OpenCL C 2.") ? "-cl-std=CL2.0" : "-cl-std=CL3.0");

   check(clGetDeviceInfo(opencl_device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, sizeof(max_B), &max_B,
                         NULL),
         "asking for the largest device queue");

   /* Every platform takes 16 KiB. If the largest queue is too small, the result shows it. */
   uint64_t size_B = (uint64_t)num_commands * COMMAND_B;
   size_B = size_B < 16384 ? 16384 : size_B < max_B ? size_B : max_B;

   const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES,
                                             CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT |
                                                CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                             CL_QUEUE_SIZE, size_B, 0};
   clCreateCommandQueueWithProperties(context, opencl_device, properties, &error);
   check(error, "creating the device queue");
}

device_memory
device_buffer(size_t size_B)
{
   void *zeros = allocate(1, size_B);
   cl_int error;
   cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size_B, zeros, &error);

   check(error, "clCreateBuffer");
   free(zeros);
   return buffer;
}

device_memory
device_pipe(unsigned packet_B, unsigned num_packets)
{
   cl_int error;
   cl_mem pipe = clCreatePipe(context, 0, packet_B, num_packets, NULL, &error);

   check(error, "clCreatePipe");
   return pipe;
}

void
device_fill(device_memory buffer, uint8_t byte, size_t size_B)
{
   void *bytes = memset(allocate(1, size_B), byte, size_B);

   device_write(buffer, bytes, size_B);
   free(bytes);
}

void
device_write(device_memory buffer, const void *data, size_t size_B)
{
   check(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size_B, data, 0, NULL, NULL),
         "clEnqueueWriteBuffer");
}

void
device_read(device_memory buffer, void *data, size_t size_B)
{
   check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size_B, data, 0, NULL, NULL),
         "clEnqueueReadBuffer");
}

static cl_kernel
find_kernel(const char *name)
{
   cl_int error;

   for (unsigned i = 0; i < num_kernels; i++) {
      if (!strcmp(kernels[i].name, name))
         return kernels[i].kernel;
   }
   if (num_kernels == MAX_KERNELS)
      fail("a workload has more than %d kernels", MAX_KERNELS);

   kernels[num_kernels].name = memcpy(allocate(1, strlen(name) + 1), name, strlen(name) + 1);
   kernels[num_kernels].kernel = clCreateKernel(program, name, &error);
   check(error, "clCreateKernel");
   return kernels[num_kernels++].kernel;
}

void
device_launch(const char *name, struct range range, const struct argument *args)
{
   const size_t global_size[] = {range.items, range.rows}, local_size[] = {range.group_size, 1};
   cl_kernel kernel = find_kernel(name);

   for (unsigned i = 0; args[i].size_B; i++)
      check(clSetKernelArg(kernel, i, args[i].size_B, args[i].value), "clSetKernelArg");

   if (last_launch)
      clReleaseEvent(last_launch);
   check(clEnqueueNDRangeKernel(queue, kernel, range.rows > 1 ? 2 : 1, NULL, global_size,
                                local_size, 0, NULL, &last_launch),
         "clEnqueueNDRangeKernel");
}

void
opencl_finish(void)
{
   check(clFinish(queue), "clFinish");
   if (last_launch)
      check(clWaitForEvents(1, &last_launch), "the last launch");
}
