/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel may be called, by a block above all, but the back end cannot call an
 * entry point. So each kernel becomes an ordinary function here, and gets a new
 * entry point later. Whatever no kernel reaches is dropped.
 */

#include <llvm-c/DebugInfo.h>

#include "lowering.h"

/* Clang's kernel only calls the function that has its code. A report of a fault should not list
 * that call, so it gets line 0, as the library's calls have.
 */
static void
hide_call_of_code(struct devenq_lowering *l, LLVMValueRef kernel)
{
   struct util_dynarray instrs = devenq_instructions_of(l, kernel);
   const char *code =
      ralloc_asprintf(l->mem_ctx, DEVENQ_KERNEL_CODE_PREFIX "%s", devenq_name(kernel));

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (LLVMGetSubprogram(kernel) && devenq_calls(*instr, code)) {
         LLVMInstructionSetDebugLoc(*instr, LLVMDIBuilderCreateDebugLocation(
                                               l->context, 0, 0, LLVMGetSubprogram(kernel), NULL));
      }
   }
   util_dynarray_fini(&instrs);
}

static void
demote(struct devenq_lowering *l, LLVMValueRef kernel)
{
   struct devenq_body body = {
      .function = kernel,
      .name = ralloc_strdup(l->program, devenq_name(kernel)),
   };
   util_dynarray_append(&l->kernels, struct devenq_body, body);

   hide_call_of_code(l, kernel);
   LLVMSetFunctionCallConv(kernel, LLVMCCallConv);
   LLVMSetLinkage(kernel, LLVMExternalLinkage);

   const char *name = ralloc_asprintf(l->mem_ctx, "%s.body", body.name);
   LLVMSetValueName2(kernel, name, strlen(name));
}

/* Clang gives each enqueued block a kernel, and names that kernel by a variable which AMD's runtime
 * fills in. The lowering only wants to read the kernel, so the calls name it directly instead.
 */
static void
resolve_block_handles(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      LLVMValueRef handle = devenq_metadata(l, function, "associated", 0);

      if (handle && LLVMIsAGlobalVariable(handle))
         LLVMReplaceAllUsesWith(LLVMConstPointerCast(handle, LLVMTypeOf(function)), function);
   }
}

void
devenq_find_kernels(struct devenq_lowering *l)
{
   resolve_block_handles(l);

   devenq_foreach_function (function, l->module) {
      if (LLVMIsDeclaration(function))
         continue;

      /* The passes find the library's functions and the blocks' kernels by such names. */
      if (devenq_has_prefix(devenq_name(function), "__devenq_") && LLVMGetDebugLocLine(function))
         devenq_error(l, function, "the name '%s' is reserved", devenq_name(function));

      /* Only the kernels of blocks are internal. */
      if (LLVMGetFunctionCallConv(function) == l->target->kernel_convention &&
          LLVMGetLinkage(function) != LLVMInternalLinkage)
         demote(l, function);
      else
         LLVMSetLinkage(function, LLVMInternalLinkage);
   }

   /* C++ for OpenCL leaves it to the application to run these, which few know. */
   if (LLVMGetNamedGlobal(l->module, "llvm.global_ctors"))
      devenq_error(l, NULL, "a program-scope variable must have a constant initialiser");

   /* The appending ones only list what has attributes such as `used`, and go too. */
   devenq_foreach_global (variable, l->module) {
      if (LLVMGetLinkage(variable) == LLVMAppendingLinkage)
         LLVMSetValueName2(variable, "", 0);
      if (!LLVMIsDeclaration(variable))
         LLVMSetLinkage(variable, LLVMInternalLinkage);
   }

   devenq_run_llvm(l, "globaldce");
}
