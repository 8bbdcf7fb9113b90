/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The faults in carrying values from one basic block to another. */

#include "ir.h"
#include "quirks.h"

/* These always take an instruction. */
static bool
has_cost(LLVMValueRef instr)
{
   return LLVMIsABinaryOperator(instr) || LLVMIsACmpInst(instr) || LLVMIsALoadInst(instr) ||
          LLVMIsASelectInst(instr);
}

static bool
is_in(LLVMValueRef value, LLVMBasicBlockRef block)
{
   return LLVMIsAInstruction(value) && LLVMGetInstructionParent(value) == block;
}

static bool
may_be_hoisted(LLVMValueRef value, LLVMBasicBlockRef block)
{
   if (!is_in(value, block) || LLVMIsAPHINode(value) || has_cost(value))
      return false;

   for (int i = 0; i < LLVMGetNumOperands(value); i++) {
      if (is_in(LLVMGetOperand(value, i), block))
         return false;
   }
   return true;
}

/* A phi's value that costs nothing, such as an element of a vector, is moved from an `else` to
 * before the `if`. Where more paths meet, it then replaces their values too (#183792). It stays
 * if it has an operand in its own block, which a freeze of it has.
 */
static void
pin_incoming_values(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (!LLVMIsAPHINode(instr))
      return;

   for (unsigned i = 0; i < LLVMCountIncoming(instr); i++) {
      LLVMBasicBlockRef block = LLVMGetIncomingBlock(instr, i);
      LLVMValueRef value = LLVMGetIncomingValue(instr, i);
      if (!may_be_hoisted(value, block))
         continue;

      LLVMPositionBuilderBefore(b, LLVMGetBasicBlockTerminator(block));
      LLVMValueRef frozen = LLVMBuildFreeze(b, value, "");

      /* A block that branches here twice must bring the same value both times. */
      for (unsigned j = i; j < LLVMCountIncoming(instr); j++) {
         if (LLVMGetIncomingBlock(instr, j) == block)
            LLVMSetOperand(instr, j, frozen);
      }
   }
}

/* The words that a vector of bytes fills, or NULL for any other value. */
static LLVMTypeRef
words_for(LLVMValueRef value)
{
   LLVMContextRef context = devenq_ir_context(value);
   if (!devenq_ir_is_vector(value) ||
       devenq_ir_element_type(value) != LLVMInt8TypeInContext(context))
      return NULL;

   const unsigned length = LLVMGetVectorSize(LLVMTypeOf(value));
   LLVMTypeRef i32 = LLVMInt32TypeInContext(context);
   return length % 4 ? NULL : length == 4 ? i32 : LLVMVectorType(i32, length / 4);
}

static void
position_after(LLVMBuilderRef b, LLVMValueRef instr)
{
   do
      instr = LLVMGetNextInstruction(instr);
   while (LLVMIsAPHINode(instr));
   LLVMPositionBuilderBefore(b, instr);
}

/* Packs the bytes in the block that makes them. A constant or an argument is packed for `user`. */
static LLVMValueRef
build_words(LLVMBuilderRef b, LLVMValueRef bytes, LLVMValueRef user)
{
   LLVMTypeRef type = words_for(bytes);
   if (LLVMIsABitCastInst(bytes) && LLVMTypeOf(LLVMGetOperand(bytes, 0)) == type)
      return LLVMGetOperand(bytes, 0);

   if (!LLVMIsAInstruction(bytes)) {
      LLVMPositionBuilderBefore(b, user);
      return LLVMBuildBitCast(b, bytes, type, "");
   }

   position_after(b, bytes);
   LLVMValueRef next = LLVMGetNextInstruction(bytes);
   const bool is_packed =
      LLVMIsABitCastInst(next) && LLVMGetOperand(next, 0) == bytes && LLVMTypeOf(next) == type;
   return is_packed ? next : LLVMBuildBitCast(b, bytes, type, "");
}

static void
pack_phi(LLVMBuilderRef b, LLVMValueRef bytes)
{
   LLVMValueRef words = LLVMBuildPhi(b, words_for(bytes), "");

   for (unsigned i = 0; i < LLVMCountIncoming(bytes); i++) {
      LLVMBasicBlockRef block = LLVMGetIncomingBlock(bytes, i);
      LLVMValueRef value =
         build_words(b, LLVMGetIncomingValue(bytes, i), LLVMGetBasicBlockTerminator(block));
      LLVMAddIncoming(words, &value, &block, 1);
   }

   position_after(b, bytes);
   devenq_ir_replace(bytes, LLVMBuildBitCast(b, words, LLVMTypeOf(bytes), ""));
}

/* From one block to another, each byte of a vector would take a register.
 * amdgpu-late-codegenprepare packs them into words, but goes through them in the order of their
 * addresses in the compiler's memory, which differs from one build to the next (LiveRegOptimizer).
 * This takes its place.
 */
static void
pack_bytes(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (LLVMIsAPHINode(instr)) {
      if (words_for(instr))
         pack_phi(b, instr);
      return;
   }

   for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
      LLVMValueRef bytes = LLVMGetOperand(instr, i);
      if (!LLVMIsAInstruction(bytes) || is_in(bytes, LLVMGetInstructionParent(instr)) ||
          !words_for(bytes))
         continue;

      LLVMValueRef words = build_words(b, bytes, instr);
      LLVMPositionBuilderBefore(b, instr);
      LLVMSetOperand(instr, i, LLVMBuildBitCast(b, words, LLVMTypeOf(bytes), ""));
   }
}

const struct devenq_quirk devenq_branch_quirks[] = {
   {8, 12, .pass = "amdgpu-late-codegenprepare"},
   {8, 12, DEVENQ_AFTER_REWRITES, .fix_ir = pack_bytes},
   {8, 12, "structurizecfg", .fix_ir = pin_incoming_values},
   {0},
};
