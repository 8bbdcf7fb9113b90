/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* One work-group reservation follows another with nothing between, and no wave
 * gets the wrong one. A group's reservations are in the pipe in program order.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 8 6912
//! launch put 768 192 p
//! launch get 192 192 p
//! expect 0 x768 : 9

kernel void
put(global int *out, write_only pipe int2 p)
{
   for (int serial = 0; serial < 9; serial += 3) {
      reserve_id_t ids[] = {
         work_group_reserve_write_pipe(p, 192),
         work_group_reserve_write_pipe(p, 192),
         work_group_reserve_write_pipe(p, 192),
      };

      for (int i = 0; i < 3; i++) {
         int2 packet = {get_global_id(0), serial + i};
         write_pipe(p, ids[i], get_local_id(0), &packet);
         work_group_commit_write_pipe(p, ids[i]);
      }
   }
}

kernel void
get(global int *out, read_only pipe int2 p)
{
   for (;;) {
      reserve_id_t id = work_group_reserve_read_pipe(p, 192);
      int2 packet;

      if (!is_valid_reserve_id(id))
         return;

      read_pipe(p, id, get_local_id(0), &packet);
      if (packet.x % 192 == (int)get_local_id(0) && packet.y == out[packet.x])
         out[packet.x]++;
      work_group_commit_read_pipe(p, id);
   }
}
