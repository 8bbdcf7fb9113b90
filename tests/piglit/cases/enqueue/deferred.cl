/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Recursions whose levels are far wider than the queue. No enqueue may fail. */

//! also DEVENQ_DEBUG=nogrowth
//! queue default 131072

//! launch binary 1 1
//! expect 0 : 0 32768

//! clear
//! launch queens 1 1
//! expect 0 : 0 352

//! clear
//! launch bushy 1 1
//! expect 0 : 0 12000

//! clear
//! launch joined 1 1
//! expect 0 : 0 987

#define CHECKED(call)                                                                              \
   if ((call) != CLK_SUCCESS)                                                                      \
   atomic_inc(out)

void
split(global int *out, int depth)
{
   if (!depth)
      atomic_inc(out + 1);
   for (int side = 0; depth && side < 2; side++)
      CHECKED(TASK(^{ split(out, depth - 1); }));
}

kernel void
binary(global int *out)
{
   split(out, 15);
}

void
place(global int *out, uint columns, uint left, uint right)
{
   if (columns == 511)
      atomic_inc(out + 1);

   for (uint open = ~(columns | left | right) & 511; open; open &= open - 1) {
      const uint bit = open & -open;
      CHECKED(TASK(^{ place(out, columns | bit, (left | bit) << 1, (right | bit) >> 1); }));
   }
}

kernel void
queens(global int *out)
{
   place(out, 0, 0, 0);
}

/* These have whole groups, so they are not packed, and each fills a good part of the queue. */
kernel void
bushy(global int *out)
{
   for (int i = 0; i < 40; i++) {
      CHECKED(ENQUEUE(ndrange_1D(300, 100), ^{
         barrier(CLK_GLOBAL_MEM_FENCE);
         CHECKED(TASK(^{ atomic_inc(out + 1); }));
      }));
   }
}

/* A command that waits keeps its place in the queue. */
void
fibonacci(global int *out, int node, int n)
{
   clk_event_t halves[2];

   out[node] = n;
   if (n < 2)
      return;

   for (int i = 0; i < 2; i++)
      CHECKED(TASK(0, NULL, &halves[i], ^{ fibonacci(out, 2 * node + i, n - 1 - i); }));
   CHECKED(TASK(2, halves, NULL, ^{ out[node] = out[2 * node] + out[2 * node + 1]; }));
   release_event(halves[0]);
   release_event(halves[1]);
}

kernel void
joined(global int *out)
{
   fibonacci(out, 1, 16);
}
