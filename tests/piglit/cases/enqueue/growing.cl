/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Trees whose last levels fan out far more than their first, and so need more room than their queue
 * has. No enqueue may be refused, whether the store grows, commands are held back, or both.
 */

//! also DEVENQ_DEBUG=nodefer DEVENQ_DEBUG=nogrowth AMDGPU_SIM_STALE=all
//! queue default 16384

//! launch by_tasks 1 1
//! expect 0 : 65536

//! clear
//! launch by_groups 1 1
//! expect 0 : 32768

//! clear
//! launch uncounted 1 1 48
//! expect 0 : 49152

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
