/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* device.h on OpenCL. A cost is what the simulator counted, so this needs
 * `devenq-run --stats`.
 */

#include <stdio.h>
#include <stdlib.h>

#include "opencl.h"

const unsigned device_runs = 1;

static struct test cl;
static cl_program program;
static char *totals_before;

void
opencl_build(const char *name, const char *options)
{
   char path[1024], all_options[2048];

   snprintf(path, sizeof(path), KERNEL_DIR "/%s.cl", name);
   snprintf(all_options, sizeof(all_options), "-I \"" KERNEL_DIR "\" %s", options);

   char *source = test_read_file(path);
   if (!cl.context)
      cl = test_open();
   program = test_build(&cl, source, all_options);
   free(source);
}

void
device_open(const char *name, unsigned num_commands)
{
   opencl_build(name, "-cl-std=CL2.0");
   test_device_queue(&cl, num_commands * COMMAND_B, true);
}

device_memory
device_buffer(size_t size_B)
{
   return test_buffer(&cl, size_B);
}

device_memory
device_pipe(unsigned packet_B, unsigned num_packets)
{
   return test_pipe(&cl, packet_B, num_packets);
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
   CHECK_CL(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 0, size_B, data, 0, NULL, NULL));
}

void
device_read(device_memory buffer, void *data, size_t size_B)
{
   CHECK_CL(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, size_B, data, 0, NULL, NULL));
}

void
device_launch(const char *name, struct range range, const struct argument *args)
{
   const size_t global_size[] = {range.items, range.rows}, local_size[] = {range.group_size, 1};
   cl_kernel kernel = test_kernel(program, name);
   cl_event event;

   for (unsigned i = 0; args[i].size_B; i++)
      CHECK_CL(clSetKernelArg(kernel, i, args[i].size_B, args[i].value));
   CHECK_CL(clEnqueueNDRangeKernel(cl.queue, kernel, range.rows > 1 ? 2 : 1, NULL, global_size,
                                   local_size, 0, NULL, &event));
   CHECK_EQ(test_wait(event), CL_COMPLETE);
   clReleaseKernel(kernel);
}

static char *
read_totals(void)
{
   const char *path = getenv("AMDGPU_SIM_STATS");
   if (!path)
      fail("run this under devenq-run --stats FILE");

   CHECK_CL(clFinish(cl.queue));
   char *text = test_read_file(path);
   text[strcspn(text, "\n")] = '\0';
   return text;
}

void
device_begin(void)
{
   totals_before = read_totals();
}

void
device_end(const char *label)
{
   char *totals = read_totals();

   printf("{\"label\": \"%s\", \"before\": %s, \"after\": %s}\n", label, totals_before, totals);
   free(totals);
   free(totals_before);
}
