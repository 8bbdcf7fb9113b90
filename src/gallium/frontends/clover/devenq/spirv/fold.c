/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Works out each OpSpecConstantOp whose operands are numbers. The translator leaves that to LLVM,
 * which no longer has most operations on constants, and later passes need such values too.
 * What the specification leaves undefined comes out as 0.
 */

#include <math.h>

#include "util/double.h"
#include "util/half_float.h"
#include "util/ralloc.h"
#include "util/u_math.h"

#include "passes.h"

/* An instruction's length has 16 bits. */
#define MAX_MEMBERS (UINT16_MAX - 3)

struct number {
   uint64_t bits;
   unsigned width;
};

static int64_t
as_signed(struct number x)
{
   return util_sign_extend(x.bits, x.width);
}

static double
as_real(struct number x)
{
   return x.width == 16 ? _mesa_half_to_float(x.bits) : x.width == 32 ? uif(x.bits) : uid(x.bits);
}

/* The parameter holds any integer exactly, so that nothing is rounded twice. */
static uint64_t
from_real(long double x, unsigned width)
{
   return width == 16 ? _mesa_double_to_float16_rtne(x) : width == 32 ? fui(x) : dui(x);
}

static int64_t
signed_remainder(int64_t x, int64_t y)
{
   return y && y != -1 ? x % y : 0;
}

static int64_t
signed_modulus(int64_t x, int64_t y)
{
   const int64_t rest = signed_remainder(x, y);
   return rest && (rest ^ y) < 0 ? rest + y : rest;
}

static double
real_modulus(double x, double y)
{
   const double rest = fmod(x, y);
   return rest == 0 ? copysign(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

/* The result may have bits above its width. Returns false for an operation of another kind. */
static bool
compute(SpvOp operation, unsigned width, const struct number *args, uint64_t *result)
{
   const uint64_t x = args[0].bits, y = args[1].bits;
   const int64_t sx = as_signed(args[0]), sy = as_signed(args[1]);
   const double fx = as_real(args[0]), fy = as_real(args[1]);

#define CASE(name, value)                                                                          \
   case SpvOp##name:                                                                               \
      *result = (value);                                                                           \
      return true;

   switch (operation) {
      CASE(UConvert, x)
      CASE(SConvert, sx)
      CASE(FConvert, from_real(fx, width))
      CASE(ConvertFToS, fx >= -0x1p63 && fx < 0x1p63 ? (int64_t)fx : 0)
      CASE(ConvertFToU, fx > -1 && fx < 0x1p64 ? (uint64_t)fx : 0)
      CASE(ConvertSToF, from_real(sx, width))
      CASE(ConvertUToF, from_real(x, width))

      CASE(SNegate, -x)
      CASE(IAdd, x + y)
      CASE(ISub, x - y)
      CASE(IMul, x * y)
      CASE(UDiv, y ? x / y : 0)
      CASE(SDiv, sy == -1 ? -x : sy ? (uint64_t)(sx / sy) : 0)
      CASE(UMod, y ? x % y : 0)
      CASE(SRem, signed_remainder(sx, sy))
      CASE(SMod, signed_modulus(sx, sy))
      CASE(ShiftLeftLogical, y < width ? x << y : 0)
      CASE(ShiftRightLogical, y < width ? x >> y : 0)
      CASE(ShiftRightArithmetic, y < width ? sx >> y : 0)
      CASE(Not, ~x)
      CASE(BitwiseAnd, x & y)
      CASE(BitwiseOr, x | y)
      CASE(BitwiseXor, x ^ y)

      CASE(FNegate, x ^ BITFIELD64_BIT(width - 1))
      CASE(FAdd, from_real(fx + fy, width))
      CASE(FSub, from_real(fx - fy, width))
      CASE(FMul, from_real(fx * fy, width))
      CASE(FDiv, from_real(fx / fy, width))
      CASE(FRem, from_real(fmod(fx, fy), width))
      CASE(FMod, from_real(real_modulus(fx, fy), width))

      CASE(LogicalNot, !x)
      CASE(LogicalAnd, x && y)
      CASE(LogicalOr, x || y)
      CASE(LogicalEqual, !x == !y)
      CASE(LogicalNotEqual, !x != !y)
      CASE(Select, x ? y : args[2].bits)
      CASE(IEqual, x == y)
      CASE(INotEqual, x != y)
      CASE(ULessThan, x < y)
      CASE(SLessThan, sx < sy)
      CASE(UGreaterThan, x > y)
      CASE(SGreaterThan, sx > sy)
      CASE(ULessThanEqual, x <= y)
      CASE(SLessThanEqual, sx <= sy)
      CASE(UGreaterThanEqual, x >= y)
      CASE(SGreaterThanEqual, sx >= sy)
   default:
      return false;
   }
}

/* The functions that follow return the id of a constant, or 0 if they cannot tell it. They take 0
 * too, and expect nonsense, as the validator does not look inside an OpSpecConstantOp.
 */

static uint32_t
member(struct spirv_builder *b, uint32_t composite, uint32_t index)
{
   const struct spirv_instr *def = spirv_def(b->module, composite);

   if (!def || !def->type || index >= spirv_num_members(b->module, def->type))
      return 0;
   if (def->opcode == SpvOpConstantNull || def->opcode == SpvOpUndef)
      return spirv_null(b, spirv_member_type(b->module, def->type, index));
   return (def->opcode == SpvOpConstantComposite || def->opcode == SpvOpSpecConstantComposite) &&
                index < def->num_args
             ? def->args[index]
             : 0;
}

static uint32_t
compose(struct spirv_builder *b, uint32_t type, const uint32_t *members, unsigned count)
{
   for (unsigned i = 0; i < count; i++) {
      if (!members[i])
         return 0;
   }
   return spirv_declare(b, SpvOpSpecConstantComposite, type, members, count);
}

static uint32_t
with_member(struct spirv_builder *b, uint32_t composite, const uint32_t *path, unsigned length,
            uint32_t value)
{
   if (!length || !member(b, composite, path[0]))
      return length ? 0 : value;

   const uint32_t type = spirv_def(b->module, composite)->type;
   const uint64_t count = spirv_num_members(b->module, type);
   if (count > MAX_MEMBERS)
      return 0;

   uint32_t *members = ralloc_array(b->module, uint32_t, count);
   for (unsigned i = 0; i < count; i++) {
      members[i] = member(b, composite, i);
      if (i == path[0])
         members[i] = with_member(b, members[i], path + 1, length - 1, value);
   }
   return compose(b, type, members, count);
}

/* Reads a lane of a vector, or a scalar whatever the lane. */
static bool
read_lane(struct spirv_builder *b, uint32_t id, unsigned lane, struct number *number)
{
   const struct spirv_instr *def = spirv_def(b->module, id);

   if (def && def->type && spirv_lanes(b->module, def->type) > 1)
      def = spirv_def(b->module, member(b, id, lane));
   if (!def || !def->type)
      return false;

   const SpvOp kind = spirv_def(b->module, def->type)->opcode;
   number->width = spirv_bits(b->module, def->type);
   number->bits = def->opcode == SpvOpConstant
                     ? spirv_int_value(b->module, def->id) & BITFIELD64_MASK(number->width)
                     : def->opcode == SpvOpConstantTrue;
   return (kind == SpvOpTypeBool || kind == SpvOpTypeInt || kind == SpvOpTypeFloat) &&
          def->opcode != SpvOpSpecConstantOp;
}

/* Takes a lane of a bitcast's result from the bytes of its operand. */
static bool
gather_bytes(struct spirv_builder *b, uint32_t operand, unsigned lane, unsigned width,
             uint64_t *result)
{
   struct number part;

   if (!read_lane(b, operand, 0, &part))
      return false;

   for (unsigned bit = 0; bit < width; bit += 8) {
      const unsigned at = lane * width + bit;

      if (!read_lane(b, operand, at / part.width, &part))
         return false;
      *result |= (part.bits >> at % part.width & 0xff) << bit;
   }
   return true;
}

static uint32_t
fold_lane(struct spirv_builder *b, const struct spirv_instr *instr, uint32_t type, unsigned lane)
{
   const unsigned width = spirv_bits(b->module, type);
   struct number args[3] = {{0, 64}, {0, 64}, {0, 64}};
   uint64_t result = 0;

   if (instr->operation == SpvOpVectorShuffle) {
      const uint32_t first = spirv_lanes(b->module, spirv_def(b->module, instr->args[0])->type);
      const uint32_t index = 2 + lane < instr->num_args ? instr->args[2 + lane] : UINT32_MAX;

      return index == UINT32_MAX ? spirv_null(b, type)
             : index < first     ? member(b, instr->args[0], index)
                                 : member(b, instr->args[1], index - first);
   }

   if (instr->operation == SpvOpBitcast) {
      if (!gather_bytes(b, instr->args[0], lane, width, &result))
         return 0;
   } else {
      for (unsigned i = 0; i < MIN2(instr->num_args, ARRAY_SIZE(args)); i++) {
         if (!read_lane(b, instr->args[i], lane, &args[i]))
            return 0;
      }
      if (!compute(instr->operation, width, args, &result))
         return 0;
   }

   switch (spirv_def(b->module, type)->opcode) {
   case SpvOpTypeBool:
      return spirv_declare(b, result ? SpvOpConstantTrue : SpvOpConstantFalse, type, NULL, 0);
   case SpvOpTypeFloat:
   case SpvOpTypeInt:
      return spirv_imm(b, type, result & BITFIELD64_MASK(width));
   default:
      return 0;
   }
}

static uint32_t
fold(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const uint32_t *args = instr->args;
   const unsigned lanes = spirv_lanes(b->module, instr->type);
   struct number condition;

   if (instr->operation == SpvOpCompositeInsert)
      return with_member(b, args[1], args + 2, instr->num_args - 2, args[0]);

   if (instr->operation == SpvOpCompositeExtract) {
      uint32_t value = args[0];
      for (unsigned i = 1; i < instr->num_args; i++)
         value = member(b, value, args[i]);
      return value;
   }

   if (instr->operation == SpvOpSelect && lanes == 1)
      return read_lane(b, args[0], 0, &condition) ? args[condition.bits ? 1 : 2] : 0;
   if (lanes == 1)
      return fold_lane(b, instr, instr->type, 0);

   uint32_t *members = ralloc_array(b->module, uint32_t, lanes);
   for (unsigned i = 0; i < lanes; i++)
      members[i] = fold_lane(b, instr, spirv_member_type(b->module, instr->type, i), i);
   return compose(b, instr->type, members, lanes);
}

bool
spirv_fold_constants(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->opcode != SpvOpSpecConstantOp || spirv_rounds_or_saturates(b->module, instr->id))
      return false;

   const uint32_t value = fold(b, instr);
   if (!value)
      return false;

   /* The constants that follow must find the value at once. */
   spirv_id(b->module, instr->id)->def = spirv_def(b->module, value);
   return spirv_replace(b, instr, value);
}
