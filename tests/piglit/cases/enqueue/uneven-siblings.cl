/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Siblings share dispatches although each has a range of its own. */

//! also AMD_DEBUG=w64cs

//! queue default 262144
//! launch parent 600 64
//! expect 0 : 1..600
//! stats dispatches <= 12

kernel void
parent(global int *out)
{
   const int id = get_global_id(0);

   ENQUEUE(ndrange_1D(id + 1, 64), ^{ atomic_inc(&out[id]); });
}
