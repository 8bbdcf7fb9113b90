/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each channel order reads, writes and fills as the specification's tables say. The texels are
 * worked out by hand, for the colour (0.2, 0.4, 0.6, 0.8).
 */

#include "test.h"

static const char source[] =
   "constant sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;\n"
   "#define COLOR (float4)(0.2f, 0.4f, 0.6f, 0.8f)\n"
   "#define SHOW(n, color) vstore4(convert_int4_rte(5 * color), n, out)\n"
   "kernel void store(write_only image2d_t image) { write_imagef(image, (int2)0, COLOR); }\n"
   "kernel void store_buffer(write_only image1d_buffer_t image) { write_imagef(image, 0, COLOR); "
   "}\n"
   "kernel void load(global int *out, image2d_t image)\n"
   "{\n"
   "   SHOW(0, read_imagef(image, (int2)0));\n"
   "   SHOW(1, read_imagef(image, border, (int2)-1));\n"
   "}\n"
   "kernel void load_buffer(global int *out, image1d_buffer_t image)\n"
   "{\n"
   "   SHOW(0, read_imagef(image, 0));\n"
   "}\n";

static const struct example {
   cl_channel_order order;
   cl_channel_type type;
   cl_uint texel;
   cl_int fifths[4], border_alpha;
   cl_uint unused_bits;
} examples[] = {
   {CL_A, CL_UNORM_INT8, 0xcc, {0, 0, 0, 4}, 0, 0},
   {CL_RA, CL_UNORM_INT16, 0xcccc3333, {1, 0, 0, 4}, 0, 0},
   {CL_LUMINANCE, CL_UNORM_INT8, 0x33, {1, 1, 1, 5}, 5, 0},
   {CL_LUMINANCE, CL_FLOAT, 0x3e4ccccd, {1, 1, 1, 5}, 5, 0},
   {CL_INTENSITY, CL_SNORM_INT16, 6553, {1, 1, 1, 1}, 0, 0},
   {CL_INTENSITY, CL_HALF_FLOAT, 0x3266, {1, 1, 1, 1}, 0, 0},
   {CL_ARGB, CL_UNORM_INT8, 0x996633cc, {1, 2, 3, 4}, 0, 0},
   {CL_ABGR, CL_UNORM_INT8, 0x336699cc, {1, 2, 3, 4}, 0, 0},
   {CL_BGRA, CL_SNORM_INT8, 102 << 24 | 25 << 16 | 51 << 8 | 76, {1, 2, 3, 4}, 0, 0},
   {CL_RGB, CL_UNORM_SHORT_565, 6 << 11 | 25 << 5 | 19, {1, 2, 3, 5}, 5, 0},
   {CL_RGB, CL_UNORM_SHORT_555, 6 << 10 | 12 << 5 | 19, {1, 2, 3, 5}, 5, 0x8000},
   {CL_RGB, CL_UNORM_INT_101010, 205 << 20 | 409 << 10 | 614, {1, 2, 3, 5}, 5, 0xc0000000},
};

static const size_t origin[3], region[] = {1, 1, 1};

static void
run(struct test *t, cl_kernel kernel)
{
   test_run(t, kernel, 1, 1);
   CHECK_CL(clReleaseKernel(kernel));
}

static void
check_texel(struct test *t, cl_mem image, const struct example *example)
{
   cl_uint texel = 0;

   CHECK_CL(
      clEnqueueReadImage(t->queue, image, CL_TRUE, origin, region, 0, 0, &texel, 0, NULL, NULL));
   CHECK_EQ(texel & ~example->unused_bits, example->texel);
}

static void
check_image(struct test *t, cl_program program, const struct example *example, cl_image_desc desc)
{
   cl_mem image = test_image(t, CL_MEM_READ_WRITE, example->order, example->type, desc, NULL);
   cl_mem out = test_buffer(t, 8 * sizeof(cl_int));

   run(t, TEST_KERNEL(program, desc.buffer ? "store_buffer" : "store", image));
   check_texel(t, image, example);

   run(t, TEST_KERNEL(program, desc.buffer ? "load_buffer" : "load", out, image));
   for (unsigned i = 0; i < 4; i++) {
      CHECK_EQ(test_read_int(t, out, i), example->fifths[i]);
      CHECK_EQ(test_read_int(t, out, 4 + i), i == 3 && !desc.buffer ? example->border_alpha : 0);
   }

   CHECK_CL(clEnqueueWriteImage(t->queue, image, CL_TRUE, origin, region, 0, 0, &(cl_uint){0}, 0,
                                NULL, NULL));
   CHECK_CL(clEnqueueFillImage(t->queue, image, (float[]){0.2f, 0.4f, 0.6f, 0.8f}, origin, region,
                               0, NULL, NULL));
   check_texel(t, image, example);
   TEST_RELEASE(clReleaseMemObject, image, out);
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "");

   for (size_t i = 0; i < ARRAY_SIZE(examples); i++) {
      const cl_image_format format = {examples[i].order, examples[i].type};
      const cl_image_desc flat = {
         .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
      const cl_image_desc line = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                                  .image_width = 1,
                                  .buffer = test_buffer(&t, 4)};
      cl_int error;

      check_image(&t, program, &examples[i], flat);
      if (examples[i].type == CL_UNORM_SHORT_565 || examples[i].type == CL_UNORM_SHORT_555) {
         CHECK(!clCreateImage(t.context, 0, &format, &line, NULL, &error));
         CHECK_EQ(error, CL_IMAGE_FORMAT_NOT_SUPPORTED);
      } else {
         check_image(&t, program, &examples[i], line);
      }
      CHECK_CL(clReleaseMemObject(line.buffer));
   }

   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
