/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* With -cl-uniform-work-group-size, a child's groups must divide its range. */

//! mistakes refused-enqueue
//! options -cl-std=CL2.0 -g -cl-uniform-work-group-size
//! queue default 16384
//! launch parent 1 1
//! expect 0 : -160 0 0 1001

kernel void
parent(global int *out)
{
   out[0] = ENQUEUE(ndrange_1D(100, 64), ^{ out[2] = 1; });
   out[1] = ENQUEUE(ndrange_1D(1001), ^{
      if (1001 % get_enqueued_local_size(0) == 0)
         atomic_inc(&out[3]);
   });
}
