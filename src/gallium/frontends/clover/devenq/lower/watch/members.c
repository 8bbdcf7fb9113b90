/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An index beyond an array that is a member of a struct mostly stays inside the struct, where the
 * check of the access cannot see it. So such an index gets a note of its own.
 *
 * The rows of an array of arrays are not checked like this, as programs run through them on
 * purpose.
 */

#include "watch.h"

/* Taking the address of the element behind the last is allowed. */
static bool
is_accessed(LLVMValueRef pointer)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && use == LLVMGetOperandUse(user, 1)) ||
          (LLVMIsAGetElementPtrInst(user) && LLVMGetNumOperands(user) == 3 && is_accessed(user)))
         return true;
   }
   return false;
}

static bool
picks_from(LLVMValueRef value, LLVMTypeKind kind)
{
   return LLVMIsAGetElementPtrInst(value) && LLVMGetNumOperands(value) == 3 &&
          LLVMGetTypeKind(LLVMGetGEPSourceElementType(value)) == kind &&
          LLVMIsNull(LLVMGetOperand(value, 1));
}

void
devenq_mark_member_index(struct devenq_lowering *l, LLVMValueRef instr)
{
   if (!picks_from(instr, LLVMArrayTypeKind) ||
       !picks_from(LLVMGetOperand(instr, 0), LLVMStructTypeKind) || !is_accessed(instr))
      return;

   LLVMValueRef member = LLVMGetOperand(instr, 0), index = LLVMGetOperand(instr, 2);
   LLVMTypeRef array = LLVMGetGEPSourceElementType(instr);
   const uint64_t length = LLVMGetArrayLength2(array);

   /* Unless it is a private variable's, a last member may stand for as many elements as follow. */
   const bool is_last = devenq_imm_operand(member, 2) + 1 ==
                        LLVMCountStructElementTypes(LLVMGetGEPSourceElementType(member));
   if ((is_last && !LLVMIsAAllocaInst(devenq_object_of(member))) ||
       (LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < length))
      return;

   LLVMPositionBuilderBefore(l->builder, instr);
   LLVMValueRef args[] = {
      LLVMBuildIntCast2(l->builder, index, l->i64, true, ""),
      devenq_imm(l, LLVMABISizeOfType(l->layout, LLVMGetElementType(array))),
      devenq_imm(
         l, devenq_add_variable(l, member, DEVENQ_MEMBER, LLVMABISizeOfType(l->layout, array), 0)),
   };
   devenq_build_call(l, DEVENQ_MARK_INDEX, l->void_type, args, ARRAY_SIZE(args));
}

void
devenq_note_member_index(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef offset_B =
      LLVMBuildMul(l->builder, LLVMGetOperand(c->instr, 0),
                   LLVMConstInt(l->i64, devenq_imm_operand(c->instr, 1), false), "");
   const unsigned variable = devenq_imm_operand(c->instr, 2);

   /* Inlining has made many indices constant. */
   if (LLVMIsAConstantInt(offset_B) && LLVMConstIntGetZExtValue(offset_B) <
                                          devenq_variable_at(&l->program->notes, variable)->size_B)
      return;

   struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_INDEX, 0);
   note.site.variable = variable;
   devenq_add_operand(c, &note, offset_B);
   devenq_end_note(c, &note, NULL, 0);
}
