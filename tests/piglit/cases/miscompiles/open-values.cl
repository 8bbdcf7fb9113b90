/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Where OpenCL C leaves one value open, the values beside it are still exact. */

//! also unoptimised

/* The clang that makes SPIR-V of this would itself take the open values to be undefined. */
#ifdef __SPIR__
#pragma clang optimize off
#endif

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* Each conversion has 10, 20 and 30 beside a number that does not fit. They are read back through
 * memory, as the whole vector is stored first.
 */
#define CONVERT(To, value)                                                                         \
   do {                                                                                            \
      *(volatile global To##4 *)(out + 512) = (value);                                             \
      vstore3(convert_int3((*(volatile global To##4 *)(out + 512)).yzw), row++, out);              \
   } while (0)

#define NUMBERS(From, first) ((From##4)((From)(first), (From)10, (From)20, (From)30) + (From)zero)

//! launch conversions 1 1
//! expect 0 x10 : 10 20 30
kernel void
conversions(global int *out)
{
   const float zero = out[1000 + get_global_id(0)];
   int row = 0;

   CONVERT(uchar, convert_uchar4(NUMBERS(float, 300)));
   CONVERT(uchar, convert_uchar4(NUMBERS(float, -2)));
   CONVERT(uchar, convert_uchar4_rte(NUMBERS(half, 1000)));
   CONVERT(char, convert_char4_rtp(NUMBERS(double, 1e6)));
   CONVERT(ushort, convert_ushort4(NUMBERS(float, 1e6)));
   CONVERT(ushort, convert_ushort4_rtn(NUMBERS(double, -1)));
   CONVERT(short, convert_short4(NUMBERS(float, INFINITY)));
   CONVERT(uchar, (uchar4)((uchar)(zero + 777), (uchar)(zero + 10), 20, 30));

   /* The compiler knows these. */
   CONVERT(uchar, as_uchar4(as_uint(convert_uchar4((float4)(300, 10, 20, 30))) | (uint)zero));
   CONVERT(ushort, as_ushort4(as_ulong((ushort4)((ushort)1e9f, 10, 20, 30)) | (uint)zero));
}

//! clear
//! launch masked_conversions 1 1
//! expect 0 : 7 7 7
kernel void
masked_conversions(global int *out)
{
   const float huge = 1e30f;
   const int zero = out[1000];

   out[0] = ((int)huge & zero) + 7;
   out[1] = (convert_long(huge) & zero) + 7;
   out[2] = (convert_uint_rte(-huge) & zero) + 7;
}

//! clear
//! launch division_by_zero 1 1 12 0
//! expect 0 : 7 7  12 -1 4 3  6 4 3
kernel void
division_by_zero(global int *out, int dividend, int zero)
{
   const int4 divisors = (int4)(1, zero, 3, 4);

   out[100] = dividend / zero;
   out[0] = zero == 0 ? 7 : 9;
   out[101] = (ulong)dividend % (ulong)out[1000];
   out[1] = out[1000] == 0 ? 7 : 9;
   vstore4(divisors == 0 ? (int4)(-1) : dividend / divisors, 0, out + 2);
   vstore3((dividend / (int4)(0, 2, 3, 4)).yzw, 0, out + 6);
}

//! launch three_bytes 1 1 1
//! expect 0 : 0x030201
kernel void
three_bytes(global int *out, int one)
{
   out[0] = as_int((char3)(one, 2, 3)) & 0xffffff;
}

//! launch low_bits 1 1 0x10000
//! expect 0 : 1 1
kernel void
low_bits(global int *out, int number)
{
   const int positive = number & 0x7fffff;

   out[0] = mul24(positive, positive >> 1) < 0;
   out[1] = mad24(positive >> 1, positive >> 1, 0x40000000) < 0;
}

/* Only the first work-item counts, and the others pass a variable that they have not set. */

//! clear
//! launch unset_argument 32 32
//! expect 0 : 1
//! expect 32 x32 : 5
kernel void
unset_argument(global int *out)
{
   int ticket;

   if (get_local_id(0) == 0)
      ticket = atomic_inc(out) + 5;
   /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): that is what is tested */
   out[32 + get_local_id(0)] = work_group_broadcast(ticket, 0);
}
