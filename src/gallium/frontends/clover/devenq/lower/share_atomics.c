/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The back end makes one atomic of a wave's if it knows that they have the same address, as it
 * does for a block's captures in the block's own kernel. In the task kernel each lane loads
 * its own captures. So a counter that siblings share is updated through a function that
 * compares the lanes' addresses first.
 */

#include "amd/devlib/abi/bucket.h"
#include "lowering.h"

/* Bounds the search through a long chain of arithmetic. */
#define MAX_DEPTH 8

static const struct {
   const char *prefix; /* of the mangled names for int and uint */
   int sign;
} operations[] = {
   {"_Z10atomic_incPU3AS1V", 1},          {"_Z10atomic_decPU3AS1V", -1},
   {"_Z10atomic_addPU3AS1V", 1},          {"_Z10atomic_subPU3AS1V", -1},
   {"_Z25atomic_fetch_add_explicit", 1}, /* which is how SPIR-V has them all */
   {"_Z25atomic_fetch_sub_explicit", -1},
};

static bool
follows_from_captures(LLVMValueRef value, unsigned depth)
{
   if (LLVMIsAArgument(value) || LLVMIsConstant(value))
      return true;
   if (depth == MAX_DEPTH || !(LLVMIsALoadInst(value) || LLVMIsAGetElementPtrInst(value) ||
                               LLVMIsACastInst(value) || LLVMIsABinaryOperator(value) ||
                               LLVMIsAFreezeInst(value) || devenq_calls(value, "llvm.umax")))
      return false;

   for (int i = 0; i < LLVMGetNumOperands(value); i++) {
      if (!follows_from_captures(LLVMGetOperand(value, i), depth + 1))
         return false;
   }
   return true;
}

static void
share_call(struct devenq_lowering *l, LLVMValueRef call, int sign)
{
   LLVMValueRef address = devenq_strip_casts(LLVMGetOperand(call, 0));
   LLVMValueRef step = LLVMGetNumArgOperands(call) > 1 ? LLVMIsAConstantInt(LLVMGetOperand(call, 1))
                                                       : devenq_imm(l, 1);
   const bool is_relaxed = LLVMGetNumArgOperands(call) < 3 || LLVMIsNull(LLVMGetOperand(call, 2));

   if (step && is_relaxed && devenq_space_of(address) == DEVENQ_AS_GLOBAL &&
       follows_from_captures(address, 0)) {
      LLVMValueRef args[] = {address, devenq_imm(l, sign * LLVMConstIntGetZExtValue(step))};

      LLVMPositionBuilderBefore(l->builder, call);
      devenq_replace_instr(call, devenq_build_call(l, "__devenq_shared_add", l->i32, args, 2));
   }
}

static int
sign_of(struct devenq_lowering *l, LLVMValueRef instr)
{
   if (!devenq_callee(instr) || LLVMTypeOf(instr) != l->i32)
      return 0;

   for (unsigned i = 0; i < ARRAY_SIZE(operations); i++) {
      if (devenq_has_prefix(devenq_name(devenq_callee(instr)), operations[i].prefix))
         return operations[i].sign;
   }
   return 0;
}

void
devenq_share_atomics(struct devenq_lowering *l)
{
   util_dynarray_foreach (&l->blocks, struct devenq_body, block) {
      if (!(block->traits & DEVENQ_BLOCK_IS_TASK))
         continue;

      struct util_dynarray instrs = devenq_instructions_of(l, block->function);
      util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
         if (sign_of(l, *instr))
            share_call(l, *instr, sign_of(l, *instr));
      }
   }
}
