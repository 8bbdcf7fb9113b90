/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the tests at the start of a kernel by which a work-item returns before it has done
 * anything, as in `if (levels[id] != current) return;`. Often most waves end there. They are short
 * and leave no trace, so they need not check the clock (check_clock.c).
 *
 * What precedes the check must be safe to do twice. When a job has been cut short, the next one
 * launches some waves again that have already run, and only the check tells them so. By then they
 * may have changed the very memory that they test. It does not matter which way such a wave goes,
 * as it ends either way. But it must not make a load that it did not make the first time, for which
 * it might have no valid address. So nothing that was read from a buffer may lead to a further
 * load.
 */

#include "lowering.h"

/* A wave that returns early then takes not much longer than one that the check turns away. */
#define MAX_INSTRUCTIONS 64

static bool
calls_harmless_intrinsic(LLVMValueRef instr)
{
   static const char *const prefixes[] = {
      "llvm.amdgcn.dispatch.ptr",
      "llvm.amdgcn.implicitarg.ptr",
      "llvm.amdgcn.workgroup.id.",
      "llvm.amdgcn.workitem.id.",
      "llvm.assume",
      "llvm.experimental.noalias.scope.decl",
      "llvm.lifetime.",
      "llvm.smax.",
      "llvm.smin.",
      "llvm.umax.",
      "llvm.umin.",
   };

   for (unsigned i = 0; i < ARRAY_SIZE(prefixes); i++) {
      if (devenq_calls(instr, prefixes[i]))
         return true;
   }
   return false;
}

static bool
has_no_effect(LLVMValueRef instr)
{
   return devenq_only_computes(instr) || LLVMIsAAllocaInst(instr) ||
          calls_harmless_intrinsic(instr);
}

/* Whether the address is that of one of the range's sizes or offsets, which are always there. */
static bool
is_in_range_description(LLVMValueRef pointer)
{
   while (LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 2 &&
          LLVMIsConstant(LLVMGetOperand(pointer, 1)))
      pointer = LLVMGetOperand(pointer, 0);

   return devenq_calls(pointer, "llvm.amdgcn.dispatch.ptr") ||
          devenq_calls(pointer, "llvm.amdgcn.implicitarg.ptr");
}

static bool
can_be_repeated(LLVMValueRef instr, bool *has_read_buffer)
{
   if (!LLVMIsALoadInst(instr))
      return has_no_effect(instr);

   LLVMValueRef pointer = LLVMGetOperand(instr, 0);
   if (is_in_range_description(pointer))
      return true;

   const bool is_first = !*has_read_buffer;
   *has_read_buffer = true;
   return is_first && !LLVMGetVolatile(instr) &&
          LLVMGetOrdering(instr) == LLVMAtomicOrderingNotAtomic &&
          (devenq_space_of(pointer) == DEVENQ_AS_GLOBAL ||
           devenq_space_of(pointer) == DEVENQ_AS_CONSTANT);
}

static bool
only_returns(LLVMBasicBlockRef block)
{
   LLVMValueRef instr = LLVMGetFirstInstruction(block);

   while (has_no_effect(instr))
      instr = LLVMGetNextInstruction(instr);
   return LLVMIsAReturnInst(instr);
}

/* If the branch leads either to a return or to a block that has no other way in, returns that
 * block. All the lanes of a wave that are left then reach it together, and only once.
 */
static LLVMBasicBlockRef
way_past_exit(LLVMValueRef branch)
{
   if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
      return NULL;

   for (unsigned i = 0; i < 2; i++) {
      LLVMBasicBlockRef other = LLVMGetSuccessor(branch, !i);

      if (only_returns(LLVMGetSuccessor(branch, i)) &&
          !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(other))))
         return other;
   }
   return NULL;
}

LLVMBasicBlockRef
devenq_skip_early_exits(struct devenq_lowering *l, LLVMValueRef kernel)
{
   /* Where a test leads straight into a loop, this puts a block between the two. */
   devenq_run_llvm_on(l, kernel, "loop-simplify");

   LLVMBasicBlockRef block = LLVMGetEntryBasicBlock(kernel);
   bool has_read_buffer = false;

   for (unsigned count = 0;;) {
      LLVMValueRef instr = LLVMGetFirstInstruction(block);

      while (count++ < MAX_INSTRUCTIONS && can_be_repeated(instr, &has_read_buffer))
         instr = LLVMGetNextInstruction(instr);

      LLVMBasicBlockRef next = way_past_exit(instr);
      if (!next)
         return block;
      block = next;
   }
}
