/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What programs ask in order to recognise a Radeon. */

#include <time.h>

#include "test.h"

#include <CL/cl_ext.h>

#define NUMBER(t, name) TEST_INFO(clGetDeviceInfo, (t)->device, name, cl_uint)

static const char source[] = "#pragma OPENCL EXTENSION cl_amd_device_attribute_query : enable\n"
                             "kernel void k(global int *out)\n"
                             "{\n"
                             "   out[0] = get_max_sub_group_size();\n"
                             "#if defined __GFX8__\n"
                             "   out[1] = 8;\n"
                             "#elif defined __GFX9__\n"
                             "   out[1] = 9;\n"
                             "#elif defined __GFX10__\n"
                             "   out[1] = 10;\n"
                             "#elif defined __GFX11__\n"
                             "   out[1] = 11;\n"
                             "#elif defined __GFX12__\n"
                             "   out[1] = 12;\n"
                             "#endif\n"
                             "}\n";

/* x264 gives each of these 64 bytes. */
static void
check_names(struct test *t)
{
   char name[64], board[64], text[64];

   CHECK_CL(clGetDeviceInfo(t->device, CL_DEVICE_NAME, sizeof(name), name, NULL));
   CHECK_CL(clGetDeviceInfo(t->device, CL_DEVICE_BOARD_NAME_AMD, sizeof(board), board, NULL));
   CHECK(board[0] && !strncmp(name, board, strlen(board)));
   CHECK(strstr(name, " (radeonsi, ") && !strstr(name, "LLVM"));

   CHECK_CL(clGetDeviceInfo(t->device, CL_DEVICE_VENDOR, sizeof(text), text, NULL));
   CHECK(!strcmp(text, "Advanced Micro Devices, Inc."));
   CHECK_CL(clGetDeviceInfo(t->device, CL_DRIVER_VERSION, sizeof(text), text, NULL));
   CHECK(strstr(text, "25.0.7 (LLVM 22.") == text && strstr(text, "DRM 3."));
   CHECK_CL(clGetPlatformInfo(t->platform, CL_PLATFORM_VENDOR, sizeof(text), text, NULL));
   CHECK(!strcmp(text, "Mesa"));
}

/* mfakto looks for such as "gfx900" in the device's name. */
static void
check_isa_name(struct test *t)
{
   static const char isa_source[] = "kernel void k(global char *out)\n"
                                    "{\n"
                                    "   for (int i = 0; i < sizeof(__amdgcn_processor__); i++)\n"
                                    "      out[i] = __amdgcn_processor__[i];\n"
                                    "}\n";
   char name[64], isa[16];
   cl_program program = test_build(t, isa_source, "");
   cl_mem out = test_buffer(t, sizeof(isa));
   cl_kernel kernel = TEST_KERNEL(program, "k", out);

   test_run(t, kernel, 1, 1);
   CHECK_CL(clEnqueueReadBuffer(t->queue, out, CL_TRUE, 0, sizeof(isa), isa, 0, NULL, NULL));
   CHECK_CL(clGetDeviceInfo(t->device, CL_DEVICE_NAME, sizeof(name), name, NULL));
   CHECK(!strncmp(isa, "gfx", 3) && strstr(name, isa));
   CHECK(!strcmp(strstr(name, isa) + strlen(isa), ")"));

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

static void
check_shape(struct test *t)
{
   cl_program program = test_build(t, source, "-Werror");
   cl_mem out = test_buffer(t, 2 * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "k", out);

   test_run(t, kernel, 128, 128);
   CHECK_EQ(NUMBER(t, CL_DEVICE_WAVEFRONT_WIDTH_AMD), test_read_int(t, out, 0));
   CHECK_EQ(NUMBER(t, CL_DEVICE_GFXIP_MAJOR_AMD), test_read_int(t, out, 1));

   /* A compute unit has 64 lanes on every chip. */
   CHECK_EQ(NUMBER(t, CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD) * NUMBER(t, CL_DEVICE_SIMD_WIDTH_AMD),
            64);

   /* hashcat gives each work-item as many passwords as this says. */
   CHECK_EQ(NUMBER(t, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT), 1);
   CHECK_EQ(NUMBER(t, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT), 1);
   CHECK_EQ(NUMBER(t, CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR), 4);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

static void
check_topology(struct test *t)
{
   const cl_device_pci_bus_info_khr bus =
      TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_PCI_BUS_INFO_KHR, cl_device_pci_bus_info_khr);
   cl_uchar bytes[24];

   CHECK_CL(clGetDeviceInfo(t->device, CL_DEVICE_TOPOLOGY_AMD, sizeof(bytes), bytes, NULL));
   CHECK_EQ(bytes[0], 1);
   CHECK_EQ(bytes[21], bus.pci_bus);
   CHECK_EQ(bytes[22], bus.pci_device);
   CHECK_EQ(bytes[23], bus.pci_function);
}

static void
check_memory_and_time(struct test *t)
{
   const size_t free_KiB =
      TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_GLOBAL_FREE_MEMORY_AMD, size_t);
   CHECK(free_KiB > 0);
   CHECK(free_KiB <=
         TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong) / 1024);

   cl_ulong device_ns, host_ns;
   const time_t before = time(NULL);
   const cl_ulong offset_ns =
      TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_PROFILING_TIMER_OFFSET_AMD, cl_ulong);

   CHECK_CL(clGetDeviceAndHostTimer(t->device, &device_ns, &host_ns));
   const time_t then = (device_ns + offset_ns) / 1000000000;
   CHECK(then >= before - 1 && then <= time(NULL) + 1);
}

int
main(void)
{
   struct test t = test_open();

   for (cl_device_info name = CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD;
        name <= CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD; name++)
      NUMBER(&t, name);

   check_names(&t);
   check_isa_name(&t);
   check_shape(&t);
   check_topology(&t);
   check_memory_and_time(&t);
   test_close(&t);
   return test_pass();
}
