/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* fmod, remainder and remquo. libclc 22's overflow on the way for the largest doubles, and flush
 * denormal floats. So the operands are first moved into the range where those are right, without a
 * change to the remainder's digits or to the quotient's low seven bits.
 */

#include "builtin.h"

/* These return what to multiply the remainder by. */
static double OVERLOAD
move_into_range(double *x, double *y)
{
   if (fabs(*x) < 0x1p1023 || !isfinite(*x) || !isfinite(*y) || *y == 0)
      return 1;

   if (fabs(*y) >= 1) {
      *x /= 2;
      *y /= 2;
      return 2;
   }

   /* This multiple of y is within a factor of two of x, so the difference is exact. */
   const double multiple = ldexp(fabs(*y), 1023 - ilogb(*y));
   *x = copysign(fabs(*x) - (multiple > fabs(*x) ? multiple / 2 : multiple), *x);
   return 1;
}

#define ORIGINALS(T)                                                                               \
   T OVERLOAD __libclc_fmod(T x, T y);                                                             \
   T OVERLOAD __libclc_remainder(T x, T y);                                                        \
   T OVERLOAD __libclc_remquo(T x, T y, __private int *quotient);
EACH_FLOAT(ORIGINALS)

static float OVERLOAD
move_into_range(float *x, float *y)
{
   if (fabs(*x) >= 0x1p-100f && fabs(*y) >= 0x1p-100f)
      return 1;

   /* A divisor that overflows here leaves the dividend as it is, and rightly so. A dividend that
    * would overflow first loses a multiple of 2^100 times the divisor.
    */
   const float scale = 0x1p49f;
   if (fabs(*x) > 0x1p40f)
      *x = __libclc_fmod(*x, *y * 0x1p100f);

   *x *= scale;
   *y *= scale;
   return 1 / scale;
}

#define VECTOR_REMAINDER(N, T, name) BY_ELEMENT(N, T, name, (T##N x, T##N y), (x[i], y[i]))

#define REMAINDER(T, name)                                                                         \
   T OVERLOAD name(T x, T y)                                                                       \
   {                                                                                               \
      const T scale = move_into_range(&x, &y);                                                     \
      return scale * __libclc_##name(x, y);                                                        \
   }                                                                                               \
   EACH_VECTOR_WIDTH(VECTOR_REMAINDER, T, name)

#define REMQUO(T, space)                                                                           \
   T OVERLOAD remquo(T x, T y, space int *quotient)                                                \
   {                                                                                               \
      int bits;                                                                                    \
      const T scale = move_into_range(&x, &y), result = scale * __libclc_remquo(x, y, &bits);      \
      *quotient = bits;                                                                            \
      return result;                                                                               \
   }

#define VECTOR_REMQUO(N, T, space)                                                                 \
   T##N OVERLOAD remquo(T##N x, T##N y, space int##N *quotient)                                    \
   {                                                                                               \
      T##N result;                                                                                 \
      int##N quotients;                                                                            \
      _Pragma("unroll") for (uint i = 0; i < N; i++)                                               \
      {                                                                                            \
         int bits;                                                                                 \
         result[i] = remquo(x[i], y[i], &bits);                                                    \
         quotients[i] = bits;                                                                      \
      }                                                                                            \
      *quotient = quotients;                                                                       \
      return result;                                                                               \
   }

#define REMQUO_IN(T, space) REMQUO(T, space) EACH_VECTOR_WIDTH(VECTOR_REMQUO, T, space)

#define REMAINDERS(T)                                                                              \
   REMAINDER(T, fmod)                                                                              \
   REMAINDER(T, remainder)                                                                         \
   REMQUO_IN(T, __private)                                                                         \
   REMQUO_IN(T, __local)                                                                           \
   REMQUO_IN(T, __global)
EACH_FLOAT(REMAINDERS)
