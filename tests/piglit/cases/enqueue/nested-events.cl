/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each of 200 generations waits for all below it, so they finish deepest first. */

//! also DEVENQ_SAFE_MODE=1

//! queue default 131072
//! launch parent 1 1
//! expect 0 : 200 0..199

void
generation(global int *out, int above_last)
{
   clk_event_t below;

   TASK(0, NULL, &below, ^{
      if (above_last)
         generation(out, above_last - 1);
   });
   TASK(1, &below, NULL, ^{ out[1 + out[0]++] = above_last; });
   release_event(below);
}

kernel void
parent(global int *out)
{
   generation(out, 199);
}
