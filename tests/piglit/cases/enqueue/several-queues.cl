/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The lanes of a wave enqueue on eight queues, whose room they share, and events cross
 * between queues. The largest queue works.
 */

//! queue default 67108864
//! queue a 16384
//! queue b 32768
//! queue c 16384
//! queue d 16384
//! queue e 16384
//! queue f 16384
//! queue g 49152
//! launch flood 3200 64 a b c d e f g
//! expect 0 x8 : 400
//! expect 9 : 0
//! launch relay 1 1 a b
//! expect 8 : 123

kernel void
flood(global int *out, queue_t a, queue_t b, queue_t c, queue_t d, queue_t e, queue_t f, queue_t g)
{
   const queue_t queues[] = {get_default_queue(), a, b, c, d, e, f, g};
   const int n = get_global_id(0) % 8;

   if (enqueue_kernel(queues[n], CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                      ^{ atomic_inc(&out[n]); }))
      atomic_inc(&out[9]);
}

kernel void
relay(global int *out, queue_t a, queue_t b)
{
   const int flag = CLK_ENQUEUE_FLAGS_NO_WAIT;
   clk_event_t first, second;

   enqueue_kernel(a, flag, ndrange_1D(1), 0, NULL, &first, ^{ TASK(^{ out[8] = 1; }); });
   enqueue_kernel(b, flag, ndrange_1D(1), 1, &first, &second, ^{ out[8] = 10 * out[8] + 2; });
   TASK(1, &second, NULL, ^{ out[8] = 10 * out[8] + 3; });
   release_event(first);
   release_event(second);
}
