/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// PASS: finish

int
sum(int n)
{
   // CHECK: error-recursion.cl:[[@LINE+1]]: error: recursion is not supported{{.*}}'sum'
   return n ? n + sum(n - 1) : 0;
}

kernel void
parent(global int *out)
{
   out[0] = sum(out[0]);
}
