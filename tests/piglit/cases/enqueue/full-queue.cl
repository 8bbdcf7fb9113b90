/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A queue takes one command for each 128 bytes, however large their captures.
 * The rest are refused, and exactly the accepted ones run. Then it is empty again.
 * The context's callback is told once.
 */

//! options -cl-std=CL2.0 -g
//! queue default 32768
//! launch parent 1000 100
//! expect 1000 : 256 744
//! notified 744 enqueue(s) failed for lack of room, the first at line 24
//! launch parent 1000 250
//! expect 1000 : 512 1488
//! expect 0 x1000 : 0

kernel void
parent(global int *out)
{
   const long16 id = get_global_id(0);
   const int status = TASK(^{ out[id.sf]--; });

   if (status == CLK_SUCCESS) {
      out[id.s0]++;
      atomic_inc(&out[1000]);
   } else if (status == CLK_DEVICE_QUEUE_FULL) {
      atomic_inc(&out[1001]);
   }
}
