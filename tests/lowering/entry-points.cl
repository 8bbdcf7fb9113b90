/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// Only a kernel that enqueues takes hidden arguments. Blocks become kernels that
// have no argument metadata, which hides them, and no call or private copy is left.
// PASS: finish

// CHECK-NOT: define
// CHECK: define amdgpu_kernel void @bystander(ptr addrspace(1) {{[^,]*}}) {{.*}} !kernel_arg_type
kernel void
bystander(global int *out)
{
   out[get_global_id(0)] = 1;
}

// CHECK-NOT: define
// CHECK: define amdgpu_kernel void @parent({{([^,]*, ){3}[^,]*}}) {{.*}} !kernel_arg_type
// CHECK-NOT: {{alloca|call .* @_}}
// CHECK: atomicrmw add ptr addrspace(1)
// CHECK-NOT: {{alloca|call .* @_}}
kernel void
parent(global int *out)
{
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(64),
                  ^{ bystander(out); });
}

// The task kernel is empty, as the only child is too large to pack.
// CHECK: define amdgpu_kernel void @__devenq_block_0(
// CHECK-NEXT: ret void

// CHECK: define amdgpu_kernel void @__devenq_block_1(ptr addrspace(4)
// {{[^!]*}}!reqd_work_group_size {{![0-9]+}} {{.$}} CHECK-NOT: {{alloca|call .* @_|dispatch.ptr}}
// CHECK: store i32 1, ptr addrspace(1)
// CHECK-NOT: define
