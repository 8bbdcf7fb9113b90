/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// A constant order and scope leave one LLVM atomic or fence that has them.
// PASS: finish

// CHECK-LABEL: define {{.*}} @atomics(
// CHECK-NOT: {{atomicrmw|switch}}
// CHECK: atomicrmw add ptr addrspace(1) {{.*}} syncscope("agent") seq_cst
// CHECK-NEXT: atomicrmw umax ptr addrspace(3) {{.*}} syncscope("workgroup-one-as") monotonic
// CHECK-NEXT: store atomic i32 0, ptr addrspace(1) {{.*}} syncscope("one-as") release
// CHECK-NEXT: load atomic i32, ptr addrspace(3) {{.*}} syncscope("wavefront-one-as") acquire
// CHECK-NEXT: cmpxchg weak ptr addrspace(1) {{.*}} syncscope("agent-one-as") acq_rel acquire
// CHECK-NEXT: ret void
kernel void
atomics(global atomic_int *far, local atomic_uint *near)
{
   int expected = 0;

   atomic_fetch_add(far, 1);
   atomic_fetch_max_explicit(near, 1, memory_order_relaxed, memory_scope_work_group);
   atomic_store_explicit(far, 0, memory_order_release, memory_scope_all_svm_devices);
   atomic_load_explicit(near, memory_order_acquire, memory_scope_sub_group);
   atomic_compare_exchange_weak_explicit(far, &expected, 1, memory_order_acq_rel,
                                         memory_order_acquire);
}

// CHECK-LABEL: define {{.*}} @fences(
// CHECK: fence syncscope("workgroup") release
// CHECK-NEXT: call void @llvm.amdgcn.s.barrier()
// CHECK-NEXT: fence syncscope("workgroup") acquire
// CHECK-NEXT: store
// CHECK-NEXT: fence syncscope("agent") seq_cst
// CHECK-NEXT: store
// CHECK-NEXT: fence syncscope("workgroup") acq_rel
// CHECK-NEXT: ret void
kernel void
fences(global int *out)
{
   barrier(CLK_GLOBAL_MEM_FENCE);
   *out = 1;
   atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
   *out = 2;
   mem_fence(CLK_GLOBAL_MEM_FENCE);
}
