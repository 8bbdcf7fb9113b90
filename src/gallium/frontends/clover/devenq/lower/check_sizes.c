/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Local and private addresses have 32 bits, and so do the sizes that the back end adds
 * up and compares with the hardware's limits. A variable of 4 GiB would pass for a small
 * one. This refuses what is far too large for any address space, counting in 64 bits.
 */

#include <inttypes.h>

#include "lowering.h"

/* Line tables have no position for a variable, so an error names the place of a use. */
static LLVMValueRef
position_of(LLVMValueRef pointer)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (LLVMIsAInstruction(user) && LLVMGetDebugLocLine(user))
         return user;
      if ((LLVMIsAConstantExpr(user) || LLVMIsACastInst(user)) && (user = position_of(user)))
         return user;
   }
   return NULL;
}

/* Returns the new total. */
static uint64_t
add_variable(struct devenq_lowering *l, LLVMValueRef variable, uint64_t size_B, uint64_t total_B)
{
   const bool is_private = LLVMIsAAllocaInst(variable); /* and so has lost its name */
   const char *name = is_private ? "a private variable"
                                 : ralloc_asprintf(l->mem_ctx, "'%s'", devenq_name(variable));

   if (size_B > DEVENQ_MAX_GLOBAL_VARIABLE_B) {
      devenq_error(l, position_of(variable), "%s%s takes %" PRIu64 " bytes, and the limit is %u",
                   is_private ? "" : "variable ", name, size_B, DEVENQ_MAX_GLOBAL_VARIABLE_B);
   } else if (total_B + size_B > DEVENQ_MAX_GLOBALS_B) {
      devenq_error(l, position_of(variable),
                   "with %s, the program's variables exceed the limit of %u bytes", name,
                   DEVENQ_MAX_GLOBALS_B);
   }
   return total_B + size_B;
}

static uint64_t
alloca_size(struct devenq_lowering *l, LLVMValueRef alloca)
{
   LLVMValueRef count = LLVMIsAConstantInt(LLVMGetOperand(alloca, 0));
   uint64_t size_B = LLVMABISizeOfType(l->layout, LLVMGetAllocatedType(alloca));

   return count && __builtin_mul_overflow(size_B, LLVMConstIntGetZExtValue(count), &size_B)
             ? UINT64_MAX
             : size_B;
}

static void
check_private(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs = devenq_instructions_of(l, function);
   uint64_t total_B = 0;

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (LLVMIsAAllocaInst(*instr) && !l->log[0])
         total_B = add_variable(l, *instr, alloca_size(l, *instr), total_B);
   }
   util_dynarray_fini(&instrs);
}

void
devenq_check_sizes(struct devenq_lowering *l)
{
   uint64_t total_B = 0;

   devenq_foreach_global (variable, l->module) {
      if (!LLVMIsDeclaration(variable) && !l->log[0]) {
         const uint64_t size_B = LLVMABISizeOfType(l->layout, LLVMGlobalGetValueType(variable));
         total_B = add_variable(l, variable, size_B, total_B);
      }
   }
   devenq_foreach_function (function, l->module)
      check_private(l, function);
}
