/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The folds of floating-point arithmetic that change a value, mostly at zero, infinity or NaN. */

#include "ir.h"
#include "quirks.h"

static bool
has_flag(LLVMValueRef instr, LLVMFastMathFlags flag)
{
   return LLVMGetFastMathFlags(instr) & flag;
}

/* Whether the selector may find a constant in the value, once it has split vectors up. */
static bool
may_show_constant(LLVMValueRef value)
{
   return LLVMIsConstant(value) || LLVMIsAInsertElementInst(value) ||
          LLVMIsAShuffleVectorInst(value);
}

static bool
may_show_zero(LLVMValueRef value)
{
   return LLVMIsNull(value) || (devenq_ir_is_vector(value) && may_show_constant(value));
}

/* `0.0 - x` becomes a negation of x, which is -0.0 and not 0.0 where x is 0.0
 * (AMDGPUDAGToDAGISel::SelectVOP3ModsImpl). The selector also makes such subtractions from sums.
 */
static void
hide_zero_in_sum(LLVMBuilderRef b, LLVMValueRef instr)
{
   const LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);
   const bool is_summand[] = {
      opcode == LLVMFAdd || opcode == LLVMFSub,
      opcode == LLVMFAdd,
      devenq_ir_calls(instr, "llvm.fma") || devenq_ir_calls(instr, "llvm.fmuladd"),
   };

   for (unsigned i = 0; i < 3; i++) {
      if (is_summand[i] && may_show_zero(LLVMGetOperand(instr, i)) &&
          !has_flag(instr, LLVMFastMathNoSignedZeros))
         devenq_ir_hide_operand(b, instr, i);
   }
}

/* The comparison that decides a choice between floating-point values, or NULL. */
static LLVMValueRef
comparison_of(LLVMValueRef instr)
{
   return LLVMIsASelectInst(instr) && LLVMCanValueUseFastMathFlags(instr)
             ? LLVMIsAFCmpInst(LLVMGetOperand(instr, 0))
             : NULL;
}

static bool
is_resized(LLVMValueRef value, LLVMValueRef source)
{
   return value == source || ((LLVMIsAFPExtInst(value) || LLVMIsAFPTruncInst(value)) &&
                              LLVMGetOperand(value, 0) == source);
}

static bool
is_nonzero_constant(LLVMValueRef value)
{
   LLVMBool is_rounded;

   return LLVMIsAConstantFP(value) && !devenq_ir_is_vector(value) &&
          LLVMConstRealGetDouble(value, &is_rounded) != 0;
}

/* `x < y ? x : y` becomes a minimum, and likewise a maximum. A comparison takes the two zeros to be
 * equal, but those instructions take -0.0 to be the smaller (llvm::matchSelectPattern).
 */
static void
hide_compared_choice(LLVMBuilderRef b, LLVMValueRef instr)
{
   LLVMValueRef compare = comparison_of(instr);
   if (!compare || has_flag(instr, LLVMFastMathNoSignedZeros))
      return;

   for (unsigned i = 0; i < 2; i++) {
      LLVMValueRef compared = LLVMGetOperand(compare, i);
      if (LLVMIsConstant(compared) || is_nonzero_constant(LLVMGetOperand(compare, !i)))
         continue;

      if (is_resized(LLVMGetOperand(instr, 1), compared) ||
          is_resized(LLVMGetOperand(instr, 2), compared)) {
         LLVMPositionBuilderBefore(b, compare);
         devenq_ir_hide_operand(b, compare, i);
         return;
      }
   }
}

/* `islessgreater(x, K) ? y : K` chooses x in place of the constant, to save a register. But x may
 * be a NaN there (SITargetLowering::performSelectCombine).
 */
static void
hide_chosen_constant(LLVMBuilderRef b, LLVMValueRef instr)
{
   LLVMValueRef compare = comparison_of(instr);
   if (!compare)
      return;

   const LLVMRealPredicate predicate = LLVMGetFCmpPredicate(compare);
   if (predicate != LLVMRealONE && predicate != LLVMRealUEQ)
      return;

   const unsigned if_equal = predicate == LLVMRealUEQ ? 1 : 2;
   if (may_show_constant(LLVMGetOperand(instr, if_equal)))
      devenq_ir_hide_operand(b, instr, if_equal);
}

static bool
is_minimum(LLVMValueRef value)
{
   return devenq_ir_calls(value, "llvm.minnum") || devenq_ir_calls(value, "llvm.minimumnum") ||
          devenq_ir_calls(value, "llvm.minimum");
}

/* The smaller of `x - floor(x)` and the last number before 1 becomes v_fract. For an infinity the
 * difference is a NaN and the minimum is that number, but the instruction gives a NaN
 * (AMDGPUCodeGenPrepareImpl::matchFractPat).
 */
static void
hide_fraction(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (!is_minimum(instr))
      return;

   LLVMValueRef difference = LLVMGetOperand(instr, 0);
   if (LLVMGetInstructionOpcode(difference) == LLVMFSub &&
       devenq_ir_calls(LLVMGetOperand(difference, 1), "llvm.floor") &&
       !has_flag(difference, LLVMFastMathNoInfs)) {
      LLVMPositionBuilderBefore(b, difference);
      devenq_ir_hide_operand(b, difference, 0);
   }
}

/* A value that is limited to two constants becomes v_med3, which gives the lower one for a NaN. A
 * negation of the result is then moved to its operands, which makes the other one the lower
 * (#203827).
 */
static void
hide_median(LLVMBuilderRef b, LLVMValueRef instr)
{
   const bool is_limited = is_minimum(instr) && may_show_constant(LLVMGetOperand(instr, 1)) &&
                           LLVMIsAIntrinsicInst(LLVMGetOperand(instr, 0));

   if ((is_limited || devenq_ir_calls(instr, "llvm.amdgcn.fmed3")) &&
       !has_flag(instr, LLVMFastMathNoNaNs))
      devenq_ir_hide_result(b, instr);
}

/* A product of floats that is cut to a half becomes v_fma_mixlo_f16 with 0.0 to add, which turns
 * -0.0 into 0.0 (MadFmaMixFP16Pats). The selector also makes products from other operations.
 */
static void
hide_source_of_half(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (LLVMIsAFPTruncInst(instr) && devenq_ir_width_of(b, instr) == 16)
      devenq_ir_hide_operand(b, instr, 0);
}

/* A wave's atomic additions to one address become a single addition of their sum. Floating-point
 * sums depend on their order, and no order of the work-items need give that one (#223608). The pass
 * leaves an address alone if it may differ between lanes, so this adds a zero that seems to.
 */
static void
keep_float_atomics_apart(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (!LLVMIsAAtomicRMWInst(instr) || (LLVMGetAtomicRMWBinOp(instr) != LLVMAtomicRMWBinOpFAdd &&
                                        LLVMGetAtomicRMWBinOp(instr) != LLVMAtomicRMWBinOpFSub))
      return;

   LLVMValueRef no_lanes[] = {devenq_ir_imm(b, 0), devenq_ir_imm(b, 0)};
   LLVMValueRef zero = devenq_ir_build_intrinsic(b, "llvm.amdgcn.mbcnt.lo", no_lanes, 2);
   LLVMTypeRef byte = LLVMInt8TypeInContext(LLVMGetBuilderContext(b));

   LLVMSetOperand(instr, 0, LLVMBuildGEP2(b, byte, LLVMGetOperand(instr, 0), &zero, 1, ""));
}

const struct devenq_quirk devenq_float_quirks[] = {
   {8, 12, "amdgpu-atomic-optimizer", .fix_ir = keep_float_atomics_apart},
   {8, 12, "amdgpu-codegenprepare", .fix_ir = hide_fraction},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_zero_in_sum},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_compared_choice},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_chosen_constant},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_median},
   {9, 12, DEVENQ_AFTER_REWRITES, .fix_ir = hide_source_of_half},
   {0},
};
