/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sixteen reservations in a row are open at once and are committed backwards, by
 * work-items, sub-groups and work-groups. The last groups are partial.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! also unoptimised

//! pipe p 4 9600
//! launch put_item 600 256 p
//! launch get_work_group 30x20 16x12 p
//! launch put_sub_group 600 100 p
//! launch get_item 600 64 p
//! launch put_work_group 10x10x6 4x4x4 p
//! launch get_sub_group 600 256 p
//! expect 0 x9600 : 3

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

#define ACTIVE 16

#define KERNELS(scope, prefix, size, index)                                                        \
   kernel void put_##scope(global int *out, write_only pipe int p)                                 \
   {                                                                                               \
      reserve_id_t ids[ACTIVE];                                                                    \
      for (int i = 0; i < ACTIVE; i++)                                                             \
         ids[i] = prefix##reserve_write_pipe(p, size);                                             \
      for (int i = ACTIVE - 1; i >= 0; i--) {                                                      \
         int value = get_global_linear_id() * ACTIVE + i;                                          \
         write_pipe(p, ids[i], index, &value);                                                     \
         prefix##commit_write_pipe(p, ids[i]);                                                     \
      }                                                                                            \
   }                                                                                               \
                                                                                                   \
   kernel void get_##scope(global int *out, read_only pipe int p)                                  \
   {                                                                                               \
      reserve_id_t ids[ACTIVE];                                                                    \
      for (int i = 0; i < ACTIVE; i++)                                                             \
         ids[i] = prefix##reserve_read_pipe(p, size);                                              \
      for (int i = ACTIVE - 1, value; i >= 0; i--) {                                               \
         if (read_pipe(p, ids[i], index, &value) == 0)                                             \
            atomic_inc(&out[value]);                                                               \
         prefix##commit_read_pipe(p, ids[i]);                                                      \
      }                                                                                            \
   }

#define GROUP_SIZE (get_local_size(0) * get_local_size(1) * get_local_size(2))

KERNELS(item, , 1, 0)
KERNELS(sub_group, sub_group_, get_sub_group_size(), get_sub_group_local_id())
KERNELS(work_group, work_group_, GROUP_SIZE, get_local_linear_id())
