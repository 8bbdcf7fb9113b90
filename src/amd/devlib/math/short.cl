/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The functions of floats that may give up accuracy, and so can be the hardware's own instructions.
 * Those for 1/x, the two roots, exp2 and log2 are within one unit in the last place, and take
 * denormals for zeros (see V_RCP_F32 and the others in the Vega ISA manual).
 *
 * This file is built with -fapprox-func. The back end then makes the built-ins that have C's names
 * from those same instructions, and adds scaling for denormals in kernels that keep them.
 */

#include "forms.h"

#define DEFINE(form, name, params, result)                                                         \
   float form(f32, name) params                                                                    \
   {                                                                                               \
      return result;                                                                               \
   }

#define LOG2_10 3.321928095f
#define LOG10_2 0.3010299957f

#define bare_exp2 __builtin_amdgcn_exp2f
#define bare_log2 __builtin_amdgcn_logf
#define bare_rcp  __builtin_amdgcn_rcpf

/* A half_ function may be 8,192 units in the last place off, and need not support denormals. For
 * these, the bare instructions stay within that and give the right results at zeros and infinities.
 */
#define NATIVE_AND_HALF(name, params, result)                                                      \
   DEFINE(USUAL, native_##name, params, result)                                                    \
   DEFINE(USUAL, half_##name, params, result)

NATIVE_AND_HALF(exp, (float x), bare_exp2(M_LOG2E_F *x))
NATIVE_AND_HALF(exp10, (float x), bare_exp2(LOG2_10 *x))
NATIVE_AND_HALF(exp2, (float x), bare_exp2(x))
NATIVE_AND_HALF(log, (float x), bare_log2(x) * M_LN2_F)
NATIVE_AND_HALF(log10, (float x), bare_log2(x) * LOG10_2)
NATIVE_AND_HALF(log2, (float x), bare_log2(x))
NATIVE_AND_HALF(powr, (float x, float y), bare_exp2(bare_log2(x) * y))
NATIVE_AND_HALF(recip, (float x), bare_rcp(x))
NATIVE_AND_HALF(rsqrt, (float x), __builtin_amdgcn_rsqf(x))
NATIVE_AND_HALF(sqrt, (float x), __builtin_amdgcn_sqrtf(x))

/* This will not do for half_divide, because the reciprocal of a huge divisor is a denormal. */
DEFINE(USUAL, native_divide, (float x, float y), bare_rcp(y) * x)

/* The hardware's sine takes its angle in turns, and rounding that loses all of a result that is
 * near zero. The half_ functions must keep their relative accuracy there, so they are the full
 * ones.
 */
#define TRIGONOMETRIC(name, result)                                                                \
   float USUAL(f32, name)(float x);                                                                \
   DEFINE(USUAL, half_##name, (float x), USUAL(f32, name)(x))                                      \
   DEFINE(USUAL, native_##name, (float x), result)                                                 \
   DEFINE(RELAXED, name, (float x), result)

TRIGONOMETRIC(cos, __builtin_cosf(x))
TRIGONOMETRIC(sin, __builtin_sinf(x))
TRIGONOMETRIC(tan, __builtin_sinf(x) * bare_rcp(__builtin_cosf(x)))

/* The rest are the forms that the specification's table for -cl-unsafe-math-optimizations allows.
 * That option does not let them flush denormals.
 */
DEFINE(RELAXED, cospi, (float x), __builtin_cosf(M_PI_F *x))
DEFINE(RELAXED, sinpi, (float x), __builtin_sinf(M_PI_F *x))
DEFINE(RELAXED, exp, (float x), __builtin_expf(x))
DEFINE(RELAXED, exp10, (float x), __builtin_exp2f(LOG2_10 *x))
DEFINE(RELAXED, log, (float x), __builtin_logf(x))
DEFINE(RELAXED, log10, (float x), __builtin_log10f(x))

float
RELAXED(f32, sincos)(float x, __private float *cosine)
{
   *cosine = __builtin_cosf(x);
   return __builtin_sinf(x);
}

/* In this product, zero times an infinity is zero. So 0 to the power of 0 is 1, at no cost. */
float zero_wins_product(float x, float y) __asm("llvm.amdgcn.fmul.legacy");

static float
power(float x, float y, bool is_odd)
{
   const float size = __builtin_exp2f(zero_wins_product(__builtin_log2f(__builtin_fabsf(x)), y));

   return is_odd ? __builtin_copysignf(size, x) : size;
}

/* The table leaves a negative base undefined unless the exponent is an integer up to 2^24. */
DEFINE(RELAXED, pow, (float x, float y), power(x, y, (int)y & 1))
DEFINE(RELAXED, pown, (float x, int n), power(x, n, n & 1))
DEFINE(RELAXED, powr, (float x, float y), power(x, y, false))
DEFINE(RELAXED, rootn, (float x, int n), power(x, bare_rcp(n), n & 1))
