/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Expands the operations that the translator lacks, or turns into built-ins that OpenCL C lacks. */

#include "compiler/spirv/OpenCL.std.h"

#include "passes.h"

/* These are the bits of 2^-14 as a float, which is the smallest normal half. */
#define SMALLEST_HALF 0x38800000

/* The result is a struct of the low half and the high one. */
static uint32_t
wide_operation(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const uint32_t x = instr->args[0], y = instr->args[1], type = spirv_def(b->module, x)->type;
   uint32_t low, high;

   if (instr->opcode == SpvOpIAddCarry || instr->opcode == SpvOpISubBorrow) {
      const bool adds = instr->opcode == SpvOpIAddCarry;

      low = spirv_add(b, adds ? SpvOpIAdd : SpvOpISub, type, SPIRV_ARGS(x, y));
      const uint32_t wraps = SPIRV_OP(
         b, ULessThan, spirv_bool_type(b, spirv_lanes(b->module, type)), adds ? low : x, y);
      high = SPIRV_OP(b, Select, type, wraps, spirv_imm(b, type, 1), spirv_null(b, type));
   } else {
      const uint32_t function =
         instr->opcode == SpvOpSMulExtended ? OpenCLstd_SMul_hi : OpenCLstd_UMul_hi;

      low = SPIRV_OP(b, IMul, type, x, y);
      high = SPIRV_OP(b, ExtInst, type, spirv_opencl_std(b), function, x, y);
   }

   const uint32_t half =
      SPIRV_OP(b, CompositeInsert, instr->type, low, spirv_null(b, instr->type), 0);
   return SPIRV_OP(b, CompositeInsert, instr->type, high, half, 1);
}

/* OpenCL C's dot() stops at four lanes. */
static uint32_t
long_dot(struct spirv_builder *b, const struct spirv_instr *instr, uint32_t vector_type)
{
   const uint32_t products = SPIRV_OP(b, FMul, vector_type, instr->args[0], instr->args[1]);
   uint32_t sum = SPIRV_OP(b, CompositeExtract, instr->type, products, 0);

   for (unsigned i = 1; i < spirv_lanes(b->module, vector_type); i++)
      sum = SPIRV_OP(b, FAdd, instr->type, sum,
                     SPIRV_OP(b, CompositeExtract, instr->type, products, i));
   return sum;
}

/* What would be a denormal half becomes a zero of the same sign. */
static uint32_t
quantize(struct spirv_builder *b, uint32_t floats, uint32_t x)
{
   const unsigned lanes = spirv_lanes(b->module, floats);
   const uint32_t halves = spirv_vector_type(b, SPIRV_TYPE(b, Float, 16), lanes);
   const uint32_t ints = spirv_int_type(b, 32, lanes), bools = spirv_bool_type(b, lanes);
   const uint32_t rounded = SPIRV_OP(b, FConvert, floats, SPIRV_OP(b, FConvert, halves, x));
   const uint32_t bits = SPIRV_OP(b, Bitcast, ints, rounded);
   const uint32_t size = SPIRV_OP(b, BitwiseAnd, ints, bits, spirv_imm(b, ints, INT32_MAX));
   const uint32_t zero = SPIRV_OP(b, BitwiseXor, ints, bits, size);
   const uint32_t is_small = SPIRV_OP(b, ULessThan, bools, size, spirv_imm(b, ints, SMALLEST_HALF));

   return SPIRV_OP(b, Bitcast, floats, SPIRV_OP(b, Select, ints, is_small, zero, bits));
}

/* The size of a type is the address of the second element of an array at zero. */
static uint32_t
size_of(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const struct spirv_instr *operand = spirv_def(b->module, instr->args[0]);
   const struct spirv_instr *pointer =
      operand->type ? spirv_def(b->module, operand->type) : operand;

   if (pointer->opcode != SpvOpTypePointer) {
      spirv_refuse(b, "gives OpSizeOf an operand that is not a pointer");
      return 0;
   }

   const uint32_t type = SPIRV_TYPE(b, Pointer, SpvStorageClassCrossWorkgroup, pointer->args[1]);
   return SPIRV_OP(b, ConvertPtrToU, instr->type,
                   SPIRV_OP(b, PtrAccessChain, type, spirv_null(b, type), spirv_imm32(b, 1)));
}

/* Returns 0 if the instruction can stay. */
static uint32_t
expand(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const uint32_t *args = instr->args;

   switch (instr->opcode) {
   case SpvOpIAddCarry:
   case SpvOpISubBorrow:
   case SpvOpSMulExtended:
   case SpvOpUMulExtended:
      return wide_operation(b, instr);
   case SpvOpDot: {
      const uint32_t type = spirv_def(b->module, args[0])->type;
      return spirv_lanes(b->module, type) > 4 ? long_dot(b, instr, type) : 0;
   }
   case SpvOpQuantizeToF16:
      return quantize(b, instr->type, args[0]);
   case SpvOpSizeOf:
      return size_of(b, instr);
   default:
      return 0;
   }
}

bool
spirv_rewrite_arithmetic(struct spirv_builder *b, const struct spirv_instr *instr)
{
   /* The translator makes up names for these two. They may treat a NaN as fmax() and fmin() do. */
   if (instr->opcode == SpvOpExtInst && instr->args[0] == b->opencl_std) {
      if (instr->args[1] == OpenCLstd_FMax_common)
         return spirv_change_arg(b, instr, 1, OpenCLstd_Fmax);
      if (instr->args[1] == OpenCLstd_FMin_common)
         return spirv_change_arg(b, instr, 1, OpenCLstd_Fmin);
   }

   const uint32_t value = expand(b, instr);
   return value && spirv_replace(b, instr, value);
}
