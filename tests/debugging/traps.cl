/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A trap fails its launch wherever it is, and keeps what was printed. Later launches work.
 * This is not among the cases, which also run from SPIR-V, as that has no trap.
 */

//! queue default 65536
//! launch plain 64 64 64
//! expect 0 x64 : 1
//! launch-fails plain 64 64 5
//! notified Kernel 'plain' failed: a work-item trapped
//! clear
//! launch-fails parent 1 1 3
//! stdout parent
//! stdout child 3
//! notified Kernel 'parent' failed: a work-item trapped
//! expect 0 : 1 1 1 0 1 1 1 1
//! launch parent 1 1 8
//! stdout parent
//! expect 0 x8 : 1
//! launch-fails endless 1 1
//! launch plain 128 64 128
//! expect 0 x128 : 1

kernel void
plain(global int *out, int bad)
{
   if (get_global_id(0) == bad)
      __builtin_trap();
   out[get_global_id(0)] = 1;
}

/* Without the trap, these children would share a wave. */
kernel void
parent(global int *out, int bad)
{
   printf("parent\n");
   for (int i = 0; i < 8; i++) {
      TASK(^{
         if (i == bad) {
            printf("child %d\n", i);
            __builtin_trap();
         }
         out[i] = 1;
      });
   }
}

/* The tree would never end by itself. */
kernel void
endless(global int *out)
{
   TASK(^{ endless(out); });
   __builtin_trap();
}
