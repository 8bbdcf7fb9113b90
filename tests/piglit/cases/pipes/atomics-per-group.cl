/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A work-group reserves with one atomic, and those that race to begin a launch's turn take
 * another. Each end sees one group and then eight.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 2304
//! launch put 256 256 p
//! launch put 2048 256 p
//! launch get 256 256 p
//! launch get 2048 256 p
//! expect 0 x256 : 2
//! expect 256 x1792 : 1
//! stats global_atomics <= 36

kernel void
put(global int *out, write_only pipe int p)
{
   reserve_id_t id = work_group_reserve_write_pipe(p, 256);
   int value = get_global_id(0);

   write_pipe(p, id, get_local_id(0), &value);
   work_group_commit_write_pipe(p, id);
}

kernel void
get(global int *out, read_only pipe int p)
{
   reserve_id_t id = work_group_reserve_read_pipe(p, 256);
   int value;

   if (read_pipe(p, id, get_local_id(0), &value) == 0)
      out[value]++;
   work_group_commit_read_pipe(p, id);
}
