/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Many rounds of several groups, in which the children and the scheduler keep reading what the
 * other wrote. barriers.py runs it with parts of the loop's barriers left out.
 *
 * The volatile store keeps rounds from running in place. A group is one wave, as the waves of a
 * larger one meet at a barrier, which from GFX10 invalidates their vector cache.
 */

//! queue default 65536
//! launch root 1 1
//! expect 0 x8 : 40

void
step(global int *out, int chain, int round)
{
   if (round == 40)
      return;

   clk_event_t event;
   ENQUEUE(ndrange_1D(32 * (1 + (round + chain) % 3), 32), 0, NULL, &event, ^{
      *(volatile global int *)(out + 8) = 0;
      if (get_global_id(0) == get_global_size(0) - 1 && out[chain] == round) {
         out[chain] = round + 1;
         step(out, chain, round + 1);
      }
   });
   release_event(event);
}

kernel void
root(global int *out)
{
   for (int chain = 0; chain < 8; chain++)
      step(out, chain, 0);
}
