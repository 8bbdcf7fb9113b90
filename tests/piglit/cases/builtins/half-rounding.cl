/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each rounding mode of vstore_half: on a tie, between halves, exactly on one,
 * past the largest and below the smallest. A row is rte, rtz, rtp and rtn.
 */

/* At -O2 the translator compares the vectors as bytes, in a kernel of only 65 instructions. */
//! spirv-cost 115

//! launch each_mode 8 8
//! expect 0 : 15360 15360 15361 15360
//! expect 4 : 48129 48128 48128 48129
//! expect 8 : 16384 16384 16384 16384
//! expect 12 : 31744 31743 31744 31743
//! expect 16 : 64512 64511 64511 64512
//! expect 20 : 0 0 1 0
//! expect 24 : 32768 32768 32768 32769
//! expect 28 : 31744 31744 31744 31744
//! expect 32 x8 : 1

constant float values[] = {
   0x1.002p0f, -0x1.003p0f, 2, 1e6f, -1e6f, 1e-10f, -1e-10f, INFINITY,
};

#define ROUND_EACH_WAY(x, result)                                                                  \
   do {                                                                                            \
      vstore_half_rte(x, 0, (half *)&result);                                                      \
      vstore_half_rtz(x, 1, (half *)&result);                                                      \
      vstore_half_rtp(x, 2, (half *)&result);                                                      \
      vstore_half_rtn(x, 3, (half *)&result);                                                      \
   } while (0)

kernel void
each_mode(global int *out)
{
   const int id = get_global_id(0);
   ushort4 from_float, from_double;

   ROUND_EACH_WAY(values[id], from_float);
   ROUND_EACH_WAY((double)values[id], from_double);
   vstore4(convert_int4(from_float), id, out);
   out[32 + id] = all(from_float == from_double);
}
