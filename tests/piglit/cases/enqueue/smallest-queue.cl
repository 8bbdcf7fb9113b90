/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* However small a queue is asked for, it holds the 128 commands of 16 KiB. */

//! queue default 1
//! launch parent 200 100
//! expect 0 : 128 72

kernel void
parent(global int *out)
{
   if (enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                      ^{ atomic_inc(&out[0]); }) != CLK_SUCCESS)
      atomic_inc(&out[1]);
}
