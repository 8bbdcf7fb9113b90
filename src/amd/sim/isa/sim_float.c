/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_float.h"

#include <float.h>
#include <math.h>

#include "util/u_math.h"

const struct sim_float_format sim_single = {FLT_MIN, 127, 23, 64, 96};
const struct sim_float_format sim_double = {DBL_MIN, 1023, 52, 128, 768};

/* The exponent field that the value has in the format. */
static int
exponent_of(const struct sim_float_format *format, double value)
{
   const int exponent = (int)(dui(value) >> 52 & 0x7ff) - sim_double.bias + format->bias;
   return CLAMP(exponent, 0, 2 * format->bias + 1);
}

/* A division is v_div_scale of both operands, Newton's method, v_div_fmas and v_div_fixup.
 *
 * The ISA manuals' pseudocode for the first and third does not divide: where both reciprocal and
 * quotient are denormal it scales a huge denominator up, and v_div_fmas undoes neither the amount
 * nor the direction of the scaling. Here both are as the sequence needs them, and as tinygrad's
 * tests (test/amd/hw) find them on hardware: a zero sets VCC, a quotient counts as tiny by the
 * exponents alone, and v_div_fmas scales up from 2.
 */
double
sim_div_scale(const struct sim_float_format *format, double value, double denominator,
              double numerator, uint32_t *rescale)
{
   const double tiny = format->smallest_normal;
   const bool tiny_reciprocal = fabs(denominator) > 1 / tiny;
   const bool tiny_quotient = logb(numerator) - logb(denominator) <= 1 - format->bias;
   int scale = 0;

   if (numerator == 0 || denominator == 0) {
      *rescale = true;
      return NAN;
   }

   if (exponent_of(format, numerator) - exponent_of(format, denominator) >= format->near_overflow) {
      *rescale = true;
      scale = value == denominator;
   } else if (fabs(denominator) < tiny) {
      scale = 1;
   } else if (tiny_reciprocal) {
      *rescale = tiny_quotient;
      scale = -(!tiny_quotient || value == denominator);
   } else if (tiny_quotient) {
      *rescale = true;
      scale = value == numerator;
   } else {
      scale = exponent_of(format, numerator) <= format->mantissa_bits + (format == &sim_double);
   }
   return scale ? ldexp(value, scale * format->scale) : value;
}

/* The result is rounded once, also where it is denormal. c is the quotient so far. */
double
sim_div_fmas(const struct sim_float_format *format, double a, double b, double c, bool rescale)
{
   const double sum = format == &sim_single ? fmaf(a, b, c) : fma(a, b, c);
   if (!rescale)
      return sum;

   /* Lean towards the exact sum by less than a bit, which breaks a false tie. */
   const double error = fma(a, b, c - sum);
   const long double hair = ldexpl(sum, -format->mantissa_bits - 8);
   const long double lean = error == 0 || !isfinite(sum) ? 0 : copysignl(hair, error);
   return ldexpl(sum + lean, fabs(c) >= 2 ? format->scale : -format->scale);
}

double
sim_div_fixup(double quotient, double denominator, double numerator, int least_exponent)
{
   const double sign = copysign(1, numerator) * copysign(1, denominator);

   if (isnan(numerator) || isnan(denominator))
      return isnan(numerator) ? numerator + 0 : denominator + 0;
   if ((numerator == 0 && denominator == 0) || (isinf(numerator) && isinf(denominator)))
      return -NAN;
   if (denominator == 0 || isinf(numerator))
      return sign * INFINITY;
   if (numerator == 0 || isinf(denominator) ||
       ilogb(numerator) - ilogb(denominator) < least_exponent)
      return sign * 0;

   /* Newton's method gives a NaN where the quotient overflows. */
   return copysign(isnan(quotient) ? INFINITY : quotient, sign);
}

/* Returns 53 bits of 2/pi, from a place that suits the exponent of the value. */
double
sim_trig_preop(double value, unsigned segment)
{
   static const uint64_t two_over_pi[] = {
      0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
      0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
      0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
      0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
      0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
   };
   const int exponent = exponent_of(&sim_double, value);
   const int first = segment % 32 * 53 + MAX2(exponent - 1077, 0);
   uint64_t bits = 0;

   for (int i = first; i < first + 53; i++)
      bits = bits << 1 | (i <= 1200 && two_over_pi[i / 64] >> (63 - i % 64) & 1);
   return ldexp(bits, -53 - first + (exponent >= 1968 ? 128 : 0));
}

/* Both reduce the angle exactly, so that the zeros are exact. */
double
sim_sin_of_turns(double turns)
{
   const double angle = remainder(turns, 1);
   return sin(2 * M_PI * (fabs(angle) > 0.25 ? copysign(0.5, angle) - angle : angle));
}

double
sim_cos_of_turns(double turns)
{
   return sin(2 * M_PI * (0.25 - fabs(remainder(turns, 1))));
}

/* A float that rounds to the same half as the value itself does. */
float
sim_round_to_odd(double value)
{
   const float nearest = value;

   if (nearest == value || !isfinite(nearest))
      return nearest;
   return uif((fui(nearest) - (fabs(value) < fabsf(nearest))) | 1);
}
