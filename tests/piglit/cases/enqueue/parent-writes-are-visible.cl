/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A child sees what its parent's kernel or group wrote after the enqueue. */

//! queue default 16384
//! launch parent 1024 128
//! expect 1024 x8 : 128
//! expect 1032 : 1024

int
sum(global const int *values, int count)
{
   int total = 0;
   for (int i = 0; i < count; i++)
      total += values[i];
   return total;
}

kernel void
parent(global int *out)
{
   const int group = get_group_id(0);

   if (get_global_id(0) == 0)
      TASK(^{ out[1032] = sum(out, 1024); });
   if (get_local_id(0) == 0) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP, ndrange_1D(1),
                     ^{ out[1024 + group] = sum(out + 128 * group, 128); });
   }
   out[get_global_id(0)] = 1;
}
