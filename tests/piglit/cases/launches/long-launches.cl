/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Launches that wait for nothing share submissions, but not so many that together they outlast
 * the kernel driver's timeout. These take 30 ms each on the simulator, and 240 ms in all.
 */

//! also AMDGPU_SIM_TIMEOUT_MS=150
//! launch work 1 1 1070000
//! launch work 1 1 1070000
//! launch work 1 1 1070000
//! launch work 1 1 1070000
//! launch work 1 1 1070000
//! launch work 1 1 1070000
//! launch work 1 1 1070000
//! launch work 1 1 1070000
//! expect 0 : 8

kernel void
work(global int *out, int steps)
{
   uint x = out[1 + get_global_id(0)];

   for (int i = 0; i < steps; i++)
      x = (x ^ x >> 7) * 2654435761u + i;
   out[1] = x;
   out[0]++;
}
