/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Large packets move between global memory and the pipe as if through the variable that the
 * source names, also where the compiler leaves that out.
 */

//! also unoptimised DEVENQ_DEBUG=sharedpipes
//! pipe p 256 3

//! launch fill 256 64
//! launch put 1 1 p 0
//! launch put_and_overwrite 1 1 p 1
//! launch put 1 1 p 2
//! launch put 1 1 p 3
//! launch get 1 1 p 4
//! launch get 1 1 p 5
//! launch get_or_keep 1 1 p 6
//! expect 256 : 0..191

/* The pipe is empty now. */
//! launch get 1 1 p 0
//! launch get_or_keep 1 1 p 2
//! expect 0 : 0..63
//! expect 128 : 192..255

struct packet {
   int words[64];
};

kernel void
fill(global int *out)
{
   out[get_global_id(0)] = get_global_id(0);
}

kernel void
put(global struct packet *out, write_only pipe struct packet p, int index)
{
   const struct packet packet = out[index];
   write_pipe(p, &packet);
}

kernel void
put_and_overwrite(global struct packet *out, write_only pipe struct packet p, int index)
{
   const struct packet packet = out[index];

   out[index].words[5] = -1;
   write_pipe(p, &packet);
}

kernel void
get(global struct packet *out, read_only pipe struct packet p, int index)
{
   struct packet packet;

   if (read_pipe(p, &packet) == 0)
      out[index] = packet;
}

kernel void
get_or_keep(global struct packet *out, read_only pipe struct packet p, int index)
{
   struct packet packet = out[3];

   read_pipe(p, &packet);
   out[index] = packet;
}
