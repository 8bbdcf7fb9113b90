/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The functions of plain values that libclc lacks. */

//! launch values 1 1 0
//! expect 0 : 8 7 16 32 3 64 40
//! expect 7 : 32 0 31
//! expect 10 : 8 -2 50 1

kernel void
values(global int *out, int zero)
{
   out[0] = (uchar)ctz((char)zero);
   out[1] = (uchar)ctz((char)(zero - 128));
   out[2] = ctz((ushort)zero);
   out[3] = ctz(zero);
   out[4] = ctz(zero + 24u);
   out[5] = ctz((long)zero);
   out[6] = ctz((zero + 1ul) << 40);
   vstore3(ctz((int3)(0, -1, INT_MIN) + zero), 0, out + 7);

   out[10] = mad_hi((uchar)(zero + 128), (uchar)6, (uchar)5);
   out[11] = mad_hi((long2)(LONG_MIN + zero), (long2)8, (long2)2).y;
   out[12] = 100 * smoothstep(2.0, 4.0, (double2)(zero + 3)).x;
   out[13] = isnan(nan((ulong)zero));
}
