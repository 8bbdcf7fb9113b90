/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* 16,384 siblings fill a queue of 128 bytes each. They share a few dispatches,
 * and cost fewer atomics than there are of them.
 */

//! queue default 2097152
//! launch parent 16384 128
//! expect 0 : 0..524287
//! stats dispatches <= 32
//! stats global_atomics < 16384

kernel void
parent(global int *out)
{
   const int first = 32 * get_global_id(0);

   ENQUEUE(ndrange_1D(32, 32), ^{ out[first + get_local_id(0)] += first + get_local_id(0); });
}
