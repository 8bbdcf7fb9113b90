/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each work-item has its own copy of a small private array that is indexed at run
 * time, in a launch from the host, in a child, and in OpenCL C 1.2.
 */

//! also unoptimised AMD_DEBUG=w64cs

//! queue default 16384
//! launch own_copies 16x8 8x4
//! expect 0 : 0..127
//! clear
//! launch parent 1 1
//! expect 0 : 0..127
//! clear
//! options -cl-std=CL1.2
//! launch own_copies 16x8 8x4
//! expect 0 : 0..127

kernel void
own_copies(global int *out)
{
   const int id = get_global_id(1) * get_global_size(0) + get_global_id(0);
   struct {
      char tag;
      short value;
   } pairs[3];

   for (int i = 0; i < 3; i++) {
      pairs[(i + out[id]) % 3].tag = i;
      pairs[(i + out[id]) % 3].value = id - i;
   }
   barrier(CLK_LOCAL_MEM_FENCE);
   out[id] = pairs[id % 3].tag + pairs[id % 3].value;
}

#if __OPENCL_C_VERSION__ >= 200
kernel void
parent(global int *out)
{
   ENQUEUE(ndrange_1D(128, 64), ^{ own_copies(out); });
}
#endif
