/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Where each kind of memory object lives, and how the host's time grows with their number. */

#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "opencl/opencl.h"

#define INTS   16384
#define SIZE_B (INTS * sizeof(cl_int))

static const char source[] = "kernel void add_one(global int *p) { p[get_global_id(0)]++; }\n"
                             "kernel void add_texel(global int *p, read_only image2d_t i)\n"
                             "{ p[get_global_id(0)] += read_imagei(i, (int2)(0, 0)).x; }\n";

static void
require(bool condition, const char *what)
{
   if (!condition)
      fail("%s failed", what);
}

/* The host clears the buffer through a map, and the kernels then add 1 to each int. */
static void
measure_launches(const char *label, cl_mem buffer, cl_mem image, unsigned num_launches)
{
   void *ints = clEnqueueMapBuffer(opencl_queue(), buffer, CL_TRUE, CL_MAP_WRITE, 0, SIZE_B, 0,
                                   NULL, NULL, NULL);
   require(ints, "a map");
   memset(ints, 0, SIZE_B);
   require(!clEnqueueUnmapMemObject(opencl_queue(), buffer, ints, 0, NULL, NULL), "an unmap");

   /* The first launch may upload things. */
   for (unsigned i = 0; i <= num_launches; i++) {
      if (i == 1)
         device_begin();
      if (image)
         device_launch("add_texel", RANGE(INTS, 64), ARGUMENTS(ARG(buffer), ARG(image)));
      else
         device_launch("add_one", RANGE(INTS, 64), ARGUMENTS(ARG(buffer)));
   }
   device_end(label);
   expect_all(buffer, INTS, num_launches + 1);
}

void
run_placement(unsigned num_launches, unsigned unused)
{
   static _Alignas(4096) cl_int pages[INTS];
   const cl_image_desc desc = {.image_type = CL_MEM_OBJECT_IMAGE2D, 1, 1};

   opencl_build_text("placement", source, "");
   cl_context context = opencl_context();
   void *fine = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, SIZE_B, 0);
   cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR,
                                &(cl_image_format){CL_R, CL_SIGNED_INT32}, &desc, &(int){1}, NULL);
   require(fine && image, "an allocation");

   const struct {
      const char *label;
      cl_mem_flags flags;
      void *host;
      cl_mem image;
   } kinds[] = {
      {"plain", 0, NULL, NULL},
      {"use", CL_MEM_USE_HOST_PTR, pages, NULL},
      {"alloc", CL_MEM_ALLOC_HOST_PTR, NULL, NULL},
      {"image", 0, NULL, image},
      {"fine", CL_MEM_USE_HOST_PTR, fine, NULL},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(kinds); i++) {
      measure_launches(kinds[i].label,
                       clCreateBuffer(context, kinds[i].flags, SIZE_B, kinds[i].host, NULL),
                       kinds[i].image, num_launches);
   }

   /* Memory that the host only fills and hands over needs nothing of the GPU. */
   cl_mem pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, SIZE_B, NULL, NULL);
   device_begin();
   for (unsigned i = 0; i < num_launches; i++) {
      void *ints = clEnqueueMapBuffer(opencl_queue(), pinned, CL_TRUE, CL_MAP_WRITE, 0, SIZE_B, 0,
                                      NULL, NULL, NULL);
      require(ints && !clEnqueueUnmapMemObject(opencl_queue(), pinned, ints, 0, NULL, NULL),
              "a map");
   }
   device_end("only mapped");
}

static double
cpu_time_us(void)
{
   return clock() * 1e6 / CLOCKS_PER_SEC;
}

/* Maps each int of a buffer, and then unmaps them, the oldest first. */
void
run_map_time(unsigned count, unsigned unused)
{
   void **maps = allocate(count, sizeof(*maps));

   opencl_build_text("maps", source, "");
   cl_mem buffer = device_buffer(count * sizeof(cl_int));
   expect_all(buffer, count, 0);

   const double start = cpu_time_us();
   for (unsigned i = 0; i < count; i++) {
      maps[i] = clEnqueueMapBuffer(opencl_queue(), buffer, CL_FALSE, CL_MAP_WRITE,
                                   i * sizeof(cl_int), sizeof(cl_int), 0, NULL, NULL, NULL);
      require(maps[i], "a map");
   }
   opencl_finish();
   for (unsigned i = 0; i < count; i++) {
      *(cl_int *)maps[i] = 1;
      require(!clEnqueueUnmapMemObject(opencl_queue(), buffer, maps[i], 0, NULL, NULL), "an unmap");
   }
   opencl_finish();
   printf("{\"label\": \"maps\", \"us\": %.2f}\n", cpu_time_us() - start);

   expect_all(buffer, count, 1);
   free(maps);
}

/* Allocates and fills small pieces, with a launch after each 100. Then it frees every other one,
 * which leaves the most holes, and then the rest.
 */
void
run_svm_time(unsigned count, unsigned unused)
{
   void **pieces = allocate(count, sizeof(*pieces));

   opencl_build_text("svm", source, "");
   cl_mem buffer = device_buffer(sizeof(cl_int));
   device_launch("add_one", RANGE(1, 1), ARGUMENTS(ARG(buffer)));
   opencl_finish();

   const double start = cpu_time_us();
   for (unsigned i = 0; i < count; i++) {
      pieces[i] = clSVMAlloc(opencl_context(), 0, 64, 0);
      require(
         !clEnqueueSVMMemFill(opencl_queue(), pieces[i], &i, sizeof(i), sizeof(i), 0, NULL, NULL),
         "filling an allocation");
      if (i % 100 == 99)
         device_launch("add_one", RANGE(1, 1), ARGUMENTS(ARG(buffer)));
   }
   opencl_finish();
   for (unsigned first = 0; first < 2; first++) {
      for (unsigned i = first; i < count; i += 2)
         clSVMFree(opencl_context(), pieces[i]);
   }
   printf("{\"label\": \"svm\", \"us\": %.2f}\n", cpu_time_us() - start);

   expect_all(buffer, 1, 1 + count / 100);
   free(pieces);
}
