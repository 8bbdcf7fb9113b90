/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writers and readers share a small pipe in one launch, by single packets and by
 * reservations. Every packet that went in comes out once and whole, and the pipe
 * then still holds exactly its capacity.
 */

//! pipe p 16 150
//! launch exchange 1024 64 p p
//! launch drain 256 64 p
//! expect 0 x24576 : 0
//! expect 30000 : 0 1
//! clear
//! launch fill 256 64 p
//! expect 0 : 150

#define ROUNDS 8
#define TORN   30000
#define LAPPED 30001
#define TAKEN  30002

int4
packet_of(int serial)
{
   return (int4)(serial, ~serial, serial * 31, 12345);
}

void
receive(global int *out, int4 packet)
{
   if (any(packet != packet_of(packet.x)))
      out[TORN] = 1;
   else
      atomic_dec(&out[packet.x]);

   if (atomic_inc(&out[TAKEN]) > 150)
      out[LAPPED] = 1;
}

kernel void
exchange(global int *out, write_only pipe int4 to, read_only pipe int4 from)
{
   for (int round = 0; round < ROUNDS; round++) {
      int serial = (get_global_id(0) * ROUNDS + round) * 3;
      int count = 1 + (round % 2 ? get_global_id(0) / 16 % 3 : 0);

      if ((get_group_id(0) + round / 2) % 2) {
         reserve_id_t id = reserve_write_pipe(to, count);
         if (!is_valid_reserve_id(id))
            continue;

         for (int i = 0; i < count; i++) {
            int4 packet = packet_of(serial + i);
            atomic_inc(&out[serial + i]);
            write_pipe(to, id, i, &packet);
         }
         commit_write_pipe(to, id);
      } else {
         reserve_id_t id = reserve_read_pipe(from, count);
         if (!is_valid_reserve_id(id))
            continue;

         for (int i = 0; i < count; i++) {
            int4 packet;
            read_pipe(from, id, i, &packet);
            receive(out, packet);
         }
         commit_read_pipe(from, id);
      }
   }
}

kernel void
drain(global int *out, read_only pipe int4 from)
{
   int4 packet;

   if (read_pipe(from, &packet) == 0)
      receive(out, packet);
}

kernel void
fill(global int *out, write_only pipe int4 to)
{
   int4 packet = 0;

   if (write_pipe(to, &packet) == 0)
      atomic_inc(out);
}
