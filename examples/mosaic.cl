/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns a picture into a mosaic whose tiles are small where the picture has detail. A work-group
 * samples its tile. If the colours vary little, it enqueues a kernel that paints the tile with
 * their mean. If not, it enqueues a kernel for the four quarters.
 */

#define GROUP_SIZE 64
#define MIN_TILE   4

constant sampler_t blend =
   CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

struct totals {
   atomic_int tiles, failures;
};

float4
group_sum(float4 value)
{
   return (float4)(work_group_reduce_add(value.x), work_group_reduce_add(value.y),
                   work_group_reduce_add(value.z), work_group_reduce_add(value.w));
}

/* Returns the tile's mean colour, and gives the variance round it. */
float4
measure(read_only image2d_t picture, int2 corner, int size, float *variance)
{
   const int side = size / 2, count = side * side;
   float4 sum = 0;
   float squares = 0;

   /* At a point where four texels meet, the sampler returns their mean. */
   for (int i = get_local_id(0); i < count; i += GROUP_SIZE) {
      const int2 point = corner + 2 * (int2)(i % side, i / side) + 1;
      const float4 colour = read_imagef(picture, blend, convert_float2(point));

      sum += colour;
      squares += dot(colour, colour);
   }

   const float4 mean = group_sum(sum) / (float)count;
   *variance = work_group_reduce_add(squares) / (float)count - dot(mean, mean);
   return mean;
}

void
paint(write_only image2d_t result, int2 corner, float4 colour)
{
   const int2 at = (int2)(get_global_id(0), get_global_id(1));
   const float shade = at.x && at.y ? 1.0f : 0.8f;

   write_imagef(result, corner + at, (float4)(shade * colour.xyz, colour.w));
}

/* Each work-group has one tile of a grid that starts at `origin`. */
kernel void
split(read_only image2d_t picture, write_only image2d_t result, int2 origin, int size,
      float tolerance, global struct totals *totals)
{
   const int2 corner = origin + size * (int2)(get_group_id(0), get_group_id(1));
   const int2 inside = min(get_image_dim(picture) - corner, size);
   if (inside.x <= 0 || inside.y <= 0)
      return;

   float variance;
   const float4 mean = measure(picture, corner, size, &variance);
   if (get_local_id(0) != 0)
      return;

   /* A large tile is more of an eyesore, so it is allowed less variance. */
   int status;
   if (size > MIN_TILE && variance * (float)size > tolerance * tolerance) {
      const size_t global_size[] = {2 * GROUP_SIZE, 2}, local_size[] = {GROUP_SIZE, 1};

      status = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT,
                              ndrange_2D(global_size, local_size),
                              ^{ split(picture, result, corner, size / 2, tolerance, totals); });
   } else {
      const size_t pixels[] = {inside.x, inside.y};

      status = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(pixels),
                              ^{ paint(result, corner, mean); });
      atomic_fetch_add(&totals->tiles, 1);
   }
   if (status != CLK_SUCCESS)
      atomic_fetch_add(&totals->failures, 1);
}
