/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A wave writes or reads with one atomic, and those that race to begin a launch's turn take
 * another. A group of 32 is one wave on every GPU.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 2048
//! launch put 2048 32 p
//! launch get 2048 32 p
//! expect 0 x2048 : 1

/* A full or empty pipe costs none. */
//! launch get 2048 32 p
//! expect 0 x2048 : 1
//! stats global_atomics <= 160

kernel void
put(global int *out, write_only pipe int p)
{
   int id = get_global_id(0);
   write_pipe(p, &id);
}

kernel void
get(global int *out, read_only pipe int p)
{
   int id;

   if (read_pipe(p, &id) == 0)
      out[id]++;
}
