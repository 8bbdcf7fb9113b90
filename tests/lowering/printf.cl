/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// A call is one atomic and the stores of its record. Its strings stay on the host.
// PASS: finish

// CHECK-NOT: x i8]
// CHECK: define {{.*}} @print(
// CHECK-NOT: alloca
// CHECK: atomicrmw add ptr addrspace(1) {{.*}}, i32 24
// CHECK-NOT: {{alloca|atomicrmw|call .* @_}}
// CHECK: ret void
kernel void
print(int number, char2 pair)
{
   printf("%d %s %v2hhd\n", number, "text", pair);
}
