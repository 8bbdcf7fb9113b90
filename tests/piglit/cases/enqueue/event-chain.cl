/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each command waits for the one before, whose event is released at once. */

//! also unoptimised

//! queue default 65536
//! launch parent 1 1
//! expect 0 : 250 0..249

kernel void
parent(global int *out)
{
   clk_event_t events[2] = {create_user_event()};

   set_user_event_status(events[0], CL_COMPLETE);
   for (int i = 0; i < 250; i++) {
      TASK(1, &events[i % 2], &events[1 - i % 2], ^{ out[1 + out[0]++] = i; });
      release_event(events[i % 2]);
   }
   release_event(events[0]);
}
