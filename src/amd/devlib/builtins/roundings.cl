/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Conversions to floating-point types with a directed rounding. libclc 19's convert the nearest
 * value back to compare it, which is undefined beyond the source's range, and lose a zero's sign.
 */

#include "round_directed.h"

/* Where the nearest value is on the wrong side, the right one is its neighbour. */
#define ROUND_INTEGER(F, Bits, U)                                                                  \
   static F OVERLOAD round_magnitude_##F(U wanted, bool away_from_zero)                            \
   {                                                                                               \
      const F nearest = wanted;                                                                    \
      const bool fits = nearest < (F)(U) - 1;                                                      \
      const U got = fits ? nearest : 0;                                                            \
      const int step = away_from_zero ? fits && got < wanted : -(!fits || got > wanted);           \
      return as_##F(as_##Bits(nearest) + step);                                                    \
   }
ROUND_INTEGER(float, uint, uint)
ROUND_INTEGER(float, uint, ulong)
ROUND_INTEGER(double, ulong, ulong)

ROUND_DIRECTED(float, uint, double)

/* An integer that a float cannot hold is far beyond every half. */
#define HALF_OF_INTEGER(F, x, mode) ROUND##mode((float)x)
#define HALF_OF_REAL(F, x, mode)    ROUND##mode(x)
#define FLOAT_OF_DOUBLE(F, x, mode) round_to_float(x, AWAY##mode(x))
#define OF_INTEGER(F, x, mode)      (x < 0 ? -1 : 1) * round_magnitude_##F(abs(x), AWAY##mode(x))

#define VECTOR(N, F, T, mode)                                                                      \
   BY_ELEMENT_OF(N, F, convert_##F##N##mode, (T##N x), convert_##F##mode(x[i]))

/* The vectors' calls are inlined with the program, which keeps the library small. */
#define CONVERSION(F, T, HOW, mode)                                                                \
   __attribute__((noinline)) F OVERLOAD convert_##F##mode(T x)                                     \
   {                                                                                               \
      return HOW(F, x, mode);                                                                      \
   }                                                                                               \
   EACH_VECTOR_WIDTH(VECTOR, F, T, mode)

#define CONVERSIONS(F, T, HOW)                                                                     \
   CONVERSION(F, T, HOW, _rtz) CONVERSION(F, T, HOW, _rtp) CONVERSION(F, T, HOW, _rtn)

CONVERSIONS(half, ushort, HALF_OF_INTEGER)
CONVERSIONS(half, int, HALF_OF_INTEGER)
CONVERSIONS(half, uint, HALF_OF_INTEGER)
CONVERSIONS(half, long, HALF_OF_INTEGER)
CONVERSIONS(half, ulong, HALF_OF_INTEGER)
CONVERSIONS(half, float, HALF_OF_REAL)
CONVERSIONS(half, double, HALF_OF_REAL)
CONVERSIONS(float, int, OF_INTEGER)
CONVERSIONS(float, uint, OF_INTEGER)
CONVERSIONS(float, long, OF_INTEGER)
CONVERSIONS(float, ulong, OF_INTEGER)
CONVERSIONS(float, double, FLOAT_OF_DOUBLE)
CONVERSIONS(double, long, OF_INTEGER)
CONVERSIONS(double, ulong, OF_INTEGER)
