/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Links the built-ins that the program uses: ours first, and libclc for the
 * rest. Both are read lazily, so a function that is not used costs next to
 * nothing.
 */

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

#include "lowering.h"

/* These have no definition until the entry points are built. */
static const char *const placeholders[] = {
   "__devenq_item",          "__devenq_tree",          "__devenq_printf_buffer",
   "__devenq_globals",       "__devenq_group_scratch", "__devenq_wave_size",
   "__devenq_shuffle_reach", "__devenq_uses_events",   "__devenq_can_trap",
};

/* Whether a function or a variable is used, and is defined neither here nor by LLVM. */
static bool
is_undefined(LLVMValueRef global)
{
   return LLVMIsDeclaration(global) && !LLVMGetIntrinsicID(global) && LLVMGetFirstUse(global);
}

static bool
is_missing(LLVMValueRef function)
{
   if (!is_undefined(function))
      return false;

   for (unsigned i = 0; i < ARRAY_SIZE(placeholders); i++) {
      if (!strcmp(devenq_name(function), placeholders[i]))
         return false;
   }
   return !devenq_has_prefix(devenq_name(function), DEVENQ_TARGET_PREFIX) &&
          !devenq_has_prefix(devenq_name(function), DEVENQ_MARK_PREFIX);
}

static bool
any_missing(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      if (is_missing(function))
         return true;
   }
   return false;
}

/* Takes the buffer. If there is a `prepare`, it sees the library before that is linked. */
static void
link_library(struct devenq_lowering *l, LLVMMemoryBufferRef bitcode, const char *name,
             void (*prepare)(struct devenq_lowering *l, LLVMModuleRef library))
{
   LLVMModuleRef library;
   if (LLVMGetBitcodeModuleInContext2(l->context, bitcode, &library)) {
      devenq_error(l, NULL, "cannot read %s", name);
      return;
   }

   if (prepare)
      prepare(l, library);

   /* The linker copies a function with this linkage only if it is referred to. */
   devenq_foreach_function (function, library) {
      if (!LLVMIsDeclaration(function) && LLVMGetLinkage(function) == LLVMExternalLinkage)
         LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
   }

   if (LLVMLinkModules2(l->module, library))
      devenq_error(l, NULL, "cannot link %s", name);
}

static void
link_own(struct devenq_lowering *l, const void *bitcode, size_t size_B)
{
   link_library(l, LLVMCreateMemoryBufferWithMemoryRange(bitcode, size_B, "devlib", false),
                "the device library", NULL);
}

void
devenq_link_core(struct devenq_lowering *l)
{
   link_own(l, l->options->devlib, l->options->devlib_B);
}

static void
link_math(struct devenq_lowering *l)
{
   link_library(
      l, LLVMCreateMemoryBufferWithMemoryRange(l->options->math, l->options->math_B, "math", false),
      "the math library", devenq_lower_math);
   devenq_follow_denormal_mode(l);
}

static void
link_libclc(struct devenq_lowering *l)
{
   LLVMMemoryBufferRef bitcode;
   char *message;

   if (LLVMCreateMemoryBufferWithContentsOfFile(l->options->libclc_path, &bitcode, &message)) {
      devenq_error(l, NULL, "cannot open %s: %s", l->options->libclc_path, message);
      LLVMDisposeMessage(message);
   } else {
      link_library(l, bitcode, l->options->libclc_path, NULL);
   }
}

static LLVMValueRef
first_use(LLVMValueRef value)
{
   return LLVMIsAInstruction(LLVMGetUser(LLVMGetFirstUse(value)));
}

/* Each entry point will need its kernel's name, which a library's table or function may have. */
static void
free_kernel_names(struct devenq_lowering *l)
{
   util_dynarray_foreach (&l->kernels, struct devenq_body, kernel) {
      LLVMValueRef holder = LLVMGetNamedGlobal(l->module, kernel->name);
      const char *name = ralloc_asprintf(l->mem_ctx, "%s.library", kernel->name);

      if (holder || (holder = LLVMGetNamedFunction(l->module, kernel->name)))
         LLVMSetValueName2(holder, name, strlen(name));
   }
}

void
devenq_link_libraries(struct devenq_lowering *l)
{
   /* The entry points will call these. Declaring them links them, whatever the type. */
   const char *const *helpers = devenq_entry_helpers(l);
   for (unsigned i = 0; helpers[i]; i++)
      LLVMAddFunction(l->module, helpers[i], LLVMFunctionType(l->void_type, NULL, 0, false));

   devenq_link_core(l);
   if (l->options->math && devenq_may_call_math(l))
      link_math(l);
   if (l->options->overloads && any_missing(l)) {
      LLVMValueRef last = LLVMGetLastFunction(l->module);

      /* What comes from the second part may call more of the first. */
      link_own(l, l->options->overloads, l->options->overloads_B);
      if (LLVMGetLastFunction(l->module) != last && any_missing(l))
         devenq_link_core(l);
   }
   if (!l->log[0] && any_missing(l))
      link_libclc(l);
   if (l->log[0])
      return;

   for (unsigned i = 0; helpers[i]; i++)
      LLVMSetLinkage(LLVMGetNamedFunction(l->module, helpers[i]), LLVMExternalLinkage);

   devenq_foreach_function (function, l->module) {
      if (is_missing(function))
         devenq_error(l, first_use(function), "undefined function '%s'", devenq_name(function));
   }
   devenq_foreach_global (variable, l->module) {
      if (is_undefined(variable))
         devenq_error(l, first_use(variable), "undefined variable '%s'", devenq_name(variable));
   }
   free_kernel_names(l);
}
