/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The integer functions that libclc gets wrong. */

#include "builtin.h"

typedef _BitInt(128) wide_long;

/* libclc's of these have signed arithmetic that overflows, which the optimiser takes to be
 * impossible. */
long OVERLOAD
mul_hi(long a, long b)
{
   return (wide_long)a * b >> 64;
}

#define VECTOR_MUL_HI(N, T) BY_ELEMENT(N, T, mul_hi, (T##N a, T##N b), (a[i], b[i]))
EACH_VECTOR_WIDTH(VECTOR_MUL_HI, long)

#define VECTOR_MAD_SAT(N, T) BY_ELEMENT(N, T, mad_sat, (T##N a, T##N b, T##N c), (a[i], b[i], c[i]))

/* Declaring mul_hi above has hidden the overloads for int. */
#define DECLARE_MUL_HI(N, T) T##N OVERLOAD mul_hi(T##N a, T##N b);
EACH_WIDTH(DECLARE_MUL_HI, int)

#define MAD_HI(N, T)                                                                               \
   T##N OVERLOAD mad_hi(T##N a, T##N b, T##N c)                                                    \
   {                                                                                               \
      return as_##T##N(as_u##T##N(mul_hi(a, b)) + as_u##T##N(c));                                  \
   }

#define WITHOUT_OVERFLOW(T, Wide, least, most)                                                     \
   T OVERLOAD mad_sat(T a, T b, T c)                                                               \
   {                                                                                               \
      const Wide sum = (Wide)a * b + c;                                                            \
      return sum < least ? least : sum > most ? most : sum;                                        \
   }                                                                                               \
   EACH_VECTOR_WIDTH(VECTOR_MAD_SAT, T)                                                            \
   EACH_WIDTH(MAD_HI, T)
WITHOUT_OVERFLOW(int, long, INT_MIN, INT_MAX)
WITHOUT_OVERFLOW(long, wide_long, LONG_MIN, LONG_MAX)
