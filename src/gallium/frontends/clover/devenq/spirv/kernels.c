/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The translator gives a function one name, though it may be a kernel under several. So each of its
 * entry points after the first gets a function of its own, which calls it.
 */

#include "util/hash_table.h"

#include "passes.h"

static uint32_t
add_caller(struct spirv_builder *b, const struct spirv_instr *function)
{
   const struct spirv_instr *type = spirv_def(b->module, function->args[1]);
   const enum spirv_section at = b->at;
   uint32_t *args = spirv_copy_args(b, type);
   const uint32_t caller = spirv_begin_function(b, args, type->num_args - 1);

   const struct spirv_instr *param = function;
   for (unsigned i = 1; i < type->num_args; i++) {
      param = list_entry(param->link.next, struct spirv_instr, link);
      spirv_annotate_like(b, args[i], param->id);
   }

   args[0] = function->id;
   spirv_add(b, SpvOpFunctionCall, function->type, args, type->num_args);
   spirv_add(b, SpvOpReturn, 0, NULL, 0);
   spirv_end_function(b, at);
   return caller;
}

static void
add_kernel(struct spirv_builder *b, const struct spirv_instr *entry)
{
   const uint32_t caller = add_caller(b, spirv_def(b->module, entry->args[1]));

   spirv_add_entry_point(b, caller, spirv_string(entry, 2));
   spirv_foreach_instr (mode, b->module) {
      if (mode->opcode == SpvOpFunction)
         break;
      if ((mode->opcode == SpvOpExecutionMode || mode->opcode == SpvOpExecutionModeId) &&
          mode->args[0] == entry->args[1])
         spirv_change_arg(b, mode, 0, caller);
   }
}

bool
spirv_separate_kernels(struct spirv_builder *b, const struct spirv_instr *instr)
{
   /* The memo has each function's first entry point. */
   if (instr->opcode == SpvOpEntryPoint) {
      if (!_mesa_hash_table_u64_search(b->memo, instr->args[1])) {
         _mesa_hash_table_u64_insert(b->memo, instr->args[1], (void *)instr);
         spirv_add_entry_point(b, instr->args[1], spirv_string(instr, 2));
      }
      return true;
   }

   /* The callers come last, as only then have all their types been written. */
   if (instr->link.next == &b->module->instrs) {
      spirv_foreach_instr (entry, b->module) {
         if (entry->opcode == SpvOpEntryPoint &&
             _mesa_hash_table_u64_search(b->memo, entry->args[1]) != entry)
            add_kernel(b, entry);
      }
   }
   return false;
}
