/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clang's own built-ins for a launch's shape, in a kernel, in a child and in a packed child. */

//! no-spirv O0 O2
//! also unoptimised binary
//! queue default 16384
//! launch parent 8x6x10 4x3x5
//! expect 0 : 4 3 5 8 6 10 1 1 1 3 2 4
//! expect 12 : 16 2 3 48 2 6 2 0 1 15 1 2
//! expect 24 : 2 1 1 6 1 1 2 0 0 1 0 0

static void
describe(global int *out)
{
   if (get_global_linear_id() + 1 < get_global_size(0) * get_global_size(1) * get_global_size(2))
      return;

   vstore3((int3)(__builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y(),
                  __builtin_amdgcn_workgroup_size_z()),
           0, out);
   vstore3((int3)(__builtin_amdgcn_grid_size_x(), __builtin_amdgcn_grid_size_y(),
                  __builtin_amdgcn_grid_size_z()),
           1, out);
   vstore3((int3)(__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
                  __builtin_amdgcn_workgroup_id_z()),
           2, out);
   vstore3((int3)(__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                  __builtin_amdgcn_workitem_id_z()),
           3, out);
}

kernel void
parent(global int *out)
{
   describe(out);
   if (get_global_linear_id())
      return;

   const size_t size[] = {48, 2, 6}, group[] = {16, 2, 3};
   ENQUEUE(ndrange_3D(size, group), ^{ describe(out + 12); });
   ENQUEUE(ndrange_1D(6, 2), ^{ describe(out + 24); });
}
