/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the enqueues whose status the program throws away. If one of those is refused, its work is
 * lost and nobody knows, so the launch must fail.
 *
 * A function may return a status to callers of which only some use it, so the answer is known only
 * once the program is inlined. By then LLVM has removed any test that changes nothing, such as
 * `if (status) return;` at the end of a kernel. Its author has chosen to go on, so an earlier pass
 * marks such tests with a call that LLVM must keep.
 */

#include "util/set.h"

#include "lowering.h"

#define NOTE_REFUSAL "__devenq_note_refusal"
#define TEST_MARK    "__devenq_status_is_tested"

/* The values that are made from a status, and those of them whose uses are still to be seen. */
struct walk {
   struct set *seen;
   struct util_dynarray pending;
};

static struct walk
begin_walk(struct devenq_lowering *l)
{
   struct walk walk = {.seen = _mesa_pointer_set_create(l->mem_ctx)};

   util_dynarray_init(&walk.pending, walk.seen);
   return walk;
}

static void
reach(struct walk *walk, LLVMValueRef value)
{
   bool was_seen;

   _mesa_set_search_or_add(walk->seen, value, &was_seen);
   if (!was_seen)
      util_dynarray_append(&walk->pending, LLVMValueRef, value);
}

static LLVMValueRef
next_value(struct walk *walk)
{
   return walk->pending.size ? util_dynarray_pop(&walk->pending, LLVMValueRef) : NULL;
}

/* Goes on to wherever an instruction passes a value, also in other functions. A function stands for
 * its result, and its users are then its calls.
 */
static void
reach_results(struct walk *walk, LLVMValueRef value, LLVMValueRef user)
{
   LLVMValueRef callee = devenq_callee(user);

   if (devenq_only_computes(user) || callee == value)
      reach(walk, user);
   else if (LLVMIsAReturnInst(user))
      reach(walk, devenq_function_of(user));

   for (unsigned i = 0; callee && !LLVMIsDeclaration(callee) && i < LLVMCountParams(callee); i++) {
      if (LLVMGetOperand(user, i) == value)
         reach(walk, LLVMGetParam(callee, i));
   }
}

void
devenq_mark_status_tests(struct devenq_lowering *l)
{
   struct util_dynarray notes = devenq_calls_of(l, NOTE_REFUSAL), branches;
   if (!notes.size)
      return;

   devenq_run_llvm(l, "function(sroa<preserve-cfg>)");
   struct walk walk = begin_walk(l);
   util_dynarray_init(&branches, l->mem_ctx);
   util_dynarray_foreach (&notes, LLVMValueRef, note)
      reach(&walk, LLVMGetOperand(*note, 0));

   for (LLVMValueRef value; (value = next_value(&walk));) {
      for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
         LLVMValueRef user = LLVMGetUser(use);

         if (LLVMIsABranchInst(user) || LLVMIsASwitchInst(user))
            util_dynarray_append(&branches, LLVMValueRef, user);
         else if (LLVMIsAInstruction(user))
            reach_results(&walk, value, user);
      }
   }

   util_dynarray_foreach (&branches, LLVMValueRef, branch) {
      LLVMPositionBuilderBefore(l->builder, *branch);
      LLVMValueRef condition =
         LLVMBuildIntCast2(l->builder, LLVMGetOperand(*branch, 0), l->i32, false, "");
      devenq_build_call(l, TEST_MARK, l->void_type, &condition, 1);
   }
}

static bool
is_only_written(LLVMValueRef pointer)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);
      const bool is_alias = LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user);
      const bool is_write = (LLVMIsAStoreInst(user) && use == LLVMGetOperandUse(user, 1)) ||
                            (LLVMIsAMemIntrinsic(user) && use == LLVMGetOperandUse(user, 0));

      if (is_alias ? !is_only_written(user) : !is_write && !devenq_calls(user, "llvm.lifetime."))
         return false;
   }
   return true;
}

/* A private array that is indexed at run time, or a volatile variable, is still in memory. */
static bool
is_dead_store(LLVMValueRef instr)
{
   LLVMValueRef object =
      LLVMIsAStoreInst(instr) ? devenq_object_of(LLVMGetOperand(instr, 1)) : NULL;
   return object && LLVMIsAAllocaInst(object) && is_only_written(object);
}

static bool
is_ignored(struct devenq_lowering *l, LLVMValueRef status)
{
   struct walk walk = begin_walk(l);
   bool is_used = false;

   reach(&walk, status);
   for (LLVMValueRef value; !is_used && (value = next_value(&walk));) {
      for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
         LLVMValueRef user = LLVMGetUser(use);

         if (devenq_only_computes(user))
            reach(&walk, user);
         else if (!devenq_calls(user, NOTE_REFUSAL) && !devenq_calls(user, "__devenq_trace_"))
            is_used |= !is_dead_store(user);
      }
   }
   ralloc_free(walk.seen);
   return !is_used;
}

void
devenq_find_ignored_statuses(struct devenq_lowering *l)
{
   struct util_dynarray notes = devenq_calls_of(l, NOTE_REFUSAL);
   util_dynarray_foreach (&notes, LLVMValueRef, note)
      LLVMSetOperand(*note, 2, devenq_imm(l, is_ignored(l, LLVMGetOperand(*note, 0))));

   struct util_dynarray marks = devenq_calls_of(l, TEST_MARK);
   util_dynarray_foreach (&marks, LLVMValueRef, mark)
      LLVMInstructionEraseFromParent(*mark);
}
