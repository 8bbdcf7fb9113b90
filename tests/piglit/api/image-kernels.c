/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Kernels and their children read, sample and write images, from source and from SPIR-V. The
 * expected values are worked out by hand from "Image Addressing and Filtering" in the
 * specification.
 */

#include "test.h"

static const char *const source =
   "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
   "kernel void sample(global int *out, image2d_t image, sampler_t sampler, float2 at)\n"
   "{\n"
   "   vstore4(convert_int4(4 * read_imagef(image, sampler, at)), 0, out);\n"
   "}\n"
   "kernel void shapes(global int *out, image1d_t line, image1d_array_t lines,\n"
   "                   image1d_buffer_t buffer, image2d_array_t layers, image3d_t volume)\n"
   "{\n"
   "   const sampler_t blend = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;\n"
   "   out[0] = read_imagef(line, 3).x;\n"
   "   out[1] = 4 * read_imagef(line, blend, 2.25f).x;\n"
   "   out[2] = read_imagef(lines, (int2)(1, 2)).x;\n"
   "   out[3] = read_imagef(lines, edge, (float2)(9, 1.6f)).x;\n"
   "   out[4] = read_imagef(buffer, 58).x;\n"
   "   out[5] = read_imagef(layers, (int4)(1, 2, 3, 0)).x;\n"
   "   out[6] = read_imagef(layers, edge, (int4)(-1, 1, 7, 0)).x;\n"
   "   out[7] = read_imagef(volume, (int4)(4, 0, 2, 0)).x;\n"
   "   out[8] = 4 * read_imagef(volume, blend, (float4)(1, 1, 1.75f, 0)).x;\n"
   "   out[9] = get_image_width(buffer) * 100 + get_image_array_size(lines);\n"
   "   out[10] = get_image_height(layers) * 100 + get_image_depth(volume);\n"
   "   out[11] = get_image_channel_order(line) == CLK_R &&\n"
   "             get_image_channel_data_type(line) == CLK_FLOAT;\n"
   "}\n"
   "kernel void formats(global int *out, image2d_t bgra, image2d_t srgb, image2d_depth_t depth,\n"
   "                    image2d_t shorts)\n"
   "{\n"
   "   vstore4(convert_int4_rte(255 * read_imagef(bgra, (int2)0)), 0, out);\n"
   "   vstore4(convert_int4_rte(1000 * read_imagef(srgb, (int2)0)), 1, out);\n"
   "   vstore4(read_imagei(shorts, edge, (int2)5), 2, out);\n"
   "   out[12] = rint(65535 * read_imagef(depth, (int2)0));\n"
   "}\n"
   "kernel void writes(write_only image3d_t volume, write_only image1d_buffer_t buffer,\n"
   "                   read_write image2d_t both)\n"
   "{\n"
   "   write_imagef(volume, (int4)(1, 2, 3, 0), (float4)(0.2f, 2, -1, 0.6f));\n"
   "   write_imagei(buffer, 1, (int4)(-5, 300, -300, 7));\n"
   "   write_imageui(both, (int2)(1, 0), read_imageui(both, (int2)0) + 1);\n"
   "   atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);\n"
   "   write_imageui(both, (int2)0, read_imageui(both, (int2)(1, 0)) * 2);\n"
   "}\n"
   /* Children of one work-item share a wave, in which the lanes then have different images. */
   "void spawn(global int *out, image1d_t image, sampler_t sampler, int x)\n"
   "{\n"
   "   enqueue_kernel(get_default_queue(), 0, ndrange_1D(1),\n"
   "                  ^{ out[x] = read_imagef(image, sampler, x).x; });\n"
   "}\n"
   "kernel void parent(global int *out, image1d_t even, image1d_t odd, sampler_t border)\n"
   "{\n"
   "   if (get_global_id(0) % 2)\n"
   "      spawn(out, odd, border, get_global_id(0));\n"
   "   else\n"
   "      spawn(out, even, edge, get_global_id(0));\n"
   "}\n";

#define CHECK_INTS(t, buffer, ...)                                                                 \
   for (size_t i = 0; i < ARRAY_SIZE(((int[]){__VA_ARGS__})); i++)                                 \
   CHECK_EQ(test_read_int(t, buffer, i), ((int[]){__VA_ARGS__})[i])

#define COPIED (CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR)

static cl_image_desc
shape(cl_mem_object_type type, size_t width, size_t height, size_t depth)
{
   return (cl_image_desc){.image_type = type,
                          .image_width = width,
                          .image_height = height,
                          .image_depth = depth,
                          .image_array_size = depth};
}

/* Its texels count up from `first`, row by row. */
static cl_mem
counting_image(struct test *t, cl_image_desc desc, int first)
{
   float texels[64];

   for (unsigned i = 0; i < ARRAY_SIZE(texels); i++)
      texels[i] = first + i;
   return test_image(t, COPIED, CL_R, CL_FLOAT, desc, texels);
}

static cl_sampler
create_sampler(struct test *t, cl_bool normalised, cl_addressing_mode mode, cl_filter_mode filter)
{
   const cl_sampler_properties list[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                         normalised,
                                         CL_SAMPLER_ADDRESSING_MODE,
                                         mode,
                                         CL_SAMPLER_FILTER_MODE,
                                         filter,
                                         0};
   cl_sampler sampler = clCreateSamplerWithProperties(t->context, list, NULL);

   CHECK(sampler);
   return sampler;
}

static void
run(struct test *t, cl_kernel kernel, size_t size)
{
   test_run(t, kernel, size, size);
   CHECK_CL(clReleaseKernel(kernel));
}

/* The rows are 1 2 3 4 and 5 6 7 8. */
static void
check_samplers(struct test *t, cl_program program, cl_mem out)
{
   static const struct {
      cl_bool normalised;
      cl_addressing_mode mode;
      cl_filter_mode filter;
      float at[2];
      float expected;
   } samples[] = {
      {false, CL_ADDRESS_NONE, CL_FILTER_NEAREST, {2.9999f, 1}, 7},
      {false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, {9, -3}, 4},
      {false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, {4, 0}, 0},
      {true, CL_ADDRESS_REPEAT, CL_FILTER_NEAREST, {1.3f, -0.2f}, 6},
      {true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST, {1.3f, -0.2f}, 3},
      {false, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_LINEAR, {1.75f, 1}, 4.25f},
      {false, CL_ADDRESS_CLAMP, CL_FILTER_LINEAR, {4, 1.5f}, 4},
      {true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, {0, 0.25f}, 2.5f},
      {true, CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_LINEAR, {1, 0.75f}, 8},
   };
   cl_mem image = counting_image(t, shape(CL_MEM_OBJECT_IMAGE2D, 4, 2, 0), 1);

   for (unsigned n = 0; n < ARRAY_SIZE(samples); n++) {
      cl_sampler sampler =
         create_sampler(t, samples[n].normalised, samples[n].mode, samples[n].filter);
      cl_kernel kernel = TEST_KERNEL(program, "sample", out, image, sampler);

      test_set_arg(kernel, 3, samples[n].at);
      run(t, kernel, 1);
      CHECK_INTS(t, out, 4 * samples[n].expected, 0, 0, 4);
      CHECK_CL(clReleaseSampler(sampler));
   }
   CHECK_CL(clReleaseMemObject(image));
}

static void
check_shapes(struct test *t, cl_program program, cl_mem out)
{
   cl_mem line = counting_image(t, shape(CL_MEM_OBJECT_IMAGE1D, 5, 0, 0), 0);
   cl_mem lines = counting_image(t, shape(CL_MEM_OBJECT_IMAGE1D_ARRAY, 5, 0, 3), 0);
   cl_mem layers = counting_image(t, shape(CL_MEM_OBJECT_IMAGE2D_ARRAY, 5, 3, 4), 0);
   cl_mem volume = counting_image(t, shape(CL_MEM_OBJECT_IMAGE3D, 5, 3, 4), 0);

   cl_image_desc desc = shape(CL_MEM_OBJECT_IMAGE1D_BUFFER, 60, 0, 0);
   desc.mem_object = test_buffer(t, 60 * sizeof(float));
   cl_mem buffer = test_image(t, 0, CL_R, CL_FLOAT, desc, NULL);
   CHECK_CL(clEnqueueCopyImageToBuffer(t->queue, volume, desc.mem_object, (size_t[3]){0},
                                       (size_t[]){5, 3, 4}, 0, 0, NULL, NULL));
   CHECK_CL(clReleaseMemObject(desc.mem_object));

   run(t, TEST_KERNEL(program, "shapes", out, line, lines, buffer, layers, volume), 1);
   CHECK_INTS(t, out, 3, 7, 11, 14, 58, 56, 50, 34, 87, 6003, 304, 1);
   TEST_RELEASE(clReleaseMemObject, line, lines, buffer, layers, volume);
}

static void
check_formats(struct test *t, cl_program program, cl_mem out)
{
   const cl_image_desc texel = shape(CL_MEM_OBJECT_IMAGE2D, 1, 1, 0);
   const cl_uchar bytes[] = {10, 128, 255, 204};
   cl_mem bgra = test_image(t, COPIED, CL_BGRA, CL_UNORM_INT8, texel, bytes);
   cl_mem srgb = test_image(t, COPIED, CL_sRGBA, CL_UNORM_INT8, texel, bytes);
   cl_mem depth = test_image(t, COPIED, CL_DEPTH, CL_UNORM_INT16, texel, bytes);
   cl_mem shorts = test_image(t, COPIED, CL_RG, CL_SIGNED_INT16, texel, bytes);

   run(t, TEST_KERNEL(program, "formats", out, bgra, srgb, depth, shorts), 1);
   CHECK_INTS(t, out, 255, 128, 10, 204, 3, 216, 1000, 800, -32758, -13057, 0, 1, 32778);
   TEST_RELEASE(clReleaseMemObject, bgra, srgb, depth, shorts);
}

static cl_uint
read_texel(struct test *t, cl_mem image, size_t x, size_t y, size_t z)
{
   cl_uint texel;

   CHECK_CL(clEnqueueReadImage(t->queue, image, true, (size_t[]){x, y, z}, (size_t[]){1, 1, 1}, 0,
                               0, &texel, 0, NULL, NULL));
   return texel;
}

static void
check_writes(struct test *t, cl_program program, cl_mem out)
{
   cl_image_desc desc = shape(CL_MEM_OBJECT_IMAGE1D_BUFFER, 2, 0, 0);
   desc.mem_object = out;

   cl_mem buffer = test_image(t, 0, CL_RGBA, CL_SIGNED_INT8, desc, NULL);
   cl_mem volume = test_image(t, CL_MEM_WRITE_ONLY, CL_BGRA, CL_UNORM_INT8,
                              shape(CL_MEM_OBJECT_IMAGE3D, 2, 3, 4), NULL);
   cl_mem both = test_image(t, CL_MEM_COPY_HOST_PTR, CL_R, CL_UNSIGNED_INT32,
                            shape(CL_MEM_OBJECT_IMAGE2D, 2, 1, 0), (cl_uint[]){20, 0});

   run(t, TEST_KERNEL(program, "writes", volume, buffer, both), 1);
   CHECK_EQ(read_texel(t, volume, 1, 2, 3), 0x9933ff00);
   CHECK_EQ(test_read_int(t, out, 1), 0x07807ffb);
   CHECK_EQ(read_texel(t, both, 0, 0, 0), 42);
   TEST_RELEASE(clReleaseMemObject, volume, buffer, both);
}

static void
check_children(struct test *t, cl_program program, cl_mem out)
{
   cl_mem even = counting_image(t, shape(CL_MEM_OBJECT_IMAGE1D, 6, 0, 0), 100);
   cl_mem odd = counting_image(t, shape(CL_MEM_OBJECT_IMAGE1D, 4, 0, 0), 200);
   cl_sampler border = create_sampler(t, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);

   run(t, TEST_KERNEL(program, "parent", out, even, odd, border), 8);
   CHECK_INTS(t, out, 100, 201, 102, 203, 104, 0, 105, 0);
   CHECK_CL(clReleaseSampler(border));
   TEST_RELEASE(clReleaseMemObject, even, odd);
}

/* An image of another type, or one that the kernel may not access so, is refused. */
static void
check_arguments(struct test *t, cl_program program, cl_mem out)
{
   cl_kernel kernel = test_kernel(program, "writes");
   cl_mem flat = test_image(t, 0, CL_R, CL_FLOAT, shape(CL_MEM_OBJECT_IMAGE2D, 1, 1, 0), NULL);
   cl_mem fixed = counting_image(t, shape(CL_MEM_OBJECT_IMAGE2D, 1, 1, 0), 0);

   CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &flat), CL_INVALID_ARG_VALUE);
   CHECK_EQ(clSetKernelArg(kernel, 2, sizeof(cl_mem), &fixed), CL_INVALID_ARG_VALUE);
   CHECK_EQ(clSetKernelArg(kernel, 2, sizeof(cl_mem), &out), CL_INVALID_MEM_OBJECT);
   CHECK_CL(clReleaseKernel(kernel));
   TEST_RELEASE(clReleaseMemObject, flat, fixed);
}

/* Handles in the wrong order, which the C compiler cannot notice. */
static void
check_swapped_arguments(struct test *t, cl_program program, cl_mem out)
{
   cl_kernel kernel = test_kernel(program, "sample");
   cl_sampler sampler = create_sampler(t, false, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST);

   CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &sampler), CL_INVALID_MEM_OBJECT);
   CHECK_EQ(clSetKernelArg(kernel, 0, sizeof(cl_mem), &t->queue), CL_INVALID_MEM_OBJECT);
   CHECK_EQ(clSetKernelArg(kernel, 1, sizeof(cl_mem), &sampler), CL_INVALID_MEM_OBJECT);
   CHECK_EQ(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &out), CL_INVALID_SAMPLER);
   CHECK_EQ(clWaitForEvents(1, (cl_event[]){(cl_event)sampler}), CL_INVALID_EVENT);
   CHECK_CL(clReleaseSampler(sampler));
   CHECK_CL(clReleaseKernel(kernel));
}

static void
check_program(struct test *t, cl_program program, const char *options)
{
   cl_mem out = test_buffer(t, 64);

   if (clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS)
      test_fail("%s", test_build_log(t, program));

   check_samplers(t, program, out);
   check_shapes(t, program, out);
   check_formats(t, program, out);
   check_writes(t, program, out);
   check_children(t, program, out);
   check_arguments(t, program, out);
   check_swapped_arguments(t, program, out);
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

int
main(void)
{
   struct test t = test_open();
   cl_command_queue device_queue = test_device_queue(&t, 0, true);

   check_program(&t, test_source(&t, source), "-cl-std=CL2.0");
   check_program(&t, test_source(&t, source), "-cl-std=CL3.0 -cl-opt-disable");
   check_program(&t, test_spirv(&t, source, "-cl-std=CL2.0 -O0"), "");

   CHECK_CL(clReleaseCommandQueue(device_queue));
   test_close(&t);
   return test_pass();
}
