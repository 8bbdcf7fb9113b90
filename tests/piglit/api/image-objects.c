/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's commands on images, against a copy that the test keeps, and the errors of both. */

#define CL_USE_DEPRECATED_OPENCL_1_1_APIS

#include <stdint.h>

#include "test.h"

/* The sizes as origins count them. A type that has fewer axes takes the first. */
#define WIDTH  7
#define HEIGHT 5
#define DEPTH  3

/* The application's memory has room to spare in each row and slice. */
typedef cl_uint volume[DEPTH][HEIGHT + 1][WIDTH + 2];
#define ROW_B   sizeof(cl_uint[WIDTH + 2])
#define SLICE_B (ROW_B * (HEIGHT + 1))

#define EACH_TEXEL(region)                                                                         \
   for (size_t z = 0; z < (region)[2]; z++)                                                        \
      for (size_t y = 0; y < (region)[1]; y++)                                                     \
         for (size_t x = 0; x < (region)[0]; x++)

static const size_t zero[3];

static void
check_contents(struct test *t, cl_mem image, const size_t whole[3], volume expected)
{
   cl_uint packed[DEPTH * HEIGHT * WIDTH], *next = packed;

   CHECK_CL(clEnqueueReadImage(t->queue, image, true, zero, whole, 0, 0, packed, 0, NULL, NULL));
   EACH_TEXEL(whole)
   CHECK_EQ(*next++, expected[z][y][x]);
}

static void
check_commands(struct test *t, cl_mem_object_type type, unsigned axes, cl_mem_flags flags)
{
   const bool is_1d_array = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
   const size_t slice_B = is_1d_array ? ROW_B : axes > 2 ? SLICE_B : 0;
   const size_t whole[] = {WIDTH, axes > 1 ? HEIGHT : 1, axes > 2 ? DEPTH : 1};
   const size_t part[] = {3, axes > 1 ? 2 : 1, axes > 2 ? 2 : 1};
   const size_t at[] = {4, axes > 1 ? 3 : 0, axes > 2};
   const cl_image_desc desc = {
      type, WIDTH, HEIGHT, DEPTH, is_1d_array ? HEIGHT : DEPTH, ROW_B, slice_B, 0, 0, {NULL},
   };
   volume given = {0}, model, written;

   EACH_TEXEL(whole)
   {
      model[z][y][x] = given[z][y][x] = z * 100 + y * 10 + x;
      written[z][y][x] = 1000 + given[z][y][x];
   }
   cl_mem image = test_image(t, flags, CL_R, CL_UNSIGNED_INT32, desc, given);
   check_contents(t, image, whole, model);

   CHECK_CL(clEnqueueWriteImage(t->queue, image, false, at, part, ROW_B, slice_B, written, 0, NULL,
                                NULL));
   CHECK_CL(clEnqueueCopyImage(t->queue, image, image, at, zero, part, 0, NULL, NULL));
   CHECK_CL(clEnqueueFillImage(t->queue, image, (cl_uint[4]){9}, at, part, 0, NULL, NULL));
   EACH_TEXEL(part)
   {
      model[z][y][x] = written[z][y][x];
      model[at[2] + z][at[1] + y][at[0] + x] = 9;
   }
   check_contents(t, image, whole, model);

   size_t row_pitch, slice_pitch;
   cl_uint *map = clEnqueueMapImage(t->queue, image, true, CL_MAP_READ | CL_MAP_WRITE, at, part,
                                    &row_pitch, &slice_pitch, 0, NULL, NULL, NULL);
   CHECK(map && (map == &given[at[2]][at[1]][at[0]]) == (flags == CL_MEM_USE_HOST_PTR));
   EACH_TEXEL(part)
   {
      map[(z * slice_pitch + y * (is_1d_array ? slice_pitch : row_pitch)) / sizeof(*map) + x] +=
         x + y;
      model[at[2] + z][at[1] + y][at[0] + x] += x + y;
   }
   CHECK_CL(clEnqueueUnmapMemObject(t->queue, image, map, 0, NULL, NULL));
   check_contents(t, image, whole, model);

   CHECK_CL(clEnqueueFillImage(t->queue, image, (cl_uint[4]){5}, zero, whole, 0, NULL, NULL));
   EACH_TEXEL(whole)
   model[z][y][x] = 5;
   check_contents(t, image, whole, model);

   CHECK_EQ(clEnqueueReadImage(t->queue, image, true, at, whole, 0, 0, model, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueReadImage(t->queue, image, true, zero, zero, 0, 0, model, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(clEnqueueReadImage(t->queue, image, true, zero, part, 8, 0, model, 0, NULL, NULL),
            CL_INVALID_VALUE);
   CHECK_EQ(
      clEnqueueCopyImage(t->queue, image, image, zero, (size_t[]){2, 0, 0}, part, 0, NULL, NULL),
      CL_MEM_COPY_OVERLAP);
   CHECK_CL(clReleaseMemObject(image));
}

/* A fill leaves the bytes between the rows alone, as they are the buffer's. */
static void
check_image_from_buffer(struct test *t)
{
   const size_t pitch =
      2ul * TEST_INFO(clGetDeviceInfo, t->device, CL_DEVICE_IMAGE_PITCH_ALIGNMENT, cl_uint);
   cl_mem buffer = test_buffer(t, 3 * pitch * sizeof(cl_int));
   const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE2D,  2, 3, 0, 0,
                               pitch * sizeof(cl_int), 0, 0, 0, {buffer}};
   cl_mem image = test_image(t, 0, CL_R, CL_SIGNED_INT32, desc, NULL);
   cl_program program = test_build(
      t, "kernel void k(write_only image2d_t i) { write_imagei(i, (int2)(1, 2), (int4)-8); }", "");
   cl_kernel kernel = TEST_KERNEL(program, "k", image);

   CHECK_CL(clEnqueueFillImage(t->queue, image, (cl_int[4]){6}, zero, (size_t[]){2, 3, 1}, 0, NULL,
                               NULL));
   test_run(t, kernel, 1, 1);
   CHECK_EQ(test_read_int(t, buffer, pitch + 1), 6);
   CHECK_EQ(test_read_int(t, buffer, pitch + 2), 0);
   CHECK_EQ(test_read_int(t, buffer, 2 * pitch + 1), -8);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseMemObject, buffer, image);
}

static void
check_refusals(struct test *t)
{
   cl_mem buffer = test_buffer(t, 1024);
   const cl_image_format plain = {CL_RGBA, CL_FLOAT};
   const struct {
      cl_int error;
      unsigned flags;
      cl_image_format format;
      cl_mem_object_type type;
      size_t width, height, row_pitch;
      cl_mem parent;
   } cases[] = {
      {CL_INVALID_VALUE, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, plain, CL_MEM_OBJECT_IMAGE2D, 1, 1,
       0, NULL},
      {CL_INVALID_HOST_PTR, CL_MEM_COPY_HOST_PTR, plain, CL_MEM_OBJECT_IMAGE2D, 1, 1, 0, NULL},
      {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
       0,
       {CL_RGB, CL_FLOAT},
       CL_MEM_OBJECT_IMAGE2D,
       1,
       1,
       0,
       NULL},
      {CL_IMAGE_FORMAT_NOT_SUPPORTED, 0, {CL_RGx, CL_FLOAT}, CL_MEM_OBJECT_IMAGE2D, 1, 1, 0, NULL},
      {CL_IMAGE_FORMAT_NOT_SUPPORTED,
       0,
       {CL_sRGBA, CL_UNORM_INT8},
       CL_MEM_OBJECT_IMAGE2D,
       1,
       1,
       0,
       NULL},
      {CL_INVALID_IMAGE_SIZE, 0, plain, CL_MEM_OBJECT_IMAGE2D, 16385, 1, 0, NULL},
      {CL_INVALID_IMAGE_SIZE, 0, plain, CL_MEM_OBJECT_IMAGE2D, 1, 0, 0, NULL},
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, 0, plain, CL_MEM_OBJECT_IMAGE3D, 2048, 2048, 0, NULL},
      {CL_INVALID_IMAGE_DESCRIPTOR, 0, plain, CL_MEM_OBJECT_IMAGE2D, 1, 1, 256, NULL},
      {CL_INVALID_IMAGE_DESCRIPTOR, 0, plain, CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, 1, 0, NULL},
      {CL_INVALID_IMAGE_SIZE, 0, plain, CL_MEM_OBJECT_IMAGE1D_BUFFER, 65, 1, 0, buffer},
      {CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, 0, plain, CL_MEM_OBJECT_IMAGE2D, 1, 2, 48, buffer},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      const cl_image_desc desc = {
         cases[i].type,    cases[i].width, cases[i].height, 2048, 0, cases[i].row_pitch, 0, 0, 0,
         {cases[i].parent}};
      cl_int error;

      CHECK(!clCreateImage(t->context, cases[i].flags, &cases[i].format, &desc, NULL, &error));
      CHECK_EQ(error, cases[i].error);
   }
   CHECK_CL(clReleaseMemObject(buffer));
}

/* Pitches whose products wrap round, in both kinds of call, and a copy of an image onto itself. */
static void
check_impossible_memory(struct test *t)
{
   const cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
   const size_t wrapping_B = SIZE_MAX / 2 + 1, whole[] = {1, 1, 4};
   cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D, 1, 1, 4, 0, 0, wrapping_B, 0, 0, {NULL}};
   cl_uint texels[4] = {0};
   cl_int error;

   CHECK(!clCreateImage(t->context, CL_MEM_COPY_HOST_PTR, &format, &desc, texels, &error));
   CHECK_EQ(error, CL_INVALID_IMAGE_DESCRIPTOR);
   CHECK(!clCreateImage3D(t->context, CL_MEM_USE_HOST_PTR, &format, 1, 1, 4, 0, wrapping_B, texels,
                          &error));
   CHECK_EQ(error, CL_INVALID_IMAGE_SIZE);
   CHECK(!clCreateImage2D(t->context, CL_MEM_COPY_HOST_PTR, &format, 2, 2, 4, texels, &error));
   CHECK_EQ(error, CL_INVALID_IMAGE_SIZE);

   desc.image_slice_pitch = 0;
   cl_mem image = test_image(t, 0, CL_R, CL_UNSIGNED_INT32, desc, NULL);
   CHECK_EQ(
      clEnqueueReadImage(t->queue, image, true, zero, whole, 0, wrapping_B, texels, 0, NULL, NULL),
      CL_INVALID_VALUE);

   desc.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
   desc.mem_object = test_buffer(t, 8);
   cl_mem view = test_image(t, 0, CL_R, CL_UNSIGNED_INT32, desc, NULL);
   CHECK_EQ(clEnqueueCopyImageToBuffer(t->queue, view, desc.mem_object, zero, (size_t[]){1, 1, 1},
                                       4, 0, NULL, NULL),
            CL_INVALID_MEM_OBJECT);
   TEST_RELEASE(clReleaseMemObject, image, view, desc.mem_object);
}

int
main(void)
{
   struct test t = test_open();

   for (unsigned i = 0; i < 2; i++) {
      const cl_mem_flags flags = i ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;

      check_commands(&t, CL_MEM_OBJECT_IMAGE1D, 1, flags);
      check_commands(&t, CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, flags);
      check_commands(&t, CL_MEM_OBJECT_IMAGE2D, 2, flags);
      check_commands(&t, CL_MEM_OBJECT_IMAGE2D_ARRAY, 3, flags);
      check_commands(&t, CL_MEM_OBJECT_IMAGE3D, 3, flags);
   }
   check_image_from_buffer(&t);
   check_refusals(&t);
   check_impossible_memory(&t);

   test_close(&t);
   return test_pass();
}
