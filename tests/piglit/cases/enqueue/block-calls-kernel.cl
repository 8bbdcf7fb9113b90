/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A child calls a kernel with local variables, beside a local argument of its
 * own. The host can still launch that kernel.
 */

//! also unoptimised binary linked
//! no-spirv O2

//! queue default 16384
//! launch parent 1 1
//! expect 0 x3 : 21..25 20
//! expect 18 x3 : 5 4 3 2 1 0
//! launch rotate 12 6 70
//! expect 0 x2 : 71..75 70

kernel void
rotate(global int *out, int base)
{
   local int values[6];

   values[get_local_id(0)] = base + get_local_id(0);
   barrier(CLK_LOCAL_MEM_FENCE);
   out[get_global_id(0)] = values[(get_local_id(0) + 1) % 6];
}

kernel void
parent(global int *out)
{
   void (^child)(local void *) = ^(local void *memory) {
      local int *ids = memory;

      ids[get_local_id(0)] = get_local_id(0);
      rotate(out, 20);
      out[18 + get_global_id(0)] = ids[5 - get_local_id(0)];
   };

   ENQUEUE(ndrange_1D(18, 6), child, 24u);
}
