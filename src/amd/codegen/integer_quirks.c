/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The folds of integer arithmetic that go too far. Hiding a value keeps each from matching. */

#include "ir.h"
#include "quirks.h"

/* In a kernel whose groups have one dimension, `local id & mask` is taken to be the same in a
 * whole wave if the mask's low bits are clear, even if the lanes have different masks
 * (GCNTTIImpl::isAlwaysUniform).
 */
static void
hide_mask_of_local_id(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (LLVMGetInstructionOpcode(instr) != LLVMAnd)
      return;

   for (unsigned i = 0; i < 2; i++) {
      if (devenq_ir_calls(LLVMGetOperand(instr, i), "llvm.amdgcn.workitem.id.x") &&
          !LLVMIsConstant(LLVMGetOperand(instr, !i)))
         devenq_ir_hide_operand(b, instr, i);
   }
}

/* A division whose operands are known to be narrow is done in floats, or in 32 bits. That is wrong
 *
 *  - for unsigned operands whose top bits are all ones, which count as narrow (#196418);
 *  - for some operands of 23 and 24 bits, as the reciprocal is not exact (#201186, #202753);
 *  - for the most negative narrow value divided by -1, which needs one more bit (#203436, #204469).
 */
static void
hide_dividend(LLVMBuilderRef b, LLVMValueRef instr)
{
   const LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);
   if (opcode != LLVMUDiv && opcode != LLVMURem && opcode != LLVMSDiv && opcode != LLVMSRem)
      return;

   /* Up to 32 bits, a constant divisor becomes a multiplication instead. */
   if (!LLVMIsConstant(LLVMGetOperand(instr, 1)) || devenq_ir_width_of(b, instr) > 32)
      devenq_ir_hide_operand(b, instr, 0);
}

/* The sum of a 24-bit product and a 64-bit value becomes a multiply-add of whole registers, after
 * the masks that cut the factors to 24 bits have been dropped as needless (#198729).
 */
static void
hide_wide_product(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (devenq_ir_calls(instr, "llvm.amdgcn.mul.u24") && devenq_ir_width_of(b, instr) == 64)
      devenq_ir_hide_result(b, instr);
}

/* `(x + y) + carry` becomes one addition, whose carry out then includes that of x + y. The same
 * goes for subtraction (#204362). The selector also makes additions from other operations, such as
 * for the top half of any value of 64 bits.
 */
static void
hide_sum_before_carry(LLVMBuilderRef b, LLVMValueRef instr)
{
   const bool saturates =
      devenq_ir_calls(instr, "llvm.uadd.sat") || devenq_ir_calls(instr, "llvm.usub.sat");
   if (!saturates && !devenq_ir_calls(instr, "llvm.uadd.with.overflow") &&
       !devenq_ir_calls(instr, "llvm.usub.with.overflow"))
      return;

   for (unsigned i = 0; i < 2; i++) {
      LLVMValueRef operand = LLVMGetOperand(instr, i);
      const bool may_be_sum = LLVMIsABinaryOperator(operand) || LLVMIsAExtractValueInst(operand);

      if (devenq_ir_width_of(b, operand) == 64 ? !LLVMIsConstant(operand)
                                               : may_be_sum && !saturates)
         devenq_ir_hide_operand(b, instr, i);
   }
}

/* A comparison of a 64-bit sum or difference with one of its terms becomes such a carry too. */
static void
hide_compared_sum(LLVMBuilderRef b, LLVMValueRef instr)
{
   for (unsigned i = 0; LLVMIsAICmpInst(instr) && i < 2; i++) {
      LLVMValueRef sum = LLVMGetOperand(instr, i), term = LLVMGetOperand(instr, !i);
      const LLVMOpcode opcode = LLVMGetInstructionOpcode(sum);

      if ((opcode == LLVMAdd || opcode == LLVMSub) && devenq_ir_width_of(b, sum) == 64 &&
          (LLVMGetOperand(sum, 0) == term || LLVMGetOperand(sum, 1) == term))
         devenq_ir_hide_operand(b, instr, i);
   }
}

/* The search for v_perm_b32 takes the bytes that an arithmetic shift fills with the sign to be
 * zeros, or other bytes of the source (#198708). The selector also makes such shifts from the sign
 * extension of a register's top bytes, and from a division by a power of two.
 */
static void
hide_sign_bytes(LLVMBuilderRef b, LLVMValueRef instr)
{
   const LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);

   if (opcode == LLVMAShr || opcode == LLVMSDiv) {
      if (LLVMIsConstant(LLVMGetOperand(instr, 1)))
         devenq_ir_hide_result(b, instr);
   } else if (opcode == LLVMSExt) {
      const unsigned width = devenq_ir_width_of(b, LLVMGetOperand(instr, 0));
      if (width > 1 && width < 32)
         devenq_ir_hide_result(b, instr);
   }
}

static LLVMValueRef
splat(LLVMBuilderRef b, LLVMValueRef scalar, LLVMTypeRef type)
{
   LLVMValueRef vector = LLVMGetPoison(type);

   for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
      vector = LLVMBuildInsertElement(b, vector, scalar, devenq_ir_imm(b, i), "");
   return vector;
}

/* If a scalar or a vector is `x << 8 >> 8`, returns x. */
static LLVMValueRef
without_extension(LLVMBuilderRef b, LLVMValueRef value)
{
   static const LLVMOpcode shifts[] = {LLVMAShr, LLVMShl};
   LLVMValueRef eight = devenq_ir_imm(b, 8);

   if (devenq_ir_is_vector(value))
      eight = splat(b, eight, LLVMTypeOf(value));

   for (unsigned i = 0; i < 2; i++) {
      if (LLVMGetInstructionOpcode(value) != shifts[i] || LLVMGetOperand(value, 1) != eight)
         return NULL;
      value = LLVMGetOperand(value, 0);
   }
   return value;
}

/* mul24() and mad24() extend the sign of each factor's low 24 bits, though the instruction reads no
 * more than those. LLVM would drop the shifts, but not once hide_sign_bytes() has hidden them.
 */
static void
drop_extension_of_factors(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (!devenq_ir_calls(instr, "llvm.amdgcn.mul.i24") || devenq_ir_width_of(b, instr) != 32)
      return;

   for (unsigned i = 0; i < 2; i++) {
      LLVMValueRef factor = LLVMGetOperand(instr, i);
      const bool is_element = LLVMIsAExtractElementInst(factor);
      LLVMValueRef source = without_extension(b, is_element ? LLVMGetOperand(factor, 0) : factor);

      if (source && is_element)
         source = LLVMBuildExtractElement(b, source, LLVMGetOperand(factor, 1), "");
      if (source)
         LLVMSetOperand(instr, i, source);
   }
}

/* A uniform count of the leading or trailing zeros of 64 bits may be moved to the vector unit,
 * with an addition that has to saturate and on GFX8 does not. Zero then gives 31 (#216707).
 */
static void
count_zero_apart(LLVMBuilderRef b, LLVMValueRef instr)
{
   if ((!devenq_ir_calls(instr, "llvm.ctlz") && !devenq_ir_calls(instr, "llvm.cttz")) ||
       devenq_ir_width_of(b, instr) != 64)
      return;

   LLVMValueRef all = LLVMConstInt(devenq_ir_element_type(instr), 64, false);
   if (devenq_ir_is_vector(instr))
      all = splat(b, all, LLVMTypeOf(instr));

   LLVMValueRef is_zero = LLVMBuildIsNull(b, LLVMGetOperand(instr, 0), "");
   LLVMValueRef count = devenq_ir_hide(b, devenq_ir_build_copy(b, instr));
   devenq_ir_replace(instr, LLVMBuildSelect(b, is_zero, all, count, ""));
}

const struct devenq_quirk devenq_integer_quirks[] = {
   {8, 12, "amdgpu-printf-runtime-binding", .fix_ir = hide_mask_of_local_id},
   {8, 12, "amdgpu-codegenprepare", .fix_ir = hide_dividend},
   {9, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_wide_product},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_sum_before_carry},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_compared_sum},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = drop_extension_of_factors},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_sign_bytes},
   {8, 8, DEVENQ_AFTER_REWRITES, .fix_ir = count_zero_apart},
   {0},
};
