/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What launches from the host pay for the bound on a job's time, and what strided copies take. */

#include "host_queue.h"

#include "opencl/opencl.h"

#define WIDTH 64

/* This is OpenCL C 1.x, so that stock Clover builds it too. Each kernel adds 1 to each int. */
static const char source[] =
   "kernel void plain(global int *p) { p[get_global_id(0)]++; }\n"
   "int sum(global const int *zeros, uint steps) {\n"
   "   int total = 1;\n"
   "   for (uint i = 0; i < steps; i++) total += zeros[i + get_local_id(0)];\n"
   "   return total;\n"
   "}\n"
   "kernel void loop(global int *p, global const int *zeros, uint steps) {\n"
   "   p[get_global_id(0)] += sum(zeros, steps);\n"
   "}\n"
   "kernel void shared(global int *p, global const int *zeros, uint steps) {\n"
   "   local int sums[64];\n"
   "   sums[get_local_id(0)] = sum(zeros, steps);\n"
   "   barrier(CLK_LOCAL_MEM_FENCE);\n"
   "   p[get_global_id(0)] += sums[63 - get_local_id(0)];\n"
   "}\n";

/* The first round lets the driver time each kernel. */
static void
measure_kernels(unsigned num_launches, unsigned num_groups, unsigned steps)
{
   static const char *const names[] = {"plain", "loop", "shared"};
   const size_t items = (size_t)num_groups * WIDTH;

   opencl_build_text("host queue", source, "");
   device_memory data = device_buffer(items * sizeof(int));
   device_memory zeros = device_buffer((steps + WIDTH) * sizeof(int));

   for (unsigned round = 0; round < 2; round++) {
      for (unsigned k = 0; k < ARRAY_SIZE(names); k++) {
         if (round)
            device_begin();
         for (unsigned i = 0; i < num_launches; i++) {
            device_launch(names[k], RANGE(items, WIDTH),
                          k ? ARGUMENTS(ARG(data), ARG(zeros), ARG(steps)) : ARGUMENTS(ARG(data)));
         }
         if (round)
            device_end(names[k]);
      }
   }
   expect_all(data, items, 2 * ARRAY_SIZE(names) * num_launches);
}

void
run_short_launches(unsigned count, unsigned unused)
{
   measure_kernels(count, 1, 4);
}

void
run_clock_cost(unsigned num_groups, unsigned steps)
{
   measure_kernels(1, num_groups, steps);
}

/* Takes a face of a cube of ints, whose rows are one int each, and then puts a picture whose rows
 * are adjacent into an image whose rows are padded.
 */
void
run_strided(unsigned size, unsigned unused)
{
   const size_t zeros[3] = {0}, area = (size_t)size * size, row_B = size * sizeof(int);
   const size_t face[] = {sizeof(int), size, size}, picture[] = {size + 1, size, 1};
   const cl_image_desc desc = {
      .image_type = CL_MEM_OBJECT_IMAGE2D,
      .image_width = picture[0],
      .image_height = picture[1],
   };

   opencl_build("ordinary", "");
   cl_command_queue queue = opencl_queue();
   cl_mem cube = device_buffer(area * row_B), flat = device_buffer(area * sizeof(int));
   cl_mem image = clCreateImage(opencl_context(), 0, &(cl_image_format){CL_R, CL_SIGNED_INT32},
                                &desc, NULL, NULL);

   device_fill(cube, 1, area * row_B);
   device_begin();
   if (clEnqueueCopyBufferRect(queue, cube, flat, zeros, zeros, face, row_B, size * row_B, 0, 0, 0,
                               NULL, NULL))
      fail("the copy of a face failed");
   device_end("face");
   expect_all(flat, area, 0x01010101);

   device_fill(cube, 2, area * row_B);
   device_begin();
   if (clEnqueueCopyBufferToImage(queue, cube, image, 0, zeros, picture, 0, NULL, NULL) ||
       clEnqueueCopyImageToBuffer(queue, image, flat, zeros, (size_t[]){size, size, 1}, 0, 0, NULL,
                                  NULL))
      fail("the copy of a picture failed");
   device_end("picture");
   expect_all(flat, area, 0x02020202);
}
