/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Many rounds in which the last wave of each launches the next. Every group reads what another
 * wrote in the round before. barriers.py runs it with parts of the relay's barrier left out.
 *
 * The volatile store keeps rounds from running in place, and a group is one wave, as in rounds.cl.
 */

//! queue default 65536
//! launch root 1 1
//! expect 0 : 0 60

void
step(global int *out, int round)
{
   ENQUEUE(ndrange_1D(32 * (8 + round % 3), 32), ^{
      global int *mine = out + 1024 * (1 + round % 2), *before = out + 1024 * (2 - round % 2);
      const int id = get_global_id(0);

      if (round && before[255 - id % 256] != round)
         *(volatile global int *)out = round;
      mine[id] = round + 1;

      if (id == 0 && ++out[1] < 60)
         step(out, round + 1);
   });
}

kernel void
root(global int *out)
{
   step(out, 0);
}
