/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The built-ins of cl_khr_fp16 that libclc gets wrong, or computes in halves that round or overflow
 * on the way. A float has so many more digits than a half that its result, rounded, is within the
 * bounds.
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
EACH_WIDTH(UNARY, degrees)
EACH_WIDTH(UNARY, radians)
UNARY(, normalize)
UNARY(2, normalize)
UNARY(3, normalize)
UNARY(4, normalize)

#define CROSS(N)                                                                                   \
   BY_FLOAT(N, cross, (half##N a, half##N b), (float##N, float##N), (WIDEN(N, a), WIDEN(N, b)))
CROSS(3)
CROSS(4)

/* The parameters that may be scalars beside a vector have M elements. */
#define SMOOTHSTEP(N, M)                                                                           \
   BY_FLOAT(N, smoothstep, (half##M low, half##M high, half##N x), (float##M, float##M, float##N), \
            (WIDEN(M, low), WIDEN(M, high), WIDEN(N, x)))
#define ALIKE(N, unused) SMOOTHSTEP(N, N)
EACH_WIDTH(ALIKE, )
EACH_VECTOR_WIDTH(SMOOTHSTEP, )
