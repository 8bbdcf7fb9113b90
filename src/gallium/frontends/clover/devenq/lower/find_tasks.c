/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the blocks that can run as tasks, which is to say in the task kernel. There
 * the lanes of a wave belong to different children, and the work-items of one group
 * may be on different compute units. So a task must not be able to tell which lanes
 * and which caches it shares with whom: it does only what task_operations.c lists, and
 * has no loop that find_waits.c takes for a wait.
 *
 * This runs before the library is linked, while built-ins can be known by name.
 */

#include "amd/devlib/abi/wrap.h"
#include "tasks.h"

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

/* A local variable's address can also be hidden in a constant, such as a cast to generic. */
static LLVMValueRef
find_use_in(LLVMValueRef value, LLVMValueRef function)
{
   if (LLVMIsAInstruction(value))
      return devenq_function_of(value) == function ? value : NULL;

   LLVMValueRef found = NULL;
   for (LLVMUseRef use = LLVMGetFirstUse(value); use && !found; use = LLVMGetNextUse(use))
      found = LLVMIsAGlobalValue(LLVMGetUser(use)) ? NULL : find_use_in(LLVMGetUser(use), function);
   return found;
}

/* A kernel has one mode for denormals, and the task kernel takes the first block's. */
static bool
has_first_mode(struct devenq_lowering *l, LLVMValueRef function)
{
   LLVMValueRef first = util_dynarray_element(&l->blocks, struct devenq_body, 0)->function;

   return !strcmp(devenq_attribute(function, "denormal-fp-math-f32") ?: "",
                  devenq_attribute(first, "denormal-fp-math-f32") ?: "");
}

static bool
refuse(struct devenq_lowering *l, const struct devenq_body *block, enum devenq_obstacle obstacle,
       LLVMValueRef instr)
{
   devenq_note_obstacle(l, block, obstacle, instr);
   return false;
}

/* Takes the block's size from `size_left` if it can be a task. */
static bool
can_be_task(struct devenq_lowering *l, struct hash_table *task_calls,
            const struct devenq_body *block, unsigned *size_left)
{
   LLVMValueRef function = block->function;
   if (LLVMCountParams(function) > 1)
      return refuse(l, block, DEVENQ_OBSTACLE_LOCAL_MEMORY, NULL);
   if (!has_first_mode(l, function))
      return refuse(l, block, DEVENQ_OBSTACLE_DENORMALS, NULL);

   devenq_foreach_global (variable, l->module) {
      LLVMValueRef use =
         devenq_space_of(variable) == DEVENQ_AS_LOCAL ? find_use_in(variable, function) : NULL;
      if (use)
         return refuse(l, block, DEVENQ_OBSTACLE_LOCAL_MEMORY, use);
   }

   struct util_dynarray instrs = devenq_instructions_of(l, function);
   const unsigned free_size = block->may_be_large ? 0 : FREE_SIZE;
   unsigned size = CASE_SIZE;

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      size += LLVMIsACallInst(*instr) && !LLVMIsAIntrinsicInst(*instr) ? CALL_SIZE : 1;
      if (LLVMIsAAllocaInst(*instr))
         size += LLVMABISizeOfType(l->layout, LLVMGetAllocatedType(*instr)) / 4;
      if (size > MAX2(*size_left, free_size))
         return refuse(l, block, DEVENQ_OBSTACLE_SIZE, NULL);
      if (devenq_operation_of(task_calls, *instr) == DEVENQ_OP_NOT_FOR_TASKS)
         return refuse(l, block, DEVENQ_OBSTACLE_OPERATION, *instr);
   }
   if (devenq_may_wait(l, task_calls, block))
      return false;

   *size_left -= size > free_size ? size : 0;
   return true;
}

/* Small children come first, as packing gains more than running in place. Large ones are
 * worth compiling a second time only if they can be links of a chain.
 */
static unsigned
choose_tasks(struct devenq_lowering *l)
{
   struct hash_table *task_calls = devenq_list_task_calls(l);
   unsigned size_left = MAX_TOTAL_SIZE, count = 0;

   for (int small = 1; small >= 0; small--) {
      util_dynarray_foreach (&l->blocks, struct devenq_body, block) {
         const bool is_link = l->program->uses_events || block->traits & DEVENQ_BLOCK_SPAWNS;

         if (block->may_be_small == small && (small || is_link) &&
             can_be_task(l, task_calls, block, &size_left))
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
   return "__devenq_run_in_place";
}

void
devenq_find_tasks(struct devenq_lowering *l)
{
   /* The checker takes a wave's lanes to be one group's work-items for as long as it lives. */
   if (!l->options->optimize || l->options->no_tasks || devenq_is_checked(l)) {
      util_dynarray_foreach (&l->blocks, struct devenq_body, block)
         devenq_note_obstacle(l, block, DEVENQ_OBSTACLE_UNOPTIMISED, NULL);
   } else if (choose_tasks(l)) {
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
