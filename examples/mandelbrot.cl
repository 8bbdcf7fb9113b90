/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The Mandelbrot set by recursive subdivision (the Mariani-Silver algorithm).
 * If a tile's whole border takes the same number of iterations to escape, then
 * so does its inside. If not, the tile enqueues a kernel for its four quarters.
 */

#define GROUP_SIZE 64
#define MIXED      (-1)

/* Coordinates have 28 bits of fraction, so every machine draws the same picture. */
#define FRACTION_BITS 28

struct view {
   int left, top, step; /* in the complex plane */
   int width;           /* in pixels */
   int max_dwell;
   int min_tile;
};

struct tile {
   int x, y, size;
   int dwell; /* of all its pixels, or MIXED */
};

struct pixel {
   ushort dwell;
   ushort tile_size;
};

int
dwell_at(struct view view, int x, int y)
{
   const int c_re = view.left + x * view.step, c_im = view.top - y * view.step;
   int re = c_re, im = c_im, dwell = 0;

   for (; dwell < view.max_dwell; dwell++) {
      const long re2 = (long)re * re, im2 = (long)im * im;
      if (re2 + im2 > 4L << 2 * FRACTION_BITS)
         break;

      im = ((long)re * im >> (FRACTION_BITS - 1)) + c_im;
      re = ((re2 - im2) >> FRACTION_BITS) + c_re;
   }
   return dwell;
}

/* The work-group walks round the tile together. */
int
border_dwell(struct view view, struct tile tile)
{
   const int last = tile.size - 1;
   int least = INT_MAX, most = 0;

   for (int i = get_local_id(0); i < 4 * tile.size; i += GROUP_SIZE) {
      const int along = i / 4, across = i & 1 ? last : 0;
      const int dwell =
         dwell_at(view, tile.x + (i & 2 ? along : across), tile.y + (i & 2 ? across : along));

      least = min(least, dwell);
      most = max(most, dwell);
   }

   least = work_group_reduce_min(least);
   return least == work_group_reduce_max(most) ? least : MIXED;
}

/* Each work-group takes one tile of a grid whose corner is at x, y. */
void
examine(struct view view, int x, int y, int size, write_only pipe struct tile finished,
        global int *children)
{
   struct tile tile = {x + get_group_id(0) * size, y + get_group_id(1) * size, size, MIXED};

   tile.dwell = border_dwell(view, tile);
   if (get_local_id(0) != 0)
      return;

   if (tile.dwell == MIXED && size > view.min_tile) {
      const size_t global_size[] = {2 * GROUP_SIZE, 2}, local_size[] = {GROUP_SIZE, 1};
      void (^quarters)(void) = ^{ examine(view, tile.x, tile.y, size / 2, finished, children); };

      if (enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT,
                         ndrange_2D(global_size, local_size), quarters) == CLK_SUCCESS) {
         atomic_inc(children);
         return;
      }
   }

   write_pipe(finished, &tile);
}

kernel void
subdivide(struct view view, int size, write_only pipe struct tile finished, global int *children)
{
   examine(view, 0, 0, size, finished, children);
}

/* Each work-group takes tiles from the pipe until it is empty. */
kernel void
paint(struct view view, read_only pipe struct tile finished, global struct pixel *image)
{
   local struct tile next;

   for (;;) {
      if (get_local_id(0) == 0 && read_pipe(finished, &next) != 0)
         next.size = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      const struct tile tile = next;
      barrier(CLK_LOCAL_MEM_FENCE);

      if (tile.size == 0)
         return;

      for (int i = get_local_id(0); i < tile.size * tile.size; i += GROUP_SIZE) {
         const int x = tile.x + i % tile.size, y = tile.y + i / tile.size;
         const int dwell = tile.dwell == MIXED ? dwell_at(view, x, y) : tile.dwell;

         image[y * view.width + x] = (struct pixel){dwell, tile.size};
      }
   }
}
