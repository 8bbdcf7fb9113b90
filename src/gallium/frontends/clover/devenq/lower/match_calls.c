/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A call is inlined only if it has the function's own type. Code from SPIR-V passes private and
 * local pointers, queues and events as generic pointers, so calls between it and anything from
 * clang need casts. A saved unit may pass a kernel's struct, or a union, in another way than new
 * code does. Units of source may disagree too, by a wrong declaration.
 */

#include "lowering.h"

static bool
is_pointer(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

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
   if (is_pointer(own) && is_pointer(type))
      return LLVMBuildPointerCast(l->builder, value, type, "");
   if (size_in_register(l, own) && size_in_register(l, own) == size_in_register(l, type))
      return LLVMBuildBitCast(l->builder, value, type, "");
   return NULL;
}

/* Whether an argument of a call, or a parameter of a function, has an attribute. */
static bool
has_attribute(LLVMValueRef holder, unsigned index, const char *name)
{
   const unsigned kind = devenq_attribute_kind(name);

   return LLVMIsACallInst(holder) ? LLVMGetCallSiteEnumAttribute(holder, index + 1, kind)
                                  : LLVMGetEnumAttributeAtIndex(holder, index + 1, kind);
}

static bool
points_to_copy(LLVMValueRef holder, unsigned index)
{
   return has_attribute(holder, index, "byref") || has_attribute(holder, index, "dead_on_return");
}

static bool
is_struct(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMStructTypeKind;
}

/* A struct or a union that has a single member is passed as that. */
static bool
may_be_record(LLVMTypeRef type)
{
   return is_struct(type) || LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

static uint64_t
size_in_words(struct devenq_lowering *l, LLVMTypeRef type)
{
   return DIV_ROUND_UP(LLVMABISizeOfType(l->layout, type), sizeof(uint32_t));
}

/* Returns a variable of the caller's that can hold the type. */
static LLVMValueRef
add_variable(struct devenq_lowering *l, LLVMValueRef call, LLVMTypeRef type)
{
   LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(devenq_function_of(call));

   LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(entry));
   LLVMValueRef variable =
      LLVMBuildAlloca(l->builder, LLVMArrayType2(l->i32, size_in_words(l, type)), "");
   LLVMSetAlignment(variable, DEVENQ_MAX_TYPE_ALIGN);
   LLVMPositionBuilderBefore(l->builder, call);
   return variable;
}

/* A struct or a union is passed as itself, as whole registers, or as a pointer to a copy. */
static LLVMValueRef
build_argument(struct devenq_lowering *l, LLVMValueRef call, unsigned arg, LLVMValueRef function,
               unsigned param)
{
   LLVMValueRef value = LLVMGetOperand(call, arg);
   LLVMTypeRef own = LLVMTypeOf(value), type = LLVMTypeOf(LLVMGetParam(function, param));

   if (points_to_copy(call, arg) && may_be_record(type))
      return LLVMBuildLoad2(l->builder, type, value, "");

   const bool wants_copy = points_to_copy(function, param) && may_be_record(own);
   const bool is_repacked = own != type && (is_struct(own) || is_struct(type)) &&
                            !is_pointer(own) && !is_pointer(type) &&
                            size_in_words(l, own) == size_in_words(l, type);
   if (!wants_copy && !is_repacked)
      return build_cast(l, value, type);

   LLVMValueRef copy = add_variable(l, call, own);
   LLVMBuildStore(l->builder, value, copy);
   return wants_copy ? build_cast(l, copy, type) : LLVMBuildLoad2(l->builder, type, copy, "");
}

static bool
match_call(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef function)
{
   LLVMTypeRef type = LLVMGlobalGetValueType(function);
   const unsigned count = LLVMCountParams(function);
   LLVMValueRef *args = ralloc_array(l->mem_ctx, LLVMValueRef, count);

   /* One side may have a union as its result, and the other as a first argument that points to it.
    */
   const bool gives_place = has_attribute(call, 0, "sret") && is_struct(LLVMGetReturnType(type));
   const bool wants_place = has_attribute(function, 0, "sret") && is_struct(LLVMTypeOf(call));
   if (LLVMGetNumArgOperands(call) - gives_place != count - wants_place)
      return false;

   LLVMPositionBuilderBefore(l->builder, call);
   for (unsigned i = 0; i < count; i++) {
      args[i] = i < wants_place
                   ? add_variable(l, call, LLVMTypeOf(call))
                   : build_argument(l, call, i - wants_place + gives_place, function, i);
      if (!args[i])
         return false;
   }

   LLVMValueRef result = LLVMBuildCall2(l->builder, type, function, args, count, "");
   LLVMSetInstructionCallConv(result, LLVMGetFunctionCallConv(function));
   if (gives_place)
      LLVMBuildStore(l->builder, result, LLVMGetOperand(call, 0));
   if (wants_place)
      result = LLVMBuildLoad2(l->builder, LLVMTypeOf(call), args[0], "");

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
