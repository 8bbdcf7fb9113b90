/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The program is larger than the 2 MiB that one packet can prefetch. */

//! no-spirv O0 O2

//! launch look_up 1 1 0 0
//! launch look_up 1 1 1 2199999
//! expect 0 : 5 7

constant uchar table[2200000] = {5, [2199999] = 7};

kernel void
look_up(global int *out, int place, int index)
{
   out[place] = table[index];
}
