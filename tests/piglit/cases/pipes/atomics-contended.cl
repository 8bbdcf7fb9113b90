/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* 64 waves compete for room that runs out in the middle of one of them, and then
 * for the packets. On average, a wave still takes fewer than two atomics.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 1001
//! launch put 2048 32 p
//! launch get 2048 32 p
//! expect 0 x2048 : 0
//! expect 2048 : 1
//! stats global_atomics < 256

kernel void
put(global int *out, write_only pipe int p)
{
   int id = get_global_id(0);
   out[id] = write_pipe(p, &id) == 0;
   if (out[id])
      out[2048] = 1;
}

kernel void
get(global int *out, read_only pipe int p)
{
   int id;

   if (read_pipe(p, &id) == 0)
      out[id]--;
}
