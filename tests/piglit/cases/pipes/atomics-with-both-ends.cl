/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* With both ends in a launch, a wave takes three atomics. A group of 32 is one wave. */

//! pipe p 4 2048
//! launch move 2048 32 p p 1
//! launch move 2048 32 p p 0
//! expect 0 x2048 : 1
//! stats global_atomics == 384

kernel void
move(global int *out, write_only pipe int to, read_only pipe int from, int writes)
{
   int id = get_global_id(0);

   if (writes)
      write_pipe(to, &id);
   else if (read_pipe(from, &id) == 0)
      out[id]++;
}
