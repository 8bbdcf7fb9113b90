/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The 31 must not become the instruction's offset, which would leave a negative register.
 * LLVM has fixed this (#130616).
 */

// CHECK: scratch_load_b32 {{v[0-9]+, v[0-9]+, off$}}

kernel void
reverse(global int *data, int count)
{
   const int id = __builtin_amdgcn_workitem_id_x();
   int array[200];

   for (int i = 0; i < count; i++)
      array[i] = data[i];
   data[id] = array[31 - id];
}
