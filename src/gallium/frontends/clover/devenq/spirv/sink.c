/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What fold.c has left of OpSpecConstantOp is arithmetic on addresses, and conversions that round
 * or saturate. LLVM has few of those as constants, so each function computes the ones that it uses.
 */

#include "util/hash_table.h"

#include "passes.h"

/* The memo has one of these for each constant. */
enum need {
   PLAIN,    /* It is a number or an address, and stays as it is. */
   COMPUTED, /* LLVM can still make a variable's first value of it. */
   NEEDS_CODE,
};

static enum need
need_of(const struct spirv_builder *b, uint32_t id)
{
   return (uintptr_t)_mesa_hash_table_u64_search(b->memo, id);
}

static enum need
need_of_args(const struct spirv_builder *b, const struct spirv_instr *instr)
{
   enum need need = PLAIN;

   for (unsigned i = 0; i < instr->num_args; i++)
      need = MAX2(need, instr->is_id[i] ? need_of(b, instr->args[i]) : PLAIN);
   return need;
}

static enum need
own_need(const struct spirv_builder *b, const struct spirv_instr *constant)
{
   switch (constant->operation) {
   case SpvOpAccessChain:
   case SpvOpConstantComposite:
   case SpvOpConvertUToPtr:
   case SpvOpGenericCastToPtr:
   case SpvOpInBoundsAccessChain:
   case SpvOpInBoundsPtrAccessChain:
   case SpvOpPtrAccessChain:
   case SpvOpPtrCastToGeneric:
   case SpvOpSpecConstantComposite:
      return PLAIN;
   case SpvOpBitcast:
      return spirv_def(b->module, constant->type)->opcode == SpvOpTypePointer ? PLAIN : NEEDS_CODE;
   case SpvOpConvertPtrToU:
   case SpvOpIAdd:
   case SpvOpISub:
      return COMPUTED;
   default:
      return NEEDS_CODE;
   }
}

static uint32_t compute(struct spirv_builder *b, const struct spirv_instr *constant);

static const uint32_t *
compute_args(struct spirv_builder *b, const struct spirv_instr *instr)
{
   uint32_t *args = spirv_copy_args(b, instr);

   b->at = SPIRV_PROLOGUE;
   for (unsigned i = 0; i < instr->num_args; i++) {
      if (instr->is_id[i] && need_of(b, args[i]) != PLAIN)
         args[i] = compute(b, spirv_def(b->module, args[i]));
   }
   return args;
}

static uint32_t
compute(struct spirv_builder *b, const struct spirv_instr *constant)
{
   uint32_t value = (uintptr_t)_mesa_hash_table_u64_search(b->function_memo, constant->id);

   if (!value) {
      const SpvOp operation =
         constant->opcode == SpvOpSpecConstantOp ? constant->operation : SpvOpCompositeConstruct;

      value =
         spirv_add(b, operation, constant->type, compute_args(b, constant), constant->num_args);
      spirv_annotate_like(b, value, constant->id);
      _mesa_hash_table_u64_insert(b->function_memo, constant->id, (void *)(uintptr_t)value);
   }
   return value;
}

bool
spirv_sink_constants(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const enum need need = need_of_args(b, instr);

   if (instr->opcode == SpvOpSpecConstantOp || instr->opcode == SpvOpSpecConstantComposite ||
       instr->opcode == SpvOpConstantComposite) {
      _mesa_hash_table_u64_insert(b->memo, instr->id,
                                  (void *)(uintptr_t)MAX2(need, own_need(b, instr)));
      return false;
   }

   if (b->at != SPIRV_BODY) {
      return (instr->opcode == SpvOpVariable ? need == NEEDS_CODE
                                             : instr->opcode == SpvOpTypeArray && need != PLAIN) &&
             spirv_refuse(b, "declares a variable or a type with a constant that only a running "
                             "kernel can compute");
   }
   if (need == PLAIN)
      return false;

   const uint32_t *args = compute_args(b, instr);
   if (instr->opcode == SpvOpVariable)
      SPIRV_OP(b, Store, 0, instr->id, args[1]);
   b->at = SPIRV_BODY;
   return spirv_change(b, instr, instr->opcode, args,
                       instr->opcode == SpvOpVariable ? 1 : instr->num_args);
}
