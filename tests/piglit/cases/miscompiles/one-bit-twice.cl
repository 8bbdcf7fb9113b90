/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A uniform bit chooses which of two elements is replaced, so it is tested for both its values. */

//! launch replace 2 2 6
//! expect 0 : 7 0 0 0 0 7
//! clear
//! launch replace 2 2 7
//! expect 0 : 0 7 7 0 0 0

kernel void
replace(global int *out, uint index)
{
   const uint id = get_global_id(0);
   int *places[] = {out + 2 + id, out + 4 + id};

   places[index % 2] = out + id;
   *places[id % 2] = 7;
}
