/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A pipe's counters wrap after its first 256 packets. Here they do so inside a
 * reservation, and the ring goes round many times, always from a different slot.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 100
//! launch put 1 1 p 0 97
//! launch get 64 64 p 0 90
//! launch put 1 1 p 97 93
//! launch get 64 64 p 90 99
//! launch put 1 1 p 190 99
//! launch get 64 64 p 189 71
//! launch put 1 1 p 289 71
//! launch get 64 64 p 260 100
//! launch put 1 1 p 360 100
//! launch get 64 64 p 360 3
//! launch put 1 1 p 460 4
//! launch put 1 1 p 460 3
//! launch get 64 64 p 363 100
//! launch get 64 64 p 463 1
//! expect 0 : 0..462 0

kernel void
put(global int *out, write_only pipe int p, int first, int count)
{
   reserve_id_t id = reserve_write_pipe(p, count);

   if (is_valid_reserve_id(id)) {
      for (int i = 0, value = first; i < count; i++, value++)
         write_pipe(p, id, i, &value);
      commit_write_pipe(p, id);
   }
}

kernel void
get(global int *out, read_only pipe int p, int first, int count)
{
   reserve_id_t id = work_group_reserve_read_pipe(p, count);

   if (is_valid_reserve_id(id)) {
      for (int i = get_local_id(0); i < count; i += 64)
         read_pipe(p, id, i, &out[first + i]);
      work_group_commit_read_pipe(p, id);
   }
}
