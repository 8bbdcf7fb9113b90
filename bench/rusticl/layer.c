/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A layer for the ICD loader, which tells `run` on stderr what an application builds and launches.
 * It also gives the same answers for both drivers where an application would otherwise vary its
 * work.
 *
 * With BENCH_EACH_KERNEL set, each launch runs alone, between two copies of the simulator's totals.
 */

#define CL_TARGET_OPENCL_VERSION 300

#include <CL/cl_layer.h>
#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Both drivers allow this for every kernel. */
#define MAX_GROUP_SIZE 256

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

/* hashcat builds its kernels with options that follow from these two answers. Rusticl's own are
 * "Mesa/X.org", and that local memory is a part of global memory.
 */
static cl_int CL_API_CALL
get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size_B, void *value,
                  size_t *needed_B)
{
   const cl_int status = driver->clGetPlatformInfo(platform, name, size_B, value, needed_B);

   if (status == CL_SUCCESS && value && name == CL_PLATFORM_VENDOR)
      snprintf(value, size_B, "Mesa");
   return status;
}

static cl_int CL_API_CALL
get_device_info(cl_device_id device, cl_device_info name, size_t size_B, void *value,
                size_t *needed_B)
{
   const cl_int status = driver->clGetDeviceInfo(device, name, size_B, value, needed_B);

   if (status == CL_SUCCESS && value && name == CL_DEVICE_LOCAL_MEM_TYPE)
      *(cl_device_local_mem_type *)value = CL_LOCAL;
   return status;
}

/* hashcat launches some kernels in the largest groups that they can have. */
static cl_int CL_API_CALL
get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t size_B,
               void *value, size_t *needed_B)
{
   const cl_int status =
      driver->clGetKernelWorkGroupInfo(kernel, device, name, size_B, value, needed_B);

   if (status == CL_SUCCESS && value && name == CL_KERNEL_WORK_GROUP_SIZE &&
       *(size_t *)value > MAX_GROUP_SIZE)
      *(size_t *)value = MAX_GROUP_SIZE;
   return status;
}

/* This is the FNV-1a hash. */
static uint64_t
add_to_hash(uint64_t hash, const char *text, size_t length)
{
   for (size_t i = 0; i < length && text[i]; i++)
      hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3;
   return hash;
}

static cl_program CL_API_CALL
create_program(cl_context context, cl_uint count, const char **strings, const size_t *lengths,
               cl_int *status)
{
   uint64_t hash = 0xcbf29ce484222325;

   for (cl_uint i = 0; i < count; i++)
      hash = add_to_hash(hash, strings[i], lengths && lengths[i] ? lengths[i] : SIZE_MAX);
   fprintf(stderr, "layer: source %016" PRIx64 "\n", hash);
   return driver->clCreateProgramWithSource(context, count, strings, lengths, status);
}

static cl_int CL_API_CALL
build(cl_program program, cl_uint num_devices, const cl_device_id *devices, const char *options,
      void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
   fprintf(stderr, "layer: options %s\n", options ? options : "");
   return driver->clBuildProgram(program, num_devices, devices, options, notify, data);
}

static cl_int CL_API_CALL
compile(cl_program program, cl_uint num_devices, const cl_device_id *devices, const char *options,
        cl_uint num_headers, const cl_program *headers, const char **names,
        void(CL_CALLBACK *notify)(cl_program, void *), void *data)
{
   fprintf(stderr, "layer: options %s\n", options ? options : "");
   return driver->clCompileProgram(program, num_devices, devices, options, num_headers, headers,
                                   names, notify, data);
}

static void
print_totals(cl_command_queue queue, const char *when)
{
   const char *path = getenv("AMDGPU_SIM_STATS");
   char totals[512];

   if (!path || !getenv("BENCH_EACH_KERNEL"))
      return;
   driver->clFinish(queue);

   FILE *file = fopen(path, "r");
   if (!file || !fgets(totals, sizeof(totals), file))
      abort();
   fclose(file);
   fprintf(stderr, "layer: %s %s", when, totals);
}

static cl_int CL_API_CALL
launch(cl_command_queue queue, cl_kernel kernel, cl_uint dims, const size_t *offset,
       const size_t *global, const size_t *local, cl_uint num_events, const cl_event *events,
       cl_event *event)
{
   size_t range[3] = {1, 1, 1}, group[3] = {0};
   char name[256] = "";

   memcpy(range, global, dims * sizeof(size_t));
   if (local)
      memcpy(group, local, dims * sizeof(size_t));
   driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof(name), name, NULL);

   print_totals(queue, "before");
   fprintf(stderr, "layer: launch %s %zu,%zu,%zu %zu,%zu,%zu\n", name, range[0], range[1], range[2],
           group[0], group[1], group[2]);
   const cl_int status = driver->clEnqueueNDRangeKernel(queue, kernel, dims, offset, global, local,
                                                        num_events, events, event);
   print_totals(queue, "after");
   return status;
}

CL_API_ENTRY cl_int CL_API_CALL
clGetLayerInfo(cl_layer_info name, size_t size_B, void *value, size_t *needed_B)
{
   const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

   if (name != CL_LAYER_API_VERSION || (value && size_B < sizeof(version)))
      return CL_INVALID_VALUE;
   if (value)
      memcpy(value, &version, sizeof(version));
   if (needed_B)
      *needed_B = sizeof(version);
   return CL_SUCCESS;
}

/* The loader passes on the calls whose entries are left null. */
CL_API_ENTRY cl_int CL_API_CALL
clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target, cl_uint *num_own_entries,
            const cl_icd_dispatch **own)
{
   if (num_entries <= offsetof(cl_icd_dispatch, clCompileProgram) / sizeof(void *))
      return CL_INVALID_VALUE;

   driver = target;
   layer.clGetPlatformInfo = get_platform_info;
   layer.clGetDeviceInfo = get_device_info;
   layer.clGetKernelWorkGroupInfo = get_group_info;
   layer.clCreateProgramWithSource = create_program;
   layer.clBuildProgram = build;
   layer.clCompileProgram = compile;
   layer.clEnqueueNDRangeKernel = launch;

   *own = &layer;
   *num_own_entries = sizeof(layer) / sizeof(void *);
   return CL_SUCCESS;
}
