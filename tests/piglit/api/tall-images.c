/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Whole rows of an image go with their padding. One by one, a submission has room for about a
 * thousand, so these would take over a hundred.
 */

//! stats submissions <= 30

#include "test.h"

static void
check_round_trip(struct test *t, size_t width, size_t height, size_t layers)
{
   const size_t zero[3] = {0}, whole[] = {width, height, layers}, pitch = width + 3;
   const size_t rows = height * layers;
   const cl_image_desc desc = {
      .image_type = CL_MEM_OBJECT_IMAGE2D_ARRAY,
      .image_width = width,
      .image_height = height,
      .image_array_size = layers,
   };
   cl_mem first = test_image(t, 0, CL_R, CL_UNSIGNED_INT32, desc, NULL);
   cl_mem second = test_image(t, 0, CL_R, CL_UNSIGNED_INT32, desc, NULL);
   cl_uint *packed = calloc(rows, width * sizeof(cl_uint));
   cl_uint *spaced = calloc(rows, pitch * sizeof(cl_uint));

   CHECK(packed && spaced);
   for (size_t i = 0; i < rows * width; i++)
      packed[i] = i + 1;

   CHECK_CL(clEnqueueWriteImage(t->queue, first, false, zero, whole, 0, 0, packed, 0, NULL, NULL));
   CHECK_CL(clEnqueueCopyImage(t->queue, first, second, zero, zero, whole, 0, NULL, NULL));
   CHECK_CL(clEnqueueReadImage(t->queue, second, true, zero, whole, pitch * sizeof(cl_uint), 0,
                               spaced, 0, NULL, NULL));

   /* The application's own padding stays as it was. */
   for (size_t y = 0; y < rows; y++) {
      for (size_t x = 0; x < pitch; x++)
         CHECK_EQ(spaced[y * pitch + x], x < width ? y * width + x + 1 : 0);
   }

   TEST_RELEASE(clReleaseMemObject, first, second);
   free(packed);
   free(spaced);
}

int
main(void)
{
   struct test t = test_open();

   check_round_trip(&t, 1, 16383, 2);

   /* The driver stages 32 MiB at a time. That ends in the middle of a row. */
   check_round_trip(&t, 130, 16000, 3);

   test_close(&t);
   return test_pass();
}
