/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Commands and events survive the move to a larger store. Each launch has a queue of its own, since
 * a queue keeps a store that has grown.
 */

//! also DEVENQ_BUDGET_US=50 DEVENQ_SAFE_MODE=1
//! queue a 16384
//! queue b 16384

//! launch with_events 1 1 a
//! expect 0 : 32768 32768

//! clear
//! launch large_commands 1 1 b
//! expect 0 x3 : 1
//! expect 1024 x50000 : 3

#undef ENQUEUE
#define ENQUEUE(range, ...) enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, range, __VA_ARGS__)

/* The store grows while commands are parked, and there are twice the events that a root could have.
 */
kernel void
with_events(global int *out, queue_t queue)
{
   ENQUEUE(ndrange_1D(32768, 64), ^{
      global int *own = out + 1024 + get_global_id(0);
      clk_event_t first;

      TASK(0, NULL, &first, ^{
         *own = 1;
         atomic_inc(out);
      });
      TASK(1, &first, NULL, ^{ atomic_add(out + 1, *own); });
      release_event(first);
   });
}

/* The store grows in the middle of a sorted plan, as no command can be held back in part. Each
 * child has captures of its own, which must survive the move.
 */
kernel void
large_commands(global int *out, queue_t queue)
{
   TASK(^{
      ENQUEUE(ndrange_1D(50000, 100), ^{
         const int id = get_global_id(0);
         TASK(^{ atomic_add(out + 1024 + id, 1); });
      });
      ENQUEUE(ndrange_1D(50000, 200), ^{
         const int id = get_global_id(0);
         TASK(^{ atomic_add(out + 1024 + id, 2); });
      });
      ENQUEUE(ndrange_1D(3, 1), ^{ out[get_global_id(0)]++; });
   });
}
