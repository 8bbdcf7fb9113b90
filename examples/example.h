/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the examples in C share. None of it is particular to this driver. */

#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Each example defines its own, for messages. */
extern const char example_name[];

static inline void
check(cl_int error, const char *what)
{
   if (error != CL_SUCCESS) {
      fprintf(stderr, "%s: cannot %s: OpenCL error %d\n", example_name, what, error);
      exit(EXIT_FAILURE);
   }
}

/* The first that has device queues, and whatever else `suits` asks for unless that is NULL. A
 * system often has several platforms.
 */
static inline cl_device_id
find_device(bool (*suits)(cl_device_id device), const char *needs)
{
   cl_platform_id platforms[16] = {NULL};

   check(clGetPlatformIDs(15, platforms, NULL), "find a platform");
   for (int i = 0; platforms[i]; i++) {
      cl_device_id devices[16] = {NULL};

      clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 15, devices, NULL);
      for (int j = 0; devices[j]; j++) {
         cl_uint queues = 0;

         clGetDeviceInfo(devices[j], CL_DEVICE_MAX_ON_DEVICE_QUEUES, sizeof(queues), &queues, NULL);
         if (queues && (!suits || suits(devices[j])))
            return devices[j];
      }
   }

   fprintf(stderr, "%s: no OpenCL device has %s; try devenq-run\n", example_name, needs);
   exit(EXIT_FAILURE);
}

struct queues {
   cl_context context;
   cl_command_queue host;
   cl_command_queue device; /* what get_default_queue() returns in a kernel */
};

/* A size of 0 for the device's queue leaves it to the driver. */
static inline struct queues
create_queues(cl_device_id device, cl_uint size)
{
   const cl_queue_properties properties[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
      size ? CL_QUEUE_SIZE : 0,
      size,
      0,
   };
   struct queues queues;
   cl_int error;

   queues.context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
   check(error, "create a context");
   queues.host = clCreateCommandQueueWithProperties(queues.context, device, NULL, &error);
   check(error, "create a queue");
   queues.device = clCreateCommandQueueWithProperties(queues.context, device, properties, &error);
   check(error, "create a device queue");
   return queues;
}

static inline void
release_queues(struct queues queues)
{
   clReleaseCommandQueue(queues.device);
   clReleaseCommandQueue(queues.host);
   clReleaseContext(queues.context);
}

static inline cl_program
build_program(cl_context context, cl_device_id device, const char *source)
{
   cl_int error;
   cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);

   check(error, "create the program");
   error = clBuildProgram(program, 1, &device, "-cl-std=CL2.0", NULL, NULL);
   if (error != CL_SUCCESS) {
      static char log[1 << 16];
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL);
      fputs(log, stderr);
   }
   check(error, "build the program");
   return program;
}

/* The work-items that share a tile, as the kernels also define it. */
#define GROUP_SIZE 64

struct argument {
   size_t size;
   const void *value;
};
#define ARG(variable)  {sizeof(variable), &(variable)}
#define ARGUMENTS(...) ((const struct argument[]){__VA_ARGS__, {0, NULL}})

/* Launches one work-group for each tile of a grid. */
static inline void
launch(cl_command_queue queue, cl_program program, const char *name, size_t columns, size_t rows,
       const struct argument *args)
{
   const size_t global_size[] = {columns * GROUP_SIZE, rows}, local_size[] = {GROUP_SIZE, 1};
   cl_int error;
   cl_kernel kernel = clCreateKernel(program, name, &error);

   check(error, "create a kernel");
   for (cl_uint i = 0; args[i].size; i++)
      check(clSetKernelArg(kernel, i, args[i].size, args[i].value), "set an argument");
   check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global_size, local_size, 0, NULL, NULL),
         "launch a kernel");
   clReleaseKernel(kernel);
}
