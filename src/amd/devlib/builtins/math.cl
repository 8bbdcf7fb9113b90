/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The math, integer and common functions that libclc does not have, or gets wrong. */

#include "builtin.h"
#include "target/target.h"

/* A function with a second result calls libclc's overload for private memory. */
#define SECOND_RESULT(N, name, T, Second)                                                          \
   T##N OVERLOAD name(T##N x, __private Second##N *second);                                        \
   T##N OVERLOAD name(T##N x, Second##N *second)                                                   \
   {                                                                                               \
      Second##N value;                                                                             \
      const T##N result = name(x, &value);                                                         \
      *second = value;                                                                             \
      return result;                                                                               \
   }

#define REMQUO(N, T)                                                                               \
   T##N OVERLOAD remquo(T##N x, T##N y, __private int##N *quotient);                               \
   T##N OVERLOAD remquo(T##N x, T##N y, int##N *quotient)                                          \
   {                                                                                               \
      int##N value;                                                                                \
      const T##N result = remquo(x, y, &value);                                                    \
      *quotient = value;                                                                           \
      return result;                                                                               \
   }

#define GENERIC_MATH(T)                                                                            \
   EACH_WIDTH(SECOND_RESULT, fract, T, T)                                                          \
   EACH_WIDTH(SECOND_RESULT, frexp, T, int)                                                        \
   EACH_WIDTH(SECOND_RESULT, lgamma_r, T, int)                                                     \
   EACH_WIDTH(SECOND_RESULT, modf, T, T)                                                           \
   EACH_WIDTH(SECOND_RESULT, sincos, T, T)                                                         \
   EACH_WIDTH(REMQUO, T)
EACH_FLOAT(GENERIC_MATH)
GENERIC_MATH(half)

#define SMOOTHSTEP(N, T)                                                                           \
   T##N OVERLOAD smoothstep(T##N low, T##N high, T##N x);                                          \
   T##N OVERLOAD smoothstep(T low, T high, T##N x)                                                 \
   {                                                                                               \
      return smoothstep((T##N)low, (T##N)high, x);                                                 \
   }
EACH_VECTOR_WIDTH(SMOOTHSTEP, double)

/* libclc's is an infinity for the code 0. */
#define QUIET_NAN(N, unused)                                                                       \
   double##N OVERLOAD nan(ulong##N code)                                                           \
   {                                                                                               \
      return as_double##N(code | 0x7ff8000000000000);                                              \
   }
EACH_WIDTH(QUIET_NAN, )

#define MAD_HI(N, T)                                                                               \
   T##N OVERLOAD mad_hi(T##N a, T##N b, T##N c)                                                    \
   {                                                                                               \
      return mul_hi(a, b) + c;                                                                     \
   }

#define VECTOR_CTZ(N, T) BY_ELEMENT(N, T, ctz, (T##N x), (x[i]))

#define INTEGER_FUNCTIONS(T)                                                                       \
   T OVERLOAD ctz(T x)                                                                             \
   {                                                                                               \
      return !x ? 8 * sizeof(T) : sizeof(T) == 8 ? __builtin_ctzl(x) : __builtin_ctz(x);           \
   }                                                                                               \
   EACH_VECTOR_WIDTH(VECTOR_CTZ, T)                                                                \
   EACH_WIDTH(MAD_HI, T)
EACH_INTEGER(INTEGER_FUNCTIONS)

typedef _BitInt(128) wide_long;

/* libclc's have signed arithmetic that overflows, which the optimiser takes to be impossible. */
#define VECTOR_ABS(N, T)     BY_ELEMENT(N, u##T, abs, (T##N x), (x[i]))
#define VECTOR_MAD_SAT(N, T) BY_ELEMENT(N, T, mad_sat, (T##N a, T##N b, T##N c), (a[i], b[i], c[i]))

#define WITHOUT_OVERFLOW(T, Wide, least, most)                                                     \
   u##T OVERLOAD abs(T x)                                                                          \
   {                                                                                               \
      return x < 0 ? -(u##T)x : x;                                                                 \
   }                                                                                               \
   T OVERLOAD mad_sat(T a, T b, T c)                                                               \
   {                                                                                               \
      const Wide sum = (Wide)a * b + c;                                                            \
      return sum < least ? least : sum > most ? most : sum;                                        \
   }                                                                                               \
   EACH_VECTOR_WIDTH(VECTOR_ABS, T)                                                                \
   EACH_VECTOR_WIDTH(VECTOR_MAD_SAT, T)
WITHOUT_OVERFLOW(int, long, INT_MIN, INT_MAX)
WITHOUT_OVERFLOW(long, wide_long, LONG_MIN, LONG_MAX)

long OVERLOAD
mul_hi(long a, long b)
{
   return (wide_long)a * b >> 64;
}

#define VECTOR_MUL_HI(N, T) BY_ELEMENT(N, T, mul_hi, (T##N a, T##N b), (a[i], b[i]))
EACH_VECTOR_WIDTH(VECTOR_MUL_HI, long)
