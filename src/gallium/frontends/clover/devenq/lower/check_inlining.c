/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Everything gets inlined, so refuse first what cannot be: recursion, which
 * OpenCL C forbids but clang accepts, and call trees that would grow without
 * bound. Enqueueing oneself is not a call, and is fine.
 */

#include "util/hash_table.h"

#include "lowering.h"

/* A function's entry in the table is its inlined size, or this while it is being measured. */
#define IN_PROGRESS 0

/* Where the source has no name for a function, such as a block, clang has made one up. */
static const char *
source_name(struct devenq_lowering *l, LLVMValueRef function)
{
   const char *name = devenq_name(function);
   return ralloc_strndup(l->mem_ctx, name, strcspn(name, "."));
}

static uintptr_t
inlined_size(struct devenq_lowering *l, struct hash_table *sizes, LLVMValueRef function)
{
   _mesa_hash_table_insert(sizes, function, (void *)IN_PROGRESS);

   uintptr_t size = 1;
   struct util_dynarray instrs = devenq_instructions_of(l, function);
   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      LLVMValueRef callee = devenq_callee(*instr);
      struct hash_entry *known = callee ? _mesa_hash_table_search(sizes, callee) : NULL;

      if (!callee) {
         size++;
      } else if (LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(*instr)) {
         devenq_error(l, *instr, "this call of '%s' does not match its definition",
                      source_name(l, callee));
      } else if (known && known->data == (void *)IN_PROGRESS) {
         devenq_error(l, *instr,
                      "recursion is not supported, and this calls '%s' from within itself",
                      source_name(l, callee));
      } else {
         size += known ? (uintptr_t)known->data : inlined_size(l, sizes, callee);
      }

      if (size > DEVENQ_MAX_INSTRUCTIONS && !l->log[0]) {
         devenq_error(l, *instr, "'%s' exceeds the limit of %u instructions once it is inlined",
                      source_name(l, function), DEVENQ_MAX_INSTRUCTIONS);
      }
      if (l->log[0])
         break;
   }

   _mesa_hash_table_insert(sizes, function, (void *)MIN2(size, DEVENQ_MAX_INSTRUCTIONS));
   return size;
}

static void
check_calls(struct devenq_lowering *l)
{
   struct hash_table *sizes = _mesa_pointer_hash_table_create(l->mem_ctx);

   devenq_foreach_function (function, l->module) {
      if (!l->log[0] && !_mesa_hash_table_search(sizes, function))
         inlined_size(l, sizes, function);
   }
}

/* Each unit has left its language's major and minor version in the module. */
static bool
is_opencl_1(struct devenq_lowering *l)
{
   const unsigned count = LLVMGetNamedMetadataNumOperands(l->module, "opencl.ocl.version");
   LLVMValueRef *versions = ralloc_array(l->mem_ctx, LLVMValueRef, count);
   bool is_1 = true;

   LLVMGetNamedMetadataOperands(l->module, "opencl.ocl.version", versions);
   for (unsigned i = 0; i < count; i++)
      is_1 &= LLVMConstIntGetZExtValue(LLVMGetOperand(versions[i], 0)) == 1;
   return is_1;
}

void
devenq_check_inlining(struct devenq_lowering *l)
{
   check_calls(l);
   if (!l->log[0] || !l->options->optimize || !is_opencl_1(l))
      return;

   /* Stock Clover builds recursion that the optimiser turns into a loop, and its programs
    * must keep building.
    */
   l->log[0] = '\0';
   devenq_run_llvm(l, "function(sroa,early-cse,simplifycfg,tailcallelim)");
   check_calls(l);
}
