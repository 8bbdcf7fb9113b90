/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An instruction selects the parts of its sources itself, unless it would have to extend the sign
 * of a floating-point one.
 */

// CHECK-LABEL: {{^}}integers:
// CHECK: v_xor_b32_sdwa {{.*}}sext(
// CHECK-LABEL: {{^}}floats:
// CHECK-NOT: _f32_sdwa
// CHECK: s_endpgm

kernel void
integers(global int *data)
{
   data += __builtin_amdgcn_workitem_id_x();
   data[0] = (data[64] >> 24) ^ (data[128] & 0xffff);
}

kernel void
floats(global int *data, float scale)
{
   data += __builtin_amdgcn_workitem_id_x();
   data[0] = __builtin_astype(__builtin_astype(data[64] >> 24, float) * scale, int);
}
