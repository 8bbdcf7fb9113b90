/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A uniform load after a barrier still goes to the scalar unit, unless others may have written. */

// CHECK-LABEL: {{^}}only_reads:
// CHECK: s_barrier
// CHECK-NOT: global_load
// CHECK: s_endpgm
// CHECK-LABEL: {{^}}writes_first:
// CHECK: s_barrier
// CHECK: global_load
// CHECK: s_endpgm

#define ID __builtin_amdgcn_workitem_id_x()

static void
group_barrier(void)
{
   __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
   __builtin_amdgcn_s_barrier();
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

kernel void
only_reads(global int *data, local int *shared)
{
   shared[ID] = ID;
   group_barrier();
   data[ID + 1] = data[0] + shared[255 - ID];
}

kernel void
writes_first(global int *data)
{
   global int *own = data + __builtin_amdgcn_readfirstlane(ID);

   own[0] = 1;
   group_barrier();
   data[ID + 1024] = own[64];
}
