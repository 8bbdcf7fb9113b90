/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Instructions are still issued in pairs, but never with both first sources, or both second
 * sources, in VGPRs of one parity.
 */

// clang-format off
// CHECK-NOT: {{v_dual_[a-z0-9_]+ v[0-9]+, v[0-9]*[02468][, ].*:: [a-z0-9_]+ v[0-9]+, v[0-9]*[02468](,|$)}}
// CHECK-NOT: {{v_dual_[a-z0-9_]+ v[0-9]+, v[0-9]*[13579][, ].*:: [a-z0-9_]+ v[0-9]+, v[0-9]*[13579](,|$)}}
// CHECK-NOT: {{, [^,]*, v[0-9]*[02468] :: .*, .*, v[0-9]*[02468]$}}
// CHECK-NOT: {{, [^,]*, v[0-9]*[13579] :: .*, .*, v[0-9]*[13579]$}}
// CHECK-LABEL: one_pair:
// CHECK: v_dual_
// clang-format on

kernel void
many_pairs(global float16 *data)
{
   data += __builtin_amdgcn_workitem_id_x();
   data[0] = data[0] * data[64].s13579bdf02468ace + data[128].s048c159d26ae37bf;
   data[64] = data[192] * data[256].sfedcba9876543210 - data[320].s37bf048c159d26ae;
}

kernel void
long_chains(global float8 *data, int turns)
{
   data += __builtin_amdgcn_workitem_id_x();
   float8 x = data[0], y = data[64];

   for (int i = 0; i < turns; i++) {
      x = x * y.s20641357 - y.s46021753;
      y = (x + y.s64205317) * x.s02461357;
   }
   data[0] = x + y;
}

kernel void
one_pair(global float2 *data)
{
   data += __builtin_amdgcn_workitem_id_x();
   data[0] *= data[64];
}
