/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the device and its kernels report, and that a kernel finds it true. */

#include "test.h"

static const char *const source =
   "kernel void sizes(global int *out, local long *argument)\n"
   "{\n"
   "   local int own[25];\n"
   "   own[get_local_linear_id() % 25] = 1;\n"
   "   argument[0] = 0;\n"
   "   barrier(CLK_LOCAL_MEM_FENCE);\n"
   "   out[0] = get_max_sub_group_size();\n"
   "   out[1] = get_num_sub_groups();\n"
   "   out[2] = own[0] + own[1] + argument[0];\n"
   "}\n"
   "kernel __attribute__((reqd_work_group_size(32, 4, 1))) void fixed(global int *out)\n"
   "{\n"
   "   out[0] = get_local_size(1);\n"
   "}\n";

#define DEVICE_INFO(t, name, type) TEST_INFO(clGetDeviceInfo, (t)->device, name, type)

static bool
has_name(struct test *t, cl_device_info list, const char *name, cl_version version)
{
   cl_name_version items[64];
   size_t size_B;

   CHECK_CL(clGetDeviceInfo(t->device, list, sizeof(items), items, &size_B));
   for (size_t i = 0; i < size_B / sizeof(items[0]); i++) {
      if (!strcmp(items[i].name, name) && items[i].version == version)
         return true;
   }
   return false;
}

static void
check_device(struct test *t)
{
   const cl_version v3 = CL_MAKE_VERSION(3, 0, 0);

   CHECK_EQ(TEST_INFO(clGetPlatformInfo, t->platform, CL_PLATFORM_NUMERIC_VERSION, cl_version), v3);
   CHECK_EQ(DEVICE_INFO(t, CL_DEVICE_NUMERIC_VERSION, cl_version), v3);
   CHECK(has_name(t, CL_DEVICE_OPENCL_C_ALL_VERSIONS, "OpenCL C", CL_MAKE_VERSION(2, 0, 0)));
   CHECK(has_name(t, CL_DEVICE_OPENCL_C_FEATURES, "__opencl_c_device_enqueue", v3));
   CHECK(has_name(t, CL_DEVICE_OPENCL_C_FEATURES, "__opencl_c_pipes", v3));
   CHECK(has_name(t, CL_DEVICE_OPENCL_C_FEATURES, "__opencl_c_images", v3));
   CHECK(
      has_name(t, CL_DEVICE_EXTENSIONS_WITH_VERSION, "cl_khr_subgroups", CL_MAKE_VERSION(1, 0, 0)));

   CHECK(DEVICE_INFO(t, CL_DEVICE_IMAGE_SUPPORT, cl_bool));
   CHECK_EQ(DEVICE_INFO(t, CL_DEVICE_SVM_CAPABILITIES, cl_device_svm_capabilities),
            CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
   CHECK(DEVICE_INFO(t, CL_DEVICE_MAX_ON_DEVICE_QUEUES, cl_uint) >= 8);
   CHECK(DEVICE_INFO(t, CL_DEVICE_MAX_ON_DEVICE_EVENTS, cl_uint) >= 16384);
   CHECK(DEVICE_INFO(t, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, cl_uint) >= 64 << 20);
}

/* Each feature that the device names has its macro in OpenCL C 3.0. */
static void
check_feature_macros(struct test *t)
{
   cl_name_version features[64];
   char text[8192] = "#ifndef __IMAGE_SUPPORT__\n#error\n#endif\nkernel void k(void) {}\n";
   size_t size_B;

   CHECK_CL(
      clGetDeviceInfo(t->device, CL_DEVICE_OPENCL_C_FEATURES, sizeof(features), features, &size_B));
   for (size_t i = 0; i < size_B / sizeof(features[0]); i++) {
      const size_t used = strlen(text);
      snprintf(text + used, sizeof(text) - used, "#if %.64s != 1\n#error\n#endif\n",
               features[i].name);
   }
   CHECK_CL(clReleaseProgram(test_build(t, text, "-cl-std=CL3.0 -Werror")));
}

static size_t
sub_group_info(cl_kernel kernel, cl_kernel_sub_group_info name, const size_t *input, size_t count)
{
   size_t answer;

   CHECK_CL(clGetKernelSubGroupInfo(kernel, NULL, name, count * sizeof(size_t), input,
                                    sizeof(answer), &answer, NULL));
   return answer;
}

static void
check_sub_groups(struct test *t, cl_kernel kernel, cl_mem out)
{
   const size_t shapes[][2] = {{5, 1}, {10, 7}, {32, 32}}, two = 2, many = 1000;

   for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
      const size_t *shape = shapes[i];
      CHECK_CL(clEnqueueNDRangeKernel(t->queue, kernel, 2, NULL, shape, shape, 0, NULL, NULL));
      CHECK_EQ(test_read_int(t, out, 0),
               sub_group_info(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, shape, 2));
      CHECK_EQ(test_read_int(t, out, 1),
               sub_group_info(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, shape, 2));
      CHECK_EQ(test_read_int(t, out, 2), 2);
   }
   CHECK_EQ(sub_group_info(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, NULL, 0),
            test_read_int(t, out, 1));
   CHECK_EQ(sub_group_info(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &many, 1), 0);

   const size_t size = sub_group_info(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, &two, 1);
   test_run(t, kernel, size, size);
   CHECK_EQ(test_read_int(t, out, 1), 2);

   CHECK_EQ(clGetKernelSubGroupInfo(kernel, t->device, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0,
                                    NULL, 0, NULL, NULL),
            CL_INVALID_VALUE);
}

static cl_int
launch_error(struct test *t, cl_kernel kernel, size_t global, size_t local)
{
   return clEnqueueNDRangeKernel(t->queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL);
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_mem out = test_buffer(&t, 3 * sizeof(cl_int));
   cl_kernel sizes = TEST_KERNEL(program, "sizes", out), fixed = TEST_KERNEL(program, "fixed", out);
   cl_ulong local_B;

   check_device(&t);
   check_feature_macros(&t);
   CHECK_EQ(TEST_INFO(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS, size_t), 2);

   /* A clone keeps the arguments that it was made with. */
   CHECK_EQ(launch_error(&t, sizes, 1, 1), CL_INVALID_KERNEL_ARGS);
   CHECK_CL(clSetKernelArg(sizes, 1, 8, NULL));
   cl_kernel clone = clCloneKernel(sizes, NULL);
   CHECK_CL(clSetKernelArg(sizes, 1, 65536, NULL));
   CHECK_EQ(launch_error(&t, sizes, 1, 1), CL_OUT_OF_RESOURCES);
   CHECK_CL(clGetKernelWorkGroupInfo(clone, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(local_B),
                                     &local_B, NULL));
   CHECK(local_B >= 108 && local_B <= 128);
   check_sub_groups(&t, clone, out);

   CHECK_EQ(launch_error(&t, clone, 2048, 2048), CL_INVALID_WORK_ITEM_SIZE);
   CHECK_EQ(launch_error(&t, clone, 1ull << 32, 1), CL_INVALID_GLOBAL_WORK_SIZE);
   CHECK_EQ(launch_error(&t, fixed, 128, 128), CL_INVALID_WORK_GROUP_SIZE);
   CHECK_CL(launch_error(&t, fixed, 0, 1));
   CHECK_CL(
      clEnqueueNDRangeKernel(t.queue, fixed, 2, NULL, (size_t[]){64, 8}, NULL, 0, NULL, NULL));
   CHECK_EQ(test_read_int(&t, out, 0), 4);

   TEST_RELEASE(clReleaseKernel, sizes, fixed, clone);
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
