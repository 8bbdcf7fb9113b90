/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A pointer of a named address space equals a generic one only if both point to the same object,
 * though the first private variable and the first local one have the same offset.
 */

//! also unoptimised
//! launch compare 3 3
//! expect 0 : 1 0 0 1 0  0 1 0 0 0  0 0 1 0 0

kernel void
compare(global int *out)
{
   const int id = get_global_id(0);
   local int shared;
   int own;
   int *const volatile chosen = id == 0 ? (int *)&own : id == 1 ? (int *)&shared : (int *)out;

   out[5 * id] = &own == chosen;
   out[5 * id + 1] = &shared == chosen;
   out[5 * id + 2] = out == chosen;
   out[5 * id + 3] = !(&own != chosen);
   out[5 * id + 4] = chosen == &own ? &own - chosen : 0;
}
