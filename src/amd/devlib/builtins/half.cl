/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The built-ins of cl_khr_fp16 that libclc does not have, or gets wrong. A float has so many
 * more digits than a half that its result, rounded, is within the bounds.
 */

#include "builtin.h"

#define WIDEN(N, x)     CONVERT_##N(x, float##N)
#define NARROW(N, x)    CONVERT_##N(x, half##N)
#define CONVERT_(x, T)  (T)(x)
#define CONVERT_2(x, T) __builtin_convertvector(x, T)
#define CONVERT_3       CONVERT_2
#define CONVERT_4       CONVERT_2
#define CONVERT_8       CONVERT_2
#define CONVERT_16      CONVERT_2

/* Defines a function by its overload for floats, which takes `float_params`. */
#define BY_FLOAT(N, name, params, float_params, args)                                              \
   float##N OVERLOAD name float_params;                                                            \
   half##N OVERLOAD name params                                                                    \
   {                                                                                               \
      return NARROW(N, name args);                                                                 \
   }

#define UNARY(N, name) BY_FLOAT(N, name, (half##N x), (float##N), (WIDEN(N, x)))
EACH_WIDTH(UNARY, asin)
EACH_WIDTH(UNARY, asinpi)
EACH_WIDTH(UNARY, degrees)
EACH_WIDTH(UNARY, exp2)
EACH_WIDTH(UNARY, log)
EACH_WIDTH(UNARY, radians)
EACH_WIDTH(UNARY, rsqrt)
EACH_WIDTH(UNARY, tgamma)
UNARY(, normalize)
UNARY(2, normalize)
UNARY(3, normalize)
UNARY(4, normalize)

#define CROSS(N)                                                                                   \
   BY_FLOAT(N, cross, (half##N a, half##N b), (float##N, float##N), (WIDEN(N, a), WIDEN(N, b)))
CROSS(3)
CROSS(4)

/* The parameters that may be scalars beside a vector have M elements. */
#define MIXED(N, M)                                                                                \
   BY_FLOAT(N, ldexp, (half##N x, int##M n), (float##N, int##M), (WIDEN(N, x), n))                 \
   BY_FLOAT(N, step, (half##M edge, half##N x), (float##M, float##N),                              \
            (WIDEN(M, edge), WIDEN(N, x)))                                                         \
   BY_FLOAT(N, smoothstep, (half##M low, half##M high, half##N x), (float##M, float##M, float##N), \
            (WIDEN(M, low), WIDEN(M, high), WIDEN(N, x)))
#define ALIKE(N, unused) MIXED(N, N)
EACH_WIDTH(ALIKE, )
EACH_VECTOR_WIDTH(MIXED, )

#define BITWISE(N, unused)                                                                         \
   half##N OVERLOAD bitselect(half##N a, half##N b, half##N c)                                     \
   {                                                                                               \
      const ushort##N from_b = as_ushort##N(c);                                                    \
      return as_half##N((ushort##N)((as_ushort##N(a) & ~from_b) | (as_ushort##N(b) & from_b)));    \
   }                                                                                               \
   half##N OVERLOAD copysign(half##N x, half##N sign)                                              \
   {                                                                                               \
      return __builtin_elementwise_copysign(x, sign);                                              \
   }                                                                                               \
   half##N OVERLOAD nan(ushort##N code)                                                            \
   {                                                                                               \
      return as_half##N((ushort##N)(code | (ushort)0x7e00));                                       \
   }
EACH_WIDTH(BITWISE, )

#define SPLIT(N, space)                                                                            \
   half##N OVERLOAD modf(half##N x, space half##N *whole)                                          \
   {                                                                                               \
      *whole = trunc(x);                                                                           \
      return copysign(isinf(x) ? (half##N)0 : x - trunc(x), x);                                    \
   }
EACH_WIDTH(SPLIT, __private)
EACH_WIDTH(SPLIT, __local)
EACH_WIDTH(SPLIT, __global)
