/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The order of the passes. */

#include "lowering.h"

static void
inline_program(struct devenq_lowering *l)
{
   /* Tidy each function once, before there are copies of it. */
   devenq_run_llvm(l, "globaldce,function(sroa,early-cse,simplifycfg)");
   devenq_lower_allocas(l);
   devenq_inline_all(l);
   devenq_keep_variables(l);
   devenq_run_llvm(l, "function(infer-address-spaces,sroa,early-cse),globaldce");
}

static void
inline_libraries(struct devenq_lowering *l)
{
   devenq_keep_lines(l);
   devenq_inline_all(l);
}

static void
optimize(struct devenq_lowering *l)
{
   /* Even unoptimised kernels need the work-item's state in registers, and the
    * constants that the library is called with folded into it.
    */
   devenq_run_llvm(l, "globaldce,function(infer-address-spaces,sroa,early-cse,simplifycfg,"
                      "instcombine<no-verify-fixpoint>,infer-address-spaces,sroa,adce)");

   /* The notes of a checked program leave the optimiser little to gain. */
   if (!l->options->optimize || devenq_is_checked(l))
      return;

   if (l->target->before_optimiser)
      l->target->before_optimiser(l);
   devenq_run_llvm(l, "default<O2>,function(infer-address-spaces)");
}

static void
finish(struct devenq_lowering *l)
{
   devenq_run_llvm(l, "globaldce");
   if (l->target->finish)
      l->target->finish(l);
}

static const struct {
   const char *name;
   void (*run)(struct devenq_lowering *l);
} passes[] = {
   {"spirv", devenq_adapt_spirv},
   {"match-calls", devenq_match_calls},
   {"find-kernels", devenq_find_kernels},
   {"check-sizes", devenq_check_sizes},
   {"enqueue", devenq_lower_enqueue},
   {"check-inlining", devenq_check_inlining},
   {"intrinsics", devenq_lower_intrinsics},
   {"saturations", devenq_lower_saturations},
   {"define-results", devenq_define_results},
   {"begin-notes", devenq_begin_notes},
   {"prepare-checks", devenq_prepare_checks},
   {"mark-status-tests", devenq_mark_status_tests},
   {"inline-program", inline_program},
   {"ignored-statuses", devenq_find_ignored_statuses},
   {"forward-packets", devenq_forward_packets},
   {"check-inlined-sizes", devenq_check_sizes},
   {"check-captures", devenq_check_captures},
   {"describe-args", devenq_describe_args},
   {"printf", devenq_lower_printf},
   {"traps", devenq_lower_traps},
   {"globals", devenq_lower_globals},
   {"find-ranges", devenq_find_ranges},
   {"count-enqueues", devenq_count_enqueues},
   {"find-tasks", devenq_find_tasks},
   {"describe-loops", devenq_describe_loops},
   {"share-atomics", devenq_share_atomics},
   {"prepare-profile", devenq_prepare_profile},
   {"outline-enqueues", devenq_outline_enqueues},
   {"link-libraries", devenq_link_libraries},
   {"match-library-calls", devenq_match_calls},
   {"define-library-results", devenq_define_library_results},
   {"add-checks", devenq_add_checks},
   {"inline-libraries", inline_libraries},
   {"entries", devenq_build_entries},
   {"optimize", optimize},
   {"generic", devenq_lower_generic},
   {"check-clock", devenq_check_clock},
   {"finish", finish},
};

struct devenq_lowering
devenq_begin_lowering(LLVMModuleRef module, const struct devenq_lower_options *options)
{
   LLVMContextRef context = LLVMGetModuleContext(module);
   void *mem_ctx = ralloc_context(NULL);
   struct devenq_lowering l = {
      .options = options,
      .target = devenq_target_of(options->target),
      .program = rzalloc(mem_ctx, struct devenq_program),
      .mem_ctx = mem_ctx,
      .log = ralloc_strdup(mem_ctx, ""),
      .module = module,
      .context = context,
      .builder = LLVMCreateBuilderInContext(context),
      .layout = LLVMGetModuleDataLayout(module),
      .i1 = LLVMInt1TypeInContext(context),
      .i8 = LLVMInt8TypeInContext(context),
      .i32 = LLVMInt32TypeInContext(context),
      .i64 = LLVMInt64TypeInContext(context),
      .void_type = LLVMVoidTypeInContext(context),
   };
   util_dynarray_init(&l.kernels, mem_ctx);
   util_dynarray_init(&l.blocks, mem_ctx);
   return l;
}

void
devenq_end_lowering(struct devenq_lowering *l)
{
   LLVMDisposeBuilder(l->builder);
   ralloc_free(l->mem_ctx);
}

struct devenq_program *
devenq_lower(void *mem_ctx, LLVMModuleRef module, const struct devenq_lower_options *options,
             char **log)
{
   struct devenq_lowering l = devenq_begin_lowering(module, options);

   for (unsigned i = 0; i < ARRAY_SIZE(passes) && !l.log[0]; i++) {
      LLVMSetCurrentDebugLocation2(l.builder, NULL);
      passes[i].run(&l);
      if (options->inspect)
         options->inspect(passes[i].name, module);
   }

   struct devenq_program *program = l.log[0] ? NULL : l.program;
   ralloc_steal(mem_ctx, program);
   *log = ralloc_strdup(mem_ctx, l.log);
   devenq_end_lowering(&l);
   return program;
}
