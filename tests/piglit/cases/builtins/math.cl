/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How calls reach the math library: vectors are taken apart, and a second result goes to any
 * address space. tests/devlib/accuracy.c has the functions' values.
 */

//! also unoptimised binary

//! launch vectors 1 1
//! expect 0 : 1 2 4 8 16 32 64 128 256 512 1024 2048 4096 8192 16384 32768
//! expect 16 : 5 13 17 8 9 2 3
//! clear
//! launch second_results 1 1
//! expect 0 : 1 2 3
//! expect 4 : 2 3 4 5 -1 0 3 1 1 0 -1 1

//! clear
//! launch denormals 1 1
//! expect 0 : 1 0x62800000 0x00000200
//! options -cl-std=CL2.0 -cl-denorms-are-zero
//! launch denormals 1 1
//! expect 0 : 0 0x7f800000 0

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void
vectors(global int *out)
{
   const int zero = out[100];
   const float16 counts = (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) + zero;

   vstore16(convert_int16_rte(exp2(counts)), 0, out);
   vstore3(convert_int3_rte(hypot((double3)(3, 5, 8) + zero, (double3)(4, 12, 15))), 0, out + 16);
   vstore2(convert_int2_rte(pown((half2)(2, 3) + (half)zero, (int2)(3, 2))), 0, out + 19);
   vstore2(convert_int2_rte(native_sqrt((float2)(4, 9) + zero)), 0, out + 21);
}

kernel void
second_results(global int *out)
{
   local double4 wholes;
   const int zero = out[100];
   int2 quotients, signs;
   half2 cosines;

   frexp((float3)(1, 2, 4) + zero, (global int3 *)out);

   modf((double4)(2.5, 3.5, 4.5, 5.5) + zero, &wholes);
   vstore4(convert_int4(wholes), 0, out + 4);

   vstore2(convert_int2(remquo((float2)(11, 4) + zero, (float2)4, &quotients)), 0, out + 8);
   vstore2(quotients, 0, out + 10);

   sincos((half2)(0, M_PI_2_F) + (half)zero, &cosines);
   vstore2(convert_int2_rte(cosines), 0, out + 12);

   lgamma_r((float2)(-0.5f, 0.5f) + zero, zero ? (int2 *)out : &signs);
   vstore2(signs, 0, out + 14);
}

kernel void
denormals(global int *out)
{
   const int zero = out[100];

   /* These are 2^-141 and 2^-140, whose roots are powers of two. */
   out[0] = ilogb(1.5f * cbrt(as_float(zero + 0x100))) == -47;
   out[1] = as_int(rsqrt(as_float(zero + 0x200)));
   out[2] = as_int(exp2(zero - 140.0f));
}
