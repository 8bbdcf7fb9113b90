/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the blocks whose every range comes from ndrange_1D. This runs once the program is inlined,
 * so that a range may pass through variables and functions on its way to the enqueue.
 */

#include "amd/devlib/abi/bucket.h"
#include "lowering.h"

#define RANGE_B 80 /* an ndrange_t */

/* Variables can be copied to each other in a circle. */
#define MAX_COPIES 4

/* Says whether a call, which has the range as its first argument, makes one of some kind. */
typedef bool (*maker_test)(LLVMValueRef call);

static bool
makes_1D(LLVMValueRef call)
{
   return devenq_calls(call, "_Z10ndrange_1D") || devenq_calls(call, "__devenq_build_ndrange_1D");
}

/* Whether the range has no offset, and a size that an int can hold. A negative int is no valid
 * size.
 */
static bool
makes_int_ids(LLVMValueRef call)
{
   if (!devenq_calls(call, "_Z10ndrange_1D") || LLVMGetNumArgOperands(call) > 3)
      return false;

   LLVMValueRef size = LLVMGetOperand(call, 1);
   if (LLVMIsAConstantInt(size))
      return LLVMConstIntGetZExtValue(size) <= INT32_MAX;
   return LLVMIsASExtInst(size) && LLVMGetIntTypeWidth(LLVMTypeOf(LLVMGetOperand(size, 0))) <= 32;
}

static bool is_made_by(LLVMValueRef range, maker_test test, unsigned copies);

static bool
is_written_by(LLVMValueRef pointer, maker_test test, unsigned copies)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);
      bool is_known;

      if (LLVMIsAAddrSpaceCastInst(user)) {
         is_known = is_written_by(user, test, copies);
      } else if (LLVMIsAMemCpyInst(user) && use == LLVMGetOperandUse(user, 0)) {
         LLVMValueRef size_B = LLVMGetOperand(user, 2);
         is_known = LLVMIsAConstantInt(size_B) && LLVMConstIntGetZExtValue(size_B) == RANGE_B &&
                    is_made_by(LLVMGetOperand(user, 1), test, copies + 1);
      } else {
         is_known = test(user) || devenq_only_reads(use) || devenq_calls(user, "__enqueue_") ||
                    devenq_calls(user, "__devenq_trace_enqueue") ||
                    devenq_calls(user, "__devenq_block_sub_group");
      }
      if (!is_known)
         return false;
   }
   return true;
}

/* Whether a range is a variable that only such calls set, directly or through copies. */
static bool
is_made_by(LLVMValueRef range, maker_test test, unsigned copies)
{
   range = devenq_strip_casts(range);
   return copies <= MAX_COPIES && LLVMIsAAllocaInst(range) && is_written_by(range, test, copies);
}

void
devenq_find_ranges(struct devenq_lowering *l)
{
   util_dynarray_foreach (&l->blocks, struct devenq_body, block)
      block->traits |= DEVENQ_BLOCK_IS_1D;

   for (unsigned n = 0; n <= DEVENQ_MAX_LOCAL_ARGS; n++) {
      struct util_dynarray calls =
         devenq_calls_of(l, ralloc_asprintf(l->mem_ctx, "__enqueue_prep_%u", n));

      util_dynarray_foreach (&calls, LLVMValueRef, call) {
         const unsigned number = LLVMConstIntGetZExtValue(LLVMGetOperand(*call, 1));
         struct devenq_body *block =
            util_dynarray_element(&l->blocks, struct devenq_body, number - 1);
         LLVMValueRef range = LLVMGetOperand(*call, 2);

         if (!is_made_by(range, makes_1D, 0))
            block->traits &= ~DEVENQ_BLOCK_IS_1D;
         block->may_have_huge_ids |= !is_made_by(range, makes_int_ids, 0);
      }
   }
}
