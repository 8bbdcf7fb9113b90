/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A launch fails if an enqueue is refused and nothing uses the status, as its work is then lost. */

//! mistakes refused-enqueue
//! also unoptimised binary

/* There is no device queue yet. */
//! launch-fails dropped 3 1 1
//! notified 'dropped' failed: it ignored the status of 3 refused enqueue(s)
//! notified the first at line 39 with CLK_INVALID_QUEUE

//! queue default 16384
//! clear
//! launch dropped 3 1 1
//! launch passed_on 1 1 1
//! expect 0 : 4 0

//! launch-fails dropped 1 1 0
//! launch-fails never_read 1 1 0
//! launch-fails overwritten 1 1 0
//! launch-fails marker 1 1
//! launch-fails in_child 1 1 0
//! launch-fails among_many 1 1 18
//! launch among_many 1 1 19
//! launch empty 1 1 0

//! clear
//! launch-fails dropped 4096 64 1
//! notified 'dropped' failed: it ignored the status of

/* A size of 0 stands for one that is refused. */
int
spawn(global int *out, int size)
{
   return ENQUEUE(ndrange_1D(size ?: 1l << 40), ^{ atomic_inc(out); });
}

kernel void
dropped(global int *out, int size)
{
   (void)spawn(out, size);
}

kernel void
passed_on(global int *out, int size)
{
   out[1] = spawn(out, size) != CLK_SUCCESS;
}

kernel void
never_read(global int *out, int size)
{
   int statuses[8], all = 0;

   for (int i = 0; i <= size; i++)
      all |= statuses[i] = spawn(out, size);
}

kernel void
overwritten(global int *out, int size)
{
   int status = spawn(out, size); /* NOLINT(clang-analyzer-deadcode.DeadStores): on purpose */

   status = spawn(out, 1);
   out[1] = status;
}

kernel void
marker(global int *out)
{
   clk_event_t event;

   enqueue_marker(get_default_queue(), 0, NULL, &event);
}

kernel void
in_child(global int *out, int size)
{
   out[1] = TASK(^{ spawn(out, size); });
}

/* So many enqueues share one copy of the code. Only number 19 has its status used. */
kernel void
among_many(global int *out, int refused)
{
#define SIX(n) TWO(n), TWO(n + 2), TWO(n + 4)
#define TWO(n) spawn(out, refused != n), spawn(out, refused != n + 1)
   SIX(1), SIX(7), SIX(13);
   out[1] = spawn(out, refused != 19);
}

/* This is refused too, but no work is lost. */
kernel void
empty(global int *out, int size)
{
   ENQUEUE(ndrange_1D(size), ^{ atomic_inc(out); });
}
