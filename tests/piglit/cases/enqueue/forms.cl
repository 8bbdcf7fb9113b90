/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The four forms of enqueue_kernel, each with the three flags. */

//! also unoptimised binary linked
//! no-spirv O2

//! queue default 16384
//! launch parent 3 1
//! expect 0 x3 : 1 2 3 4 0
//! clear
//! options -cl-std=CL3.0
//! launch parent 3 3
//! expect 0 x3 : 1 2 3 4 0

kernel void
parent(global int *out)
{
   const int flags[] = {CLK_ENQUEUE_FLAGS_NO_WAIT, CLK_ENQUEUE_FLAGS_WAIT_KERNEL,
                        CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP};
   const int flag = flags[get_global_id(0)];
   const queue_t q = get_default_queue();
   const ndrange_t one = ndrange_1D(1);
   global int *row = out + 5 * get_global_id(0);
   clk_event_t first, second;

   row[4] |= enqueue_kernel(q, flag, one, ^{ row[0] = 1; });
   row[4] |= enqueue_kernel(q, flag, one, ^(local void *p) { row[1] = 2; }, 4u);
   row[4] |= enqueue_kernel(q, flag, one, 0, NULL, &first, ^{ row[2] = 3; });
   row[4] |= enqueue_kernel(
      q, flag, one, 1, &first, &second, ^(local void *p) { row[3] = row[2] + 1; }, 4u);
   release_event(first);
   release_event(second);
}
