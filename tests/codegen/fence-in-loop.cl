/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The barrier at the top of the loop must wait for the store at the bottom. Nothing is then
 * pending behind it, so that wait is not repeated.
 */

// CHECK: {{^}}.LBB0_{{[0-9]+}}:
// CHECK-NOT: s_barrier
// CHECK: s_waitcnt {{.*}}lgkmcnt(0)
// CHECK: s_barrier
// CHECK-NOT: lgkmcnt
// CHECK: {{ds_read|ds_load}}

static void
local_barrier(void)
{
   __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
   __builtin_amdgcn_s_barrier();
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void
swap_ends(local int *shared, int rounds)
{
   const int id = __builtin_amdgcn_workitem_id_x();

   for (int i = 0; i < rounds; i++) {
      local_barrier();
      const int other = shared[255 - id];
      local_barrier();
      shared[id] = other + 1;
   }
}
