/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* There are 16,384 events. An enqueue that gets none fails and does not run.
 * Those that a launch never released are free for the next.
 */

//! options -cl-std=CL2.0 -g
//! queue default 4194304
//! launch hoard 17000 250
//! expect 0 : 16384 616 16384
//! launch hoard_user_events 17000 250
//! expect 3 : 16384
//! launch hoard 17000 250
//! expect 0 : 32768 1232 32768

kernel void
hoard(global int *out)
{
   clk_event_t event;
   const int status = TASK(0, NULL, &event, ^{ atomic_inc(&out[2]); });

   if (status == CLK_SUCCESS)
      atomic_inc(&out[0]);
   else if (status == CLK_EVENT_ALLOCATION_FAILURE)
      atomic_inc(&out[1]);
}

kernel void
hoard_user_events(global int *out)
{
   if (is_valid_event(create_user_event()))
      atomic_inc(&out[3]);
}
