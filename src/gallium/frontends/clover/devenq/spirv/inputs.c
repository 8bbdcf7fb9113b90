/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The translator makes each load of a built-in variable into a call, and stops at most other uses
 * of its address. For those, a function gets a private copy of the variable, and every pointer to
 * the storage class Input becomes one to Function.
 */

#include "util/hash_table.h"

#include "passes.h"

static bool
is_input(const struct spirv_instr *def)
{
   return def && def->opcode == SpvOpVariable && def->args[0] == SpvStorageClassInput;
}

static uint32_t
copy_of(struct spirv_builder *b, uint32_t input)
{
   uint32_t copy = (uintptr_t)_mesa_hash_table_u64_search(b->function_memo, input);

   if (!copy) {
      const uint32_t type = spirv_type_of(b->module, input)->args[1];

      copy = spirv_add_variable(b, type);
      b->at = SPIRV_PROLOGUE;
      SPIRV_OP(b, Store, 0, copy, SPIRV_OP(b, Load, type, input));
      b->at = SPIRV_BODY;
      _mesa_hash_table_u64_insert(b->function_memo, input, (void *)(uintptr_t)copy);
   }
   return copy;
}

/* The translator knows only the first variable that stands for each built-in. */
static bool
declare_input(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const struct spirv_instr *built_in =
      spirv_decoration(b->module, instr->id, SpvDecorationBuiltIn);
   if (!built_in)
      return spirv_refuse(b, "has an input variable that is not a built-in one");

   const struct spirv_instr *first = _mesa_hash_table_u64_search(b->memo, built_in->args[2]);
   if (first)
      return spirv_replace(b, instr, first->id);
   _mesa_hash_table_u64_insert(b->memo, built_in->args[2], (void *)instr);

   /* The variable itself needs a pointer type that is still to Input. */
   struct spirv_instr variable = *instr;
   variable.type = spirv_declare_anew(
      b, SpvOpTypePointer,
      SPIRV_ARGS(SpvStorageClassInput, spirv_def(b->module, instr->type)->args[1]));
   return spirv_change(b, &variable, SpvOpVariable, instr->args, instr->num_args);
}

bool
spirv_copy_inputs(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->opcode == SpvOpTypePointer && instr->args[0] == SpvStorageClassInput)
      return spirv_change_arg(b, instr, 0, SpvStorageClassFunction);

   if (is_input(instr))
      return declare_input(b, instr);

   if (b->at != SPIRV_BODY || instr->opcode == SpvOpLoad)
      return false;

   uint32_t *args = NULL;
   for (unsigned i = 0; i < instr->num_args; i++) {
      if (instr->is_id[i] && is_input(spirv_def(b->module, instr->args[i]))) {
         args = args ? args : spirv_copy_args(b, instr);
         args[i] = copy_of(b, instr->args[i]);
      }
   }
   return args && spirv_change(b, instr, instr->opcode, args, instr->num_args);
}
