/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A marker joins 64 events, and a kernel waits for as many, or for one twice. */

//! also unoptimised

//! queue default 65536
//! launch parent 1 1
//! expect 0 : 64 64 64 64 0

void
count_after(global int *out, int delay)
{
   if (delay)
      TASK(^{ count_after(out, delay - 1); });
   else
      atomic_inc(out);
}

kernel void
parent(global int *out)
{
   const queue_t q = get_default_queue();
   clk_event_t all[64], joined[2], again;

   for (int i = 0; i < 64; i++)
      TASK(0, NULL, &all[i], ^{ count_after(out, i * 5 % 7); });

   out[4] |= enqueue_marker(q, 64, all, &joined[0]);
   out[4] |= enqueue_marker(q, 1, joined, &again);
   joined[1] = joined[0];

   out[4] |= TASK(64, all, NULL, ^{ out[1] = out[0]; });
   out[4] |= TASK(2, joined, NULL, ^{ out[2] = out[0]; });
   out[4] |= TASK(1, &again, NULL, ^{ out[3] = out[0]; });

   for (int i = 0; i < 64; i++)
      release_event(all[i]);
   release_event(joined[0]);
   release_event(again);
}
