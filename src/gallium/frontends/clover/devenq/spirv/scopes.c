/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The translator picks a built-in by an instruction's execution scope, and takes that for a
 * constant. In a kernel it need not be one, so this tests it at run time.
 */

#include "util/bitscan.h"

#include "passes.h"

/* Returns a bit for each execution scope that OpenCL allows the instruction. */
static unsigned
allowed_scopes(SpvOp opcode)
{
   if (opcode == SpvOpGroupAsyncCopy || opcode == SpvOpGroupWaitEvents)
      return BITFIELD_BIT(SpvScopeWorkgroup);
   if (opcode >= SpvOpGroupNonUniformElect && opcode <= SpvOpGroupNonUniformLogicalXor)
      return BITFIELD_BIT(SpvScopeSubgroup);
   if (opcode == SpvOpControlBarrier || (opcode >= SpvOpGroupAll && opcode <= SpvOpGroupSMax) ||
       (opcode >= SpvOpGroupReserveReadPipePackets && opcode <= SpvOpGroupCommitWritePipe))
      return BITFIELD_BIT(SpvScopeWorkgroup) | BITFIELD_BIT(SpvScopeSubgroup);
   return 0;
}

static bool
is_constant(const struct spirv_instr *def)
{
   return def->opcode == SpvOpConstant;
}

/* Branching in place would change the block that later phis name, so a new function does it. */
static bool
call_for_either_scope(struct spirv_builder *b, const struct spirv_instr *instr)
{
   uint32_t *call = spirv_copy_args(b, instr), *params = spirv_copy_args(b, instr);
   uint32_t *args = spirv_copy_args(b, instr);
   unsigned count = 0;

   const uint32_t type = instr->type ? instr->type : spirv_declare(b, SpvOpTypeVoid, 0, NULL, 0);
   params[0] = type;
   for (unsigned i = 0; i < instr->num_args; i++) {
      if (instr->is_id[i] && !is_constant(spirv_def(b->module, instr->args[i]))) {
         call[++count] = instr->args[i];
         params[count] = spirv_def(b->module, instr->args[i])->type;
      }
   }

   call[0] = spirv_begin_function(b, params, count);
   for (unsigned i = 0, next = 1; i < instr->num_args && next <= count; i++) {
      if (instr->is_id[i] && instr->args[i] == call[next])
         args[i] = params[next++];
   }

   const uint32_t labels[] = {spirv_new_id(b), spirv_new_id(b)};
   SPIRV_OP(b, Switch, 0, args[0], labels[0], SpvScopeSubgroup, labels[1]);
   for (unsigned i = 0; i < ARRAY_SIZE(labels); i++) {
      spirv_place_label(b, labels[i]);
      args[0] = spirv_imm32(b, i ? SpvScopeSubgroup : SpvScopeWorkgroup);

      const uint32_t result = spirv_add(b, instr->opcode, instr->type, args, instr->num_args);
      spirv_add(b, result ? SpvOpReturnValue : SpvOpReturn, 0, &result, !!result);
   }
   spirv_end_function(b, SPIRV_BODY);

   const uint32_t result = spirv_add(b, SpvOpFunctionCall, type, call, 1 + count);
   return !instr->id || spirv_replace(b, instr, result);
}

bool
spirv_fix_scopes(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const unsigned allowed = allowed_scopes(instr->opcode);
   if (!allowed)
      return false;

   const uint64_t scope = spirv_int_value(b->module, instr->args[0]);
   if (scope != SPIRV_UNKNOWN) {
      return !(scope < 32 && allowed & BITFIELD_BIT(scope)) &&
             spirv_refuse(b, "gives an instruction an execution scope that OpenCL does not allow");
   }

   if (util_is_power_of_two_nonzero(allowed))
      return spirv_change_arg(b, instr, 0, spirv_imm32(b, ffs(allowed) - 1));
   return call_for_either_scope(b, instr);
}
