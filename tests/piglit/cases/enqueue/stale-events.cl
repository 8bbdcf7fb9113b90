/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Releasing an event too often, or using a handle after its release or in a later
 * launch, harms neither the event that took its place nor the queue.
 */

//! mistakes refused-enqueue released-event
//! no-spirv O0 O2

//! queue default 16384
//! launch misuse 1 1
//! expect 0 : 1 1 0 1 1 1
//! launch later 1 1
//! expect 6 : 0 1 1

/* The stale handle must not open, close or free a new event. */
void
gate_beside(global int *results, clk_event_t stale)
{
   const clk_event_t gate = create_user_event();

   results[0] = is_valid_event(stale);
   set_user_event_status(stale, -1);
   release_event(stale);
   retain_event(stale);

   results[1] = TASK(1, &stale, NULL, ^{ results[1] = -1; }) != CLK_SUCCESS;
   TASK(1, &gate, NULL, ^{ results[2] = 1; });
   set_user_event_status(gate, CL_COMPLETE);
   release_event(gate);
}

kernel void
misuse(global int *out)
{
   clk_event_t event;

   TASK(0, NULL, &event, ^{ out[0] = 1; });
   TASK(1, &event, NULL, ^{
      out[1] = out[0];
      TASK(^{ gate_beside(out + 2, event); });
   });
   for (int i = 0; i < 3; i++)
      release_event(event);
   release_event(CLK_NULL_EVENT);

   global clk_event_t *kept = (global clk_event_t *)(out + 16);
   TASK(0, NULL, kept, ^{ out[5] = 1; });
}

kernel void
later(global int *out)
{
   create_user_event();
   gate_beside(out + 6, *(global clk_event_t *)(out + 16));
}
