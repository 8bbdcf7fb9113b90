/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A work-item's packets keep their order, and a reservation's stay together,
 * also when the lanes of a wave reserve different amounts or none.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! also unoptimised AMD_DEBUG=w64cs

//! pipe p 12 2000
//! launch put 200 100 p
//! launch get 1 1 p
//! expect 0 x50 : 3 5 7 9
//! expect 200 : 0

struct packet {
   int owner;
   int serial;
   int left_in_reservation;
};

kernel void
put(global int *out, write_only pipe struct packet p)
{
   struct packet packet = {get_global_id(0), 0, 0};
   int count = packet.owner % 4;

   for (int round = 0; round < 3; round++) {
      write_pipe(p, &packet);
      packet.serial++;
      if (round == 2 || count == 0)
         continue;

      reserve_id_t id = reserve_write_pipe(p, count);
      for (int i = count - 1; i >= 0; i--) {
         struct packet reserved = {packet.owner, packet.serial + i, count - 1 - i};
         write_pipe(p, id, i, &reserved);
      }
      commit_write_pipe(p, id);
      packet.serial += count;
   }
}

kernel void
get(global int *out, read_only pipe struct packet p)
{
   struct packet packet, previous = {0, 0, 0};

   while (read_pipe(p, &packet) == 0) {
      out[200] += packet.serial != out[packet.owner]++;
      out[200] += previous.left_in_reservation && previous.owner != packet.owner;
      previous = packet;
   }
}
