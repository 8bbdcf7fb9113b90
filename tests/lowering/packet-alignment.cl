/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// A packet is copied with its own alignment, which only the call of the built-in tells the library.
// PASS: finish

struct packet {
   uint4 rows[16];
};

// CHECK: define {{.*}} @forward(
// CHECK-NOT: @llvm.memcpy{{.*}} align 1 {{.*}}
// CHECK: @llvm.memcpy{{.*}} align {{16|32|64|128|256}} {{.*}} align 16 {{.*}}
// CHECK-NOT: @llvm.memcpy{{.*}} align 1 {{.*}}
kernel void
forward(global ulong *address, write_only pipe struct packet p)
{
   write_pipe(p, (global struct packet *)*address);
}
