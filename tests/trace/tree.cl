/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* For check_trace.py. A node of depth d enqueues two of depth d + 1, whose global
 * size is their depth, and every node also tries an empty range.
 */

//! queue default 4194304
//! launch root 1 1
//! expect 0 : 62
//! launch root 1 1
//! expect 0 : 124

void
grow(global int *out, uint depth)
{
   if (get_global_id(0))
      return;

   for (int i = 0; i < 2 && depth < 5; i++) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(depth + 1), ^{
         if (!get_global_id(0))
            atomic_inc(out);
         grow(out, depth + 1);
      });
   }
   out[1] = enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(0), ^{});
}

kernel void
root(global int *out)
{
   grow(out, 0);
}
