/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A work-item may have a large array. GFX12 has room for eight times as much as the others. */
//! options -cl-std=CL2.0 -DLENGTH=(20000*SCALE)
//! launch use 2 2
//! expect 0 x2 : 3

/* More than a wave can address is refused, also where the size would wrap in 32 bits. */

//! options -cl-std=CL2.0 -DLENGTH=(75000*SCALE)
//! build-fails exceeds limit
//! options -cl-std=CL2.0 -DLENGTH=0x40000400
//! build-fails a private variable takes 4294971392 bytes

#ifdef __GFX12__
#define SCALE 8
#else
#define SCALE 1
#endif

kernel void
use(global int *out)
{
   volatile int array[LENGTH];
   const int id = get_global_id(0);

   array[id] = 1;
   array[LENGTH - 1 - id] = 2;
   out[id] = array[id] + array[LENGTH - 1 - id];
}
