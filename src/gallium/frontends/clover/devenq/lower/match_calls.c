/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A call is inlined only if it has the function's own type. Code from SPIR-V passes private and
 * local pointers, queues and events as generic pointers, so calls between it and anything from
 * clang need casts. So do calls between a kernel that an older clang compiled and newer code, as
 * they pass a struct in different ways. Units of source may disagree too, by a wrong declaration.
 */

#include "lowering.h"

static uint64_t
size_in_register(struct devenq_lowering *l, LLVMTypeRef type)
{
   const LLVMTypeKind kind = LLVMGetTypeKind(type);

   return kind == LLVMVoidTypeKind || kind == LLVMStructTypeKind || kind == LLVMArrayTypeKind ||
                kind == LLVMPointerTypeKind
             ? 0
             : LLVMSizeOfTypeInBits(l->layout, type);
}

/* Returns NULL if the two types are too different. */
static LLVMValueRef
build_cast(struct devenq_lowering *l, LLVMValueRef value, LLVMTypeRef type)
{
   LLVMTypeRef own = LLVMTypeOf(value);

   if (own == type)
      return value;
   if (LLVMGetTypeKind(own) == LLVMPointerTypeKind && LLVMGetTypeKind(type) == LLVMPointerTypeKind)
      return LLVMBuildPointerCast(l->builder, value, type, "");
   if (size_in_register(l, own) && size_in_register(l, own) == size_in_register(l, type))
      return LLVMBuildBitCast(l->builder, value, type, "");
   return NULL;
}

static LLVMTypeRef
referenced_type(LLVMAttributeRef by_reference)
{
   return by_reference ? LLVMGetTypeAttributeValue(by_reference) : NULL;
}

/* A struct is passed as itself, as whole registers, or by a reference to private memory. */
static LLVMValueRef
build_argument(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef function, unsigned index)
{
   const unsigned byref = devenq_attribute_kind("byref");
   LLVMValueRef value = LLVMGetOperand(call, index);
   LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, index));
   LLVMTypeRef given = referenced_type(LLVMGetCallSiteEnumAttribute(call, index + 1, byref));
   LLVMTypeRef wanted = referenced_type(LLVMGetEnumAttributeAtIndex(function, index + 1, byref));

   if (LLVMTypeOf(value) == type || (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMStructTypeKind &&
                                     LLVMGetTypeKind(type) != LLVMStructTypeKind))
      return build_cast(l, value, type);

   const uint64_t size_B = ALIGN_POT(LLVMABISizeOfType(l->layout, wanted ? wanted : type), 4);
   if (size_B != ALIGN_POT(LLVMABISizeOfType(l->layout, given ? given : LLVMTypeOf(value)), 4))
      return NULL;
   if (given)
      return LLVMBuildLoad2(l->builder, type, value, "");

   LLVMPositionBuilderBefore(
      l->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(devenq_function_of(call))));
   LLVMValueRef copy = LLVMBuildAlloca(l->builder, LLVMArrayType2(l->i8, size_B), "");
   LLVMSetAlignment(copy, DEVENQ_MAX_TYPE_ALIGN);

   LLVMPositionBuilderBefore(l->builder, call);
   LLVMBuildStore(l->builder, value, copy);
   return wanted ? build_cast(l, copy, type) : LLVMBuildLoad2(l->builder, type, copy, "");
}

static bool
match_call(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef function)
{
   const unsigned count = LLVMCountParams(function);
   LLVMValueRef *args = ralloc_array(l->mem_ctx, LLVMValueRef, count);
   if (LLVMGetNumArgOperands(call) != count)
      return false;

   LLVMPositionBuilderBefore(l->builder, call);
   for (unsigned i = 0; i < count; i++) {
      args[i] = build_argument(l, call, function, i);
      if (!args[i])
         return false;
   }

   LLVMValueRef result =
      LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function, args, count, "");
   LLVMSetInstructionCallConv(result, LLVMGetFunctionCallConv(function));
   if (LLVMGetFirstUse(call)) {
      if (!(result = build_cast(l, result, LLVMTypeOf(call))))
         return false;
      LLVMReplaceAllUsesWith(call, result);
   }
   LLVMInstructionEraseFromParent(call);
   return true;
}

void
devenq_match_calls(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      if (LLVMIsDeclaration(function))
         continue;

      struct util_dynarray calls = devenq_calls_of(l, devenq_name(function));
      util_dynarray_foreach (&calls, LLVMValueRef, call) {
         if (LLVMGetCalledFunctionType(*call) != LLVMGlobalGetValueType(function) &&
             !match_call(l, *call, function))
            devenq_error(l, *call, "the call of '%s' does not match its definition",
                         devenq_name(function));
      }
      util_dynarray_fini(&calls);
   }
}
