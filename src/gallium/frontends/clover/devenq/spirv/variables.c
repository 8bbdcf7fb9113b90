/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Gives variables outside functions their first values in the ways that LLVM can take. */

#include "util/hash_table.h"

#include "passes.h"

/* The memo has the entry points, and this if any local variable has a value. It is not an id. */
#define HAS_LOCAL_VALUES UINT64_MAX

static bool
is_local_with_value(const struct spirv_module *module, const struct spirv_instr *instr)
{
   return instr->opcode == SpvOpVariable && instr->args[0] == SpvStorageClassWorkgroup &&
          instr->num_args > 1 && spirv_def(module, instr->args[1])->opcode != SpvOpUndef;
}

/* Nothing fills local memory before a group starts, so each kernel begins by doing that. */
static void
store_local_values(struct spirv_builder *b)
{
   const uint32_t group = spirv_imm32(b, SpvScopeWorkgroup);

   b->at = SPIRV_PROLOGUE;
   spirv_foreach_instr (instr, b->module) {
      if (is_local_with_value(b->module, instr))
         SPIRV_OP(b, Store, 0, instr->id, instr->args[1]);
   }
   SPIRV_OP(
      b, ControlBarrier, 0, group, group,
      spirv_imm32(b, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask));
   b->at = SPIRV_FUNCTIONS;
}

/* LLVM takes a variable without a value for an import, and the translator gives one only to some.
 */
static bool
lacks_value(const struct spirv_module *module, const struct spirv_instr *instr)
{
   if (instr->opcode != SpvOpVariable || instr->num_args > 1)
      return false;

   const struct spirv_instr *linkage =
      spirv_decoration(module, instr->id, SpvDecorationLinkageAttributes);
   return (instr->args[0] == SpvStorageClassUniformConstant ||
           instr->args[0] == SpvStorageClassCrossWorkgroup) &&
          !(linkage && linkage->args[linkage->num_args - 1] == SpvLinkageTypeImport);
}

bool
spirv_initialise_variables(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->opcode == SpvOpEntryPoint)
      _mesa_hash_table_u64_insert(b->memo, instr->args[1], (void *)instr);

   if (instr->opcode == SpvOpFunction && _mesa_hash_table_u64_search(b->memo, instr->id) &&
       _mesa_hash_table_u64_search(b->memo, HAS_LOCAL_VALUES))
      store_local_values(b);

   if (is_local_with_value(b->module, instr)) {
      _mesa_hash_table_u64_insert(b->memo, HAS_LOCAL_VALUES, (void *)instr);
      return spirv_change(b, instr, SpvOpVariable, instr->args, 1);
   }

   if (!lacks_value(b->module, instr))
      return false;

   const uint32_t zero = spirv_null(b, spirv_def(b->module, instr->type)->args[1]);
   return spirv_change(b, instr, SpvOpVariable, SPIRV_ARGS(instr->args[0], zero));
}
