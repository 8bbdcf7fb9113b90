/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each work-item writes or reads one packet. Word i of packet n is n + i. A
 * reader stores the packet's number, or all ones if the packet is torn.
 */

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

/* The comparison with AMD's library supplies these. */
#ifndef WRITE_END
#define WRITE_END(type) write_only pipe type
#define READ_END(type)  read_only pipe type
#endif

#define DEFINE_SCOPE(scope, size, rank, bytes)                                                     \
   kernel void write_##scope##_##bytes(WRITE_END(struct packet##bytes) p)                          \
   {                                                                                               \
      const struct packet##bytes packet = make##bytes();                                           \
      const reserve_id_t id = scope##_reserve_write_pipe(p, size);                                 \
                                                                                                   \
      write_pipe(p, id, rank, &packet);                                                            \
      scope##_commit_write_pipe(p, id);                                                            \
   }                                                                                               \
                                                                                                   \
   kernel void read_##scope##_##bytes(READ_END(struct packet##bytes) p, global uint *out)          \
   {                                                                                               \
      const reserve_id_t id = scope##_reserve_read_pipe(p, size);                                  \
      struct packet##bytes packet;                                                                 \
      const int status = read_pipe(p, id, rank, &packet);                                          \
                                                                                                   \
      scope##_commit_read_pipe(p, id);                                                             \
      if (!status)                                                                                 \
         out[get_global_id(0)] = check##bytes(&packet);                                            \
   }

#define DEFINE_SIZE(bytes, alignment)                                                              \
   struct __attribute__((aligned(alignment))) packet##bytes {                                      \
      uint words[bytes / 4];                                                                       \
   };                                                                                              \
                                                                                                   \
   struct packet##bytes make##bytes(void)                                                          \
   {                                                                                               \
      struct packet##bytes packet;                                                                 \
      for (uint i = 0; i < bytes / 4; i++)                                                         \
         packet.words[i] = get_global_id(0) + i;                                                   \
      return packet;                                                                               \
   }                                                                                               \
                                                                                                   \
   uint check##bytes(const struct packet##bytes *packet)                                           \
   {                                                                                               \
      uint errors = 0;                                                                             \
      for (uint i = 1; i < bytes / 4; i++)                                                         \
         errors |= packet->words[i] - i - packet->words[0];                                        \
      return errors ? UINT_MAX : packet->words[0];                                                 \
   }                                                                                               \
                                                                                                   \
   /* The floor: an array in place of the pipe. */                                                 \
   kernel void write_array_##bytes(global struct packet##bytes *array)                             \
   {                                                                                               \
      array[get_global_id(0)] = make##bytes();                                                     \
   }                                                                                               \
                                                                                                   \
   kernel void read_array_##bytes(global const struct packet##bytes *array, global uint *out)      \
   {                                                                                               \
      const struct packet##bytes packet = array[get_global_id(0)];                                 \
      out[get_global_id(0)] = check##bytes(&packet);                                               \
   }                                                                                               \
                                                                                                   \
   kernel void write_work_item_##bytes(WRITE_END(struct packet##bytes) p)                          \
   {                                                                                               \
      const struct packet##bytes packet = make##bytes();                                           \
      write_pipe(p, &packet);                                                                      \
   }                                                                                               \
                                                                                                   \
   kernel void read_work_item_##bytes(READ_END(struct packet##bytes) p, global uint *out)          \
   {                                                                                               \
      struct packet##bytes packet;                                                                 \
      if (!read_pipe(p, &packet))                                                                  \
         out[get_global_id(0)] = check##bytes(&packet);                                            \
   }                                                                                               \
                                                                                                   \
   DEFINE_SCOPE(sub_group, get_sub_group_size(), get_sub_group_local_id(), bytes)                  \
   DEFINE_SCOPE(work_group, get_local_size(0), get_local_id(0), bytes)

DEFINE_SIZE(4, 4)
DEFINE_SIZE(64, 16)
DEFINE_SIZE(1024, 16)
