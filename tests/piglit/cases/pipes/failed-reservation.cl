/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A reservation that fails, by one packet or by billions, changes nothing. */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 6
//! launch put 1 1 p
//! expect 0 : 0 0 0 0 4
//! launch get 1 1 p
//! expect 0 : 0 0 0 0 4 50 51 52 53 1 0

kernel void
put(global int *out, write_only pipe int p)
{
   out[0] = is_valid_reserve_id(reserve_write_pipe(p, 7));
   for (int value = 50; value < 54; value++)
      write_pipe(p, &value);
   out[1] = is_valid_reserve_id(reserve_write_pipe(p, 3));
   out[2] = is_valid_reserve_id(work_group_reserve_write_pipe(p, 3));
   out[3] = is_valid_reserve_id(reserve_write_pipe(p, UINT_MAX));
   out[4] = get_pipe_num_packets(p);
}

kernel void
get(global int *out, read_only pipe int p)
{
   out[0] = is_valid_reserve_id(reserve_read_pipe(p, 5));
   out[1] = is_valid_reserve_id(work_group_reserve_read_pipe(p, 5));
   out[2] = is_valid_reserve_id(reserve_read_pipe(p, 1u << 31));
   out[3] = is_valid_reserve_id(work_group_reserve_read_pipe(p, UINT_MAX));
   out[4] = get_pipe_num_packets(p);
   for (int i = 5; i < 9; i++)
      read_pipe(p, &out[i]);
   out[9] = read_pipe(p, &out[10]) < 0;
}
