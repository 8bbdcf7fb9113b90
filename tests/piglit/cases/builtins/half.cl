/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The built-ins of cl_khr_fp16 that are not libclc's. Each result is a half's bits, or a number. */

//! also unoptimised

//! options -cl-std=CL2.0
//! launch math 1 1
//! expect 0 : 0x3e48 0x3800 0x4400 0x398c 0x3800 0x4e00 0x5329 0x4248 0x4c00 0x3c00 0x3800
//! expect 11 : 0x3a66 0x3c00 0xbc00 1 0x3400 0x4000
//! launch conversions 1 1
//! expect 0 : 2147483647 0 0 65535 -128 0x7bff 0x7c00 0xfbff 0x6800 0x6801
//! clear
//! launch together 96 96
//! expect 0 x96 : 1

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void
math(global int *out)
{
   const half one = 1 + out[100];
   half whole;

   *out++ = as_ushort(asin(one));
   *out++ = as_ushort(asinpi(one));
   *out++ = as_ushort(exp2((half3)(one + one)).z);
   *out++ = as_ushort(log(one + one));
   *out++ = as_ushort(rsqrt(4 * one));
   *out++ = as_ushort(tgamma(5 * one));
   *out++ = as_ushort(degrees(one));
   *out++ = as_ushort(radians(180 * one));
   *out++ = as_ushort(ldexp((half2)one, 4).y);
   *out++ = as_ushort(step(one, (half2)(0, one)).y);
   *out++ = as_ushort(smoothstep((half)0, one + one, one));
   *out++ = as_ushort(normalize((half2)(3, 4) * one).y);
   *out++ = as_ushort(cross((half3)(one, 0, 0), (half3)(0, one, 0)).z);
   *out++ = as_ushort(bitselect(one, (half)-2, as_half((ushort)0x8000)));
   *out++ = isnan(nan((ushort)0));
   *out++ = as_ushort(fract(one * 2.25h, &whole));
   *out++ = as_ushort(whole);
}

kernel void
conversions(global int *out)
{
   const int zero = out[100];
   const half infinity = as_half((ushort)(0x7c00 + zero));

   *out++ = convert_int_sat(infinity);
   *out++ = convert_int_sat(infinity - infinity);
   *out++ = convert_uint_sat(-infinity);
   *out++ = convert_ushort2_sat_rte((half2)infinity).y;
   *out++ = (int)convert_char_sat(-infinity);
   *out++ = as_ushort(convert_half_rtz(100000 + zero));
   *out++ = as_ushort(convert_half_rtp(65505u + zero));
   *out++ = as_ushort(convert_half_rtp(LONG_MIN + zero));
   *out++ = as_ushort(convert_half_rtn(2049 + zero));
   *out++ = as_ushort(convert_half4_rtp((int4)(2049 + zero)).w);
}

kernel void
together(global int *out)
{
   const uint id = get_local_id(0);
   const half own = id;

   out[id] = work_group_scan_inclusive_add(1.0h) == own + 1 && work_group_reduce_max(own) == 95 &&
             work_group_broadcast(own, 70) == 70 &&
             sub_group_reduce_min(own) == id - get_sub_group_local_id();
}
