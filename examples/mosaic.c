/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: devenq-mosaic PICTURE.png RESULT.png [TOLERANCE]
 *
 * Makes a mosaic of a picture, with kernels that sample an image and enqueue kernels where it has
 * detail (see mosaic.cl). It is plain OpenCL: cc mosaic.c -lOpenCL -lpng
 */

#define CL_TARGET_OPENCL_VERSION 200

#include <png.h>
#include <string.h>

#include "example.h"

const char example_name[] = "devenq-mosaic";

extern const char kernels[];
__asm__(".pushsection .rodata; kernels: .incbin \"mosaic.cl\"; .byte 0; .popsection");

#define FIRST_TILE 64

/* Every device with device queues takes images of this size. */
#define MAX_SIDE 16384

/* A launch paints at most this square, so that its tiles fit the queue whatever the picture. */
#define PATCH_TILES 4
#define PATCH       (PATCH_TILES * FIRST_TILE)
#define QUEUE_SIZE  (1 << 20)

/* As in mosaic.cl. */
struct totals {
   cl_int tiles, failures;
};

static bool
has_room(cl_device_id device)
{
   cl_bool images = CL_FALSE;
   cl_uint size = 0;

   clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof(images), &images, NULL);
   clGetDeviceInfo(device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, sizeof(size), &size, NULL);
   return images && size >= QUEUE_SIZE;
}

static cl_mem
create_image(cl_context context, cl_mem_flags flags, const png_image *png, void *pixels)
{
   const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
   const cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE2D,
      .image_width = png->width,
      .image_height = png->height,
   };
   cl_int error;
   cl_mem image = clCreateImage(context, flags, &format, &shape, pixels, &error);

   check(error, "create an image");
   return image;
}

/* Replaces the pixels with the mosaic's. */
static struct totals
make_mosaic(const png_image *png, void *pixels, cl_float tolerance)
{
   cl_device_id device = find_device(has_room, "images and a device queue of 1 MiB");
   struct totals totals = {0};
   const cl_int first_tile = FIRST_TILE;
   cl_int error;

   const struct queues queues = create_queues(device, QUEUE_SIZE);
   cl_context context = queues.context;
   cl_command_queue queue = queues.host;
   cl_mem picture = create_image(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, png, pixels);
   cl_mem result = create_image(context, CL_MEM_WRITE_ONLY, png, NULL);
   cl_mem counters = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(totals), &totals, &error);
   check(error, "create the counters");
   cl_program program = build_program(context, device, kernels);

   for (cl_int2 at = {{0, 0}}; at.y < (cl_int)png->height; at.y += PATCH) {
      for (at.x = 0; at.x < (cl_int)png->width; at.x += PATCH) {
         launch(queue, program, "split", PATCH_TILES, PATCH_TILES,
                ARGUMENTS(ARG(picture), ARG(result), ARG(at), ARG(first_tile), ARG(tolerance),
                          ARG(counters)));
      }
   }

   const size_t origin[3] = {0}, region[] = {png->width, png->height, 1};
   check(clEnqueueReadImage(queue, result, CL_TRUE, origin, region, 0, 0, pixels, 0, NULL, NULL),
         "read the result");
   check(clEnqueueReadBuffer(queue, counters, CL_TRUE, 0, sizeof(totals), &totals, 0, NULL, NULL),
         "read the counters");

   clReleaseProgram(program);
   clReleaseMemObject(counters);
   clReleaseMemObject(result);
   clReleaseMemObject(picture);
   release_queues(queues);
   return totals;
}

static void
require(bool holds, const char *path, const char *problem)
{
   if (!holds) {
      fprintf(stderr, "%s: %s: %s\n", example_name, path, problem);
      exit(EXIT_FAILURE);
   }
}

int
main(int argc, char **argv)
{
   char *end = NULL;
   const float tolerance = argc == 4 ? strtof(argv[3], &end) : 0.4f;

   if (argc < 3 || argc > 4 || (argc == 4 && (*end || end == argv[3])) || !(tolerance >= 0)) {
      const bool asked = argc == 2 && !strcmp(argv[1], "--help");
      fputs("usage: devenq-mosaic PICTURE.png RESULT.png [TOLERANCE]\n", asked ? stdout : stderr);
      return asked ? EXIT_SUCCESS : EXIT_FAILURE;
   }

   png_image png = {.version = PNG_IMAGE_VERSION};
   require(png_image_begin_read_from_file(&png, argv[1]), argv[1], png.message);
   require(png.width <= MAX_SIDE && png.height <= MAX_SIDE, argv[1],
           "a side has over 16384 pixels");

   /* Without this flag, libpng takes 16 bits to mean linear light. */
   png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
   png.format = PNG_FORMAT_RGBA;
   void *pixels = malloc(PNG_IMAGE_SIZE(png));
   require(pixels, argv[1], "out of memory");
   require(png_image_finish_read(&png, NULL, pixels, 0, NULL), argv[1], png.message);

   const struct totals totals = make_mosaic(&png, pixels, tolerance);
   require(!totals.failures, argv[1], "the device could not enqueue every tile");
   require(png_image_write_to_file(&png, argv[2], false, pixels, 0, NULL), argv[2], png.message);

   printf("The device chose %d tiles for %u x %u pixels. Wrote %s\n", totals.tiles, png.width,
          png.height, argv[2]);
   free(pixels);
   return EXIT_SUCCESS;
}
