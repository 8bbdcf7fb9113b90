/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// A generic pointer costs nothing where its space is known, and elsewhere a
// branch between only the spaces that it can be in. None is left for the back end.
// PASS: finish

static void
set(int *p, int value)
{
   *p = get_fence(p) == CLK_LOCAL_MEM_FENCE ? value : -value;
}

// CHECK-LABEL: define {{.*}} @known(
// CHECK-NOT: {{br |addrspacecast|inttoptr}}
// CHECK: store i32 -1, ptr addrspace(1)
// CHECK-NOT: {{br |addrspacecast|inttoptr}}
// CHECK: store i32 2, ptr addrspace(3)
kernel void
known(global int *out, local int *shared)
{
   set(out, 1);
   set(shared, 2);
}

// CHECK-LABEL: define {{.*}} @two_spaces(
// CHECK-NOT: {{addrspacecast .*\(3\)|is.shared|addrspace\(5\)}}
// CHECK: icmp eq i32 {{.*}}, [[#0x50000000]]
// CHECK-DAG: store i32 {{.*}}, ptr addrspace(3)
// CHECK-DAG: store i32 {{.*}}, ptr addrspace(1)
// CHECK-NOT: {{store|addrspace\(5\)}}
kernel void
two_spaces(global int *out, local int *shared, int which)
{
   set(which ? (int *)out : shared, which);
}

// CHECK-LABEL: define {{.*}} @only_global(
// CHECK-NOT: {{br |addrspace\([35]\)}}
// CHECK: atomicrmw add ptr addrspace(1)
// CHECK-NOT: {{addrspacecast .*\([35]\)|is.shared|is.private}}
kernel void
only_global(global ulong *table)
{
   atomic_fetch_add((atomic_int *)table[0], 1);
}
