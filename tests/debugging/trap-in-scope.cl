/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A wave that traps has enqueued children, which still count in their scope. So a command that
 * waits for the scope never runs before them, and the tree ends.
 */

//! queue default 65536
//! launch-fails root 1 1
//! expect 0 : 3 0

void
descend(global int *out, int links)
{
   if (links)
      TASK(^{ descend(out, links - 1); });
   else
      atomic_inc(out);
}

kernel void
root(global int *out)
{
   clk_event_t scope;

   ENQUEUE(ndrange_1D(4 * 64, 64), 0, NULL, &scope, ^{
      if (get_group_id(0) && !get_local_id(0))
         descend(out, 3);
      if (get_group_id(0))
         __builtin_trap();
   });
   TASK(1, &scope, NULL, ^{ out[1] = 3 - out[0]; });
   release_event(scope);
}
