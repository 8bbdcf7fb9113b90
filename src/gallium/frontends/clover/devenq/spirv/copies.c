/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Replaces the result of each OpCopyObject with its operand. The translator copies through memory,
 * which hides a constant, a built-in variable or a sampled image from the code that looks for one.
 */

#include "util/hash_table.h"

#include "passes.h"

static uint32_t
original_of(struct spirv_builder *b, uint32_t id)
{
   const struct spirv_instr *def;

   /* Only a phi names a copy that has not been read yet, so this takes one step for all else. */
   while ((def = spirv_def(b->module, id)) && def->opcode == SpvOpCopyObject) {
      const uintptr_t known = (uintptr_t)_mesa_hash_table_u64_search(b->memo, id);
      id = known ? known : def->args[0];
   }
   return id;
}

bool
spirv_remove_copies(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->opcode == SpvOpCopyObject) {
      _mesa_hash_table_u64_insert(b->memo, instr->id, (void *)(uintptr_t)original_of(b, instr->id));
      return true;
   }

   uint32_t *args = NULL;
   for (unsigned i = 0; i < instr->num_args; i++) {
      if (instr->is_id[i] && original_of(b, instr->args[i]) != instr->args[i]) {
         args = args ? args : spirv_copy_args(b, instr);
         args[i] = original_of(b, instr->args[i]);
      }
   }
   return args && spirv_change(b, instr, instr->operation, args, instr->num_args);
}
