/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A copy or a fill takes one dispatch, however many rows it has. Here there are seven. */

//! stats dispatches <= 7

#include <stdint.h>

#include "test.h"

static const size_t zeros[3];

static void
check_face_of_grid(struct test *t)
{
   enum {
      N = 48
   };
   static cl_int grid[N][N][N], face[N][N];

   for (int i = 0; i < N * N * N; i++)
      grid[i / N / N][i / N % N][i % N] = i;

   cl_mem buffer = clCreateBuffer(t->context, 0, sizeof(grid), NULL, NULL);
   CHECK_CL(clEnqueueWriteBuffer(t->queue, buffer, CL_FALSE, 0, sizeof(grid), grid, 0, NULL, NULL));
   CHECK_CL(clEnqueueReadBufferRect(t->queue, buffer, CL_TRUE, (size_t[]){5 * sizeof(cl_int), 0, 0},
                                    zeros, (size_t[]){sizeof(cl_int), N, N}, sizeof(grid[0][0]),
                                    sizeof(grid[0]), 0, 0, face, 0, NULL, NULL));
   for (int i = 0; i < N * N; i++)
      CHECK_EQ(face[i / N][i % N], i * N + 5);
   CHECK_CL(clReleaseMemObject(buffer));
}

/* The image's rows are padded, and the buffer's start at every alignment. */
static void
check_picture(struct test *t)
{
   enum {
      WIDTH = 333,
      HEIGHT = 500,
      LEFT = 7,
      TOP = 3,
      COLUMNS = 101,
      ROWS = 400
   };
   static uint8_t picture[HEIGHT][WIDTH], back[HEIGHT][WIDTH];
   const size_t all[] = {WIDTH, HEIGHT, 1};
   const cl_image_desc desc = {
      .image_type = CL_MEM_OBJECT_IMAGE2D,
      .image_width = WIDTH,
      .image_height = HEIGHT,
   };

   for (int i = 0; i < WIDTH * HEIGHT; i++)
      picture[i / WIDTH][i % WIDTH] = i % 251;

   cl_mem image = test_image(t, 0, CL_R, CL_UNSIGNED_INT8, desc, NULL);
   cl_mem buffer = clCreateBuffer(t->context, 0, sizeof(picture), NULL, NULL);
   CHECK_CL(
      clEnqueueWriteBuffer(t->queue, buffer, CL_FALSE, 0, sizeof(picture), picture, 0, NULL, NULL));
   CHECK_CL(clEnqueueCopyBufferToImage(t->queue, buffer, image, 0, zeros, all, 0, NULL, NULL));
   CHECK_CL(clEnqueueFillImage(t->queue, image, (cl_uint[4]){255}, (size_t[]){LEFT, TOP, 0},
                               (size_t[]){COLUMNS, ROWS, 1}, 0, NULL, NULL));
   CHECK_CL(clEnqueueReadImage(t->queue, image, CL_TRUE, zeros, all, 0, 0, back, 0, NULL, NULL));

   for (int y = TOP; y < TOP + ROWS; y++)
      memset(&picture[y][LEFT], 255, COLUMNS);
   CHECK(!memcmp(back, picture, sizeof(picture)));
   TEST_RELEASE(clReleaseMemObject, image, buffer);
}

int
main(void)
{
   struct test t = test_open();

   check_face_of_grid(&t);
   check_picture(&t);

   test_close(&t);
   return test_pass();
}
