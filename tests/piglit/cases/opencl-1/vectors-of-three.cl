/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Built-ins that libclc's header lacks. */

//! options -cl-std=CL1.2
//! launch copy 2 2
//! expect 0 : 0 0 0 0 0 0 0 0 1 2 3 0 5 6 7

kernel void
copy(global int *out)
{
   local int3 from[2];
   const int first = 4 * get_local_id(0);

   from[get_local_id(0)] = first + (int3)(1, 2, 3);
   barrier(CLK_LOCAL_MEM_FENCE);
   prefetch((global int3 *)out, 2);

   event_t copied = async_work_group_copy((global int3 *)out + 2, from, 2, 0);
   wait_group_events(1, &copied);
   barrier(CLK_GLOBAL_MEM_FENCE);
   out[11] = 0; /* the padding may hold anything */
}
