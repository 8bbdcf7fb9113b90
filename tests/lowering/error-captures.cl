/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// PASS: finish

struct large {
   int words[1024];
};

kernel void
parent(global struct large *data)
{
   struct large copy = data[0];
   void (^block)(void) = ^{ data[1] = copy; };

   // CHECK: error-captures.cl:[[@LINE+1]]: error: {{.*}} captures 4104 bytes, and the limit is 2048
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), block);
}
