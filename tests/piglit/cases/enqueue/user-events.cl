/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A user event holds commands back until a grandchild sets it. A retained event
 * outlives its first release, and can be waited for after it is complete.
 */

//! also unoptimised AMDGPU_SIM_STALE=all
//! no-spirv O0 O2

//! queue default 16384
//! launch parent 1 1
//! expect 0 : 1 0 1 5 50 1

kernel void
parent(global int *out)
{
   const clk_event_t gate = create_user_event();

   out[0] = is_valid_event(gate);
   out[1] = is_valid_event(CLK_NULL_EVENT);
   retain_event(gate);
   release_event(gate);
   out[2] = is_valid_event(gate);

   ENQUEUE(ndrange_1D(10), 1, &gate, NULL, ^{ atomic_add(&out[4], out[3]); });
   TASK(^{
      TASK(^{
         out[3] = 5;
         set_user_event_status(gate, CL_COMPLETE);
         TASK(^{
            const clk_event_t complete = gate;
            TASK(1, &complete, NULL, ^{ out[5] = 1; });
            release_event(gate);
         });
      });
   });
}
