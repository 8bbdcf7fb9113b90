/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Producers and consumers on one pipe at once. The even work-groups write and the
 * odd ones read, so all must be resident. Each changes between the first `num_ways`
 * ways to reserve.
 */

#define BATCH 3 /* packets in a work-item's own reservation */

enum {
   BY_PACKET,
   BY_BATCH,
   BY_GROUP
};
enum {
   NUM_READ,
   NUM_BAD
};

uint2
packet_of(uint number)
{
   return (uint2)(number, ~number * 0x9e3779b1u);
}

/* Tries to write the packets from `next` to `end`. Returns how many it wrote. */
uint
produce(write_only pipe uint2 p, uint way, uint next, uint end)
{
   uint2 packet = packet_of(next);

   if (way == BY_GROUP) {
      const reserve_id_t id = work_group_reserve_write_pipe(p, get_local_size(0));
      if (!is_valid_reserve_id(id))
         return 0;

      write_pipe(p, id, get_local_id(0), &packet);
      work_group_commit_write_pipe(p, id);
      return 1;
   }

   if (way == BY_PACKET || next == end)
      return next < end && !write_pipe(p, &packet);

   const reserve_id_t id = reserve_write_pipe(p, BATCH);
   if (!is_valid_reserve_id(id))
      return 0;

   for (uint i = 0; i < BATCH; packet = packet_of(next + ++i))
      write_pipe(p, id, i, &packet);
   commit_write_pipe(p, id);
   return BATCH;
}

void
tick_off(uint2 packet, uint total, global uint *seen, global uint *counts)
{
   const uint number = packet.x, bit = 1u << number % 32;

   if (number >= total || packet.y != packet_of(number).y ||
       atomic_or(&seen[number / 32], bit) & bit)
      atomic_inc(&counts[NUM_BAD]);
}

/* Returns how many packets the work-item got. */
uint
consume(read_only pipe uint2 p, uint way, uint total, global uint *seen, global uint *counts)
{
   const uint count = way == BY_BATCH ? 1 + get_local_id(0) % BATCH : 1;
   uint2 packets[BATCH];

   if (way == BY_PACKET) {
      if (read_pipe(p, &packets[0]))
         return 0;
   } else if (way == BY_BATCH) {
      const reserve_id_t id = reserve_read_pipe(p, count);
      if (!is_valid_reserve_id(id))
         return 0;

      for (uint i = 0; i < count; i++)
         read_pipe(p, id, i, &packets[i]);
      commit_read_pipe(p, id);
   } else {
      const reserve_id_t id = work_group_reserve_read_pipe(p, get_local_size(0));
      if (!is_valid_reserve_id(id))
         return 0;

      read_pipe(p, id, get_local_id(0), &packets[0]);
      work_group_commit_read_pipe(p, id);
   }

   for (uint i = 0; i < count; i++)
      tick_off(packets[i], total, seen, counts);
   return count;
}

/* `total` is a multiple of BATCH times the number of producing work-items. */
kernel void
both_ends(write_only pipe uint2 in, read_only pipe uint2 out, uint total, uint num_ways,
          global uint *seen, global uint *counts)
{
   const uint pair = get_group_id(0) / 2, id = get_local_id(0);
   local uint num_got, num_read;

   if (get_group_id(0) % 2 == 0) {
      const uint stride = get_global_size(0) / 2 * BATCH;
      uint first = (pair * get_local_size(0) + id) * BATCH;

      /* The loop is uniform, or a lane with a reservation could wait for one that retries. */
      for (uint turn = pair; first < total; first += stride, turn++) {
         for (uint next = first; work_group_any(next < first + BATCH);)
            next += produce(in, turn % num_ways, next, first + BATCH);
      }
      return;
   }

   if (id == 0)
      num_got = 0;
   barrier(CLK_LOCAL_MEM_FENCE);

   for (uint turn = pair;; turn++) {
      atomic_add(&num_got, consume(out, turn % num_ways, total, seen, counts));
      barrier(CLK_LOCAL_MEM_FENCE);

      if (id == 0) {
         num_read = atomic_add(&counts[NUM_READ], num_got);
         num_got = 0;
      }
      barrier(CLK_LOCAL_MEM_FENCE);

      /* NOLINTNEXTLINE(clang-analyzer-core.*): the first work-item has set it. */
      if (num_read >= total)
         return;
   }
}
