/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes one module of IR, from source, from SPIR-V or from units that are already compiled. */

#include <unistd.h>

#include <llvm-c/Linker.h>

#include "clang.h"
#include "dependencies.h"
#include "lower/lower.h"
#include "steps.h"
#include "upgrade.h"

#define BARE_PIPE(name) "#define " name "(p, ...) " name "(__devenq_bare(p), __VA_ARGS__)\n"
#define BARE_PIPES(scope, end)                                                                     \
   BARE_PIPE(scope "reserve_" end "_pipe") BARE_PIPE(scope "commit_" end "_pipe")

/* clang-format off */
static const char prelude[] =
   /* Clang's CLK_NULL_QUEUE is a plain 0, which enqueue_kernel does not accept. */
   "#ifdef CLK_NULL_QUEUE\n"
   "#undef CLK_NULL_QUEUE\n"
   "#define CLK_NULL_QUEUE (__builtin_astype((size_t)0, queue_t))\n"
   "#endif\n"

   "#ifdef cl_clang_storage_class_specifiers\n"
   "#ifndef NULL\n"
   "#define NULL ((void *)0)\n"
   "#endif\n"
   "#endif\n"

   /* Clang crashes while it checks a pipe in parentheses, as macros write them. Each
    * __devenq_peel takes one pair off: __devenq_open swallows the pair if there is one,
    * and its name is then pasted into that of an empty macro.
    */
   "#ifdef __opencl_c_pipes\n"
   "#define __devenq_open(...) __devenq_open __VA_ARGS__\n"
   "#define __devenq_no__devenq_open\n"
   "#define __devenq_paste(...) __devenq_no##__VA_ARGS__\n"
   "#define __devenq_drop(...) __devenq_paste(__VA_ARGS__)\n"
   "#define __devenq_peel(p) __devenq_drop(__devenq_open p)\n"
   "#define __devenq_peel2(p) __devenq_peel(__devenq_peel(p))\n"
   "#define __devenq_peel4(p) __devenq_peel2(__devenq_peel2(p))\n"
   "#define __devenq_bare(p) __devenq_peel4(__devenq_peel4(p))\n"
   BARE_PIPE("read_pipe") BARE_PIPE("write_pipe")
   BARE_PIPES("", "read") BARE_PIPES("", "write")
   BARE_PIPES("work_group_", "read") BARE_PIPES("work_group_", "write")
   BARE_PIPES("sub_group_", "read") BARE_PIPES("sub_group_", "write")
   "#endif\n";
/* clang-format on */

static void
add_dependency(void *reply, const char *path)
{
   devenq_add_dependency(reply, path);
}

/* Units with different options are linked before they are lowered, so each function
 * carries the options that the lowering needs.
 */
static void
mark_functions(LLVMModuleRef module, const struct devenq_options *options)
{
   for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
        function = LLVMGetNextFunction(function)) {
      if (!LLVMIsDeclaration(function) && options->debug)
         LLVMAddTargetDependentFunctionAttr(function, DEVENQ_DEBUG_ATTRIBUTE, "");
      if (!LLVMIsDeclaration(function) && options->uniform)
         LLVMAddTargetDependentFunctionAttr(function, DEVENQ_UNIFORM_ATTRIBUTE, "");
   }

   LLVMValueRef print = LLVMGetNamedFunction(module, "printf");
   if (print && LLVMIsDeclaration(print))
      LLVMSetValueName2(print, DEVENQ_PRINTF, strlen(DEVENQ_PRINTF));
}

static void
clear_log(void)
{
   if (!ftruncate(STDERR_FILENO, 0))
      lseek(STDERR_FILENO, 0, SEEK_SET);
}

/* Clang declares a built-in when it looks a name up in vain, which is far quicker than
 * reading a header. But a function of the program then hides all the built-ins of its
 * name. Where that matters, the program gets a second try with the header.
 */
static LLVMModuleRef
run_clang(LLVMContextRef context, const struct devenq_clang_input *input)
{
   struct devenq_hiding hiding = {0}, ignored = {0};
   LLVMModuleRef first = devenq_run_clang(context, input, &hiding);
   if (first ? !hiding.by_overload : !hiding.by_any)
      return first;

   struct devenq_clang_input with_header = *input;
   with_header.args++;
   with_header.num_args--;

   clear_log();
   LLVMModuleRef second = devenq_run_clang(context, &with_header, &ignored);
   if (second || (!first && hiding.by_overload))
      return second;

   /* The function conflicts with the header, so the first try's outcome and log stand. */
   clear_log();
   return devenq_run_clang(context, input, &ignored);
}

static LLVMModuleRef
compile_source(struct devenq_job *job)
{
   const struct devenq_request *request = &job->request;

   devenq_scan_text(&job->reply, (struct devenq_bytes){request->options, strlen(request->options)});
   devenq_scan_text(&job->reply, request->source);
   for (unsigned i = 0; i < request->num_headers; i++)
      devenq_scan_text(&job->reply, request->headers[i].text);

   const struct devenq_clang_input input = {
      .args = job->options.clang_args.data,
      .num_args = util_dynarray_num_elements(&job->options.clang_args, const char *),
      .source = {DEVENQ_SOURCE_PATH, request->source},
      .prelude = {DEVENQ_PRELUDE_PATH, {prelude, strlen(prelude)}},
      .headers = request->headers,
      .num_headers = request->num_headers,
      .on_path = add_dependency,
      .data = &job->reply,
   };
   return run_clang(job->context, &input);
}

LLVMModuleRef
devenq_compile(struct devenq_job *job)
{
   LLVMModuleRef module = job->request.is_spirv ? devenq_translate_spirv(job) : compile_source(job);
   if (module)
      mark_functions(module, &job->options);
   return module;
}

LLVMModuleRef
devenq_link_units(struct devenq_job *job)
{
   LLVMTargetDataRef layout =
      LLVMCreateTargetDataLayout(devenq_create_machine(job->mem_ctx, &job->request.target));
   LLVMModuleRef linked = NULL;

   for (unsigned i = 0; i < job->request.num_units; i++) {
      LLVMModuleRef module = devenq_read_unit(job->context, job->request.units[i]);
      if (!module)
         return NULL;

      /* An older LLVM's layout differs only in what OpenCL does not use. */
      LLVMSetModuleDataLayout(module, layout);
      if (linked && LLVMLinkModules2(linked, module))
         return NULL;
      linked = linked ? linked : module;
   }
   if (linked)
      devenq_upgrade_kernel_calls(linked);
   return linked;
}
