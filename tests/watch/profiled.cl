/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A program whose work is known, for a profile. */

//! queue default 65536
//! launch parent 64 64
//! launch parent 64 64
//! expect 0 : 128 2

kernel void
parent(global int *out)
{
   uint hash = get_global_id(0);

   if (get_local_id(0) % 4 == 0) {
#pragma nounroll
      for (int i = 0; i < 1000; i++)
         hash = (hash * 31 + (hash >> 7)) * (hash ^ 9) + (hash << 3); /* hottest */
   }
   out[64 + get_global_id(0)] = hash;

   TASK(^{ atomic_inc(out); }); /* packed */
   if (get_local_id(0) == 0) {
      TASK(^{ /* not packed */
              atomic_inc(out + 1);
              barrier(CLK_GLOBAL_MEM_FENCE); /* obstacle */
      });
   }
}
