/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Four products of bytes become one instruction, and products of wider fields do not. */

// CHECK-LABEL: {{^}}of_uchars:
// CHECK: v_dot4_u32_u8
// CHECK-NOT: v_mul
// CHECK-LABEL: {{^}}of_chars:
// CHECK-COUNT-2: v_dot4{{c?}}_i32_i
// CHECK-NOT: v_mul
// CHECK-LABEL: {{^}}of_fields:
// CHECK-NOT: v_dot4
// CHECK: s_endpgm

#define ID __builtin_amdgcn_workitem_id_x()

kernel void
of_uchars(global uint *out, global const uchar4 *in)
{
   const uchar4 x = in[ID], y = in[ID + 64];

   out[ID] += x.x * y.x + x.y * y.y + x.z * y.z + x.w * y.w;
}

kernel void
of_chars(global int *out, global const int *in)
{
   int sum = 0;

   for (int i = 0; i < 2; i++) {
      for (int shift = 0; shift < 32; shift += 8)
         sum += (char)(in[ID + 64 * i] >> shift) * (char)(in[ID + 64 * i + 128] >> shift);
   }
   out[ID] = sum;
}

kernel void
of_fields(global uint *out, global const uint2 *in)
{
   const uint x = in[ID].x, y = in[ID].y;

   out[ID] += (x & 0xfff) * (y & 0xff) + (x >> 16 & 0xfff) * (y >> 8 & 0xff);
}
