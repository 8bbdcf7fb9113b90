/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of kernels/demo.cl. */

#include <string.h>

#include "workloads.h"

#define ONE (1 << 28)

static struct range
first_tiles(const struct demo *d)
{
   return (struct range){d->view.width / FIRST_TILE * WIDTH, WIDTH, d->height / FIRST_TILE};
}

static void
paint(const struct demo *d)
{
   device_launch("paint", RANGE(2 * d->view.width * WIDTH, WIDTH),
                 ARGUMENTS(ARG(d->view), ARG(d->tiles), ARG(d->image)));
}

static void
draw_by_children(const struct demo *d)
{
   const int size = FIRST_TILE;

   device_launch("subdivide", first_tiles(d),
                 ARGUMENTS(ARG(d->view), ARG(size), ARG(d->tiles), ARG(d->num_split)));
   paint(d);
}

static void
draw_from_host(const struct demo *d)
{
   struct range range = first_tiles(d);

   for (int size = FIRST_TILE, begin = -1, end = 0; range.items; size /= 2) {
      device_launch("subdivide_level", range,
                    ARGUMENTS(ARG(d->view), ARG(size), ARG(d->tiles), ARG(d->num_split),
                              ARG(d->split), ARG(begin)));
      begin = end;
      if (size > MIN_TILE)
         device_read(d->num_split, &end, sizeof(end));
      range = (struct range){2 * (end - begin) * WIDTH, WIDTH, 2};
   }
   paint(d);
}

static void
draw_every_pixel(const struct demo *d)
{
   device_launch("every_pixel", (struct range){d->view.width, WIDTH, d->height},
                 ARGUMENTS(ARG(d->view), ARG(d->image)));
}

static struct pixel *
measure(const struct demo *d, void (*draw)(const struct demo *), const char *label)
{
   struct pixel *image = allocate(1, d->image_B);

   device_fill(d->image, 0, d->image_B);
   device_fill(d->num_split, 0, sizeof(int));
   device_begin();
   draw(d);
   device_end(label);
   device_read(d->image, image, d->image_B);
   return image;
}

/* Subdivision guesses the inside of a tile, but its top row is exact. */
static void
check(const struct demo *d, const struct pixel *image, const struct pixel *exact)
{
   for (size_t i = 0; i < d->image_B / sizeof(*image); i++) {
      if (!image[i].tile_size ||
          (i / d->view.width % image[i].tile_size == 0 && image[i].dwell != exact[i].dwell))
         fail("pixel %zu is wrong", i);
   }
}

void
measure_demo(unsigned width, unsigned max_dwell, void (*draw)(const struct demo *))
{
   if (width % (4 * FIRST_TILE) || !max_dwell)
      fail("the demo needs a width that is a multiple of %d, and a dwell", 4 * FIRST_TILE);

   const unsigned height = width / 4 * 3, max_tiles = width / MIN_TILE * (height / MIN_TILE);

   device_open("demo", max_tiles / 2 < 1 << 19 ? max_tiles / 2 : 1 << 19);
   const struct demo d = {
      .view = {-2.2 * ONE, 1.2 * ONE, 3.2 / width * ONE, width, max_dwell, MIN_TILE},
      .height = height,
      .image_B = sizeof(struct pixel) * width * height,
      .tiles = device_pipe(4 * sizeof(int), max_tiles),
      .image = device_buffer(sizeof(struct pixel) * width * height),
      .num_split = device_buffer(sizeof(int)),
      .split = device_buffer(max_tiles * sizeof(int)),
   };

   for (unsigned run = 0; run < device_runs; run++) {
      struct pixel *by_children = measure(&d, draw, "device");
      struct pixel *from_host = measure(&d, draw_from_host, "host");
      struct pixel *exact = measure(&d, draw_every_pixel, "every pixel");

      check(&d, by_children, exact);
      if (memcmp(by_children, from_host, d.image_B) != 0)
         fail("the two subdivisions differ");

      free(by_children);
      free(from_host);
      free(exact);
   }
}

void
run_demo(unsigned width, unsigned max_dwell)
{
   measure_demo(width, max_dwell, draw_by_children);
}
