/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A packet of 41 vectors is copied as four pieces and a rest. No kind of reservation succeeds in a
 * pipe whose packets are smaller than the kernel's, or for a count that has a turn's bits set.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 656 8
//! launch put 2 2 p
//! expect 0 : 8 0
//! clear
//! launch get 6 2 p
//! expect 0 : 0 0 6

/* The host checks the size only of a pipe that the kernel itself reads or writes. */
//! queue default 16384
//! pipe small 640 8
//! clear
//! launch put_in_child 1 1 small
//! expect 0 : 0 0

#define VECTORS 41

struct packet {
   int4 vectors[VECTORS];
};

kernel void
put(global int *out, write_only pipe struct packet p)
{
   const int id = get_local_id(0);
   struct packet packet;

   for (int i = 0; i < VECTORS; i++)
      packet.vectors[i] = (int4)(0, 1, 2, 3) + 4 * i;

   const reserve_id_t of_group = work_group_reserve_write_pipe(p, 2);
   const reserve_id_t of_sub_group = sub_group_reserve_write_pipe(p, 2);

   /* The pipe is now open for reservations of 2. */
   for (uint turn = 1; turn < 32; turn++) {
      atomic_add(out + 1, is_valid_reserve_id(work_group_reserve_write_pipe(p, turn << 26 | 2)) +
                             is_valid_reserve_id(sub_group_reserve_write_pipe(p, turn << 26 | 2)));
   }

   atomic_add(out, is_valid_reserve_id(of_group) + !write_pipe(p, of_group, id, &packet) +
                      !write_pipe(p, of_sub_group, id, &packet) + !write_pipe(p, &packet));
   work_group_commit_write_pipe(p, of_group);
   sub_group_commit_write_pipe(p, of_sub_group);
}

kernel void
put_in_child(global int *out, write_only pipe struct packet p)
{
   ENQUEUE(ndrange_1D(2, 2), ^{ put(out, p); });
}

kernel void
get(global int *out, read_only pipe struct packet p)
{
   struct packet packet;
   if (read_pipe(p, &packet))
      return;

   for (int i = 0; i < VECTORS; i++)
      atomic_add(out, any(packet.vectors[i] != (int4)(0, 1, 2, 3) + 4 * i));
   atomic_inc(out + 2);
}
