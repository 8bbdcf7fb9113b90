/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* OpenCL C 1.x, which stock Clover builds too. */

kernel void
add_one(global int *data)
{
   data[get_global_id(0)]++;
}
