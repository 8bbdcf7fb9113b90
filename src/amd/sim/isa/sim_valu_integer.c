/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The vector ALU's integer and bit operations. */

#include "sim_valu.h"

static ALWAYS_INLINE int32_t
signed_field(uint32_t value, unsigned offset, unsigned width)
{
   return (int32_t)(value << (32 - offset - width)) >> (32 - width);
}

#define U24(x) ((x) & 0xffffff)
#define I24(x) signed_field(x, 0, 24)

static ALWAYS_INLINE uint32_t
saturate_signed(int64_t value)
{
   return CLAMP(value, INT32_MIN, INT32_MAX);
}

static ALWAYS_INLINE uint32_t
saturate_unsigned(int64_t value)
{
   return CLAMP(value, 0, (int64_t)UINT32_MAX);
}

static ALWAYS_INLINE uint32_t
extract_signed(int32_t value, unsigned offset, unsigned width)
{
   const uint32_t sign = 1u << width >> 1;
   return (((uint32_t)(value >> offset) & ((1u << width) - 1)) ^ sign) - sign;
}

static ALWAYS_INLINE uint32_t
population(uint32_t x)
{
   /* Unlike the CPU's instruction for it, this can be vectorised. */
   x -= x >> 1 & 0x55555555;
   x = (x & 0x33333333) + (x >> 2 & 0x33333333);
   x = (x + (x >> 4)) & 0x0f0f0f0f;
   x += x >> 8;
   return (x + (x >> 16)) & 0x3f;
}

/* Selectors 0 to 7 pick a byte, 8 to 11 the sign of a half, 12 zeros and the rest ones. */
static uint32_t
permute_bytes(uint64_t bytes, uint32_t selectors)
{
   uint32_t result = 0;

   for (unsigned shift = 0; shift < 32; shift += 8) {
      const unsigned selector = selectors >> shift & 0xff;
      const uint32_t byte = selector < 8    ? bytes >> selector * 8
                            : selector < 12 ? -(bytes >> ((selector - 8) * 16 + 15) & 1)
                                            : -(selector > 12);
      result |= (byte & 0xff) << shift;
   }
   return result;
}

static uint32_t
average_bytes(uint32_t a, uint32_t b, uint32_t round_up)
{
   return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & round_up & 0x01010101);
}

static int64_t
field(uint32_t value, unsigned offset, unsigned width, bool is_signed)
{
   return is_signed ? signed_field(value, offset, width)
                    : (int64_t)(value >> offset & BITFIELD_MASK(width));
}

static int64_t
sum_of_differences(uint32_t a, uint32_t b, unsigned width, bool skip_zero)
{
   int64_t sum = 0;
   for (unsigned i = 0; i < 32; i += width) {
      if (!skip_zero || field(b, i, width, false))
         sum += llabs(field(a, i, width, false) - field(b, i, width, false));
   }
   return sum;
}

/* Bits 0 and 1 of `signs` say whether the fields of a and of b are signed. */
static int64_t
dot(uint32_t a, uint32_t b, unsigned width, unsigned signs)
{
   int64_t sum = 0;
   for (unsigned i = 0; i < 32; i += width)
      sum += field(a, i, width, signs & 1) * field(b, i, width, signs & 2);
   return sum;
}

#define UNARY(name, T, expression)   SIM_KERNEL(name, U32, T, NONE, NONE, expression)
#define BINARY(name, T, expression)  SIM_KERNEL(name, U32, T, T, NONE, expression)
#define TERNARY(name, T, expression) SIM_KERNEL(name, U32, T, T, T, expression)
#define MEDIAN(a, b, c)              MAX2(MIN2(a, b), MIN2(MAX2(a, b), c))
#define PAIR(high, low)              ((uint64_t)(high) << 32 | (low))
#define PACK(low, high)              (((low) & 0xffff) | (uint32_t)(high) << 16)

UNARY(mov, U32, a)
UNARY(invert, U32, ~a)
UNARY(reverse, U32, util_bitreverse(a))
UNARY(lowest_one, U32, sim_lowest_one(a))
UNARY(leading_zeros, U32, sim_leading_zeros(a, 32))
UNARY(leading_signs, I32, sim_leading_signs(a, 32))
UNARY(saturate_bytes, U32, CLAMP((int16_t)a, 0, 255) | CLAMP((int32_t)a >> 16, 0, 255) << 8)

BINARY(choose, U32, in ? b : a)
BINARY(bit_and, U32, (a & b))
BINARY(bit_or, U32, a | b)
BINARY(bit_xor, U32, a ^ b)
BINARY(bit_xnor, U32, ~(a ^ b))
BINARY(shl, U32, b << a % 32)
BINARY(shr, U32, b >> a % 32)
BINARY(ashr, I32, b >> (a & 31))
BINARY(shl16, U32, b << a % 16)
BINARY(shr16, I32, b >> (a & 15))
BINARY(bfm, U32, ((1u << a % 32) - 1) << b % 32)
BINARY(bcnt, U32, population(a) + b)
BINARY(mbcnt_lo, U32, population(lane < 32 ? a & ((1u << lane % 32) - 1) : a) + b)
BINARY(mbcnt_hi, U32, population(lane < 32 ? 0 : a & ((1u << lane % 32) - 1)) + b)
BINARY(pack, U32, PACK(a, b))
BINARY(pack_u16, U32, PACK(MIN2(a, UINT16_MAX), MIN2(b, UINT16_MAX)))
BINARY(pack_i16, I32, PACK(CLAMP(a, INT16_MIN, INT16_MAX), CLAMP(b, INT16_MIN, INT16_MAX)))

BINARY(add, U32, a + b)
BINARY(sub, U32, a - b)
BINARY(add_carry, U32, (out = in ? a + b + in <= a : a + b < a, a + b + in))
BINARY(sub_borrow, U32, (out = in ? a <= b : a < b, a - b - in))
BINARY(uadd_sat, U32, (out = a + b < a) ? UINT32_MAX : a + b)
BINARY(usub_sat, U32, (out = a < b) ? 0 : a - b)
BINARY(add_carry_sat, U32, (out = in ? a + b + in <= a : a + b < a) ? UINT32_MAX : a + b + in)
BINARY(sub_borrow_sat, U32, (out = in ? a <= b : a < b) ? 0 : a - b - in)
BINARY(iadd_sat, I32, saturate_signed((int64_t)a + b))
BINARY(isub_sat, I32, saturate_signed((int64_t)a - b))
BINARY(umin, U32, MIN2(a, b))
BINARY(umax, U32, MAX2(a, b))
BINARY(imin, I32, MIN2(a, b))
BINARY(imax, I32, MAX2(a, b))

BINARY(mul, U32, (a * b))
BINARY(umul_hi, U32, ((uint64_t)a * b) >> 32)
BINARY(imul_hi, I32, ((int64_t)a * b) >> 32)
BINARY(umul24, U32, U24(a) * U24(b))
BINARY(imul24, U32, (uint32_t)I24(a) * I24(b))
BINARY(umul24_hi, U32, (uint64_t)U24(a) * U24(b) >> 32)
BINARY(imul24_hi, U32, (int64_t)I24(a) * I24(b) >> 32)
BINARY(umul24_sat, U32, saturate_unsigned((int64_t)U24(a) * U24(b)))
BINARY(imul24_sat, U32, saturate_signed((int64_t)I24(a) * I24(b)))

TERNARY(mad, U32, (a * b + c))
TERNARY(umad24, U32, U24(a) * U24(b) + c)
TERNARY(imad24, U32, (uint32_t)I24(a) * I24(b) + c)
TERNARY(umad24_sat, U32, saturate_unsigned((int64_t)U24(a) * U24(b) + c))
TERNARY(imad24_sat, I32, saturate_signed((int64_t)I24(a) * I24(b) + c))
TERNARY(add3, U32, a + b + c)
TERNARY(or3, U32, a | b | c)
TERNARY(xor3, U32, a ^ b ^ c)
TERNARY(and_or, U32, (a & b) | c)
TERNARY(xor_add, U32, (a ^ b) + c)
TERNARY(shl_or, U32, a << b % 32 | c)
TERNARY(shl_add, U32, (a << b % 32) + c)
TERNARY(add_shl, U32, (a + b) << c % 32)
TERNARY(bfi, U32, (a & b) | (~a & c))
TERNARY(ubfe, U32, (a >> b % 32) & ((1u << c % 32) - 1))
TERNARY(ibfe, U32, extract_signed(a, b % 32, c % 32))
TERNARY(align_bit, U32, b >> c % 32 | a << 1 << (31 - c % 32))
TERNARY(align_byte, U32, PAIR(a, b) >> c % 4 * 8)
TERNARY(perm, U32, permute_bytes(PAIR(a, b), c))
TERNARY(lerp, U32, average_bytes(a, b, c))
TERNARY(umin3, U32, MIN3(a, b, c))
TERNARY(umax3, U32, MAX3(a, b, c))
TERNARY(umed3, U32, MEDIAN(a, b, c))
TERNARY(imin3, I32, MIN3(a, b, c))
TERNARY(imax3, I32, MAX3(a, b, c))
TERNARY(imed3, I32, MEDIAN(a, b, c))
TERNARY(uminmax, U32, MAX2(MIN2(a, b), c))
TERNARY(umaxmin, U32, MIN2(MAX2(a, b), c))
TERNARY(iminmax, I32, MAX2(MIN2(a, b), c))
TERNARY(imaxmin, I32, MIN2(MAX2(a, b), c))
TERNARY(sad8, U32, sum_of_differences(a, b, 8, false) + c)
TERNARY(sad8_high, U32, (sum_of_differences(a, b, 8, false) << 16) + c)
TERNARY(msad8, U32, sum_of_differences(a, b, 8, true) + c)
TERNARY(sad16, U32, sum_of_differences(a, b, 16, false) + c)
TERNARY(sad32, U32, MAX2(a, b) - MIN2(a, b) + c)
TERNARY(idot2, U32, dot(a, b, 16, 3) + c)
TERNARY(idot4, U32, dot(a, b, 8, 3) + c)
TERNARY(idot8, U32, dot(a, b, 4, 3) + c)
TERNARY(udot2, U32, dot(a, b, 16, 0) + c)
TERNARY(udot4, U32, dot(a, b, 8, control) + c)
TERNARY(udot8, U32, dot(a, b, 4, control) + c)
TERNARY(idot2_sat, I32, saturate_signed(dot(a, b, 16, 3) + c))
TERNARY(idot4_sat, I32, saturate_signed(dot(a, b, 8, 3) + c))
TERNARY(mixed_dot4_sat, I32, saturate_signed(dot(a, b, 8, control) + c))
TERNARY(udot2_sat, U32, saturate_unsigned(dot(a, b, 16, 0) + c))
TERNARY(udot4_sat, U32, saturate_unsigned(dot(a, b, 8, 0) + c))

SIM_KERNEL(shl64, U64, U32, U64, NONE, b << a % 64)
SIM_KERNEL(shr64, U64, U32, U64, NONE, b >> a % 64)
SIM_KERNEL(ashr64, I64, U32, I64, NONE, b >> a % 64)
SIM_KERNEL(umad64, U64, U32, U32, U64, (out = (uint64_t)a * b + c < c, (uint64_t)a *b + c))

/* The mask gets bit 64 of the sum, which is its true sign. */
static ALWAYS_INLINE uint64_t
add_with_sign(uint64_t a, uint64_t b, uint32_t *sign)
{
   *sign = (a >> 63) ^ (b >> 63) ^ (a + b < a);
   return a + b;
}

SIM_KERNEL(imad64, U64, I32, I32, U64, add_with_sign((int64_t)a *b, c, &out))

#define OP1(names, kernel, T)        SIM_OP(names, kernel, T, T, NONE, NONE, 0)
#define OP2(names, kernel, T, flags) SIM_OP(names, kernel, T, T, T, NONE, flags)
#define OP3(names, kernel, T)        SIM_OP(names, kernel, T, T, T, T, SIM_KEEPS_HIGH)
#define SAT2(names, kernel, T, flags, saturating)                                                  \
   SIM_SATURATING_OP(names, kernel, T, T, T, NONE, flags, saturating)
#define SAT3(names, kernel, T, saturating)                                                         \
   SIM_SATURATING_OP(names, kernel, T, T, T, T, 0, saturating)

#define CARRIES (SIM_MASK_OUT | SIM_MASK_IN)

const struct sim_valu_op sim_valu_integer_ops[] = {
   OP1("mov_b32", mov, U32),
   OP1("mov_b16", mov, B16),
   OP1("not_b32", invert, U32),
   OP1("not_b16", invert, U16),
   OP1("bfrev_b32", reverse, U32),
   OP1("ffbl_b32 ctz_i32_b32", lowest_one, U32),
   OP1("ffbh_u32 clz_i32_u32", leading_zeros, U32),
   OP1("ffbh_i32 cls_i32", leading_signs, I32),
   SIM_OP("sat_pk_u8_i16", saturate_bytes, U16, U32, NONE, NONE, 0),
   SIM_OP("cvt_u32_u16", mov, U32, U16, NONE, NONE, 0),
   SIM_OP("cvt_i32_i16", mov, I32, I16, NONE, NONE, 0),

   OP2("cndmask_b32", choose, U32, SIM_MASK_IN),
   OP2("cndmask_b16", choose, B16, SIM_MASK_IN),
   OP2("and_b32", bit_and, U32, 0),
   OP2("and_b16", bit_and, U16, 0),
   OP2("or_b32", bit_or, U32, 0),
   OP2("or_b16", bit_or, U16, 0),
   OP2("xor_b32", bit_xor, U32, 0),
   OP2("xor_b16", bit_xor, U16, 0),
   OP2("xnor_b32", bit_xnor, U32, 0),
   OP2("lshlrev_b32", shl, U32, 0),
   OP2("lshrrev_b32", shr, U32, 0),
   OP2("ashrrev_i32", ashr, I32, 0),
   OP2("lshlrev_b16", shl16, U16, 0),
   OP2("lshrrev_b16", shr16, U16, 0),
   OP2("ashrrev_i16", shr16, I16, 0),
   SIM_OP("lshlrev_b64", shl64, U64, U32, U64, NONE, 0),
   SIM_OP("lshrrev_b64", shr64, U64, U32, U64, NONE, 0),
   SIM_OP("ashrrev_i64", ashr64, I64, U32, I64, NONE, 0),
   OP2("bfm_b32", bfm, U32, 0),
   OP2("bcnt_u32_b32", bcnt, U32, 0),
   OP2("mbcnt_lo_u32_b32", mbcnt_lo, U32, 0),
   OP2("mbcnt_hi_u32_b32", mbcnt_hi, U32, 0),
   SIM_OP("pack_b32_f16", pack, U32, B16, B16, NONE, 0),
   OP2("cvt_pk_u16_u32", pack_u16, U32, 0),
   OP2("cvt_pk_i16_i32", pack_i16, I32, 0),

   SAT2("add_u32 add_nc_u32", add, U32, 0, uadd_sat),
   SAT2("sub_u32 sub_nc_u32", sub, U32, 0, usub_sat),
   SAT2("subrev_u32 subrev_nc_u32", sub, U32, SIM_REVERSE, usub_sat),
   SAT2("add_i32 add_nc_i32", add, I32, 0, iadd_sat),
   SAT2("sub_i32 sub_nc_i32", sub, I32, 0, isub_sat),
   SAT2("add_co_u32", add_carry, U32, SIM_MASK_OUT, uadd_sat),
   SAT2("sub_co_u32", sub_borrow, U32, SIM_MASK_OUT, usub_sat),
   SAT2("subrev_co_u32", sub_borrow, U32, SIM_MASK_OUT | SIM_REVERSE, usub_sat),
   SAT2("addc_co_u32 add_co_ci_u32", add_carry, U32, CARRIES, add_carry_sat),
   SAT2("subb_co_u32 sub_co_ci_u32", sub_borrow, U32, CARRIES, sub_borrow_sat),
   SAT2("subbrev_co_u32 subrev_co_ci_u32", sub_borrow, U32, CARRIES | SIM_REVERSE, sub_borrow_sat),
   OP2("add_u16 add_nc_u16", add, U16, 0),
   SAT2("sub_u16 sub_nc_u16", sub, U16, 0, usub_sat),
   SAT2("subrev_u16", sub, U16, SIM_REVERSE, usub_sat),
   OP2("add_i16 add_nc_i16", add, I16, SIM_KEEPS_HIGH),
   OP2("sub_i16 sub_nc_i16", sub, I16, SIM_KEEPS_HIGH),

   OP2("min_u32", umin, U32, 0),
   OP2("min_u16", umin, U16, 0),
   OP2("max_u32", umax, U32, 0),
   OP2("max_u16", umax, U16, 0),
   OP2("min_i32", imin, I32, 0),
   OP2("min_i16", imin, I16, 0),
   OP2("max_i32", imax, I32, 0),
   OP2("max_i16", imax, I16, 0),
   OP3("min3_u32", umin3, U32),
   OP3("min3_u16", umin3, U16),
   OP3("max3_u32", umax3, U32),
   OP3("max3_u16", umax3, U16),
   OP3("med3_u32", umed3, U32),
   OP3("med3_u16", umed3, U16),
   OP3("min3_i32", imin3, I32),
   OP3("min3_i16", imin3, I16),
   OP3("max3_i32", imax3, I32),
   OP3("max3_i16", imax3, I16),
   OP3("med3_i32", imed3, I32),
   OP3("med3_i16", imed3, I16),
   OP3("minmax_u32", uminmax, U32),
   OP3("maxmin_u32", umaxmin, U32),
   OP3("minmax_i32", iminmax, I32),
   OP3("maxmin_i32", imaxmin, I32),

   OP2("mul_lo_u32 mul_lo_i32", mul, U32, 0),
   OP2("mul_lo_u16", mul, U16, 0),
   OP2("mul_hi_u32", umul_hi, U32, 0),
   OP2("mul_hi_i32", imul_hi, I32, 0),
   SAT2("mul_u32_u24", umul24, U32, 0, umul24_sat),
   SAT2("mul_i32_i24", imul24, I32, 0, imul24_sat),
   OP2("mul_hi_u32_u24", umul24_hi, U32, 0),
   OP2("mul_hi_i32_i24", imul24_hi, I32, 0),
   OP3("mad_u16", mad, U16),
   OP3("mad_i16", mad, I16),
   SIM_OP("mad_legacy_u16", mad, U16, U16, U16, U16, 0),
   SIM_OP("mad_legacy_i16", mad, I16, I16, I16, I16, 0),
   SIM_SATURATING_OP("mad_u32_u16", mad, U32, U16, U16, U32, 0, umad24_sat),
   SIM_SATURATING_OP("mad_i32_i16", mad, I32, I16, I16, I32, 0, imad24_sat),
   SIM_SATURATING_OP("mad_u32_u24", umad24, U32, U32, U32, U32, 0, umad24_sat),
   SIM_SATURATING_OP("mad_i32_i24", imad24, I32, I32, I32, I32, 0, imad24_sat),
   SIM_OP("mad_u64_u32 mad_co_u64_u32", umad64, U64, U32, U32, U64, SIM_MASK_OUT),
   SIM_OP("mad_i64_i32 mad_co_i64_i32", imad64, I64, I32, I32, I64, SIM_MASK_OUT),

   OP3("add3_u32", add3, U32),
   OP3("or3_b32", or3, U32),
   OP3("xor3_b32", xor3, U32),
   OP3("and_or_b32", and_or, U32),
   OP3("xad_u32", xor_add, U32),
   OP3("lshl_or_b32", shl_or, U32),
   OP3("lshl_add_u32", shl_add, U32),
   OP3("add_lshl_u32", add_shl, U32),
   OP3("bfi_b32", bfi, U32),
   OP3("bfe_u32", ubfe, U32),
   OP3("bfe_i32", ibfe, I32),
   /* The manuals' tables of OPSEL list these two, and LLVM uses it for the amount. */
   SIM_OP("alignbit_b32", align_bit, U32, U32, U32, U16, 0),
   SIM_OP("alignbyte_b32", align_byte, U32, U32, U32, U16, 0),
   OP3("perm_b32", perm, U32),
   OP3("lerp_u8", lerp, U32),
   OP3("sad_u8", sad8, U32),
   OP3("sad_hi_u8", sad8_high, U32),
   OP3("msad_u8", msad8, U32),
   OP3("sad_u16", sad16, U32),
   OP3("sad_u32", sad32, U32),
   SAT3("dot2_i32_i16", idot2, I32, idot2_sat),
   SAT3("dot4_i32_i8", idot4, I32, idot4_sat),
   OP3("dot8_i32_i4", idot8, I32),
   SAT3("dot2_u32_u16", udot2, U32, udot2_sat),
   SAT3("dot4_u32_u8", udot4, U32, udot4_sat),
   SAT3("dot4_i32_iu8", udot4, I32, mixed_dot4_sat),
   OP3("dot8_u32_u4 dot8_i32_iu4", udot8, U32),
   SIM_OP("dot4c_i32_i8", idot4, I32, I32, I32, I32, SIM_ACCUMULATE),
   {0},
};
