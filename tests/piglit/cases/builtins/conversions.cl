/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Conversions at the ends of a range, and at zero. */

//! launch convert 1 1 -1
//! expect 0 x14 : 1
//! launch saturate 1 1 1
//! expect 0 x12 : 1

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void
convert(global int *out, int ones)
{
   const uint most = ones;
   const ulong longest = (long)ones;
   const double tiny = ones * 0x1p-200;

   *out++ = convert_float_rtz(most) == 0x1.fffffep31f;
   *out++ = convert_float_rtp(most) == 0x1p32f;
   *out++ = convert_float_rtn((int)(most / 2)) == 0x1.fffffep30f;
   *out++ = convert_float_rtn(-(int)(most / 2)) == -0x1p31f;
   *out++ = convert_float_rtp(-(int)(most / 2)) == -0x1.fffffep30f;
   *out++ = convert_float_rtz(ones << 31) == -0x1p31f;
   *out++ = convert_float3_rtn((ulong3)longest).z == 0x1.fffffep63f;
   *out++ = convert_double_rtz(longest) == 0x1.fffffffffffffp63;
   *out++ = convert_double2_rtn((long2)(longest / 2)).y == 0x1.fffffffffffffp62;
   *out++ = convert_double_rtp(longest / 2 + 2) == 0x1.0000000000001p63;
   *out++ = as_uint(convert_float_rtn(tiny)) == 0x80000001;
   *out++ = as_uint(convert_float_rtp(ones * 0x1.8p-150)) == 0x80000000;
   *out++ = as_ushort(convert_half_rtz(ones * 0x1.8p-25f)) == 0x8000;
   *out++ = as_ushort(convert_half_rtp(ones * 0x1.8p-25)) == 0x8000;
}

/* The optimiser works out some of these itself. */
kernel void
saturate(global int *out, int one)
{
   *out++ = convert_ulong_sat(one * 0x1p64f) == ULONG_MAX;
   *out++ = convert_long3_sat_rte((double3)(one * 0x1p63)).z == LONG_MAX;
   *out++ = convert_long_sat(one * NAN) == 0;
   *out++ = convert_int_sat(0x1p31f) == INT_MAX;
   *out++ = convert_uint_sat_rtp(one * 2.25f) == 3;
   *out++ = convert_short2_sat_rtn((float2)(one * -2.25f)).y == -3;
   *out++ = convert_char_sat_rte((half)(one * 2.5f)) == 2;
   *out++ = convert_int_sat((half)(one * -INFINITY)) == INT_MIN;
   *out++ = convert_uchar_sat(NAN) == 0;
   *out++ = abs(one << 31) > INT_MAX;
   *out++ = mad_sat(one << 20, 1 << 20, -5) == INT_MAX;
   *out++ = mad_sat((long2)one << 40, (long2)(-1l << 40), (long2)5).x == LONG_MIN;
}
