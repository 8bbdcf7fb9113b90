/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The loads that get another value than the one in memory. */

#include <string.h>

#include "util/hash_table.h"
#include "util/u_dynarray.h"

#include "ir.h"
#include "quirks.h"

#define LOCAL_SPACE   3
#define PRIVATE_SPACE 5

/* Three passes work out the distance between `array[i]` and `array[j]`, and overlook that chars and
 * shorts wrap round: separate-const-offset-from-gep (ConstantOffsetExtractor::CanTraceInto), slsr
 * (#204278) and load-store-vectorizer (#223500). None of them looks through a freeze.
 */
static void
freeze_narrow_index(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (!LLVMIsAGetElementPtrInst(instr))
      return;

   LLVMValueRef index = LLVMGetOperand(instr, LLVMGetNumOperands(instr) - 1);
   if (!LLVMIsAZExtInst(index) && !LLVMIsASExtInst(index))
      return;

   LLVMValueRef narrow = LLVMGetOperand(index, 0);
   if (!LLVMIsALoadInst(narrow) && !LLVMIsAFreezeInst(narrow) &&
       devenq_ir_width_of(b, narrow) < 32) {
      LLVMPositionBuilderBefore(b, index);
      LLVMSetOperand(index, 0, LLVMBuildFreeze(b, narrow, ""));
   }
}

/* How far a work-item may have come towards seeing another's writes to global memory. */
enum progress {
   ALONE,

   /* It has passed a write, which others in its group then have too, or has read a flag. */
   IN_TOUCH,

   /* An acquire has followed that. */
   SYNCHRONISED,
};

static unsigned
kind_of(LLVMValueRef instr, const char *metadata)
{
   return LLVMGetMDKindIDInContext(devenq_ir_context(instr), metadata, strlen(metadata));
}

static bool
is_for_local_memory(LLVMValueRef fence)
{
   LLVMValueRef tag = LLVMGetMetadata(fence, kind_of(fence, "mmra"));
   if (!tag || LLVMGetMDNodeNumOperands(tag) != 2)
      return false;

   unsigned length;
   const char *space = LLVMGetMDString(LLVMGetOperand(tag, 1), &length);
   return space && length == strlen("local") && !strncmp(space, "local", length);
}

static bool
acquires(LLVMValueRef instr)
{
   if (LLVMIsAAtomicCmpXchgInst(instr)) {
      return LLVMGetCmpXchgSuccessOrdering(instr) != LLVMAtomicOrderingMonotonic ||
             LLVMGetCmpXchgFailureOrdering(instr) != LLVMAtomicOrderingMonotonic;
   }
   if (LLVMIsAFenceInst(instr) ? is_for_local_memory(instr)
                               : !LLVMIsALoadInst(instr) && !LLVMIsAAtomicRMWInst(instr))
      return false;

   const LLVMAtomicOrdering ordering = LLVMGetOrdering(instr);
   return ordering == LLVMAtomicOrderingAcquire || ordering >= LLVMAtomicOrderingAcquireRelease;
}

static bool
may_be_global(LLVMValueRef pointer)
{
   const unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
   return space != LOCAL_SPACE && space != PRIVATE_SPACE;
}

/* LLVM itself takes a call of a function to write anywhere. */
static bool
gets_in_touch(LLVMValueRef instr)
{
   switch (LLVMGetInstructionOpcode(instr)) {
   case LLVMLoad:
      return LLVMGetVolatile(instr) || LLVMGetOrdering(instr) != LLVMAtomicOrderingNotAtomic;
   case LLVMStore:
      return may_be_global(LLVMGetOperand(instr, 1));
   case LLVMAtomicRMW:
   case LLVMAtomicCmpXchg:
      return true;
   default:
      return LLVMIsAMemIntrinsic(instr) && may_be_global(LLVMGetOperand(instr, 0));
   }
}

/* Takes the mark from the block's loads that may be stale, and returns the progress at its end. */
static enum progress
unmark_loads(LLVMBasicBlockRef block, enum progress progress)
{
   const unsigned noclobber = kind_of(LLVMBasicBlockAsValue(block), "amdgpu.noclobber");

   devenq_ir_foreach_instr(instr, block)
   {
      if (progress == SYNCHRONISED && LLVMIsALoadInst(instr))
         LLVMSetMetadata(instr, noclobber, NULL);
      if (progress == ALONE && gets_in_touch(instr))
         progress = IN_TOUCH;
      if (progress == IN_TOUCH && acquires(instr))
         progress = SYNCHRONISED;
   }
   return progress;
}

struct visit {
   LLVMBasicBlockRef block;
   enum progress progress;
};

/* A uniform load is marked for the scalar cache, which no fence invalidates, if the work-item
 * itself has not written there. That overlooks what an acquire or a barrier has let it see of other
 * work-items' writes (#219991). A block is visited once for each progress at most.
 */
static void
keep_loads_coherent(LLVMTargetMachineRef machine, LLVMBuilderRef b, LLVMValueRef function)
{
   struct hash_table *at_start = _mesa_pointer_hash_table_create(NULL);
   struct util_dynarray pending;
   const struct visit first = {LLVMGetEntryBasicBlock(function), ALONE};

   util_dynarray_init(&pending, NULL);
   util_dynarray_append(&pending, struct visit, first);

   while (pending.size) {
      struct visit visit = util_dynarray_pop(&pending, struct visit);
      const struct hash_entry *known = _mesa_hash_table_search(at_start, visit.block);
      if (known && (uintptr_t)known->data >= visit.progress)
         continue;

      _mesa_hash_table_insert(at_start, visit.block, (void *)(uintptr_t)visit.progress);
      visit.progress = unmark_loads(visit.block, visit.progress);

      LLVMValueRef branch = LLVMGetBasicBlockTerminator(visit.block);
      for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
         visit.block = LLVMGetSuccessor(branch, i);
         util_dynarray_append(&pending, struct visit, visit);
      }
   }
   util_dynarray_fini(&pending);
   _mesa_hash_table_destroy(at_start, NULL);
}

const struct devenq_quirk devenq_memory_quirks[] = {
   {8, 12, "separate-const-offset-from-gep", .fix_ir = freeze_narrow_index},
   {8, 12, "amdgpu-isel", .fix_function = keep_loads_coherent},
   {0},
};
