/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Packed children that add to a captured counter share an atomic, and each still gets a number
 * of its own. Every third child has another counter, which counts down.
 */

//! also unoptimised
//! queue default 1048576
//! launch parent 3072 64
//! expect 0 : 4096 2048 -1024
//! expect 16 x2048 : 1
//! expect 4096 x1024 : 1

//! clear
//! launch siblings 4096 64
//! expect 0 : 4096
//! expect 16 x4096 : 1
//! stats global_atomics < 7000

kernel void
parent(global int *out)
{
   const bool is_other = get_global_id(0) % 3 == 0;
   global int *counter = out + (is_other ? 2 : 1);

   if (is_other)
      TASK(^{ out[4096 - atomic_dec(counter)]++; });
   else
      TASK(^{ out[16 + atomic_add(out, 2) / 2] += atomic_inc(counter) >= 0; });
}

kernel void
siblings(global int *out)
{
   TASK(^{ out[16 + atomic_inc(out)]++; });
}
