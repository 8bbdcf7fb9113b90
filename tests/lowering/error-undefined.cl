/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// PASS: finish

int elsewhere(int n);

kernel void
parent(global int *out)
{
   // CHECK: error-undefined.cl:[[@LINE+1]]: error: undefined function 'elsewhere'
   out[0] = elsewhere(out[0]);
}
