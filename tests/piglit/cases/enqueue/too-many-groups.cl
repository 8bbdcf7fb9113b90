/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* More than 2^40 groups of one block are refused at once, alike or not. */

//! queue default 131072
//! launch-fails parent 1024 64 0
//! launch-fails parent 1024 64 1
//! expect 0 : 0

kernel void
parent(global int *out, int step)
{
   ENQUEUE(ndrange_1D(INT_MAX - step * get_global_id(0), 1), ^{ out[0] = 1; });
}
