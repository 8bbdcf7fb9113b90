/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Ten local arguments of odd sizes are aligned and apart, and leave the captures
 * alone. Children of one block may ask for different amounts.
 */

//! also unoptimised
//! no-spirv O2

//! queue default 16384
//! launch ten 1 1
//! expect 0 : 1..10 77 0
//! clear
//! launch varying 8 8
//! expect 0 x8 : 128

#define L local void *

constant uint sizes[] = {1, 2, 3, 128, 5, 8, 17, 32, 1000, 4};

kernel void
ten(global int *out)
{
   const long8 captured = 77 + out[11];
   void (^child)(L, L, L, L, L, L, L, L, L, L) =
      ^(L a, L b, L c, L d, L e, L f, L g, L h, L i, L j) {
         local char *areas[] = {a, b, c, d, e, f, g, h, i, j};

         for (uint n = 0; n < 10; n++) {
            for (uint at = 0; at < sizes[n]; at++)
               areas[n][at] = n + 1;
         }
         for (uint n = 0; n < 10; n++)
            out[n] = areas[n][0] == areas[n][sizes[n] - 1] ? areas[n][0] : -1;
         out[10] = captured.s7;
         out[11] = (size_t)b % 2 + (size_t)d % 128 + (size_t)f % 8 + (size_t)h % 32 + (size_t)j % 4;
      };

   TASK(child, 1u, 2u, 3u, 128u, 5u, 8u, 17u, 32u, 1000u, 4u);
}

kernel void
varying(global int *out)
{
   const uint id = get_global_id(0), count = 64 + 1000 * id;
   void (^child)(L, L) = ^(L a, L b) {
      local int *first = a, *second = b;

      for (uint i = get_local_id(0); i < count; i += 64) {
         first[i] = i;
         second[i] = -i;
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      const int i = count - 1 - get_local_id(0);
      if (first[i] == i && second[i] == -i)
         atomic_inc(&out[id]);
   };

   ENQUEUE(ndrange_1D(128, 64), child, 4 * count, 4 * count);
}
