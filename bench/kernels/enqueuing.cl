/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* ordinary.cl, and a kernel that enqueues it. */

#include "ordinary.cl"

kernel void
parent(global int *data, uint size)
{
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(size),
                  ^{ add_one(data); });
}
