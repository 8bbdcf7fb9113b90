/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel gets the scratch memory that its header asks for, and that counts only
 * the variables of a function's first block. This moves each __builtin_alloca()
 * there, or refuses it if there is no telling how much it will take.
 */

#include "util/set.h"

#include "lowering.h"

static bool
leads_to(LLVMBasicBlockRef from, LLVMBasicBlockRef to, struct set *seen)
{
   LLVMValueRef branch = LLVMGetBasicBlockTerminator(from);

   for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
      LLVMBasicBlockRef next = LLVMGetSuccessor(branch, i);
      bool was_seen;

      _mesa_set_search_or_add(seen, next, &was_seen);
      if (next == to || (!was_seen && leads_to(next, to, seen)))
         return true;
   }
   return false;
}

static void
hoist(struct devenq_lowering *l, LLVMValueRef alloca)
{
   LLVMBasicBlockRef block = LLVMGetInstructionParent(alloca);
   LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(devenq_function_of(alloca));

   if (!LLVMIsAConstantInt(LLVMGetOperand(alloca, 0))) {
      devenq_error(l, alloca, "the size of an alloca must be known when the program is built");
   } else if (leads_to(block, block, _mesa_pointer_set_create(l->mem_ctx))) {
      devenq_error(l, alloca, "an alloca in a loop is not supported");
   } else {
      LLVMInstructionRemoveFromParent(alloca);
      LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(entry));
      LLVMInsertIntoBuilder(l->builder, alloca);
   }
}

void
devenq_lower_allocas(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      struct util_dynarray instrs = devenq_instructions_of(l, function);

      util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
         if (LLVMIsAAllocaInst(*instr) &&
             (LLVMGetInstructionParent(*instr) != LLVMGetEntryBasicBlock(function) ||
              !LLVMIsAConstantInt(LLVMGetOperand(*instr, 0))))
            hoist(l, *instr);
      }
      util_dynarray_fini(&instrs);
   }
}
