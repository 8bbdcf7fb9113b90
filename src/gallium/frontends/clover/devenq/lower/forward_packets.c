/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A large packet that only passes through a variable would go to scratch memory and
 * back. This hands the pipe the memory that the variable is copied from or to:
 *
 *    v = in[i]; write_pipe(p, &v);              ->    write_pipe(p, &in[i]);
 *    if (!read_pipe(p, &v)) out[i] = v;         ->    read_pipe(p, &out[i]);
 *
 * LLVM cannot, because the pipe's own atomics come between the two copies. We know
 * that reserving and committing touch only the pipe.
 */

#include "util/set.h"

#include "lowering.h"

/* A packet of up to this size costs less in registers, where its load can start early. */
#define SMALL_PACKET_B 64

/* A call of read_pipe or write_pipe. Its last arguments are the packet, its size and its
 * alignment.
 */
struct transfer {
   LLVMValueRef call, variable;
   unsigned packet_arg;
   uint64_t size_B, align_B;
};

static LLVMAttributeRef
call_attribute(LLVMValueRef call, LLVMAttributeIndex index, const char *name)
{
   return LLVMGetCallSiteEnumAttribute(call, index,
                                       LLVMGetEnumAttributeKindForName(name, strlen(name)));
}

/* Whether an instruction touches no memory, and is safe to run where it would not have. */
static bool
is_pure(LLVMValueRef instr)
{
   if (LLVMIsACallInst(instr)) {
      LLVMAttributeRef memory = call_attribute(instr, LLVMAttributeFunctionIndex, "memory");
      return memory && !LLVMGetEnumAttributeValue(memory);
   }

   const LLVMOpcode op = LLVMGetInstructionOpcode(instr);
   if (op == LLVMUDiv || op == LLVMSDiv || op == LLVMURem || op == LLVMSRem)
      return false;
   return LLVMIsABinaryOperator(instr) || LLVMIsACastInst(instr) || LLVMIsACmpInst(instr) ||
          op == LLVMGetElementPtr || op == LLVMSelect;
}

/* Whether a copy of the program's memory may be moved past an instruction. */
static bool
is_harmless(LLVMValueRef instr)
{
   static const char *const prefixes[] = {
      "__reserve_",
      "__commit_",
      "__sub_group_reserve_",
      "__sub_group_commit_",
      "__work_group_reserve_",
      "__work_group_commit_",
      "_Z19is_valid_reserve_id",
   };

   for (unsigned i = 0; i < ARRAY_SIZE(prefixes); i++) {
      if (devenq_calls(instr, prefixes[i]) && LLVMIsDeclaration(devenq_callee(instr)))
         return true;
   }
   return is_pure(instr) || LLVMIsABranchInst(instr) || devenq_calls(instr, "llvm.lifetime.");
}

/* The instruction that always runs just before this one, or NULL. */
static LLVMValueRef
only_predecessor(LLVMValueRef instr)
{
   if (LLVMGetPreviousInstruction(instr))
      return LLVMGetPreviousInstruction(instr);

   LLVMUseRef use = LLVMGetFirstUse(LLVMBasicBlockAsValue(LLVMGetInstructionParent(instr)));
   return use && !LLVMGetNextUse(use) ? LLVMIsABranchInst(LLVMGetUser(use)) : NULL;
}

/* Whether this copies the whole packet, with the variable as operand `own`, and global
 * memory that is aligned for the packet as the other.
 */
static bool
is_whole_copy(const struct transfer *t, LLVMValueRef instr, unsigned own)
{
   if (!LLVMIsAMemCpyInst(instr) || devenq_strip_casts(LLVMGetOperand(instr, own)) != t->variable)
      return false;

   LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(instr, 2));
   LLVMAttributeRef align = call_attribute(instr, 1 + !own, "align");
   const bool is_volatile = !LLVMIsNull(LLVMGetOperand(instr, 3));

   return size && LLVMConstIntGetZExtValue(size) == t->size_B && !is_volatile && align &&
          LLVMGetEnumAttributeValue(align) >= t->align_B &&
          devenq_space_of(LLVMGetOperand(instr, !own)) == DEVENQ_AS_GLOBAL;
}

static void
set_packet(struct devenq_lowering *l, const struct transfer *t, LLVMValueRef pointer)
{
   LLVMPositionBuilderBefore(l->builder, t->call);
   LLVMSetOperand(
      t->call, t->packet_arg,
      LLVMBuildPointerCast(l->builder, pointer, devenq_pointer_type(l, DEVENQ_AS_GENERIC), ""));
}

/* The optimiser removes the copy, if nothing else reads the variable. */
static void
forward_write(struct devenq_lowering *l, const struct transfer *t)
{
   for (LLVMValueRef instr = only_predecessor(t->call); instr; instr = only_predecessor(instr)) {
      if (is_whole_copy(t, instr, 0)) {
         set_packet(l, t, LLVMGetOperand(instr, 1));
         return;
      }

      const bool is_plain_load = LLVMIsALoadInst(instr) && !LLVMGetVolatile(instr) &&
                                 LLVMGetOrdering(instr) == LLVMAtomicOrderingNotAtomic;
      if (!is_harmless(instr) && !is_plain_load)
         return;
   }
}

/* Finds the copy out of the variable. Returns false if anything else uses that. */
static bool
find_only_copy(const struct transfer *t, LLVMValueRef pointer, LLVMValueRef *copy)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (LLVMIsAAddrSpaceCastInst(user)) {
         if (!find_only_copy(t, user, copy))
            return false;
      } else if (!*copy && is_whole_copy(t, user, 1)) {
         *copy = user;
      } else if (user != t->call && !devenq_calls(user, "llvm.lifetime.")) {
         return false;
      }
   }
   return true;
}

/* Whether a conditional branch goes to `block` exactly if the read succeeded. */
static bool
tests_for_success(const struct transfer *t, LLVMValueRef branch, LLVMBasicBlockRef block)
{
   LLVMValueRef test = LLVMIsAICmpInst(LLVMGetCondition(branch));
   if (!test)
      return false;

   const bool is_first = LLVMGetOperand(test, 0) == t->call;
   const bool if_true = LLVMGetSuccessor(branch, 0) == block;
   if (LLVMGetOperand(test, !is_first) != t->call || !LLVMIsNull(LLVMGetOperand(test, is_first)))
      return false;

   /* A failure is negative. */
   const LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
   return predicate == (if_true ? LLVMIntEQ : LLVMIntNE) ||
          (is_first && predicate == (if_true ? LLVMIntSGE : LLVMIntSLT));
}

/* Whether the variable has no value when the read starts, and so none if that fails. */
static bool
starts_undefined(const struct transfer *t)
{
   for (LLVMValueRef instr = only_predecessor(t->call); instr; instr = only_predecessor(instr)) {
      if (devenq_calls(instr, "llvm.lifetime.start") && LLVMGetOperand(instr, 0) == t->variable)
         return true;
   }
   return false;
}

/* Moves before the read what `value` needs of the instructions that are `late`. */
static bool
hoist(struct devenq_lowering *l, const struct transfer *t, struct set *late, LLVMValueRef value)
{
   if (!_mesa_set_search(late, value))
      return value != t->call;
   if (!is_pure(value))
      return false;

   for (int i = 0; i < LLVMGetNumOperands(value); i++) {
      if (!hoist(l, t, late, LLVMGetOperand(value, i)))
         return false;
   }

   _mesa_set_remove_key(late, value);
   LLVMInstructionRemoveFromParent(value);
   LLVMPositionBuilderBefore(l->builder, t->call);
   LLVMInsertIntoBuilder(l->builder, value);
   return true;
}

/* The copy must run whenever the read succeeds, and else have nothing to copy. */
static void
forward_read(struct devenq_lowering *l, const struct transfer *t)
{
   LLVMValueRef copy = NULL;
   if (!find_only_copy(t, t->variable, &copy) || !copy)
      return;

   struct set *late = _mesa_pointer_set_create(l->mem_ctx);
   bool is_tested = false;

   for (LLVMValueRef next = copy, instr; (instr = only_predecessor(next)) != t->call;
        next = instr) {
      if (!instr || !is_harmless(instr))
         return;

      if (LLVMIsABranchInst(instr) && LLVMIsConditional(instr)) {
         if (!tests_for_success(t, instr, LLVMGetInstructionParent(next)))
            return;
         is_tested = true;
      }
      _mesa_set_add(late, instr);
   }

   if ((is_tested || starts_undefined(t)) && hoist(l, t, late, LLVMGetOperand(copy, 0))) {
      set_packet(l, t, LLVMGetOperand(copy, 0));
      LLVMInstructionEraseFromParent(copy);
   }
}

static void
forward_calls(struct devenq_lowering *l, const char *name,
              void (*forward)(struct devenq_lowering *, const struct transfer *))
{
   struct util_dynarray list = devenq_calls_of(l, name);

   util_dynarray_foreach (&list, LLVMValueRef, call) {
      /* A program may declare a function of its own under the name. */
      if (LLVMGetNumArgOperands(*call) < 4)
         continue;

      const unsigned packet_arg = LLVMGetNumArgOperands(*call) - 3;
      LLVMValueRef variable =
         LLVMIsAAllocaInst(devenq_strip_casts(LLVMGetOperand(*call, packet_arg)));
      LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(*call, packet_arg + 1));
      LLVMValueRef align = LLVMIsAConstantInt(LLVMGetOperand(*call, packet_arg + 2));

      if (variable && size && align && LLVMConstIntGetZExtValue(size) > SMALL_PACKET_B) {
         forward(l, &(struct transfer){*call, variable, packet_arg, LLVMConstIntGetZExtValue(size),
                                       LLVMConstIntGetZExtValue(align)});
      }
   }
}

void
devenq_forward_packets(struct devenq_lowering *l)
{
   /* The checker must see the program's own accesses. */
   if (devenq_is_checked(l))
      return;

   forward_calls(l, "__write_pipe_2", forward_write);
   forward_calls(l, "__write_pipe_4", forward_write);
   forward_calls(l, "__read_pipe_2", forward_read);
   forward_calls(l, "__read_pipe_4", forward_read);
}
