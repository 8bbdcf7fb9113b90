/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* OpenCL C 1.x programs that stock Clover's code gets wrong. */

//! also binary linked
//! no-spirv O2

//! options -DGLOBAL_BARRIER
//! launch swap_ends 256 256
//! expect 0 x256 : 10
//! clear

//! options -DADDRESS_IN_DATA
//! launch follow 3 1
//! expect 0 : 30 10 20

#ifdef GLOBAL_BARRIER
kernel void
swap_ends(global int *out)
{
   for (int round = 0; round < 10; round++) {
      const int other = out[get_local_size(0) - 1 - get_local_id(0)];
      barrier(CLK_GLOBAL_MEM_FENCE);
      out[get_local_id(0)] = other + 1;
      barrier(CLK_GLOBAL_MEM_FENCE);
   }
}
#endif

#ifdef ADDRESS_IN_DATA
constant int tens[] = {10, 20}, thirty = 30;
constant int *constant order[] = {&thirty, tens, tens + 1};

kernel void
follow(global int *out)
{
   out[get_global_id(0)] = *order[get_global_id(0)];
}
#endif
