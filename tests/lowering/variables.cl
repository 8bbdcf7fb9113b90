/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// Writable variables move to the program's buffer, with the zeroed ones last, and
// so does constant data whose address is stored. Other constant data stays.
// PASS: finish

// CHECK-NOT: {{^@[a-z]}}
// CHECK: @stays = {{.*}} addrspace(4) constant
// CHECK-NOT: {{^@[a-z]}}
int zeroed;
int counter = 5;
constant int stays[] = {1, 2, 4};
constant int moves[] = {3, 5, 7};
constant int *global pointer = moves;

// CHECK: define {{.*}} @reader(ptr addrspace(1) {{[^,]*}})
// CHECK: @stays
kernel void
reader(global int *out)
{
   out[0] = stays[out[1]];
}

// CHECK: define {{.*}} @writer({{.*}}, ptr addrspace(1) {{[^%]*}}[[BUFFER:%[0-9]+]])
// CHECK-DAG: getelementptr {{.*}}i8, ptr addrspace(1) [[BUFFER]], i64 16
// CHECK-DAG: getelementptr {{.*}}i8, ptr addrspace(1) [[BUFFER]], i64 24
// CHECK-DAG: load i32, ptr addrspace(1) [[BUFFER]]
kernel void
writer(int index)
{
   zeroed = counter + pointer[index];
}
