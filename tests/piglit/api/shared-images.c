/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An image with slices works in a context of GFX8 and a later chip, which give its rows different
 * pitches. Each GPU in turn changes it with a kernel, a write, a fill and a map, and the other
 * then reads it with a kernel and with a transfer.
 */

//! beside polaris10

#include "test.h"

#define WIDTH  5
#define SLICES 3
#define MOST   (WIDTH * 3 * SLICES * 4) /* ints in an image */

static const char source[] =
   "#define AT (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0)\n"
   "#define KERNELS(type, at)                                                               \\\n"
   "   kernel void grow_##type(read_write type##_t i)                                       \\\n"
   "   { write_imagei(i, at, read_imagei(i, at) * 3); }                                     \\\n"
   "   kernel void dump_##type(type##_t i, global int4 *out)                                \\\n"
   "   { out[get_global_linear_id()] = read_imagei(i, at); }\n"
   "KERNELS(image3d, AT) KERNELS(image2d_array, AT) KERNELS(image1d_array, AT.xy)\n";

static const struct shape {
   cl_mem_object_type type;
   cl_channel_order order;
   const char *grow, *dump;
   size_t height, region[3];
} shapes[] = {
   {CL_MEM_OBJECT_IMAGE3D, CL_RGBA, "grow_image3d", "dump_image3d", 3, {WIDTH, 3, SLICES}},
   {CL_MEM_OBJECT_IMAGE3D, CL_RG, "grow_image3d", "dump_image3d", 1, {WIDTH, 1, SLICES}},
   {CL_MEM_OBJECT_IMAGE2D_ARRAY,
    CL_RGBA,
    "grow_image2d_array",
    "dump_image2d_array",
    2,
    {WIDTH, 2, SLICES}},
   {CL_MEM_OBJECT_IMAGE1D_ARRAY,
    CL_RGBA,
    "grow_image1d_array",
    "dump_image1d_array",
    1,
    {WIDTH, SLICES, 1}},
};

static cl_program program;
static const struct shape *shape;
static size_t channels, texels;
static cl_mem image;
static cl_int model[MOST];

static void
run(struct test *t, cl_kernel kernel)
{
   CHECK_CL(clEnqueueNDRangeKernel(t->queue, kernel, 3, NULL, shape->region, NULL, 0, NULL, NULL));
   CHECK_CL(clFinish(t->queue));
   CHECK_CL(clReleaseKernel(kernel));
}

static void
compare(struct test *t)
{
   cl_mem out = test_buffer(t, sizeof(model));
   cl_int ints[MOST];

   run(t, TEST_KERNEL(program, shape->dump, image, out));
   test_read(t, out, 0, MOST, ints);
   for (size_t i = 0; i < texels * channels; i++)
      CHECK_EQ(ints[i / channels * 4 + i % channels], model[i]);

   CHECK_CL(clEnqueueReadImage(t->queue, image, CL_TRUE, (size_t[3]){0}, shape->region, 0, 0, ints,
                               0, NULL, NULL));
   CHECK(!memcmp(ints, model, texels * channels * sizeof(cl_int)));
   CHECK_CL(clReleaseMemObject(out));
}

/* The host's three commands each set one of the first texels of the last row. */
static void
change(struct test *writer, struct test *reader, cl_int value)
{
   const size_t one[] = {1, 1, 1};
   const cl_int color[] = {value, value, value, value};
   size_t origin[] = {0, shape->region[1] - 1, shape->region[2] - 1}, row_B, slice_B;

   run(writer, TEST_KERNEL(program, shape->grow, image));
   for (size_t i = 0; i < texels * channels; i++)
      model[i] *= 3;
   compare(reader);

   CHECK_CL(
      clEnqueueWriteImage(writer->queue, image, CL_TRUE, origin, one, 0, 0, color, 0, NULL, NULL));
   origin[0]++;
   CHECK_CL(clEnqueueFillImage(reader->queue, image, color, origin, one, 0, NULL, NULL));
   CHECK_CL(clFinish(reader->queue));
   origin[0]++;

   cl_int *mapped = clEnqueueMapImage(writer->queue, image, CL_TRUE, CL_MAP_WRITE, origin, one,
                                      &row_B, &slice_B, 0, NULL, NULL, NULL);
   cl_int *last_row = &model[(texels - WIDTH) * channels];
   CHECK(mapped);
   CHECK_EQ(*mapped, last_row[2 * channels]);
   memcpy(mapped, color, channels * sizeof(cl_int));
   CHECK_CL(clEnqueueUnmapMemObject(writer->queue, image, mapped, 0, NULL, NULL));
   CHECK_CL(clFinish(writer->queue));

   for (size_t i = 0; i < 3 * channels; i++)
      last_row[i] = value;
   compare(reader);
}

int
main(void)
{
   struct test gpus[2];

   CHECK_EQ(test_open_pair(gpus), 2);
   program = test_build(&gpus[0], source, "-cl-std=CL2.0");

   for (unsigned turn = 0; turn < 2 * ARRAY_SIZE(shapes); turn++) {
      shape = &shapes[turn / 2];
      channels = shape->order == CL_RGBA ? 4 : 2;
      texels = WIDTH * shape->height * SLICES;
      for (size_t i = 0; i < MOST; i++)
         model[i] = i;

      const cl_image_desc desc = {shape->type, WIDTH, shape->height, SLICES, SLICES, 0, 0,
                                  0,           0,     {NULL}};
      image =
         test_image(&gpus[0], CL_MEM_COPY_HOST_PTR, shape->order, CL_SIGNED_INT32, desc, model);
      change(&gpus[turn % 2], &gpus[!(turn % 2)], -1);
      change(&gpus[!(turn % 2)], &gpus[turn % 2], -2);
      CHECK_CL(clReleaseMemObject(image));
   }

   CHECK_CL(clReleaseProgram(program));
   test_close_pair(gpus);
   return test_pass();
}
