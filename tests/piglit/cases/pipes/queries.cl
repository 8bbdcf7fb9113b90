/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The packet counts, from both ends. */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 2 37
//! launch put 1 1 p
//! expect 0 : 37 0 1 6
//! launch get 1 1 p
//! expect 0 : 37 6 5 0

kernel void
put(global int *out, write_only pipe short p)
{
   short value = 1;

   out[0] = get_pipe_max_packets(p);
   out[1] = get_pipe_num_packets(p);
   write_pipe(p, &value);
   out[2] = get_pipe_num_packets(p);
   commit_write_pipe(p, reserve_write_pipe(p, 5));
   out[3] = get_pipe_num_packets(p);
}

kernel void
get(global int *out, read_only pipe short p)
{
   short value;

   out[0] = get_pipe_max_packets(p);
   out[1] = get_pipe_num_packets(p);
   read_pipe(p, &value);
   out[2] = get_pipe_num_packets(p);
   commit_read_pipe(p, reserve_read_pipe(p, 5));
   out[3] = get_pipe_num_packets(p);
}
