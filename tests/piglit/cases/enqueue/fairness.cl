/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Commands that enqueue themselves again until older ones have run. Those older ones must start in
 * the end, even if there is never room to run everything at once.
 */

//! also DEVENQ_DEBUG=nogrowth
//! queue default 524288

//! launch roomy 1 1
//! expect 0 : 50 500

//! clear
//! launch crowded 1 1
//! expect 0 : 50 8

#define MAX_TURNS 600

void
produce(global int *out, int generations)
{
   if (generations)
      TASK(^{ produce(out, generations - 1); });
   else
      atomic_inc(out);
}

void
poll(global int *out, int turn)
{
   if (atomic_or(out, 0) == 50)
      atomic_inc(out + 1);
   else if (turn < MAX_TURNS)
      TASK(^{ poll(out, turn + 1); });
}

kernel void
roomy(global int *out)
{
   for (int i = 0; i < 50; i++)
      produce(out, 3);
   ENQUEUE(ndrange_1D(500), ^{ poll(out, 0); });
}

/* For all that the compiler knows, one of these may fill most of any store. So they run one or two
 * at a time, and the newest would always be another of them.
 */
void
poll_greedily(global int *out, int turn)
{
   if (out[2]) {
      for (int i = 0; i < 4000; i++)
         TASK(^{ out[3] = 1; });
   }

   if (get_local_id(0))
      return;
   if (atomic_or(out, 0) == 50)
      atomic_inc(out + 1);
   else if (turn < MAX_TURNS)
      ENQUEUE(ndrange_1D(256, 256), ^{ poll_greedily(out, turn + 1); });
}

kernel void
crowded(global int *out)
{
   for (int i = 0; i < 50; i++)
      produce(out, 1);
   for (int i = 0; i < 8; i++)
      ENQUEUE(ndrange_1D(256, 256), ^{ poll_greedily(out, 0); });
}
