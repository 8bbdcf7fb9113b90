/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The lanes of a wave of packed children add to different counters, five in all. */

//! queue default 1048576
//! launch parent 1000 50
//! expect 0 x5 : -600
//! expect 16 x1000 : 1

kernel void
parent(global int *out)
{
   const int number = get_global_id(0) % 5;
   TASK(^{ out[16 + 200 * number - atomic_sub(out + number, 3) / 3]++; });
}
