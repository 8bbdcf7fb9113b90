/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Using a failed reservation or an index beyond a good one is undefined. Here
 * the call fails, and the pipe and the caller's packet stay as they were.
 */

//! mistakes bad-reservation
//! also DEVENQ_DEBUG=sharedpipes
//! no-spirv O0 O2
//! also unoptimised

//! pipe p 4 4
//! launch put 1 1 p
//! expect 0 : 0 1 1 1 1 1 1 2
//! launch get 1 1 p
//! expect 0 : 0 1 1 1 77 10 11 0

kernel void
put(global int *out, write_only pipe int p)
{
   reserve_id_t failed = reserve_write_pipe(p, 5), empty = reserve_write_pipe(p, 0);
   reserve_id_t good = reserve_write_pipe(p, 2);
   int values[] = {10, 11, 99};

   write_pipe(p, good, 0, &values[0]);
   write_pipe(p, good, 1, &values[1]);

   out[0] = is_valid_reserve_id(CLK_NULL_RESERVE_ID);
   out[1] = is_valid_reserve_id(empty);
   out[2] = write_pipe(p, failed, 1, &values[2]) < 0;
   out[3] = write_pipe(p, CLK_NULL_RESERVE_ID, 0, &values[2]) < 0;
   out[4] = write_pipe(p, empty, 0, &values[2]) < 0;
   out[5] = write_pipe(p, good, 4, &values[2]) < 0;
   out[6] = write_pipe(p, good, UINT_MAX, &values[2]) < 0;

   commit_write_pipe(p, failed);
   commit_write_pipe(p, empty);
   work_group_commit_write_pipe(p, CLK_NULL_RESERVE_ID);
   commit_write_pipe(p, good);
   out[7] = get_pipe_num_packets(p);
}

kernel void
get(global int *out, read_only pipe int p)
{
   reserve_id_t failed = work_group_reserve_read_pipe(p, 3), good = reserve_read_pipe(p, 2);

   out[4] = 77;
   out[0] = is_valid_reserve_id(failed);
   out[1] = read_pipe(p, failed, 0, &out[4]) < 0;
   out[2] = read_pipe(p, good, 2, &out[4]) < 0;
   out[3] = read_pipe(p, good, 1u << 30, &out[4]) < 0;
   work_group_commit_read_pipe(p, failed);

   read_pipe(p, good, 0, &out[5]);
   read_pipe(p, good, 1, &out[6]);
   commit_read_pipe(p, good);
   out[7] = get_pipe_num_packets(p);
}
