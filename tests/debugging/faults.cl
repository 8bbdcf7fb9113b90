/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Kernels that go wrong, depending on their argument. */

void
put(global int *out, int index)
{
   out[index] = 1; /* store */
}

void
start(global int *out, int index, int items)
{
   printf("parent %s\n", "speaks");
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(items), ^{
      if (get_global_id(0) == 0)
         printf("child stores at %d\n", index);
      put(out, index); /* call */
   });
}

kernel void
narrow(global int *out, int index)
{
   start(out, index, 1);
}

kernel void
wide(global int *out, int index)
{
   start(out, index, 4096);
}

kernel void
count(global int *out, int index)
{
   atomic_inc(&out[index]); /* built-in */
}

kernel void
overrun(global int *out, int index)
{
   local int shared[16];

   shared[index] = 1; /* local */
   barrier(CLK_LOCAL_MEM_FENCE);
   *out = shared[out[1] & 15];
}

kernel void
give_up(global int *out, int index)
{
   if (index)
      __builtin_trap(); /* trap */
}
