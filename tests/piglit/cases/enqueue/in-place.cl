/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Rounds that run in place see all that earlier rounds stored, whichever wave stored it and as
 * whatever type, while they grow past one group, shrink to one lane and grow again.
 */

//! also DEVENQ_BUDGET_US=20
//! queue default 65536
//! launch root 1 1
//! expect 0 : 0 60
//! stats dispatches <= 40

/* Its address is the same in every lane, so it would do for a scalar load. */
global union {
   int bits;
   float value;
} last_round;

int
width_of(int round)
{
   return round % 30 < 12 ? 1 << round % 30 : 1 + round % 3;
}

void
step(global int *out, int round)
{
   const int id = get_global_id(0);
   global int *mine = out + 4096 * (1 + round % 2), *before = out + 4096 * (2 - round % 2);

   if (round && before[width_of(round - 1) - 1 - id % width_of(round - 1)] != round)
      out[0] = round;
   mine[id] = round + 1;

   if (id != width_of(round) - 1)
      return;

   if (round && last_round.value != round)
      out[0] = -round;
   last_round.bits = as_int(round + 1.0f);

   out[1]++;
   if (round < 59)
      ENQUEUE(ndrange_1D(width_of(round + 1)), ^{ step(out, round + 1); });
}

kernel void
root(global int *out)
{
   step(out, 0);
}
