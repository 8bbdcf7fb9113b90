/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A child runs after its parent has ended, so the parent's private and local memory are
 * gone by then. This refuses a block whose captures are sure to point into either.
 *
 * It runs once the program is inlined and its variables are in registers. Each captured
 * pointer, also one inside a struct, is then a store to the block's literal.
 */

#include "lowering.h"

static bool
is_offset_or_cast(LLVMValueRef value)
{
   return devenq_has_opcode(value, LLVMGetElementPtr) ||
          devenq_has_opcode(value, LLVMAddrSpaceCast);
}

static void
check_capture(struct devenq_lowering *l, LLVMValueRef enqueue, LLVMValueRef value)
{
   if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMPointerTypeKind)
      return;

   struct devenq_address address;
   if (LLVMIsUndef(value) || (devenq_evaluate(l, value, &address) && !address.base))
      return;

   const unsigned global = BITFIELD_BIT(DEVENQ_AS_GLOBAL);
   const unsigned spaces = devenq_spaces_of(l, value, global);
   if (!(spaces & global)) {
      devenq_error(l, enqueue,
                   "the enqueued block captures a pointer to %s memory, which a child cannot use",
                   spaces & BITFIELD_BIT(DEVENQ_AS_LOCAL) ? "local" : "private");
   }
}

static void
check_stores(struct devenq_lowering *l, LLVMValueRef enqueue, LLVMValueRef pointer)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (is_offset_or_cast(user))
         check_stores(l, enqueue, user);
      else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer)
         check_capture(l, enqueue, LLVMGetOperand(user, 0));
   }
}

void
devenq_check_captures(struct devenq_lowering *l)
{
   for (unsigned n = 0; n <= DEVENQ_MAX_LOCAL_ARGS; n++) {
      struct util_dynarray calls =
         devenq_calls_of(l, ralloc_asprintf(l->mem_ctx, "__enqueue_prep_%u", n));

      util_dynarray_foreach_reverse (&calls, LLVMValueRef, call) {
         LLVMValueRef literal = LLVMGetOperand(*call, DEVENQ_ENQUEUE_CAPTURES_ARG);

         while (is_offset_or_cast(literal))
            literal = LLVMGetOperand(literal, 0);
         if (LLVMIsAAllocaInst(literal))
            check_stores(l, *call, literal);
      }
   }
}
