/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Commands behind a user event that nobody is left to set end the host's event
 * with an error. The whole queue is free again afterwards.
 */

//! queue default 16384
//! launch-fails abandon 128 64 0
//! notified user event
//! launch-fails abandon 128 64 1
//! launch-fails own_ancestor 1 1
//! expect 0 : 0 256
//! launch fill 128 64
//! expect 0 : 128

kernel void
abandon(global int *out, int release)
{
   clk_event_t gate = create_user_event();

   if (TASK(1, &gate, NULL, ^{ out[0] = -1; }) == CLK_SUCCESS)
      atomic_inc(&out[1]);
   if (release)
      release_event(gate);
}

kernel void
own_ancestor(global int *out)
{
   global clk_event_t *own = (global clk_event_t *)(out + 16);

   TASK(0, NULL, own, ^{ TASK(1, own, NULL, ^{ out[0] = -1; }); });
}

kernel void
fill(global int *out)
{
   TASK(^{ atomic_inc(out); });
}
