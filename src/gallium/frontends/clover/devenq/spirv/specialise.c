/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Gives each specialisation constant its value, and makes it an ordinary constant. */

#include "passes.h"

/* Returns whether the application can set the instruction's value, and describes it if so. */
static bool
describe(const struct spirv_module *module, const struct spirv_instr *instr,
         struct devenq_constant *constant)
{
   const struct spirv_instr *number =
      instr->type ? spirv_decoration(module, instr->id, SpvDecorationSpecId) : NULL;

   if (number) {
      *constant = (struct devenq_constant){
         .id = number->args[2],
         .size_B = DIV_ROUND_UP(spirv_bits(module, instr->type), 8),
      };
   }
   return number;
}

void
spirv_list_constants(const struct spirv_module *module, struct util_dynarray *constants)
{
   struct devenq_constant constant;

   spirv_foreach_instr (instr, module) {
      if (describe(module, instr, &constant))
         util_dynarray_append(constants, struct devenq_constant, constant);
   }
}

static const struct devenq_constant *
find_setting(const struct spirv_builder *b, const struct spirv_instr *instr)
{
   struct devenq_constant own;

   if (!describe(b->module, instr, &own))
      return NULL;

   for (unsigned i = 0; i < b->request->num_constants; i++) {
      if (b->request->constants[i].id == own.id && b->request->constants[i].is_set)
         return &b->request->constants[i];
   }
   return NULL;
}

bool
spirv_specialise(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->opcode != SpvOpSpecConstant && instr->opcode != SpvOpSpecConstantTrue &&
       instr->opcode != SpvOpSpecConstantFalse)
      return false;

   const struct devenq_constant *setting = find_setting(b, instr);

   if (instr->opcode == SpvOpSpecConstant) {
      const uint64_t value = setting ? setting->value : 0;
      const uint32_t words[] = {value, value >> 32};

      return spirv_change(b, instr, SpvOpConstant, setting ? words : instr->args,
                          MIN2(instr->num_args, ARRAY_SIZE(words)));
   }

   const bool is_true = setting ? setting->value : instr->opcode == SpvOpSpecConstantTrue;
   return spirv_change(b, instr, is_true ? SpvOpConstantTrue : SpvOpConstantFalse, NULL, 0);
}
