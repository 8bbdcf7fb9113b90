/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A negative status ends what waits on it, through markers and through ancestors,
 * and reaches the host. Other commands run, and so does the next launch.
 */

//! queue default 16384
//! launch-fails direct 1 1
//! expect 0 : 0 0 1
//! clear
//! launch-fails through_ancestors 1 1
//! expect 0 : 0 0 1 0
//! clear
//! launch unwatched 1 1
//! expect 0 : 1

kernel void
direct(global int *out)
{
   clk_event_t gate = create_user_event(), first, marker;

   TASK(1, &gate, &first, ^{ out[0] = 1; });
   enqueue_marker(get_default_queue(), 1, &first, &marker);
   TASK(1, &marker, NULL, ^{ out[1] = 1; });
   TASK(^{ out[2] = 1; });

   TASK(^{
      set_user_event_status(gate, -5);
      release_event(gate);
   });
   release_event(first);
   release_event(marker);
}

kernel void
through_ancestors(global int *out)
{
   clk_event_t family;

   TASK(0, NULL, &family, ^{
      TASK(^{
         clk_event_t gate = create_user_event();

         set_user_event_status(gate, -1);
         out[1] = TASK(1, &gate, NULL, ^{ out[0] = 1; });
         release_event(gate);
         out[2] = 1;
      });
   });
   TASK(1, &family, NULL, ^{ out[3] = 1; });
   release_event(family);
}

/* An event that fails with nothing behind it ends no command. */
kernel void
unwatched(global int *out)
{
   clk_event_t gate = create_user_event();

   set_user_event_status(gate, -1);
   release_event(gate);
   TASK(^{ out[0] = 1; });
}
