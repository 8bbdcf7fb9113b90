/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A launch that takes many submissions prints each of its lines once. */

//! also DEVENQ_CUT_US=1

//! launch work 40x3 8x2 100
//! expect 0 : 120
//! stdout-anywhere 0 0 of 5 2
//! stdout-anywhere 2 0 of 5 2
//! stdout-anywhere 4 0 of 5 2
//! stdout-anywhere 0 1 of 5 2
//! stdout-anywhere 2 1 of 5 2
//! stdout-anywhere 4 1 of 5 2

kernel void
work(global int *out, int steps)
{
   uint x = get_global_id(0);

   for (int i = 0; i < steps; i++)
      x = (x ^ x >> 7) * 2654435761u + i;
   out[1 + get_global_linear_id()] = x;
   atomic_inc(out);

   if (get_local_linear_id() == 0 && get_group_id(0) % 2 == 0)
      printf("%zu %zu of %zu %zu\n", get_group_id(0), get_group_id(1), get_num_groups(0),
             get_num_groups(1));
}
