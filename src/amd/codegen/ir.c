/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the workarounds in the IR share. */

#include "ir.h"

#include <string.h>

#include "util/ralloc.h"

#include <llvm-c/Target.h>

static LLVMModuleRef
module_of(LLVMBuilderRef b)
{
   return LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(b)));
}

unsigned
devenq_ir_width_of(LLVMBuilderRef b, LLVMValueRef value)
{
   return LLVMSizeOfTypeInBits(LLVMGetModuleDataLayout(module_of(b)),
                               devenq_ir_element_type(value));
}

static unsigned
intrinsic_id(const char *name)
{
   return LLVMLookupIntrinsicID(name, strlen(name));
}

bool
devenq_ir_calls(LLVMValueRef value, const char *intrinsic)
{
   return LLVMIsAIntrinsicInst(value) &&
          LLVMGetIntrinsicID(LLVMGetCalledValue(value)) == intrinsic_id(intrinsic);
}

LLVMValueRef
devenq_ir_build_intrinsic(LLVMBuilderRef b, const char *name, LLVMValueRef *args, unsigned num_args)
{
   const unsigned id = intrinsic_id(name);
   LLVMTypeRef type = LLVMTypeOf(args[0]);
   LLVMValueRef function =
      LLVMGetIntrinsicDeclaration(module_of(b), id, &type, LLVMIntrinsicIsOverloaded(id));

   return LLVMBuildCall2(b, LLVMGlobalGetValueType(function), function, args, num_args, "");
}

LLVMValueRef
devenq_ir_build_copy(LLVMBuilderRef b, LLVMValueRef instr)
{
   LLVMValueRef copy = LLVMInstructionClone(instr);

   LLVMInsertIntoBuilder(b, copy);
   return copy;
}

void
devenq_ir_replace(LLVMValueRef instr, LLVMValueRef value)
{
   LLVMReplaceAllUsesWith(instr, value);
   LLVMInstructionEraseFromParent(instr);
}

/* The selector looks through neither an arithmetic fence nor what it knows of the bits behind one.
 * A fence takes only floating-point types, and machine_quirks.cpp makes it a plain copy afterwards.
 */
static LLVMValueRef
hide_scalar(LLVMBuilderRef b, LLVMValueRef value)
{
   LLVMContextRef context = LLVMGetBuilderContext(b);
   const unsigned width = devenq_ir_width_of(b, value);
   const unsigned room = width <= 16 ? 16 : width <= 32 ? 32 : 64;
   LLVMTypeRef real = room == 16   ? LLVMHalfTypeInContext(context)
                      : room == 32 ? LLVMFloatTypeInContext(context)
                                   : LLVMDoubleTypeInContext(context);
   LLVMTypeRef bits = width == room ? LLVMTypeOf(value) : LLVMIntTypeInContext(context, room);

   LLVMValueRef hidden = LLVMBuildBitCast(b, LLVMBuildZExtOrBitCast(b, value, bits, ""), real, "");
   hidden = devenq_ir_build_intrinsic(b, "llvm.arithmetic.fence", &hidden, 1);
   return LLVMBuildTruncOrBitCast(b, LLVMBuildBitCast(b, hidden, bits, ""), LLVMTypeOf(value), "");
}

LLVMValueRef
devenq_ir_hide(LLVMBuilderRef b, LLVMValueRef value)
{
   /* No fault concerns integers of over 64 bits. */
   const unsigned width = devenq_ir_width_of(b, value);
   if (width > 64)
      return value;
   if (!devenq_ir_is_vector(value))
      return hide_scalar(b, value);

   /* Two elements of 16 bits share a register, and stay together. */
   LLVMTypeRef type = LLVMTypeOf(value);
   unsigned length = LLVMGetVectorSize(type);
   if (width == 16 && length % 2 == 0) {
      length /= 2;
      LLVMTypeRef i32 = LLVMInt32TypeInContext(LLVMGetBuilderContext(b));
      value = LLVMBuildBitCast(b, value, LLVMVectorType(i32, length), "");
   }

   LLVMValueRef hidden = LLVMGetPoison(LLVMTypeOf(value));
   for (unsigned i = 0; i < length; i++) {
      LLVMValueRef element = LLVMBuildExtractElement(b, value, devenq_ir_imm(b, i), "");
      hidden = LLVMBuildInsertElement(b, hidden, hide_scalar(b, element), devenq_ir_imm(b, i), "");
   }
   return LLVMBuildBitCast(b, hidden, type, "");
}

void
devenq_ir_hide_operand(LLVMBuilderRef b, LLVMValueRef instr, unsigned index)
{
   LLVMSetOperand(instr, index, devenq_ir_hide(b, LLVMGetOperand(instr, index)));
}

void
devenq_ir_hide_result(LLVMBuilderRef b, LLVMValueRef instr)
{
   devenq_ir_replace(instr, devenq_ir_hide(b, devenq_ir_build_copy(b, instr)));
}

void
devenq_change_features(LLVMTargetMachineRef machine, LLVMValueRef function, const char *features)
{
   static const char key[] = "target-features";
   char *defaults = LLVMGetTargetMachineFeatureString(machine);
   LLVMAttributeRef own =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, key, strlen(key));
   unsigned length = strlen(defaults);
   const char *before = own ? LLVMGetStringAttributeValue(own, &length) : defaults;
   char *after = ralloc_asprintf(NULL, "%.*s,%s", (int)length, before, features);

   LLVMAddTargetDependentFunctionAttr(function, key, after);
   ralloc_free(after);
   LLVMDisposeMessage(defaults);
}
