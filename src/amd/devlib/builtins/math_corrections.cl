/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The math functions for which libclc 22 is outside the specification's bounds. Most have only the
 * wrong sign for a zero, and call the original as __libclc_NAME (see link_libraries.c).
 */

#include "builtin.h"

#define CORRECT(N, T, name, corrected)                                                             \
   T##N OVERLOAD __libclc_##name(T##N x);                                                          \
   T##N OVERLOAD name(T##N x)                                                                      \
   {                                                                                               \
      const T##N result = __libclc_##name(x), zero = 0;                                            \
      return result == zero ? corrected : result;                                                  \
   }

EACH_WIDTH(CORRECT, double, asin, copysign(zero, x))
EACH_WIDTH(CORRECT, double, asinpi, copysign(zero, x))
EACH_WIDTH(CORRECT, double, atan, copysign(zero, x))
EACH_WIDTH(CORRECT, double, atanpi, copysign(zero, x))
EACH_WIDTH(CORRECT, double, erf, copysign(zero, x))
EACH_WIDTH(CORRECT, double, expm1, copysign(zero, x))
EACH_WIDTH(CORRECT, double, sin, copysign(zero, x))
EACH_WIDTH(CORRECT, double, tan, copysign(zero, x))

/* The originals give an infinity in place of zero for a huge exponent. From 2^64 on, every exponent
 * is even and takes any base but 1 out of range, so it can be lowered to that.
 */
#define POWER(N, name)                                                                             \
   double##N OVERLOAD __libclc_##name(double##N x, double##N y);                                   \
   double##N OVERLOAD name(double##N x, double##N y)                                               \
   {                                                                                               \
      const double##N most = 0x1p64;                                                               \
      return __libclc_##name(x, fabs(y) > most && isfinite(y) ? copysign(most, y) : y);            \
   }
EACH_WIDTH(POWER, pow)
EACH_WIDTH(POWER, powr)

/* The tangent's zero has the other sign at an odd number. */
#define EVERY_TYPE(T)                                                                              \
   EACH_WIDTH(CORRECT, T, cospi, zero)                                                             \
   EACH_WIDTH(CORRECT, T, sinpi, copysign(zero, x))                                                \
   EACH_WIDTH(CORRECT, T, tanpi, copysign(zero, fabs(x - 2 * rint(x * (T)0.5)) == 1 ? -x : x))
EACH_FLOAT(EVERY_TYPE)
EVERY_TYPE(half)

#define VECTOR_UNARY(N, T, name) BY_ELEMENT(N, T, name, (T##N x), (x[i]))

double OVERLOAD erfc(double x);
float OVERLOAD __libclc_erfc(float x);

/* The original flushes denormal results. */
float OVERLOAD
erfc(float x)
{
   return x > 9 && x < 11 ? (float)erfc((double)x) : __libclc_erfc(x);
}
EACH_VECTOR_WIDTH(VECTOR_UNARY, float, erfc)

/* The originals flush denormal results. The back end's own do not, and are shorter. */
#define EXPONENTIAL(N, name)                                                                       \
   float##N OVERLOAD name(float##N x)                                                              \
   {                                                                                               \
      return __builtin_elementwise_##name(x);                                                      \
   }
EACH_WIDTH(EXPONENTIAL, exp)
EACH_WIDTH(EXPONENTIAL, exp2)
double OVERLOAD exp(double x);

/* The original flushes results that are a little above the denormals. */
#define ROOT(N, unused)                                                                            \
   float##N OVERLOAD __libclc_rootn(float##N x, int##N n);                                         \
   float##N OVERLOAD rootn(float##N x, int##N n)                                                   \
   {                                                                                               \
      return n == 1 ? x : n == -1 ? 1 / x : __libclc_rootn(x, n);                                  \
   }
EACH_WIDTH(ROOT, )

/* The logarithm of Gamma(z) over Stirling's formula, to a double's precision from z = 10. The
 * coefficients are B(2k) / (2k (2k - 1)), with the Bernoulli numbers B.
 */
static double
stirling_remainder(double z)
{
   const double coefficients[] = {
      1.0 / 156, -691.0 / 360360, 1.0 / 1188, -1.0 / 1680, 1.0 / 1260, -1.0 / 360, 1.0 / 12,
   };
   const double inverse = 1 / z;
   double sum = 0;

   for (uint i = 0; i < sizeof(coefficients) / sizeof(double); i++)
      sum = fma(sum, inverse * inverse, coefficients[i]);
   return sum * inverse;
}

/* libclc's is exp(lgamma(x)), which loses the sign and up to a thousand units in the last place. */
double OVERLOAD
tgamma(double x)
{
   if (fabs(x) < 0x1p-60 || isnan(x))
      return 1 / x;
   if (x < 0 && x == trunc(x))
      return NAN;

   /* From 200 on, the result is infinite or zero. */
   const double size = fmin(fabs(x), 200);
   double steps = 0, product = 1;
   for (; size + steps < 10; steps++)
      product *= size + steps;

   /* What the sum has rounded away comes back through the slope of Gamma's logarithm. */
   const double z = size + steps, lost = size - (z - steps);
   const double slope = native_log((float)z) - 0.5f / (float)z;

   /* The power is taken in two halves, as the whole would overflow before the result does. */
   const double root = pow(z, 0.5 * z - 0.25), sqrt_2_pi = 2.5066282746310005;
   const double rest =
      sqrt_2_pi * exp(fma(lost, slope, stirling_remainder(z))) * exp(-z) * root / product;

   return x > 0 ? rest * root : M_PI / (sinpi(x) * size * rest) / root;
}

float OVERLOAD
tgamma(float x)
{
   return (float)tgamma((double)x);
}
EACH_VECTOR_WIDTH(VECTOR_UNARY, float, tgamma)
EACH_VECTOR_WIDTH(VECTOR_UNARY, double, tgamma)
