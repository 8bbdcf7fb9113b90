/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Helpers for constant expressions, in which an address can hide at any depth. */

#include "util/hash_table.h"

#include "lowering.h"

static uint64_t
gep_offset(struct devenq_lowering *l, LLVMValueRef gep)
{
   LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
   uint64_t offset = 0;

   for (int i = 1; i < LLVMGetNumOperands(gep); i++) {
      const int64_t index = LLVMConstIntGetSExtValue(LLVMGetOperand(gep, i));

      if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
         offset += LLVMOffsetOfElement(l->layout, type, index);
         type = LLVMStructGetTypeAtIndex(type, index);
      } else {
         type = i > 1 ? LLVMGetElementType(type) : type;
         offset += index * LLVMABISizeOfType(l->layout, type);
      }
   }
   return offset;
}

static bool
evaluate_sum(struct devenq_lowering *l, LLVMValueRef sum, struct devenq_address *address)
{
   struct devenq_address right;
   if (!devenq_evaluate(l, LLVMGetOperand(sum, 1), &right))
      return false;

   if (LLVMGetConstOpcode(sum) == LLVMAdd) {
      if (address->base && right.base)
         return false;
      address->base = address->base ? address->base : right.base;
      address->offset += right.offset;
   } else {
      if (right.base && right.base != address->base)
         return false;
      address->base = right.base ? NULL : address->base;
      address->offset -= right.offset;
   }
   return true;
}

bool
devenq_evaluate(struct devenq_lowering *l, LLVMValueRef value, struct devenq_address *address)
{
   *address = (struct devenq_address){.base = LLVMIsAGlobalValue(value)};

   if (LLVMIsAConstantInt(value)) {
      address->offset = LLVMConstIntGetZExtValue(value);
      return true;
   }
   if (!LLVMIsAConstantExpr(value))
      return address->base || LLVMIsAConstantPointerNull(value);
   if (!devenq_evaluate(l, LLVMGetOperand(value, 0), address))
      return false;

   switch (LLVMGetConstOpcode(value)) {
   case LLVMAddrSpaceCast:
      if (!address->base && !address->offset && devenq_is_narrow(devenq_space_of(value)))
         address->offset = DEVENQ_NARROW_NULL;
      return true;
   case LLVMPtrToInt:
   case LLVMIntToPtr:
   case LLVMTrunc:
      return !address->base || LLVMSizeOfTypeInBits(l->layout, LLVMTypeOf(value)) == 64;
   case LLVMGetElementPtr:
      for (int i = 1; i < LLVMGetNumOperands(value); i++) {
         if (!LLVMIsAConstantInt(LLVMGetOperand(value, i)))
            return false;
      }
      address->offset += gep_offset(l, value);
      return true;
   case LLVMAdd:
   case LLVMSub:
      return evaluate_sum(l, value, address);
   default:
      return false;
   }
}

bool
devenq_holds_address(LLVMValueRef constant)
{
   if (LLVMIsAGlobalValue(constant))
      return true;

   for (int i = 0; i < LLVMGetNumOperands(constant); i++) {
      if (devenq_holds_address(LLVMGetOperand(constant, i)))
         return true;
   }
   return false;
}

void
devenq_visit_scalars(struct devenq_lowering *l, LLVMValueRef constant, uint32_t offset,
                     devenq_scalar_cb callback, void *data)
{
   if (LLVMIsNull(constant) || LLVMIsUndef(constant))
      return;

   LLVMTypeRef type = LLVMTypeOf(constant);
   const LLVMTypeKind kind = LLVMGetTypeKind(type);
   if (LLVMIsAConstantExpr(constant) ||
       (kind != LLVMStructTypeKind && kind != LLVMArrayTypeKind && kind != LLVMVectorTypeKind)) {
      callback(l, constant, offset, data);
      return;
   }

   LLVMValueRef part;
   for (unsigned i = 0; (part = LLVMGetAggregateElement(constant, i)); i++) {
      const uint32_t start = kind == LLVMStructTypeKind
                                ? LLVMOffsetOfElement(l->layout, type, i)
                                : i * LLVMABISizeOfType(l->layout, LLVMTypeOf(part));
      devenq_visit_scalars(l, part, offset + start, callback, data);
   }
}

static bool
has_parts(LLVMValueRef value)
{
   return LLVMIsAConstantExpr(value) || LLVMIsAConstantStruct(value) ||
          LLVMIsAConstantArray(value) || LLVMIsAConstantVector(value);
}

/* Builds the instructions that compute what `constant` does, from other operands. */
static LLVMValueRef
rebuild(struct devenq_lowering *l, LLVMValueRef constant, LLVMValueRef *parts, unsigned num_parts)
{
   LLVMBuilderRef b = l->builder;
   LLVMTypeRef type = LLVMTypeOf(constant);

   if (!LLVMIsAConstantExpr(constant)) {
      LLVMValueRef whole = LLVMGetPoison(type);
      for (unsigned i = 0; i < num_parts; i++) {
         whole = LLVMIsAConstantVector(constant)
                    ? LLVMBuildInsertElement(b, whole, parts[i], devenq_imm(l, i), "")
                    : LLVMBuildInsertValue(b, whole, parts[i], i, "");
      }
      return whole;
   }

   const LLVMOpcode opcode = LLVMGetConstOpcode(constant);
   switch (opcode) {
   case LLVMGetElementPtr:
      return LLVMBuildGEP2(b, LLVMGetGEPSourceElementType(constant), parts[0], parts + 1,
                           num_parts - 1, "");
   case LLVMExtractElement:
      return LLVMBuildExtractElement(b, parts[0], parts[1], "");
   case LLVMInsertElement:
      return LLVMBuildInsertElement(b, parts[0], parts[1], parts[2], "");
   case LLVMShuffleVector:
      devenq_error(l, NULL, "cannot shuffle a constant vector that was made from an address");
      return constant;
   default:
      return num_parts == 1 ? LLVMBuildCast(b, opcode, parts[0], type, "")
                            : LLVMBuildBinOp(b, opcode, parts[0], parts[1], "");
   }
}

struct rewrite {
   struct devenq_lowering *l;
   devenq_rewrite_cb callback;
   void *data;
   struct hash_table *done;
};

static LLVMValueRef
rewrite_constant(struct rewrite *r, LLVMValueRef constant)
{
   struct hash_entry *done = _mesa_hash_table_search(r->done, constant);
   if (done)
      return done->data;

   LLVMValueRef result = r->callback(r->l, constant, r->data);
   if (!result && has_parts(constant)) {
      const unsigned num_parts = LLVMGetNumOperands(constant);
      LLVMValueRef *parts = ralloc_array(r->done, LLVMValueRef, num_parts);
      bool changed = false;

      for (unsigned i = 0; i < num_parts; i++) {
         parts[i] = rewrite_constant(r, LLVMGetOperand(constant, i));
         changed |= parts[i] != LLVMGetOperand(constant, i);
      }
      if (changed)
         result = rebuild(r->l, constant, parts, num_parts);
   }

   result = result ? result : constant;
   _mesa_hash_table_insert(r->done, constant, result);
   return result;
}

void
devenq_rewrite_constants(struct devenq_lowering *l, LLVMValueRef function,
                         devenq_rewrite_cb callback, void *data)
{
   if (LLVMIsDeclaration(function))
      return;

   struct rewrite r = {l, callback, data, _mesa_pointer_hash_table_create(l->mem_ctx)};
   struct util_dynarray instrs = devenq_instructions_of(l, function);
   LLVMPositionBuilderBefore(l->builder, *util_dynarray_element(&instrs, LLVMValueRef, 0));
   LLVMSetCurrentDebugLocation2(l->builder, NULL);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      for (int i = 0; i < LLVMGetNumOperands(*instr); i++) {
         LLVMValueRef operand = LLVMGetOperand(*instr, i);
         if (LLVMIsAGlobalVariable(operand) || has_parts(operand))
            LLVMSetOperand(*instr, i, rewrite_constant(&r, operand));
      }
   }

   util_dynarray_fini(&instrs);
   ralloc_free(r.done);
}
