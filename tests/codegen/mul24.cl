/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The instruction reads only 24 bits of each factor, so none is extended first, though we hide
 * other signed shifts. LLVM has fixed this, in that it needs no help when nothing is hidden.
 */

#define LOW_24_BITS(x) ((x) << 8 >> 8)

// CHECK-LABEL: scalars:
// CHECK-NOT: v_bfe_i32
// CHECK: v_mad_i32_i24
kernel void
scalars(global int *out, global const int4 *in)
{
   const int4 v = in[__builtin_amdgcn_workitem_id_x()];

   *out = LOW_24_BITS(v.x) * LOW_24_BITS(v.y) + v.z;
}

// CHECK-LABEL: vectors:
// CHECK-NOT: v_bfe_i32
// CHECK: v_mad_i32_i24
// CHECK-NOT: v_bfe_i32
// CHECK: v_mad_i32_i24
kernel void
vectors(global int2 *out, global const int8 *in)
{
   const int8 v = in[__builtin_amdgcn_workitem_id_x()];

   *out = LOW_24_BITS(v.s01) * LOW_24_BITS(v.s23) + v.s45;
}
