/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The vector ALU's comparisons. They are listed by type; the condition comes in `control`. */

#include "sim_valu.h"

#define HOLDS(relation, test) (((control & SIM_RELATION_##relation) != 0) & (test))

#define COMPARE(name, T)                                                                           \
   SIM_KERNEL(name, NONE, T, T, NONE,                                                              \
              out = HOLDS(LESS, a < b) | HOLDS(EQUAL, a == b) | HOLDS(GREATER, a > b) |            \
                    HOLDS(UNORDERED, !((a <= b) | (a > b))))

COMPARE(compare_u32, U32)
COMPARE(compare_i32, I32)
COMPARE(compare_f32, F32)
COMPARE(compare_u64, U64)
COMPARE(compare_i64, I64)
COMPARE(compare_f64, F64)

/* The classes are, from bit 0: signalling and quiet NaN; negative infinity, normal, denormal and
 * zero; positive zero, denormal, normal and infinity.
 */
static ALWAYS_INLINE uint32_t
class_of(uint64_t bits, unsigned exponent_bits, unsigned mantissa_bits)
{
   const uint64_t smallest_normal = 1ull << mantissa_bits;
   const uint64_t sign = smallest_normal << exponent_bits, infinity = sign - smallest_normal;
   const uint64_t magnitude = bits & (sign - 1);
   const uint32_t rank = (magnitude > 0) + (magnitude >= smallest_normal) + (magnitude >= infinity);

   if (magnitude > infinity)
      return (magnitude & smallest_normal / 2) != 0;
   return bits & sign ? 5 - rank : 6 + rank;
}

SIM_KERNEL(class_f16, NONE, U32, U32, NONE, out = b >> class_of(a, 5, 10) & 1)
SIM_KERNEL(class_f32, NONE, U32, U32, NONE, out = b >> class_of(a, 8, 23) & 1)
SIM_KERNEL(class_f64, NONE, U64, U32, NONE, out = b >> class_of(a, 11, 52) & 1)

const struct sim_valu_op sim_valu_compare_ops[] = {
   SIM_OP("u16", compare_u32, NONE, U16, U16, NONE, SIM_MASK_OUT),
   SIM_OP("i16", compare_i32, NONE, I16, I16, NONE, SIM_MASK_OUT),
   SIM_OP("f16", compare_f32, NONE, F16, F16, NONE, SIM_MASK_OUT),
   SIM_OP("u32", compare_u32, NONE, U32, U32, NONE, SIM_MASK_OUT),
   SIM_OP("i32", compare_i32, NONE, I32, I32, NONE, SIM_MASK_OUT),
   SIM_OP("f32", compare_f32, NONE, F32, F32, NONE, SIM_MASK_OUT),
   SIM_OP("u64", compare_u64, NONE, U64, U64, NONE, SIM_MASK_OUT),
   SIM_OP("i64", compare_i64, NONE, I64, I64, NONE, SIM_MASK_OUT),
   SIM_OP("f64", compare_f64, NONE, F64, F64, NONE, SIM_MASK_OUT),
   SIM_OP("class_f16", class_f16, NONE, B16, U16, NONE, SIM_MASK_OUT),
   SIM_OP("class_f32", class_f32, NONE, F32, U32, NONE, SIM_MASK_OUT | SIM_NO_FLUSH),
   SIM_OP("class_f64", class_f64, NONE, F64, U32, NONE, SIM_MASK_OUT | SIM_NO_FLUSH),
   {0},
};
