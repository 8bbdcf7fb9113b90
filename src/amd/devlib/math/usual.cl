/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The math functions with their full accuracy. Nearly all are those of ocml, AMD's math library,
 * from which the build takes what this file calls. Functions that are one instruction, such as
 * floor and fmin, are left to libclc, which keeps vectors of halves in pairs.
 */

#include "forms.h"

#define OCML(T, name) __ocml_##name##_##T

#define FROM_OCML(T, name, params, args)                                                           \
   T OCML(T, name) params;                                                                         \
   T USUAL(T, name) params                                                                         \
   {                                                                                               \
      return OCML(T, name) args;                                                                   \
   }

#define UNARY(T, name)       FROM_OCML(T, name, (T x), (x))
#define BINARY(T, name)      FROM_OCML(T, name, (T x, T y), (x, y))
#define WITH_INT(T, name)    FROM_OCML(T, name, (T x, int n), (x, n))
#define TWO_RESULTS(T, name) FROM_OCML(T, name, (T x, __private T * second), (x, second))
#define INT_RESULT(T, name)  FROM_OCML(T, name, (T x, __private int *second), (x, second))
#define QUOTIENT(T, name)    FROM_OCML(T, name, (T x, T y, __private int *bits), (x, y, bits))

EACH_TYPE(UNARY, acos)
EACH_TYPE(UNARY, acosh)
EACH_TYPE(UNARY, acospi)
EACH_TYPE(UNARY, asin)
EACH_TYPE(UNARY, asinh)
EACH_TYPE(UNARY, asinpi)
EACH_TYPE(UNARY, atan)
EACH_TYPE(UNARY, atanh)
EACH_TYPE(UNARY, atanpi)
EACH_TYPE(UNARY, cbrt)
EACH_TYPE(UNARY, cos)
EACH_TYPE(UNARY, cosh)
EACH_TYPE(UNARY, erf)
EACH_TYPE(UNARY, erfc)
EACH_TYPE(UNARY, exp)
EACH_TYPE(UNARY, exp10)
EACH_TYPE(UNARY, exp2)
EACH_TYPE(UNARY, lgamma)
EACH_TYPE(UNARY, log)
EACH_TYPE(UNARY, log10)
EACH_TYPE(UNARY, log2)
EACH_TYPE(UNARY, sin)
EACH_TYPE(UNARY, tanpi)
EACH_TYPE(BINARY, fmod)
EACH_TYPE(BINARY, hypot)
EACH_TYPE(BINARY, pow)
EACH_TYPE(BINARY, powr)
EACH_TYPE(BINARY, remainder)
EACH_TYPE(WITH_INT, pown)
EACH_TYPE(WITH_INT, rootn)
EACH_TYPE(TWO_RESULTS, modf)
EACH_TYPE(TWO_RESULTS, sincos)
EACH_TYPE(INT_RESULT, frexp)
EACH_TYPE(INT_RESULT, lgamma_r)
EACH_TYPE(QUOTIENT, remquo)

/* In ocml 6.0, the functions from here on need a correction for some types or for all. */
#define CORRECTED(T, name, corrected)                                                              \
   T OCML(T, name)(T x);                                                                           \
   T USUAL(T, name)(T x)                                                                           \
   {                                                                                               \
      const T result = OCML(T, name)(x);                                                           \
      return corrected;                                                                            \
   }

/* These lose the sign of a zero. Their results always have their argument's. */
#define SIGNED(T, name) CORRECTED(T, name, __builtin_elementwise_copysign(result, x))
EACH_TYPE(SIGNED, expm1)
UNARY(f16, log1p)
UNARY(f32, log1p)
SIGNED(f64, log1p)
SIGNED(f16, sinh)
UNARY(f32, sinh)
UNARY(f64, sinh)
SIGNED(f16, tanh)
UNARY(f32, tanh)
UNARY(f64, tanh)

/* Each zero of sinpi must have its argument's sign, and each of cospi must be positive. */
#define SINE(T, name)                                                                              \
   CORRECTED(T, name, result == 0 ? __builtin_elementwise_copysign(result, x) : result)
#define COSINE(T, name) CORRECTED(T, name, result + (T)0)
EACH_TYPE(SINE, sinpi)
EACH_TYPE(COSINE, cospi)

/* The fraction of a negative zero or infinity is a negative zero. */
#define FRACTION(T, name)                                                                          \
   T OCML(T, name)(T x, __private T * whole);                                                      \
   T USUAL(T, name)(T x, __private T * whole)                                                      \
   {                                                                                               \
      const T result = OCML(T, name)(x, whole);                                                    \
      return __builtin_isfpclass(x, __FPCLASS_NEGZERO | __FPCLASS_NEGINF) ? -(T)0 : result;        \
   }
EACH_TYPE(FRACTION, fract)

/* These are outside the specification's bounds for one type, which takes the next wider type's. */
#define WIDENED(T, Wide, name, params, args)                                                       \
   T USUAL(T, name) params                                                                         \
   {                                                                                               \
      return OCML(Wide, name) args;                                                                \
   }
BINARY(f32, atan2)
BINARY(f64, atan2)
WIDENED(f16, f32, atan2, (half y, half x), (y, x))
BINARY(f32, atan2pi)
BINARY(f64, atan2pi)
WIDENED(f16, f32, atan2pi, (half y, half x), (y, x))
UNARY(f32, rsqrt)
UNARY(f64, rsqrt)
WIDENED(f16, f32, rsqrt, (half x), (x))
UNARY(f32, tan)
UNARY(f64, tan)
WIDENED(f16, f32, tan, (half x), (x))
UNARY(f16, tgamma)
UNARY(f64, tgamma)
WIDENED(f32, f64, tgamma, (float x), (x))

/* Programs often write a square this way. The product is exact where the general form may not be.
 */
#define PRODUCT(T, name)                                                                           \
   T SQUARE(T, name)(T x, T two)                                                                   \
   {                                                                                               \
      return x * x;                                                                                \
   }
EACH_TYPE(PRODUCT, pow)

/* The back end has its own square roots. Clang lets that of a float be 3 units in the last place
 * off, as the specification does.
 */
#define SQUARE_ROOT(T, name)                                                                       \
   T USUAL(T, name)(T x)                                                                           \
   {                                                                                               \
      return __builtin_elementwise_sqrt(x);                                                        \
   }
EACH_TYPE(SQUARE_ROOT, sqrt)

/* Called under LLVM's own name, it gets no such allowance and so is correctly rounded. */
float rounded_sqrt(float x) __asm("llvm.sqrt.f32");

float
EXACT(f32, sqrt)(float x)
{
   return rounded_sqrt(x);
}
