/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The vector ALU's floating-point operations and conversions.
 *
 * Reciprocals, roots and transcendentals are the host's, which are at least as exact as the
 * hardware's and not the same in every bit.
 */

#include <float.h>
#include <math.h>

#include "util/half_float.h"

#include "sim_float.h"
#include "sim_valu.h"

/* The minimum or maximum ignores a quiet NaN. In IEEE mode a signalling one is the result, made
 * quiet. Zeros are ordered by their signs.
 */
#define DEFINE_EXTREMUM(name, T, bits_of, from_bits, quiet, beats, merge)                          \
   static ALWAYS_INLINE T name(T a, T b, uint32_t ieee)                                            \
   {                                                                                               \
      const bool a_signals = (ieee != 0) & (a != a) & !(bits_of(a) & (quiet));                     \
      const bool b_signals = (ieee != 0) & (b != b) & !(bits_of(b) & (quiet));                     \
      T result = (a beats b) | (b != b) ? a : b;                                                   \
                                                                                                   \
      result = a == b ? from_bits(bits_of(a) merge bits_of(b)) : result;                           \
      result = b_signals ? from_bits(bits_of(b) | (quiet)) : result;                               \
      return a_signals ? from_bits(bits_of(a) | (quiet)) : result;                                 \
   }

DEFINE_EXTREMUM(min32, float, fui, uif, 1u << 22, <, |)
DEFINE_EXTREMUM(max32, float, fui, uif, 1u << 22, >, &)
DEFINE_EXTREMUM(min64, double, dui, uid, 1ull << 51, <, |)
DEFINE_EXTREMUM(max64, double, dui, uid, 1ull << 51, >, &)

#define MINF(a, b) min32(a, b, ieee)
#define MAXF(a, b) max32(a, b, ieee)

/* GFX12 has no such mode, and instead has both kinds of IEEE 754-2019. minimumNumber() ignores any
 * NaN beside a number, and minimum() gives the NaN, a signalling one first. A NaN comes out quiet.
 */
#define DEFINE_IEEE_EXTREMA(number, strict, T, plain, bits_of, from_bits, quiet)                   \
   static ALWAYS_INLINE T number(T a, T b)                                                         \
   {                                                                                               \
      return (a != a) & (b != b) ? from_bits(bits_of(a) | (quiet)) : plain(a, b, false);           \
   }                                                                                               \
                                                                                                   \
   static ALWAYS_INLINE T strict(T a, T b)                                                         \
   {                                                                                               \
      const T result = plain(a, b, true);                                                          \
      return result != result ? result : a != a ? a : b != b ? b : result;                         \
   }

DEFINE_IEEE_EXTREMA(min_num32, minimum32, float, min32, fui, uif, 1u << 22)
DEFINE_IEEE_EXTREMA(max_num32, maximum32, float, max32, fui, uif, 1u << 22)
DEFINE_IEEE_EXTREMA(min_num64, minimum64, double, min64, dui, uid, 1ull << 51)
DEFINE_IEEE_EXTREMA(max_num64, maximum64, double, max64, dui, uid, 1ull << 51)

static ALWAYS_INLINE float
median(float a, float b, float c, uint32_t ieee)
{
   if (isnan(a) || isnan(b) || isnan(c))
      return MINF(MINF(a, b), c);
   return MAXF(MINF(a, b), MINF(MAXF(a, b), c));
}

static ALWAYS_INLINE float
flushed(float value)
{
   return uif(fui(value) & (fui(value) & 0x7f800000 ? UINT32_MAX : 0x80000000));
}

static float
rounded_to_half(float value)
{
   return _mesa_half_to_float(_mesa_float_to_half(value));
}

/* Zero times anything is zero. */
static ALWAYS_INLINE float
legacy_product(float a, float b)
{
   return a == 0 || b == 0 ? 0 : a * b;
}

/* Conversions to integers truncate and saturate, and make 0 of a NaN. */
static ALWAYS_INLINE int32_t
to_signed(double value, double least, double most)
{
   value = value == value ? value : 0;
   value = value < least ? least : value;
   return value > most ? most : value;
}

#define TO_I32(value) to_signed(value, INT32_MIN, INT32_MAX)

static ALWAYS_INLINE uint32_t
to_u32(double value)
{
   return (uint32_t)TO_I32(trunc(value > 0 ? value : 0) - 0x1p31) ^ 0x80000000;
}

/* The same for floats, with masks where the compiler would keep branches. */
static ALWAYS_INLINE int32_t
single_to_i32(float value)
{
   const uint32_t fits = -(fabsf(value) < 0x1p31f);
   return (int32_t)uif(fui(value) & fits) | (-(value >= 0x1p31f) & INT32_MAX) |
          (-(value <= -0x1p31f) & INT32_MIN);
}

static ALWAYS_INLINE uint32_t
single_to_u32(float value)
{
   const uint32_t fits = -((value > 0) & (value < 0x1p32f)), upper = -(value >= 0x1p31f) & fits;
   const float lower = uif(fui(value) & fits) - uif(fui(0x1p31f) & upper);
   return (uint32_t)(int32_t)lower | upper << 31 | -(value >= 0x1p32f);
}

/* A fraction is less than 1, even where the subtraction rounds up to it. */
static ALWAYS_INLINE double
fraction(double value, double below_one)
{
   const double result = value - floor(value);
   return result > below_one ? below_one : result;
}

static ALWAYS_INLINE float
scale32(float value, int32_t exponent)
{
   return value * uid((uint64_t)(CLAMP(exponent, -400, 400) + 1023) << 52);
}

static double
mantissa(double value)
{
   return frexp(value, &(int){0});
}

static int32_t
exponent(double value)
{
   return isfinite(value) && value != 0 ? ilogb(value) + 1 : 0;
}

static double
dot_halves(uint32_t a, uint32_t b, float c)
{
   return (double)_mesa_half_to_float(a) * _mesa_half_to_float(b) +
          (double)_mesa_half_to_float(a >> 16) * _mesa_half_to_float(b >> 16) + c;
}

/* A bfloat16 is the upper half of a float. */
static double
dot_bfloats(uint32_t a, uint32_t b, float c)
{
   return (double)uif(a << 16) * uif(b << 16) + (double)uif(a & 0xffff0000) * uif(b & 0xffff0000) +
          c;
}

/* v_dot2_bf16_bf16 has no denormals, and rounds to nearest even. */
static uint32_t
dot_to_bfloat(uint32_t a, uint32_t b, uint32_t c)
{
   const uint32_t a_flushed = fui(flushed(uif(a << 16))) >> 16 | (fui(flushed(uif(a))) & ~0xffff);
   const uint32_t b_flushed = fui(flushed(uif(b << 16))) >> 16 | (fui(flushed(uif(b))) & ~0xffff);
   const float sum = sim_round_to_odd(dot_bfloats(a_flushed, b_flushed, flushed(uif(c << 16))));
   const uint32_t bits = fui(flushed(sum));

   return (isnan(sum) ? bits : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

static float
lighting_product(float a, float b, float c)
{
   return b > -FLT_MAX && c > 0 ? legacy_product(a, b) : -FLT_MAX;
}

#define TO_I16(value)   (to_signed(value, INT16_MIN, INT16_MAX) & 0xffff)
#define TO_U16(value)   to_signed(value, 0, UINT16_MAX)
#define TO_SNORM(value) (to_signed(rint((value) * 32767.0), -INT16_MAX, INT16_MAX) & 0xffff)
#define TO_UNORM(value) TO_U16(rint((value) * 65535.0))

static uint32_t
insert_byte(float value, unsigned byte, uint32_t into)
{
   return (into & ~(0xffu << byte * 8)) | (uint32_t)to_signed(rintf(value), 0, 255) << byte * 8;
}

#define UNARY(name, T, expression)      SIM_KERNEL(name, T, T, NONE, NONE, expression)
#define BINARY(name, T, expression)     SIM_KERNEL(name, T, T, T, NONE, expression)
#define TERNARY(name, T, expression)    SIM_KERNEL(name, T, T, T, T, expression)
#define CONVERT(name, D, A, expression) SIM_KERNEL(name, D, A, NONE, NONE, expression)
#define PACK(name, convert)                                                                        \
   SIM_KERNEL(name, U32, F32, F32, NONE, convert(a) | (uint32_t)convert(b) << 16)

UNARY(copy, F32, a)
UNARY(floor32, F32, floorf(a))
UNARY(ceil32, F32, ceilf(a))
UNARY(trunc32, F32, truncf(a))
UNARY(round32, F32, rintf(a))
UNARY(fract16, F32, fraction(a, 0x1.ffcp-1))
UNARY(fract32, F32, fraction(a, 0x1.fffffep-1))
UNARY(rcp32, F32, 1 / a)
UNARY(sqrt32, F32, sqrtf(a))
UNARY(rsq32, F32, 1 / sqrt((double)a))
UNARY(exp32, F32, exp2f(a))
UNARY(log32, F32, log2f(a))
UNARY(sin32, F32, sim_sin_of_turns(a))
UNARY(cos32, F32, sim_cos_of_turns(a))
UNARY(mantissa32, F32, mantissa(a))
BINARY(add32, F32, a + b)
BINARY(sub32, F32, a - b)
BINARY(mul32, F32, (a * b))
BINARY(mul_legacy, F32, legacy_product(a, b))
BINARY(fmin32, F32, MINF(a, b))
BINARY(fmax32, F32, MAXF(a, b))
TERNARY(mad16, F32, rounded_to_half((a * b)) + c)
TERNARY(mad32, F32, flushed((a * b)) + c)
TERNARY(mad_legacy, F32, flushed(legacy_product(a, b)) + c)
TERNARY(fma16, F32, sim_round_to_odd(fma(a, b, c)))
TERNARY(fma32, F32, fmaf(a, b, c))
TERNARY(fma_legacy, F32, a == 0 || b == 0 ? c : fmaf(a, b, c))
TERNARY(min3, F32, MINF(MINF(a, b), c))
TERNARY(max3, F32, MAXF(MAXF(a, b), c))
TERNARY(med3, F32, median(a, b, c, ieee))
TERNARY(minmax, F32, MAXF(MINF(a, b), c))
TERNARY(maxmin, F32, MINF(MAXF(a, b), c))
BINARY(fmin_num32, F32, min_num32(a, b))
BINARY(fmax_num32, F32, max_num32(a, b))
BINARY(fminimum32, F32, minimum32(a, b))
BINARY(fmaximum32, F32, maximum32(a, b))
TERNARY(min3_num, F32, min_num32(min_num32(a, b), c))
TERNARY(max3_num, F32, max_num32(max_num32(a, b), c))
TERNARY(med3_num, F32, min_num32(median(a, b, c, false), NAN))
TERNARY(minmax_num, F32, max_num32(min_num32(a, b), c))
TERNARY(maxmin_num, F32, min_num32(max_num32(a, b), c))
TERNARY(minimum3, F32, minimum32(minimum32(a, b), c))
TERNARY(maximum3, F32, maximum32(maximum32(a, b), c))
TERNARY(minimum_maximum, F32, maximum32(minimum32(a, b), c))
TERNARY(maximum_minimum, F32, minimum32(maximum32(a, b), c))
TERNARY(div_scale32, F32, sim_div_scale(&sim_single, a, b, c, &out))
TERNARY(div_fmas32, F32, sim_div_fmas(&sim_single, a, b, c, in))
TERNARY(div_fixup32, F32, sim_div_fixup(a, b, c, -150))
SIM_KERNEL(ldexp32, F32, F32, I32, NONE, scale32(a, b))
TERNARY(mullit, F32, lighting_product(a, b, c))
TERNARY(interp_p10, F32, fmaf(SIM_IN_QUAD(src0, 1), b, SIM_IN_QUAD(src2, 0)))
TERNARY(interp_p2, F32, fmaf(SIM_IN_QUAD(src0, 2), b, c))
SIM_KERNEL(dot2, F32, U32, U32, F32, dot_halves(a, b, c))
SIM_KERNEL(dot2_to_half, F32, U32, U32, F32, sim_round_to_odd(dot_halves(a, b, c)))
SIM_KERNEL(dot2_bfloats, F32, U32, U32, F32, dot_bfloats(a, b, c))
TERNARY(dot2_to_bfloat, U32, dot_to_bfloat(a, b, c))

UNARY(floor64, F64, floor(a))
UNARY(ceil64, F64, ceil(a))
UNARY(trunc64, F64, trunc(a))
UNARY(round64, F64, rint(a))
UNARY(fract64, F64, fraction(a, 0x1.fffffffffffffp-1))
UNARY(rcp64, F64, 1 / a)
UNARY(sqrt64, F64, sqrt(a))
UNARY(rsq64, F64, 1 / sqrt(a))
UNARY(mantissa64, F64, mantissa(a))
BINARY(add64, F64, a + b)
BINARY(mul64, F64, (a * b))
BINARY(fmin64, F64, min64(a, b, ieee))
BINARY(fmax64, F64, max64(a, b, ieee))
BINARY(fmin_num64, F64, min_num64(a, b))
BINARY(fmax_num64, F64, max_num64(a, b))
BINARY(fminimum64, F64, minimum64(a, b))
BINARY(fmaximum64, F64, maximum64(a, b))
TERNARY(fma64, F64, fma(a, b, c))
TERNARY(div_scale64, F64, sim_div_scale(&sim_double, a, b, c, &out))
TERNARY(div_fmas64, F64, sim_div_fmas(&sim_double, a, b, c, in))
TERNARY(div_fixup64, F64, sim_div_fixup(a, b, c, -1075))
SIM_KERNEL(ldexp64, F64, F64, I32, NONE, ldexp(a, b))
SIM_KERNEL(trig_preop, F64, F64, U32, NONE, sim_trig_preop(a, b))

CONVERT(f32_from_i32, F32, I32, a)
CONVERT(f32_from_u32, F32, U32, a)
CONVERT(f32_from_f64, F32, F64, a)
CONVERT(f32_from_byte0, F32, I32, (a & 0xff))
CONVERT(f32_from_byte1, F32, I32, (a >> 8 & 0xff))
CONVERT(f32_from_byte2, F32, I32, (a >> 16 & 0xff))
CONVERT(f32_from_byte3, F32, I32, (a >> 24 & 0xff))
CONVERT(f32_from_nibble, F32, I32, (((a & 0xf) ^ 8) - 8) / 16.0f)
CONVERT(f64_from_i32, F64, I32, a)
CONVERT(f64_from_u32, F64, U32, a)
CONVERT(f64_from_f32, F64, F32, a)
CONVERT(i16_from_f32, I32, F32, to_signed(a, INT16_MIN, INT16_MAX))
CONVERT(u16_from_f32, I32, F32, TO_U16(a))
CONVERT(snorm, I32, F32, (int16_t)TO_SNORM(a))
CONVERT(unorm, I32, F32, TO_UNORM(a))
CONVERT(i32_from_f32, I32, F32, single_to_i32(a))
CONVERT(i32_from_f64, I32, F64, TO_I32(a))
CONVERT(u32_from_f32, U32, F32, single_to_u32(a))
CONVERT(u32_from_f64, U32, F64, to_u32(a))
CONVERT(i32_from_floor, I32, F32, TO_I32(floorf(a)))
CONVERT(i32_from_nearest, I32, F32, TO_I32(floor(a + 0.5)))
CONVERT(exponent32, I32, F32, exponent(a))
CONVERT(exponent64, I32, F64, exponent(a))
SIM_KERNEL(pack_halves, U32, F32, F32, NONE,
           _mesa_float_to_float16_rtz(a) | (uint32_t)_mesa_float_to_float16_rtz(b) << 16)
PACK(pack_i16, TO_I16)
PACK(pack_u16, TO_U16)
PACK(pack_snorm, TO_SNORM)
PACK(pack_unorm, TO_UNORM)
SIM_KERNEL(pack_byte, U32, F32, U32, U32, insert_byte(a, b % 4, c))

#define OP1(names, kernel, T, flags) SIM_OP(names, kernel, T, T, NONE, NONE, flags)
#define OP2(names, kernel, T, flags) SIM_OP(names, kernel, T, T, T, NONE, flags)
#define OP3(names, kernel, T, flags) SIM_OP(names, kernel, T, T, T, T, flags)
#define CVT(names, kernel, D, A)     SIM_OP(names, kernel, D, A, NONE, NONE, 0)

/* Rounding the single-precision result of these to a half is as good as rounding once. */
#define HALF_AND_SINGLE(OP, name, kernel, flags)                                                   \
   OP(name "_f16", kernel, F16, flags), OP(name "_f32", kernel, F32, flags)

const struct sim_valu_op sim_valu_float_ops[] = {
   HALF_AND_SINGLE(OP1, "floor", floor32, 0),
   HALF_AND_SINGLE(OP1, "ceil", ceil32, 0),
   HALF_AND_SINGLE(OP1, "trunc", trunc32, 0),
   HALF_AND_SINGLE(OP1, "rndne", round32, 0),
   HALF_AND_SINGLE(OP1, "rcp", rcp32, SIM_FLUSHES),
   HALF_AND_SINGLE(OP1, "sqrt", sqrt32, SIM_FLUSHES),
   HALF_AND_SINGLE(OP1, "rsq", rsq32, SIM_FLUSHES),
   HALF_AND_SINGLE(OP1, "exp", exp32, SIM_FLUSHES),
   HALF_AND_SINGLE(OP1, "log", log32, SIM_FLUSHES),
   HALF_AND_SINGLE(OP1, "sin", sin32, 0),
   HALF_AND_SINGLE(OP1, "cos", cos32, 0),
   HALF_AND_SINGLE(OP1, "frexp_mant", mantissa32, 0),
   HALF_AND_SINGLE(OP2, "add", add32, 0),
   HALF_AND_SINGLE(OP2, "sub", sub32, 0),
   HALF_AND_SINGLE(OP2, "subrev", sub32, SIM_REVERSE),
   HALF_AND_SINGLE(OP2, "mul", mul32, 0),
   HALF_AND_SINGLE(OP2, "min", fmin32, 0),
   HALF_AND_SINGLE(OP2, "max", fmax32, 0),
   HALF_AND_SINGLE(OP3, "min3", min3, SIM_KEEPS_HIGH),
   HALF_AND_SINGLE(OP3, "max3", max3, SIM_KEEPS_HIGH),
   HALF_AND_SINGLE(OP3, "med3", med3, SIM_KEEPS_HIGH),
   HALF_AND_SINGLE(OP3, "minmax", minmax, 0),
   HALF_AND_SINGLE(OP3, "maxmin", maxmin, 0),
   HALF_AND_SINGLE(OP2, "min_num", fmin_num32, 0),
   HALF_AND_SINGLE(OP2, "max_num", fmax_num32, 0),
   HALF_AND_SINGLE(OP2, "minimum", fminimum32, 0),
   HALF_AND_SINGLE(OP2, "maximum", fmaximum32, 0),
   HALF_AND_SINGLE(OP3, "min3_num", min3_num, 0),
   HALF_AND_SINGLE(OP3, "max3_num", max3_num, 0),
   HALF_AND_SINGLE(OP3, "med3_num", med3_num, 0),
   HALF_AND_SINGLE(OP3, "minmax_num", minmax_num, 0),
   HALF_AND_SINGLE(OP3, "maxmin_num", maxmin_num, 0),
   HALF_AND_SINGLE(OP3, "minimum3", minimum3, 0),
   HALF_AND_SINGLE(OP3, "maximum3", maximum3, 0),
   HALF_AND_SINGLE(OP3, "minimummaximum", minimum_maximum, 0),
   HALF_AND_SINGLE(OP3, "maximumminimum", maximum_minimum, 0),
   HALF_AND_SINGLE(OP3, "div_fixup", div_fixup32, SIM_KEEPS_HIGH),

   OP1("fract_f16", fract16, F16, 0),
   OP3("mad_f16 madak_f16 madmk_f16", mad16, F16, SIM_KEEPS_HIGH),
   OP3("mac_f16", mad16, F16, SIM_ACCUMULATE | SIM_KEEPS_HIGH),
   OP3("fma_f16 fmaak_f16 fmamk_f16", fma16, F16, SIM_KEEPS_HIGH),
   OP3("fmac_f16", fma16, F16, SIM_ACCUMULATE),
   OP3("mad_legacy_f16", mad16, F16, 0),
   OP3("fma_legacy_f16", fma16, F16, 0),
   OP3("div_fixup_legacy_f16", div_fixup32, F16, 0),
   SIM_OP("ldexp_f16", ldexp32, F16, F16, I16, NONE, 0),
   SIM_OP("mad_mixlo_f16 mad_mixhi_f16", mad32, F16, F32, F32, F32, SIM_FLUSHES),
   SIM_OP("fma_mixlo_f16 fma_mixhi_f16", fma32, F16, F32, F32, F32, 0),

   OP1("fract_f32", fract32, F32, 0),
   OP1("rcp_iflag_f32", rcp32, F32, SIM_FLUSHES),
   OP2("mul_legacy_f32 mul_dx9_zero_f32", mul_legacy, F32, 0),
   OP3("mad_f32 madak_f32 madmk_f32 mad_mix_f32", mad32, F32, SIM_FLUSHES),
   OP3("mac_f32", mad32, F32, SIM_ACCUMULATE | SIM_FLUSHES),
   OP3("mad_legacy_f32", mad_legacy, F32, SIM_FLUSHES),
   OP3("mac_legacy_f32", mad_legacy, F32, SIM_ACCUMULATE | SIM_FLUSHES),
   OP3("fma_f32 fmaak_f32 fmamk_f32 fma_mix_f32", fma32, F32, 0),
   OP3("fmac_f32", fma32, F32, SIM_ACCUMULATE),
   OP3("fma_legacy_f32 fma_dx9_zero_f32", fma_legacy, F32, 0),
   OP3("fmac_legacy_f32 fmac_dx9_zero_f32", fma_legacy, F32, SIM_ACCUMULATE),
   OP3("div_scale_f32", div_scale32, F32, SIM_MASK_OUT),
   OP3("div_fmas_f32", div_fmas32, F32, SIM_MASK_IN | SIM_NO_FLUSH),
   SIM_OP("ldexp_f32", ldexp32, F32, F32, I32, NONE, 0),
   SIM_OP("dot2_f32_f16", dot2, F32, U32, U32, F32, 0),
   SIM_OP("dot2c_f32_f16 dot2acc_f32_f16", dot2, F32, U32, U32, F32, SIM_ACCUMULATE | SIM_REPEATS),
   SIM_OP("dot2_f16_f16", dot2_to_half, F16, U32, U32, F16, SIM_REPEATS),
   SIM_OP("dot2_f32_bf16", dot2_bfloats, F32, U32, U32, F32, SIM_REPEATS),
   SIM_OP("dot2acc_f32_bf16", dot2_bfloats, F32, U32, U32, F32, SIM_ACCUMULATE | SIM_REPEATS),
   SIM_OP("dot2_bf16_bf16", dot2_to_bfloat, B16, U32, U32, B16, SIM_REPEATS),
   OP3("mullit_f32", mullit, F32, 0),
   OP3("interp_p10_f32", interp_p10, F32, 0),
   OP3("interp_p2_f32", interp_p2, F32, 0),
   SIM_OP("interp_p10_f16_f32", interp_p10, F32, F16, F32, F16, 0),
   SIM_OP("interp_p2_f16_f32", interp_p2, F16, F16, F32, F32, 0),

   OP1("floor_f64", floor64, F64, 0),
   OP1("ceil_f64", ceil64, F64, 0),
   OP1("trunc_f64", trunc64, F64, 0),
   OP1("rndne_f64", round64, F64, 0),
   OP1("fract_f64", fract64, F64, 0),
   OP1("rcp_f64", rcp64, F64, 0),
   OP1("sqrt_f64", sqrt64, F64, 0),
   OP1("rsq_f64", rsq64, F64, 0),
   OP1("frexp_mant_f64", mantissa64, F64, 0),
   OP2("add_f64", add64, F64, 0),
   OP2("mul_f64", mul64, F64, 0),
   OP2("min_f64", fmin64, F64, 0),
   OP2("max_f64", fmax64, F64, 0),
   OP2("min_num_f64", fmin_num64, F64, 0),
   OP2("max_num_f64", fmax_num64, F64, 0),
   OP2("minimum_f64", fminimum64, F64, 0),
   OP2("maximum_f64", fmaximum64, F64, 0),
   OP3("fma_f64", fma64, F64, 0),
   OP3("div_scale_f64", div_scale64, F64, SIM_MASK_OUT),
   OP3("div_fmas_f64", div_fmas64, F64, SIM_MASK_IN | SIM_NO_FLUSH),
   OP3("div_fixup_f64", div_fixup64, F64, 0),
   SIM_OP("ldexp_f64", ldexp64, F64, F64, I32, NONE, 0),
   SIM_OP("trig_preop_f64", trig_preop, F64, F64, U32, NONE, 0),

   CVT("cvt_f16_f32", copy, F16, F32),
   CVT("cvt_f16_i16", f32_from_i32, F16, I16),
   CVT("cvt_f16_u16", f32_from_i32, F16, U16),
   CVT("cvt_f32_f16 cvt_hi_f32_f16", copy, F32, F16),
   CVT("cvt_f32_f64", f32_from_f64, F32, F64),
   CVT("cvt_f32_i32", f32_from_i32, F32, I32),
   CVT("cvt_f32_u32", f32_from_u32, F32, U32),
   CVT("cvt_f32_ubyte0", f32_from_byte0, F32, U32),
   CVT("cvt_f32_ubyte1", f32_from_byte1, F32, U32),
   CVT("cvt_f32_ubyte2", f32_from_byte2, F32, U32),
   CVT("cvt_f32_ubyte3", f32_from_byte3, F32, U32),
   CVT("cvt_off_f32_i4", f32_from_nibble, F32, U32),
   CVT("cvt_f64_f32", f64_from_f32, F64, F32),
   CVT("cvt_f64_i32", f64_from_i32, F64, I32),
   CVT("cvt_f64_u32", f64_from_u32, F64, U32),
   CVT("cvt_i16_f16", i16_from_f32, I16, F16),
   CVT("cvt_u16_f16", u16_from_f32, U16, F16),
   CVT("cvt_norm_i16_f16", snorm, I16, F16),
   CVT("cvt_norm_u16_f16", unorm, U16, F16),
   CVT("cvt_i32_f32", i32_from_f32, I32, F32),
   CVT("cvt_i32_f64", i32_from_f64, I32, F64),
   CVT("cvt_u32_f32", u32_from_f32, U32, F32),
   CVT("cvt_u32_f64", u32_from_f64, U32, F64),
   CVT("cvt_flr_i32_f32 cvt_floor_i32_f32", i32_from_floor, I32, F32),
   CVT("cvt_rpi_i32_f32 cvt_nearest_i32_f32", i32_from_nearest, I32, F32),
   CVT("frexp_exp_i16_f16", exponent32, I16, F16),
   CVT("frexp_exp_i32_f32", exponent32, I32, F32),
   CVT("frexp_exp_i32_f64", exponent64, I32, F64),
   SIM_OP("cvt_pkrtz_f16_f32 cvt_pk_rtz_f16_f32", pack_halves, U32, F32, F32, NONE, 0),
   SIM_OP("cvt_pk_i16_f32", pack_i16, U32, F32, F32, NONE, 0),
   SIM_OP("cvt_pk_u16_f32", pack_u16, U32, F32, F32, NONE, 0),
   SIM_OP("cvt_pknorm_i16_f32 cvt_pk_norm_i16_f32", pack_snorm, U32, F32, F32, NONE, 0),
   SIM_OP("cvt_pknorm_u16_f32 cvt_pk_norm_u16_f32", pack_unorm, U32, F32, F32, NONE, 0),
   SIM_OP("cvt_pknorm_i16_f16 cvt_pk_norm_i16_f16", pack_snorm, U32, F16, F16, NONE, 0),
   SIM_OP("cvt_pknorm_u16_f16 cvt_pk_norm_u16_f16", pack_unorm, U32, F16, F16, NONE, 0),
   SIM_OP("cvt_pk_u8_f32", pack_byte, U32, F32, U32, U32, 0),
   {0},
};
