/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Without a default queue, get_default_queue() is null and enqueueing on it
 * fails. A queue that is passed in works all the same.
 */

//! mistakes refused-enqueue
//! also unoptimised
//! no-spirv O0 O2

//! launch parent 100 50
//! expect 0 x100 : 1 1 0
//! queue other 16384
//! launch with_queue 100 50 other
//! expect 0 x100 : 2 2 0

kernel void
parent(global int *out)
{
   global int *row = out + 3 * get_global_id(0);

   row[0] += get_default_queue() == CLK_NULL_QUEUE;
   row[1] += TASK(^{ row[2] = 1; }) == CLK_ENQUEUE_FAILURE;
}

kernel void
with_queue(global int *out, queue_t q)
{
   if (get_global_id(0) == 0)
      enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(100), ^{ parent(out); });
}
