/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* cl_amd_media_ops and cl_amd_media_ops2, with results worked out from their specifications. */

//! also unoptimised
//! no-spirv O0 O2

//! options -cl-std=CL1.2
//! launch words 1 1
//! expect 0 : 0x78123456 0x56781234 0x34567812 0x09050302 1030 0x001e0001 1022 1003 1007 0x56 0 -2
//! expect 12 : 0x12 0x1f0 0x04030201 18 52 86 120 124
//! expect 20 : 0x00040000 0x000c0008 0x00030000 0x00090006
//! expect 24 : -5 9 2 2 -5 9 25 1 1

#pragma OPENCL EXTENSION cl_amd_media_ops : enable

kernel void
words(global uint *out)
{
   const uint zero = out[100], word = 0x12345678 + zero, a = 0x10080402 + zero;

   *out++ = amd_bitalign(word, word, 40u);
   *out++ = amd_bytealign(word, word, 6u);
   *out++ = amd_bytealign((uint3)word, (uint3)word, (uint3)(1, 2, 3)).z;
   *out++ = amd_lerp(a, 0x01010101u, 0x01010101u);
   *out++ = amd_sad(a, 0u, 1000u);
   *out++ = amd_sadhi(a, 0u, 1u);
   *out++ = amd_msad(a, 0x01010000u, 1000u);
   *out++ = amd_sadw(0x00050001 + zero, 0x00040003u, 1000u);
   *out++ = amd_sadd(3 + zero, 10u, 1000u);
   *out++ = amd_bfe(word, 8u, 8u);
   *out++ = amd_bfe(word, 8u, 32u);
   *out++ = amd_bfe((int)(0xe0 + zero), 4u, 4u);
   *out++ = amd_bfe(word, 24u, 20u);
   *out++ = amd_bfm(5 + zero, 36u);
   *out++ = amd_pack((float4)(1, 2, 3, 4) + (float)zero);
   *out++ = amd_unpack3(word);
   *out++ = amd_unpack2(word);
   *out++ = amd_unpack1(word);
   *out++ = amd_unpack0((uint2)word).y;
   *out++ = amd_sad4((uint4)a, (uint4)0, 4u);

   vstore2(as_uint2(amd_qsad(0x0807060504030201ul + zero, 0x04030201u, 0ul)), 0, out);
   vstore2(as_uint2(amd_mqsad(0x0807060504030201ul + zero, 0x04030001u, 0ul)), 1, out);
   out += 4;

   const int minus = zero - 5;
   *out++ = amd_min3(2, minus, 9);
   *out++ = amd_max3(2, minus, 9);
   *out++ = amd_median3(9, minus, 2);
   *out++ = amd_min3(2u, (uint)minus, 9u);
   *out++ = amd_max3(2u, (uint)minus, 9u);
   *out++ = amd_median3(2u, (uint)minus, 9u);
   *out++ = 10 * amd_median3(2.5f, (float)minus, 9.0f);
   *out++ = cl_amd_media_ops;
   *out++ = cl_amd_media_ops2;
}
