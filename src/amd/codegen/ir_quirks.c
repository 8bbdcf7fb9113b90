/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The faults of LLVM 19's AMDGPU back end that are avoided in the IR. Most are folds that go too
 * far, and hiding a value keeps the fold from matching.
 */

#include <stdbool.h>
#include <string.h>

#include <llvm-c/Core.h>

#include "util/ralloc.h"

#include "quirks.h"

#define PRIVATE_SPACE 5

static bool
is_vector(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static LLVMModuleRef
module_of(LLVMBasicBlockRef block)
{
   return LLVMGetGlobalParent(LLVMGetBasicBlockParent(block));
}

/* The width of a scalar, or of a vector's elements. */
static unsigned
width_of(LLVMBuilderRef b, LLVMValueRef value)
{
   LLVMTypeRef type = LLVMTypeOf(value);

   return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module_of(LLVMGetInsertBlock(b))),
                               is_vector(type) ? LLVMGetElementType(type) : type);
}

static unsigned
intrinsic_id(const char *name)
{
   return LLVMLookupIntrinsicID(name, strlen(name));
}

static bool
calls(LLVMValueRef value, const char *intrinsic)
{
   return LLVMIsAIntrinsicInst(value) &&
          LLVMGetIntrinsicID(LLVMGetCalledValue(value)) == intrinsic_id(intrinsic);
}

/* Gives a scalar to every element, if `like` is a vector. */
static LLVMValueRef
spread(LLVMBuilderRef b, LLVMValueRef scalar, LLVMValueRef like)
{
   if (!is_vector(LLVMTypeOf(like)))
      return scalar;

   const unsigned length = LLVMGetVectorSize(LLVMTypeOf(like));
   LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetTypeContext(LLVMTypeOf(like)));
   LLVMValueRef none = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), length));

   return LLVMBuildShuffleVector(b, LLVMBuildInsertElement(b, none, scalar, LLVMConstNull(i32), ""),
                                 none, LLVMConstNull(LLVMVectorType(i32, length)), "");
}

/* Returns the value XOR a zero that the instruction selector cannot see through. The result is as
 * uniform as the value, and si-fold-operands removes the XOR later. No fault here concerns
 * integers of over 64 bits, which the intrinsic does not take.
 */
static LLVMValueRef
hide(LLVMBuilderRef b, LLVMValueRef value)
{
   const unsigned width = width_of(b, value);
   if (width > 64)
      return value;

   LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(value));
   LLVMTypeRef registers = LLVMIntTypeInContext(context, width > 32 ? 64 : 32);
   LLVMValueRef read = LLVMGetIntrinsicDeclaration(
      module_of(LLVMGetInsertBlock(b)), intrinsic_id("llvm.amdgcn.readfirstlane"), &registers, 1);

   LLVMValueRef zero = LLVMConstNull(registers);
   zero = LLVMBuildCall2(b, LLVMGlobalGetValueType(read), read, &zero, 1, "");
   zero = spread(b, LLVMBuildTrunc(b, zero, LLVMIntTypeInContext(context, width), ""), value);

   LLVMValueRef bits = LLVMBuildBitCast(b, value, LLVMTypeOf(zero), "");
   return LLVMBuildBitCast(b, LLVMBuildXor(b, bits, zero, ""), LLVMTypeOf(value), "");
}

static void
hide_operand(LLVMBuilderRef b, LLVMValueRef instr, unsigned index)
{
   LLVMSetOperand(instr, index, hide(b, LLVMGetOperand(instr, index)));
}

static LLVMValueRef
build_copy(LLVMBuilderRef b, LLVMValueRef instr)
{
   LLVMValueRef copy = LLVMInstructionClone(instr);

   LLVMInsertIntoBuilder(b, copy);
   return copy;
}

static void
replace(LLVMValueRef instr, LLVMValueRef value)
{
   LLVMReplaceAllUsesWith(instr, value);
   LLVMInstructionEraseFromParent(instr);
}

static void
hide_result(LLVMBuilderRef b, LLVMValueRef instr)
{
   replace(instr, hide(b, build_copy(b, instr)));
}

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
      if (calls(LLVMGetOperand(instr, i), "llvm.amdgcn.workitem.id.x") &&
          !LLVMIsConstant(LLVMGetOperand(instr, !i)))
         hide_operand(b, instr, i);
   }
}

/* A division whose operands are known to be narrow is done in floats, or in 32 bits. That is wrong
 *
 *  - for unsigned operands whose top bits are all ones, which count as narrow (#119325);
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
   if (!LLVMIsConstant(LLVMGetOperand(instr, 1)) || width_of(b, instr) > 32)
      hide_operand(b, instr, 0);
}

/* The sum of a 24-bit product and a 64-bit value becomes a multiply-add of whole registers, after
 * the masks that cut the factors to 24 bits have been dropped as needless (#198729).
 */
static void
hide_wide_product(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (calls(instr, "llvm.amdgcn.mul.u24") && width_of(b, instr) == 64)
      hide_result(b, instr);
}

/* `(x + y) + carry` becomes one addition, whose carry out then includes that of x + y. The same
 * goes for subtraction (#204362). The selector also makes additions from other operations.
 */
static void
hide_sum_before_carry(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (!calls(instr, "llvm.uadd.with.overflow") && !calls(instr, "llvm.usub.with.overflow"))
      return;

   for (unsigned i = 0; i < 2; i++) {
      LLVMValueRef operand = LLVMGetOperand(instr, i);
      if (LLVMIsABinaryOperator(operand) || LLVMIsAExtractValueInst(operand))
         hide_operand(b, instr, i);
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
         hide_result(b, instr);
   } else if (opcode == LLVMSExt) {
      const unsigned width = width_of(b, LLVMGetOperand(instr, 0));
      if (width > 1 && width < 32)
         hide_result(b, instr);
   }
}

static bool
calls_dot_product(LLVMModuleRef module)
{
   return LLVMGetNamedFunction(module, "llvm.amdgcn.udot4") ||
          LLVMGetNamedFunction(module, "llvm.amdgcn.udot8");
}

/* The search for v_dot4 walks through operations that are not additions (#198412), mixes up its
 * sources (#115224), and drops the top of a 64-bit sum. It is off without dot7-insts, but so are
 * clang's built-ins for unsigned dot products. A program that calls one keeps the feature, and
 * hides its products instead.
 */
void
devenq_avoid_features(LLVMTargetMachineRef machine, LLVMModuleRef module)
{
   static const char key[] = "target-features";

   if (calls_dot_product(module))
      return;

   char *defaults = LLVMGetTargetMachineFeatureString(machine);
   for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
      if (LLVMIsDeclaration(f))
         continue;

      LLVMAttributeRef own =
         LLVMGetStringAttributeAtIndex(f, LLVMAttributeFunctionIndex, key, strlen(key));
      unsigned length = strlen(defaults);
      const char *before = own ? LLVMGetStringAttributeValue(own, &length) : defaults;
      char *after = ralloc_asprintf(NULL, "%.*s,-dot7-insts", (int)length, before);

      LLVMAddTargetDependentFunctionAttr(f, key, after);
      ralloc_free(after);
   }
   LLVMDisposeMessage(defaults);
}

static void
hide_product_from_dot(LLVMBuilderRef b, LLVMValueRef instr)
{
   if ((LLVMGetInstructionOpcode(instr) == LLVMMul || calls(instr, "llvm.amdgcn.mul.u24") ||
        calls(instr, "llvm.amdgcn.mul.i24")) &&
       calls_dot_product(module_of(LLVMGetInsertBlock(b))))
      hide_result(b, instr);
}

static bool
may_show_zero(LLVMValueRef value)
{
   return LLVMIsNull(value) || (is_vector(LLVMTypeOf(value)) &&
                                (LLVMIsConstant(value) || LLVMIsAInsertElementInst(value) ||
                                 LLVMIsAShuffleVectorInst(value)));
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
      calls(instr, "llvm.fma") || calls(instr, "llvm.fmuladd"),
   };

   for (unsigned i = 0; i < 3; i++) {
      if (is_summand[i] && may_show_zero(LLVMGetOperand(instr, i)) &&
          !(LLVMGetFastMathFlags(instr) & LLVMFastMathNoSignedZeros))
         hide_operand(b, instr, i);
   }
}

/* A uniform count of the leading or trailing zeros of 64 bits may be moved to the vector unit,
 * with an addition that has to saturate and on GFX8 does not. Zero then gives 31 (#216707).
 */
static void
count_zero_apart(LLVMBuilderRef b, LLVMValueRef instr)
{
   if ((!calls(instr, "llvm.ctlz") && !calls(instr, "llvm.cttz")) || width_of(b, instr) != 64)
      return;

   LLVMTypeRef i64 = LLVMInt64TypeInContext(LLVMGetTypeContext(LLVMTypeOf(instr)));
   LLVMValueRef is_zero = LLVMBuildIsNull(b, LLVMGetOperand(instr, 0), "");
   LLVMValueRef all = spread(b, LLVMConstInt(i64, 64, false), instr);
   replace(instr, LLVMBuildSelect(b, is_zero, all, hide(b, build_copy(b, instr)), ""));
}

/* `array[31 - i]` becomes `(array - i) + 31`, with both steps marked as within the array (#130616).
 * Trusting that, the selector puts `array - i`, which may be negative, in the register of a
 * scratch instruction. The hardware takes that register as unsigned (RDNA 3 manual, 11.2).
 */
static void
distrust_private_bounds(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (LLVMIsAGetElementPtrInst(instr) &&
       LLVMGetPointerAddressSpace(LLVMTypeOf(instr)) == PRIVATE_SPACE)
      LLVMGEPSetNoWrapFlags(instr, 0);
}

/* One element of a vector in memory is loaded by itself. If its index is not a constant, the new
 * load has no record of its address, and AMDGPUInstrInfo::isUniformMMO takes that for a uniform
 * one.
 */
static void
keep_indexed_vector_whole(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (LLVMIsAExtractElementInst(instr) && !LLVMIsConstant(LLVMGetOperand(instr, 1)))
      LLVMSetOperand(instr, 0, LLVMBuildFreeze(b, LLVMGetOperand(instr, 0), ""));
}

/* The first pass after those that rewrite arithmetic and addresses in the IR. */
#define AFTER_REWRITES "amdgpu-unify-divergent-exit-nodes"

const struct devenq_quirk devenq_ir_quirks[] = {
   {8, 11, "amdgpu-atomic-optimizer", .fix_ir = hide_mask_of_local_id},
   {8, 11, "amdgpu-codegenprepare", .fix_ir = hide_dividend},
   {9, 11, AFTER_REWRITES, .fix_ir = hide_wide_product},
   {8, 11, AFTER_REWRITES, .fix_ir = hide_sum_before_carry},
   {8, 11, AFTER_REWRITES, .fix_ir = hide_sign_bytes},
   {9, 11, AFTER_REWRITES, .fix_ir = hide_product_from_dot},
   {8, 11, AFTER_REWRITES, .fix_ir = hide_zero_in_sum},
   {8, 11, AFTER_REWRITES, .fix_ir = keep_indexed_vector_whole},
   {8, 8, AFTER_REWRITES, .fix_ir = count_zero_apart},
   {11, 11, AFTER_REWRITES, .fix_ir = distrust_private_bounds},
   {0},
};
