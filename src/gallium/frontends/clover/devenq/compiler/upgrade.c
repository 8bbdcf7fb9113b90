/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* LLVM's reader upgrades instructions and attributes by itself. What it leaves are two changes to
 * the names that clang 19 gave functions.
 */

#include "upgrade.h"

#include "lower/lowering.h"

/* A mangled name had this for the generic address space, and now has nothing in its place. */
#define OLD_GENERIC "U3AS0"

static void
upgrade_name(LLVMValueRef global)
{
   if (!devenq_has_prefix(devenq_name(global), "_Z") || !strstr(devenq_name(global), OLD_GENERIC))
      return;

   char *name = ralloc_strdup(NULL, devenq_name(global));
   for (char *space = name; (space = strstr(space, OLD_GENERIC));) {
      const char *rest = space + strlen(OLD_GENERIC);
      memmove(space, rest, strlen(rest) + 1);
   }
   LLVMSetValueName2(global, name, strlen(name));
   ralloc_free(name);
}

void
devenq_upgrade_names(LLVMModuleRef unit)
{
   devenq_foreach_function (function, unit)
      upgrade_name(function);
   devenq_foreach_global (variable, unit)
      upgrade_name(variable);
}

static void
redirect_calls(LLVMValueRef from, LLVMValueRef to)
{
   for (LLVMUseRef use = LLVMGetFirstUse(from), next; use; use = next) {
      LLVMValueRef call = LLVMGetUser(use);

      next = LLVMGetNextUse(use);
      if (devenq_callee(call) == from)
         LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, to);
   }
}

/* A kernel was called by its own name, and is now called by that of a function with its code. An
 * old kernel has no such function.
 */
void
devenq_upgrade_kernel_calls(LLVMModuleRef program)
{
   devenq_foreach_function (code, program) {
      const char *name = devenq_name(code);
      LLVMValueRef kernel =
         devenq_has_prefix(name, DEVENQ_KERNEL_CODE_PREFIX)
            ? LLVMGetNamedFunction(program, name + strlen(DEVENQ_KERNEL_CODE_PREFIX))
            : NULL;

      if (kernel && LLVMIsDeclaration(code))
         redirect_calls(code, kernel);
      else if (kernel)
         redirect_calls(kernel, code);
   }
}
