/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Reservations of many sizes compete for too little. None is refused that would
 * have fitted in what is left at the end, and what was granted adds up.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 1000
//! launch laps_begin 1 1
//! launch put 2048 32 p 1
//! launch judge_put 1 1 p
//! launch get 2048 32 p 2
//! launch judge_get 1 1 p
//! launch put 2048 256 p 3
//! launch judge_put 1 1 p
//! launch get 2048 64 p 4
//! launch judge_get 1 1 p
//! launch put_groups 2048 32 p 5
//! launch judge_put 1 1 p
//! launch get_groups 2048 32 p 6
//! launch judge_get 1 1 p
//! launch put_groups 2048 32 p 7
//! launch judge_put 1 1 p
//! launch get_groups 2048 32 p 8
//! launch judge_get 1 1 p
//! expect 0 : 8

enum {
   GOOD_LAPS,
   STORED,
   SMALLEST_REFUSED,
};

/* Mostly large, so that the small ones meet the large ones' failures. */
uint
size_of(uint who, uint salt)
{
   uint hash = (who * 2654435761u + salt * 40503u) >> 8;
   return hash % 8 ? 150 + hash % 1000 : 1 + hash / 8 % 5;
}

bool
record(global int *out, reserve_id_t id, int size, int sign)
{
   if (is_valid_reserve_id(id))
      atomic_add(&out[STORED], sign * size);
   else
      atomic_min(&out[SMALLEST_REFUSED], size);
   return is_valid_reserve_id(id);
}

kernel void
laps_begin(global int *out)
{
   out[SMALLEST_REFUSED] = INT_MAX;
}

#define KERNELS(name, end, sign, left)                                                             \
   kernel void name(global int *out, end##_only pipe int p, uint salt)                             \
   {                                                                                               \
      uint size = size_of(get_global_id(0), salt);                                                 \
      reserve_id_t id = reserve_##end##_pipe(p, size);                                             \
      if (record(out, id, size, sign))                                                             \
         commit_##end##_pipe(p, id);                                                               \
   }                                                                                               \
                                                                                                   \
   kernel void name##_groups(global int *out, end##_only pipe int p, uint salt)                    \
   {                                                                                               \
      uint size = size_of(get_group_id(0), salt);                                                  \
      reserve_id_t id = work_group_reserve_##end##_pipe(p, size);                                  \
      if (get_local_id(0) == 0)                                                                    \
         record(out, id, size, sign);                                                              \
      if (is_valid_reserve_id(id))                                                                 \
         work_group_commit_##end##_pipe(p, id);                                                    \
   }                                                                                               \
                                                                                                   \
   kernel void judge_##name(global int *out, end##_only pipe int p)                                \
   {                                                                                               \
      int stored = out[STORED];                                                                    \
      out[GOOD_LAPS] +=                                                                            \
         stored == (int)get_pipe_num_packets(p) && (left) >= 0 && (left) < out[SMALLEST_REFUSED];  \
      laps_begin(out);                                                                             \
   }

KERNELS(put, write, 1, 1000 - stored)
KERNELS(get, read, -1, stored)
