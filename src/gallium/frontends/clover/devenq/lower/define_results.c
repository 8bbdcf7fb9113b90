/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* OpenCL C leaves the values of some operations open, but nothing more. LLVM's matching
 * instructions give poison, which spreads to a whole vector or word, or let the optimiser assume
 * that they never happen. This makes each give an ordinary value. It must come before any of
 * LLVM's passes sees the code.
 */

#include "util/bitscan.h"

#include "lowering.h"

static bool
is_vector(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static unsigned
width_of(struct devenq_lowering *l, LLVMTypeRef type)
{
   return LLVMSizeOfTypeInBits(l->layout, is_vector(type) ? LLVMGetElementType(type) : type);
}

/* An integer, or a vector that has it in every element. */
static LLVMValueRef
splat(struct devenq_lowering *l, LLVMTypeRef type, unsigned number)
{
   if (!is_vector(type))
      return LLVMConstInt(type, number, false);

   LLVMValueRef *elements = ralloc_array(l->mem_ctx, LLVMValueRef, LLVMGetVectorSize(type));
   for (unsigned i = 0; i < LLVMGetVectorSize(type); i++)
      elements[i] = LLVMConstInt(LLVMGetElementType(type), number, false);
   return LLVMConstVector(elements, LLVMGetVectorSize(type));
}

static void
freeze_operand(struct devenq_lowering *l, LLVMValueRef instr, unsigned index)
{
   LLVMSetOperand(instr, index, LLVMBuildFreeze(l->builder, LLVMGetOperand(instr, index), ""));
}

/* A number that does not fit its integer type gives an implementation-defined value. The back end
 * converts floats to 32 bits anyway, and takes the bits above a narrower result to be clear unless
 * we cut them off ourselves.
 */
static void
define_conversion(struct devenq_lowering *l, LLVMValueRef instr)
{
   LLVMUseRef use = LLVMGetFirstUse(instr);
   if (!use || (LLVMIsAFreezeInst(LLVMGetUser(use)) && !LLVMGetNextUse(use) &&
                width_of(l, LLVMTypeOf(instr)) >= 32))
      return;

   LLVMTypeRef type = LLVMTypeOf(instr), wide = type;
   LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);
   if (width_of(l, type) < 32) {
      wide = is_vector(type) ? LLVMVectorType(l->i32, LLVMGetVectorSize(type)) : l->i32;
      opcode = LLVMFPToSI;
   }

   LLVMValueRef value = LLVMBuildCast(l->builder, opcode, LLVMGetOperand(instr, 0), wide, "");
   value = LLVMBuildFreeze(l->builder, value, "");
   devenq_replace_instr(instr, LLVMBuildTruncOrBitCast(l->builder, value, type, ""));
}

/* A division by zero gives an unspecified value, so a program may divide first and look at the
 * divisor later. It divides by one instead.
 */
static void
define_division(struct devenq_lowering *l, LLVMValueRef instr)
{
   static const char name[] = "llvm.umax";
   LLVMValueRef divisor = LLVMGetOperand(instr, 1);
   if (LLVMIsAConstantInt(divisor) && !LLVMIsNull(divisor))
      return;

   LLVMTypeRef type = LLVMTypeOf(divisor);
   LLVMValueRef function =
      LLVMGetIntrinsicDeclaration(l->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);
   LLVMValueRef args[] = {divisor, splat(l, type, 1)};

   LLVMSetOperand(
      instr, 1,
      LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function, args, 2, ""));
}

/* clang masks the count of a shift itself. In SPIR-V, too large a count gives an undefined value.
 */
static void
define_shift(struct devenq_lowering *l, LLVMValueRef instr)
{
   LLVMValueRef count = LLVMGetOperand(instr, 1);
   const unsigned width = width_of(l, LLVMTypeOf(count));

   if (util_is_power_of_two_nonzero(width)) {
      LLVMSetOperand(instr, 1,
                     LLVMBuildAnd(l->builder, count, splat(l, LLVMTypeOf(count), width - 1), ""));
   }
}

/* The fourth element of a vector of three is unspecified, and as_int() of a char3 shares a word
 * with it.
 */
static void
define_padding(struct devenq_lowering *l, LLVMValueRef instr)
{
   LLVMValueRef shuffle = LLVMIsAShuffleVectorInst(LLVMGetOperand(instr, 0));

   if (shuffle &&
       LLVMGetMaskValue(shuffle, LLVMGetNumMaskElements(shuffle) - 1) == LLVMGetUndefMaskElem())
      freeze_operand(l, instr, 0);
}

/* To compare a pointer of a named address space with a generic one, clang casts the second to the
 * type of the first. A local address can then equal a private one, so both become generic instead.
 */
static void
define_comparison(struct devenq_lowering *l, LLVMValueRef instr)
{
   LLVMValueRef second = LLVMGetOperand(instr, 1);
   if (LLVMGetTypeKind(LLVMTypeOf(second)) != LLVMPointerTypeKind ||
       !devenq_has_opcode(second, LLVMAddrSpaceCast) ||
       devenq_space_of(second) == DEVENQ_AS_GENERIC || LLVMIsNull(LLVMGetOperand(second, 0)))
      return;

   LLVMTypeRef generic = devenq_pointer_type(l, DEVENQ_AS_GENERIC);
   LLVMSetOperand(instr, 0,
                  LLVMBuildPointerCast(l->builder, LLVMGetOperand(instr, 0), generic, ""));
   LLVMSetOperand(instr, 1,
                  LLVMBuildPointerCast(l->builder, LLVMGetOperand(second, 0), generic, ""));
}

static bool
has_poison(LLVMValueRef value)
{
   for (int i = 0; LLVMIsAConstantVector(value) && i < LLVMGetNumOperands(value); i++) {
      if (LLVMIsPoison(LLVMGetOperand(value, i)))
         return true;
   }
   return LLVMIsPoison(value);
}

/* clang has already made poison of such operations on constants. Where it builds a vector or an
 * aggregate, it also starts from poison, which then goes unused.
 */
static void
define_constants(struct devenq_lowering *l, LLVMValueRef instr)
{
   if (LLVMIsAPHINode(instr) || LLVMIsAShuffleVectorInst(instr) || LLVMIsAFreezeInst(instr) ||
       LLVMIsAInsertValueInst(instr))
      return;

   for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
      LLVMValueRef operand = LLVMGetOperand(instr, i);
      const bool is_start = i == 0 && LLVMIsAInsertElementInst(instr) && LLVMIsPoison(operand);

      if (has_poison(operand) && !is_start)
         freeze_operand(l, instr, i);
   }
}

/* A work-item may pass a variable that it has not set, as all but one do to a broadcast. Given
 * `noundef`, the optimiser concludes that every work-item has taken the branch that sets it.
 */
static void
allow_unset_arguments(LLVMValueRef call)
{
   const unsigned noundef = devenq_attribute_kind("noundef");
   LLVMValueRef callee = devenq_callee(call);

   for (unsigned index = LLVMAttributeReturnIndex; index <= LLVMGetNumArgOperands(call); index++) {
      LLVMRemoveCallSiteEnumAttribute(call, index, noundef);
      if (callee && !LLVMGetIntrinsicID(callee))
         LLVMRemoveEnumAttributeAtIndex(callee, index, noundef);
   }
}

static void
define_in_program(struct devenq_lowering *l, LLVMValueRef instr)
{
   define_constants(l, instr);

   switch (LLVMGetInstructionOpcode(instr)) {
   case LLVMFPToSI:
   case LLVMFPToUI:
      define_conversion(l, instr);
      break;
   case LLVMUDiv:
   case LLVMSDiv:
   case LLVMURem:
   case LLVMSRem:
      define_division(l, instr);
      break;
   case LLVMShl:
   case LLVMLShr:
   case LLVMAShr:
      define_shift(l, instr);
      break;
   case LLVMBitCast:
      define_padding(l, instr);
      break;
   case LLVMICmp:
      define_comparison(l, instr);
      break;
   case LLVMCall:
      allow_unset_arguments(instr);
      break;
   default:
      break;
   }
}

/* These built-ins keep the low bits of a result that is too large, but libclc writes them with
 * signed operators.
 */
static bool
wraps_round(LLVMValueRef function)
{
   const char *name = devenq_skip_mangling(devenq_name(function));

   return strstr(name, "mul24") || strstr(name, "mad24");
}

static void
define_in_library(struct devenq_lowering *l, LLVMValueRef instr)
{
   const LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);

   if (opcode == LLVMFPToSI || opcode == LLVMFPToUI)
      define_conversion(l, instr);
   else if ((opcode == LLVMAdd || opcode == LLVMMul) && wraps_round(devenq_function_of(instr)))
      LLVMSetNSW(instr, false);
}

static void
visit_instructions(struct devenq_lowering *l,
                   void (*define)(struct devenq_lowering *l, LLVMValueRef instr))
{
   devenq_foreach_function (function, l->module) {
      struct util_dynarray instrs = devenq_instructions_of(l, function);

      util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
         LLVMPositionBuilderBefore(l->builder, *instr);
         define(l, *instr);
      }
      util_dynarray_fini(&instrs);
   }
}

void
devenq_define_results(struct devenq_lowering *l)
{
   visit_instructions(l, define_in_program);
}

void
devenq_define_library_results(struct devenq_lowering *l)
{
   visit_instructions(l, define_in_library);
}
