/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: devenq-mandelbrot [PICTURE.png]
 *
 * Draws the Mandelbrot set with kernels that enqueue kernels and send their
 * finished tiles down a pipe (see mandelbrot.cl), and checks the result on the CPU.
 * It is plain OpenCL: cc mandelbrot.c -lOpenCL -lpng -lm
 */

#define CL_TARGET_OPENCL_VERSION 200

#include <math.h>
#include <png.h>
#include <string.h>

#include "example.h"

const char example_name[] = "devenq-mandelbrot";

extern const char kernels[];
__asm__(".pushsection .rodata; kernels: .incbin \"mandelbrot.cl\"; .byte 0; .popsection");

#define WIDTH      1024
#define HEIGHT     768
#define FIRST_TILE 128
#define MIN_TILE   8
#define MAX_TILES  (WIDTH / MIN_TILE * (HEIGHT / MIN_TILE))

/* These three are as in mandelbrot.cl. */
#define FRACTION_BITS 28

static const struct view {
   cl_int left, top, step, width, max_dwell, min_tile;
} view = {
   .left = -2.2 * (1 << FRACTION_BITS),
   .top = 1.2 * (1 << FRACTION_BITS),
   .step = 3.2 / WIDTH * (1 << FRACTION_BITS),
   .width = WIDTH,
   .max_dwell = 200,
   .min_tile = MIN_TILE,
};

struct pixel {
   cl_ushort dwell, tile_size;
};

struct drawing {
   struct pixel pixels[HEIGHT][WIDTH];
   cl_int children;
};

static void
draw_on_device(cl_device_id device, struct drawing *drawing)
{
   const cl_int first_tile = FIRST_TILE;
   cl_int error;

   const struct queues queues = create_queues(device, 256 * 1024);
   cl_context context = queues.context;
   cl_command_queue queue = queues.host;
   cl_mem tiles = clCreatePipe(context, 0, 4 * sizeof(cl_int), MAX_TILES, NULL, &error);
   check(error, "create a pipe");
   cl_mem image = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(drawing->pixels), NULL, &error);
   check(error, "create the image");
   cl_mem children =
      clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(cl_int), &drawing->children, &error);
   check(error, "create the counter");
   cl_program program = build_program(context, device, kernels);

   /* The second kernel starts when the first and all its descendants have finished. */
   launch(queue, program, "subdivide", WIDTH / FIRST_TILE, HEIGHT / FIRST_TILE,
          ARGUMENTS(ARG(view), ARG(first_tile), ARG(tiles), ARG(children)));
   launch(queue, program, "paint", 256, 1, ARGUMENTS(ARG(view), ARG(tiles), ARG(image)));

   check(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, sizeof(drawing->pixels), drawing->pixels, 0,
                             NULL, NULL),
         "read the image");
   check(clEnqueueReadBuffer(queue, children, CL_TRUE, 0, sizeof(cl_int), &drawing->children, 0,
                             NULL, NULL),
         "read the counter");

   clReleaseProgram(program);
   clReleaseMemObject(children);
   clReleaseMemObject(image);
   clReleaseMemObject(tiles);
   release_queues(queues);
}

static int
dwell_at(int x, int y)
{
   const int64_t c_re = view.left + x * view.step, c_im = view.top - y * view.step;
   int64_t re = c_re, im = c_im;
   int dwell = 0;

   while (dwell < view.max_dwell && re * re + im * im <= INT64_C(4) << 2 * FRACTION_BITS) {
      const int64_t next_re = ((re * re - im * im) >> FRACTION_BITS) + c_re;

      im = (2 * re * im >> FRACTION_BITS) + c_im;
      re = next_re;
      dwell++;
   }
   return dwell;
}

static void
draw_on_cpu(struct drawing *drawing, int x, int y, int size)
{
   const int corner = dwell_at(x, y), last = size - 1, half = size / 2;
   bool uniform = true;

   for (int i = 0; i < size && uniform; i++) {
      uniform = dwell_at(x + i, y) == corner && dwell_at(x + i, y + last) == corner &&
                dwell_at(x, y + i) == corner && dwell_at(x + last, y + i) == corner;
   }

   if (!uniform && size > MIN_TILE) {
      drawing->children++;
      for (int i = 0; i < 4; i++)
         draw_on_cpu(drawing, x + i % 2 * half, y + i / 2 * half, half);
      return;
   }

   for (int row = y; row < y + size; row++) {
      for (int col = x; col < x + size; col++)
         drawing->pixels[row][col] = (struct pixel){uniform ? corner : dwell_at(col, row), size};
   }
}

/* Night blue far from the set, through to gold at its edge. Tiles are outlined. */
static void
shade(struct pixel pixel, int x, int y, png_byte rgb[3])
{
   static const float stops[][3] = {
      {8, 12, 44}, {22, 52, 130}, {40, 150, 205}, {235, 245, 235}, {255, 175, 30}, {190, 50, 20},
   };
   static const float inside[3] = {6, 6, 14}, outline[3] = {170, 215, 255};

   const float t = 5 * logf(1 + pixel.dwell / 3.0f) / logf(1 + view.max_dwell / 3.0f);
   const int stop = t;
   const bool on_edge = x % pixel.tile_size == 0 || y % pixel.tile_size == 0;
   const float line = on_edge ? 0.11f * log2f(pixel.tile_size) - 0.18f : 0;

   for (int c = 0; c < 3; c++) {
      const float fill = pixel.dwell >= view.max_dwell
                            ? inside[c]
                            : stops[stop][c] + (t - stop) * (stops[stop + 1][c] - stops[stop][c]);
      rgb[c] = fill + line * (outline[c] - fill);
   }
}

static void
write_picture(const struct drawing *drawing, const char *path)
{
   static png_byte rgb[HEIGHT][WIDTH][3];
   png_image png = {
      .version = PNG_IMAGE_VERSION,
      .width = WIDTH,
      .height = HEIGHT,
      .format = PNG_FORMAT_RGB,
   };

   for (int y = 0; y < HEIGHT; y++) {
      for (int x = 0; x < WIDTH; x++)
         shade(drawing->pixels[y][x], x, y, rgb[y][x]);
   }

   if (!png_image_write_to_file(&png, path, false, rgb, 0, NULL)) {
      fprintf(stderr, "devenq-mandelbrot: cannot write %s: %s\n", path, png.message);
      exit(EXIT_FAILURE);
   }
}

int
main(int argc, char **argv)
{
   static struct drawing gpu, cpu;
   const char *path = argc > 1 ? argv[1] : "mandelbrot.png";
   char name[256];

   if (argc > 2 || path[0] == '-') {
      const bool asked = !strcmp(path, "--help");
      fputs("usage: devenq-mandelbrot [PICTURE.png]\n", asked ? stdout : stderr);
      return asked ? EXIT_SUCCESS : EXIT_FAILURE;
   }

   cl_device_id device = find_device(NULL, "device queues");
   check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(name), name, NULL), "name the device");
   printf("Device: %s\n", name);

   draw_on_device(device, &gpu);
   for (int y = 0; y < HEIGHT; y += FIRST_TILE) {
      for (int x = 0; x < WIDTH; x += FIRST_TILE)
         draw_on_cpu(&cpu, x, y, FIRST_TILE);
   }

   printf("The device launched %d children from one host launch.\n", gpu.children);
   if (memcmp(&gpu, &cpu, sizeof(gpu)) != 0) {
      fprintf(stderr,
              "devenq-mandelbrot: the result differs from the CPU's, which has %d children\n",
              cpu.children);
      return EXIT_FAILURE;
   }

   write_picture(&gpu, path);
   printf("All %d pixels match the CPU's. Wrote %s\n", WIDTH * HEIGHT, path);
   return EXIT_SUCCESS;
}
