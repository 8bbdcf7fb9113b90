/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Scratch for every wave that Navi 31 can run would be over 4 GiB with the first of
 * these arrays, and the second is near the most that a wave can have. Launches with
 * different amounts follow each other without a wait.
 */

//! queue default 16384
//! launch large 512 64 0
//! launch small 512 64 8
//! launch large_in_child 1 1 16
//! launch huge 512 256 24
//! launch small 512 64 26
//! expect 0 x34 : 1

#define USE_ARRAY(length)                                                                          \
   do {                                                                                            \
      volatile int array[length];                                                                  \
      const int id = get_global_id(0);                                                             \
      array[id % (length / 2)] = id;                                                               \
      array[length - 1] = -id;                                                                     \
      if (get_local_id(0) == 1)                                                                    \
         out[first + get_group_id(0)] =                                                            \
            array[id % (length / 2)] == id && array[length - 1] == -id;                            \
   } while (0)

kernel void
small(global int *out, int first)
{
   USE_ARRAY(100);
}

kernel void
large(global int *out, int first)
{
   USE_ARRAY(11200);
}

kernel void
huge(global int *out, int first)
{
   USE_ARRAY(32000);
}

kernel void
large_in_child(global int *out, int first)
{
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(512, 64),
                  ^{ USE_ARRAY(11200); });
}
