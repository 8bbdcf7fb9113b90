/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sums of products of bytes. Some can be v_dot4 instructions, and some only look so. */

#define WORD(index) (out[64 + (index) + get_global_id(0)])

#define SUM(x, y) ((x).s0 * (y).s0 + (x).s1 * (y).s1 + (x).s2 * (y).s2 + (x).s3 * (y).s3)

//! launch fill 1 1
kernel void
fill(global char16 *out)
{
   out[16] = (char16)(1, -2, 3, -128, 5, 6, -7, 127, -1, 2, 9, -128, 4, 0, -3, 8);
}

//! launch of_chars 1 1
//! expect 0 : -16284 17563 -481
kernel void
of_chars(global int *out)
{
   const char4 x = as_char4(WORD(0)), y = as_char4(WORD(1));
   const char16 all = ((global char16 *)out)[16 + get_global_id(0)];

   out[0] = SUM(x, y);
   out[1] = 100 + SUM(all.s0123, all.s89ab) + SUM(all.scdef, all.s4567);
   out[2] = SUM(x, y.wzyx);
}

//! launch of_both 1 1
//! expect 0 : 18532 -16284 17764
kernel void
of_both(global int *out)
{
   const int x = WORD(0), y = WORD(1);

   out[0] = SUM(as_uchar4(x), as_uchar4(y));
   out[1] = SUM(as_char4(x), as_char4(y));
   out[2] = SUM(as_uchar4(x), as_char4(y));
}

/* The first factor of each product has twelve bits. */

//! launch of_wider_fields 1 1
//! expect 0 : 17963
kernel void
of_wider_fields(global int *out)
{
   const uint x = WORD(0), y = WORD(1);

   out[0] = (x & 0xfff) * (y & 0xff) + (x >> 16 & 0xfff) * (y >> 8 & 0xff) + 20;
}
