/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A wave's floating-point atomics are not summed first. Each of these steps is too small to change
 * the number by itself, so no order of them does.
 */

//! options -cl-std=CL3.0

#define RELAXED memory_order_relaxed, memory_scope_device

//! launch fill 1 1
kernel void
fill(global int *out)
{
   vstore2(as_int2((float2)(0x1p26f)), 0, out);
   ((global double *)out)[1] = 0x1p55;
}

//! launch in_global 64 64
//! expect 0 : 0x4c800000 0x4c800000 0 0x43600000
kernel void
in_global(global int *out)
{
   atomic_fetch_add_explicit((global atomic_float *)out, 1.0f, RELAXED);
   atomic_fetch_sub_explicit((global atomic_float *)out + 1, get_global_id(0) % 2, RELAXED);
   atomic_fetch_add_explicit((global atomic_double *)out + 1, get_global_id(0) % 2, RELAXED);
}

//! launch in_local 64 64
//! expect 64 x64 : 0x4c800000
kernel void
in_local(global int *out)
{
   local atomic_float sum;

   if (get_local_id(0) == 0)
      atomic_init(&sum, as_float(out[0]));
   barrier(CLK_LOCAL_MEM_FENCE);
   out[64 + get_local_id(0)] = as_int(atomic_fetch_add_explicit(&sum, 1.0f, RELAXED));
}
