/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the blocks that can run as tasks, which is to say in the task kernel. There
 * the lanes of a wave belong to different children, and the work-items of one group
 * may be on different compute units. So a task must not be able to tell which lanes
 * and which caches it shares with whom.
 *
 * This runs before the library is linked, while built-ins can be known by name.
 */

#include "amd/devlib/abi/wrap.h"
#include "lowering.h"

#include "util/set.h"

/* One kernel holds all the tasks, and LLVM's time grows faster than a kernel's size.
 * A call of a built-in will become many instructions. Private arrays count too, as
 * every task pays for them.
 */
#define MAX_TOTAL_SIZE 20000
#define CALL_SIZE      40
#define CASE_SIZE      20 /* what a task adds to the switch over them */

/* A task that is always packed needs no kernel of its own. Even the smallest such kernel takes
 * longer to compile than a task of this size, which therefore does not count.
 */
#define FREE_SIZE 100

/* Clang's value for memory_scope_device. Narrower scopes are below it, or are 4. */
#define SCOPE_DEVICE 2

static bool
has_wide_scope(LLVMValueRef call)
{
   LLVMValueRef scope = LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1);
   return LLVMIsAConstantInt(scope) && LLVMConstIntGetZExtValue(scope) - SCOPE_DEVICE < 2;
}

static bool
call_needs_group(LLVMValueRef call)
{
   /* Nothing is known of assembly, or of what a function with a body does. */
   LLVMValueRef callee = devenq_callee(call);
   if (!callee || !LLVMIsDeclaration(callee))
      return true;

   const char *name = devenq_name(callee);
   if (strstr(name, "memory_scope") && !has_wide_scope(call))
      return true;
   if (strstr(name, "barrier") || strstr(name, "fence") || devenq_has_prefix(name, "llvm.amdgcn."))
      return true;

   /* A trap ends the whole wave. */
   if (!strcmp(name, DEVENQ_TRAP))
      return true;

   /* These only ask about the geometry. */
   if (strstr(name, "get_") || devenq_has_prefix(name, "__devenq_"))
      return false;
   return strstr(name, "group");
}

static bool
needs_group(LLVMValueRef instr)
{
   for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
      LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instr, i));
      if (LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
          LLVMGetPointerAddressSpace(type) == DEVENQ_AS_LOCAL)
         return true;
   }

   if (LLVMIsACallInst(instr))
      return call_needs_group(instr);

   /* Code that counts on a group's lanes being in lockstep makes its accesses volatile. */
   if (LLVMIsALoadInst(instr) || LLVMIsAStoreInst(instr))
      return LLVMGetVolatile(instr) || LLVMGetOrdering(instr) != LLVMAtomicOrderingNotAtomic;
   return LLVMIsAAtomicRMWInst(instr) || LLVMIsAAtomicCmpXchgInst(instr) || LLVMIsAFenceInst(instr);
}

/* Whether it learns what other work-items are doing meanwhile. A compare-and-swap from a value
 * that is not constant is taken for a lock-free update, which waits for nobody.
 */
static bool
may_poll(LLVMValueRef instr)
{
   const char *name = devenq_callee(instr) ? devenq_name(devenq_callee(instr)) : "";

   if (strstr(name, "_cmpxchg") && !LLVMIsConstant(LLVMGetOperand(instr, 1)))
      return false;
   /* This one also answers through a pointer. */
   if (strstr(name, "atomic_compare_exchange"))
      return true;
   return (strstr(name, "atom") || strstr(name, "_pipe")) && LLVMGetFirstUse(instr);
}

/* Whether a phi takes a new value from an operation on its old one, as `i++` makes. */
static bool
is_counter(LLVMValueRef phi)
{
   for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
      LLVMValueRef step = LLVMGetIncomingValue(phi, i);
      if (LLVMIsABinaryOperator(step) && LLVMGetOperand(step, 0) == phi)
         return true;
   }
   return false;
}

/* Whether the block heads a loop such as `for (i = 0; i < n; i++)`, which ends by itself. */
static bool
heads_counted_loop(LLVMBasicBlockRef block)
{
   LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
   if (!LLVMIsABranchInst(branch) || !LLVMIsConditional(branch) ||
       !LLVMIsAICmpInst(LLVMGetCondition(branch)))
      return false;

   for (unsigned i = 0; i < 2; i++) {
      LLVMValueRef value = LLVMGetOperand(LLVMGetCondition(branch), i);
      if (LLVMIsACastInst(value))
         value = LLVMGetOperand(value, 0);
      if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == block && is_counter(value))
         return true;
   }
   return false;
}

static bool
is_in_open_loop(struct devenq_lowering *l, LLVMBasicBlockRef start)
{
   struct set *seen = _mesa_pointer_set_create(l->mem_ctx);
   struct util_dynarray stack;

   util_dynarray_init(&stack, seen);
   util_dynarray_append(&stack, LLVMBasicBlockRef, start);
   while (stack.size) {
      LLVMBasicBlockRef block = util_dynarray_pop(&stack, LLVMBasicBlockRef);
      LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
      if (heads_counted_loop(block))
         continue;

      for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
         bool found;
         _mesa_set_search_or_add(seen, LLVMGetSuccessor(branch, i), &found);
         if (!found)
            util_dynarray_append(&stack, LLVMBasicBlockRef, LLVMGetSuccessor(branch, i));
      }
   }

   const bool returns = _mesa_set_search(seen, start);
   ralloc_free(seen);
   return returns;
}

/* A local variable's address can also be hidden in a constant, such as a cast to generic. */
static bool
is_used_in(LLVMValueRef value, LLVMValueRef function)
{
   if (LLVMIsAInstruction(value))
      return devenq_function_of(value) == function;

   for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
      if (!LLVMIsAGlobalValue(LLVMGetUser(use)) && is_used_in(LLVMGetUser(use), function))
         return true;
   }
   return false;
}

/* A kernel has one mode for denormals, and the task kernel takes the first block's. */
static bool
has_first_mode(struct devenq_lowering *l, LLVMValueRef function)
{
   LLVMValueRef first = util_dynarray_element(&l->blocks, struct devenq_body, 0)->function;

   return !strcmp(devenq_attribute(function, "denormal-fp-math-f32") ?: "",
                  devenq_attribute(first, "denormal-fp-math-f32") ?: "");
}

/* Takes the block's size from `size_left` if it can be a task. */
static bool
can_be_task(struct devenq_lowering *l, const struct devenq_body *block, unsigned *size_left)
{
   LLVMValueRef function = block->function;
   if (LLVMCountParams(function) > 1 || !has_first_mode(l, function))
      return false;

   devenq_foreach_global (variable, l->module) {
      if (devenq_space_of(variable) == DEVENQ_AS_LOCAL && is_used_in(variable, function))
         return false;
   }

   struct util_dynarray instrs = devenq_instructions_of(l, function);
   const unsigned free_size = block->may_be_large ? 0 : FREE_SIZE;
   unsigned size = CASE_SIZE;

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      size += LLVMIsACallInst(*instr) && !LLVMIsAIntrinsicInst(*instr) ? CALL_SIZE : 1;
      if (LLVMIsAAllocaInst(*instr))
         size += LLVMABISizeOfType(l->layout, LLVMGetAllocatedType(*instr)) / 4;
      if (size > MAX2(*size_left, free_size) || needs_group(*instr))
         return false;

      /* Such a loop may wait for a lock, which another lane could hold for ever. */
      if (may_poll(*instr) && is_in_open_loop(l, LLVMGetInstructionParent(*instr)))
         return false;
   }

   *size_left -= size > free_size ? size : 0;
   return true;
}

/* Small children come first, as packing gains more than running in place. Large ones are
 * worth compiling a second time only if they can be links of a chain.
 */
static unsigned
choose_tasks(struct devenq_lowering *l)
{
   unsigned size_left = MAX_TOTAL_SIZE, count = 0;

   for (int small = 1; small >= 0; small--) {
      util_dynarray_foreach (&l->blocks, struct devenq_body, block) {
         const bool is_link = l->program->uses_events || block->traits & DEVENQ_BLOCK_SPAWNS;

         if (block->may_be_small == small && (small || is_link) &&
             can_be_task(l, block, &size_left))
            block->traits |= DEVENQ_BLOCK_IS_TASK | count++ << DEVENQ_BLOCK_TASK_SHIFT;
      }
   }
   return count;
}

/* The scheduler takes time to compile, and is of use only if one round of tasks can lead
 * to another.
 */
static const char *
choose_runner(struct devenq_lowering *l)
{
   bool in_place = l->program->uses_events;

   util_dynarray_foreach (&l->blocks, struct devenq_body, block)
      in_place |= block->traits & DEVENQ_BLOCK_IS_TASK && block->traits & DEVENQ_BLOCK_SPAWNS;
   if (!in_place)
      return "__devenq_run_packed";

   util_dynarray_foreach (&l->blocks, struct devenq_body, block)
      block->traits |= block->traits & DEVENQ_BLOCK_IS_TASK ? DEVENQ_BLOCK_IN_PLACE : 0;
   return l->program->uses_events ? "__devenq_run_in_place_with_events" : "__devenq_run_in_place";
}

void
devenq_find_tasks(struct devenq_lowering *l)
{
   if (l->options->optimize && choose_tasks(l)) {
      l->task_runner = choose_runner(l);
      devenq_build_task_switch(l);
   }

   for (unsigned i = 1; i < l->program->num_blocks; i++)
      l->program->blocks[i].traits =
         util_dynarray_element(&l->blocks, struct devenq_body, i - 1)->traits;

   struct util_dynarray calls = devenq_calls_of(l, DEVENQ_BLOCK_TRAITS);
   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      const unsigned number = LLVMConstIntGetZExtValue(LLVMGetOperand(*call, 0));
      devenq_replace_instr(*call, devenq_imm(l, l->program->blocks[number].traits));
   }
}
