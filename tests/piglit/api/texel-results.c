/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The way of a texel into registers, on which the texture unit and LLVM can disagree. */

#include "test.h"

static const char *const source =
   "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
   "constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;\n"
   "#define X ((int)get_global_id(0))\n"
   "#define NARROW(name, Image, texel) \\\n"
   "   kernel void name(global half *out, Image image) { vstore_half(texel.x, X, out); }\n"
   "NARROW(load, image2d_t, read_imagef(image, (int2)(X, 0)))\n"
   "NARROW(sample, image2d_t, read_imagef(image, edge, (float2)(X, 0)))\n"
   "NARROW(load_at_short, image2d_t, read_imagef(image, (int2)((ushort)X, 0)))\n"
   "NARROW(sample_at_half, image2d_t, read_imagef(image, edge, (float2)((half)X, 0)))\n"
   "kernel void whole(global half4 *out, image2d_t image)\n"
   "{\n"
   "   out[0] = convert_half4(read_imagef(image, (int2)0));\n"
   "}\n"
   "kernel void parts(global half *out, image2d_t image)\n"
   "{\n"
   "   const float4 color = read_imagef(image, edge, (float2)0);\n"
   "   out[0] = color.x, out[1] = color.y, out[2] = color.z, out[3] = color.w;\n"
   "}\n"
   "kernel void either(global float4 *out, image2d_t first, image2d_t second)\n"
   "{\n"
   "   float4 color = read_imagef(first, edge, (float2)(X, 0));\n"
   "   if (X & 1)\n"
   "      color = read_imagef(second, edge, (float2)(X, 0));\n"
   "   out[X] = color;\n"
   "}\n";

static cl_mem
row_of(struct test *t, cl_channel_order order, size_t width, const float *channels)
{
   const cl_image_desc desc = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = 1};

   return test_image(t, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, order, CL_FLOAT, desc, channels);
}

/* A conversion to half rounds to nearest even, where a D16 instruction would truncate. Truncation
 * gives 0x3c00, 0x7bff, 0xbc01 and 0x4000.
 */
static void
check_rounding(struct test *t, cl_program program, const char *name, cl_channel_order order)
{
   const size_t width = order == CL_R ? 4 : 1;
   cl_mem image = row_of(t, order, width, (float[]){1.0009f, 70000, -0x1.006p0f, 2.0001f});
   cl_mem out = test_buffer(t, 4 * sizeof(cl_half));
   cl_kernel kernel = TEST_KERNEL(program, name, out, image);
   cl_uint halves[2];

   test_run(t, kernel, width, width);
   test_read(t, out, 0, 2, (cl_int *)halves);
   if (halves[0] != 0x7c003c01 || halves[1] != 0x4000bc02)
      test_fail("%s gives the halves %08x and %08x", name, halves[0], halves[1]);

   CHECK_CL(clReleaseKernel(kernel));
   TEST_RELEASE(clReleaseMemObject, image, out);
}

/* Both samples return to the same registers, and on GFX11.5 the second can overtake the first. */
static void
check_order(struct test *t, cl_program program)
{
   cl_mem first = row_of(t, CL_R, 2, (float[]){1, 2}), second = row_of(t, CL_R, 2, (float[]){3, 4});
   cl_float4 colors[2];
   cl_mem out = test_buffer(t, sizeof(colors));
   cl_kernel kernel = TEST_KERNEL(program, "either", out, first, second);

   test_run(t, kernel, 2, 2);
   CHECK_CL(clEnqueueReadBuffer(t->queue, out, true, 0, sizeof(colors), colors, 0, NULL, NULL));
   CHECK_EQ(colors[0].s[0], 1);
   CHECK_EQ(colors[1].s[0], 4);

   CHECK_CL(clReleaseKernel(kernel));
   TEST_RELEASE(clReleaseMemObject, first, second, out);
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");

   check_rounding(&t, program, "load", CL_R);
   check_rounding(&t, program, "sample", CL_R);
   check_rounding(&t, program, "load_at_short", CL_R);
   check_rounding(&t, program, "sample_at_half", CL_R);
   check_rounding(&t, program, "whole", CL_RGBA);
   check_rounding(&t, program, "parts", CL_RGBA);
   check_order(&t, program);

   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
