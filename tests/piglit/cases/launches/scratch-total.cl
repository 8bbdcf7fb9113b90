/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* With 4 KiB for a work-item, scratch for all the waves of a large GPU would be 800 MB.
 * It stays within 256 MiB; the rest of the limit below is for the other buffers.
 */

//! launch use 256 256
//! expect 0 x256 : 3
//! stats allocated_bytes < 330000000

#define LENGTH 1024

kernel void
use(global int *out)
{
   volatile int array[LENGTH];
   const int id = get_global_id(0);

   array[id] = 1;
   array[LENGTH - 1 - id] = 2;
   out[id] = array[id] + array[LENGTH - 1 - id];
}
