/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Trees whose last levels fan out far more than their first, and so need more room than their queue
 * has. No enqueue may be refused, whether the store grows, commands are held back, or both.
 */

//! also DEVENQ_DEBUG=nodefer DEVENQ_BUDGET_US=50
//! queue default 16384

//! launch by_tasks 1 1
//! expect 0 : 65536

//! clear
//! launch by_groups 1 1
//! expect 0 : 32768

//! clear
//! launch uncounted 1 1 48
//! expect 0 : 49152

//! clear
//! launch with_events 1 1
//! expect 0 : 32768 32768

//! clear
//! launch large_commands 1 1
//! expect 0 x3 : 1
//! expect 1024 x50000 : 3

void
split(global int *out, int depth)
{
   for (int i = 0; i < (depth ? 2 : 16); i++) {
      TASK(^{
         if (depth)
            split(out, depth - 1);
         else
            atomic_inc(out);
      });
   }
}

kernel void
by_tasks(global int *out)
{
   split(out, 12);
}

/* Two work-items of a group enqueue at first, and then all of them. */
void
spread(global int *out, int depth)
{
   barrier(CLK_GLOBAL_MEM_FENCE);
   if (!depth)
      TASK(^{ atomic_inc(out); });
   else if (get_local_id(0) < 2)
      ENQUEUE(ndrange_1D(64, 64), ^{ spread(out, depth - 1); });
}

kernel void
by_groups(global int *out)
{
   ENQUEUE(ndrange_1D(64, 64), ^{ spread(out, 9); });
}

/* The compiler cannot tell how many leaves there are, so only the margin covers them. */
void
branch(global int *out, int depth, int num_leaves)
{
   for (int i = 0; i < (depth ? 2 : num_leaves); i++) {
      TASK(^{
         if (depth)
            branch(out, depth - 1, num_leaves);
         else
            atomic_inc(out);
      });
   }
}

kernel void
uncounted(global int *out, int num_leaves)
{
   branch(out, 10, num_leaves);
}

/* The store grows while commands are parked, and there are twice the events that a root could have.
 */
kernel void
with_events(global int *out)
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
large_commands(global int *out)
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
