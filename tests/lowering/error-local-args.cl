/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// PASS: finish

typedef local void *arg;

kernel void
parent(void)
{
   // CHECK: error-local-args.cl:[[@LINE+1]]: error: {{.*}} 11 local arguments, and the limit is 10
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                  ^(arg a, arg b, arg c, arg d, arg e, arg f, arg g, arg h, arg i, arg j, arg k){},
                  1u, 1u, 1u, 1u, 1u, 1u, 1u, 1u, 1u, 1u, 1u);
}
