/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The demo, and two other ways to draw its picture. */

#include "../../examples/mandelbrot.cl"

/* One level of the subdivision, for the host to launch. It is as `examine`, but
 * with lists of the tiles to quarter: it reads from `begin` on, and appends.
 */
kernel void
subdivide_level(struct view view, int size, write_only pipe struct tile finished,
                global int *num_split, global int2 *split, int begin)
{
   const int2 corner = begin < 0 ? 0 : split[begin + get_group_id(0) / 2];
   const int column = begin < 0 ? get_group_id(0) : get_group_id(0) % 2;
   struct tile tile = {corner.x + column * size, corner.y + get_group_id(1) * size, size, MIXED};

   tile.dwell = border_dwell(view, tile);
   if (get_local_id(0) != 0)
      return;

   if (tile.dwell == MIXED && size > view.min_tile)
      split[atomic_inc(num_split)] = (int2)(tile.x, tile.y);
   else
      write_pipe(finished, &tile);
}

kernel void
every_pixel(struct view view, global struct pixel *image)
{
   const int x = get_global_id(0), y = get_global_id(1);

   image[y * view.width + x] = (struct pixel){dwell_at(view, x, y), 1};
}
