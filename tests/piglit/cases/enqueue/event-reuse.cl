/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* One launch goes through more events and commands than there are at once. */

//! queue default 262144
//! launch churn 256 256
//! expect 0 : 25600
//! launch generations 1 1
//! expect 1 : 20480

kernel void
churn(global int *out)
{
   for (int i = 0; i < 100; i++) {
      const clk_event_t event = create_user_event();

      if (is_valid_event(event))
         atomic_inc(out);
      release_event(event);
   }
}

void
generation(global int *out, int left)
{
   clk_event_t event;

   if (TASK(0, NULL, &event, ^{ atomic_inc(&out[1]); }) == CLK_SUCCESS)
      release_event(event);
   if (get_global_id(0) == 0 && left > 1)
      ENQUEUE(ndrange_1D(512), ^{ generation(out, left - 1); });
}

kernel void
generations(global int *out)
{
   ENQUEUE(ndrange_1D(512), ^{ generation(out, 40); });
}
