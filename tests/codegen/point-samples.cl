/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Two samples that return to one register have a wait between them. */

// CHECK: image_sample_lz [[RESULT:v[0-9]+]],
// CHECK-NOT: s_endpgm
// CHECK: s_waitcnt vmcnt(0)
// CHECK-NOT: s_endpgm
// CHECK: image_sample_lz [[RESULT]],

float sample(int components, float x, uint8 image, uint4 sampler, bool unnormalised, int faults,
             int caching) __asm("llvm.amdgcn.image.sample.lz.1d.f32.f32");

kernel void
either(global float *out, uint8 first, uint8 second, uint4 sampler)
{
   const int id = __builtin_amdgcn_workitem_id_x();
   const float x = out[id];
   float color = sample(1, x, first, sampler, false, 0, 0);

   if (id & 1)
      color = sample(1, x, second, sampler, false, 0, 0);
   out[id] = color;
}
