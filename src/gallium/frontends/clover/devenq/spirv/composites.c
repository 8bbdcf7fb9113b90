/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* SPIR-V treats vectors, arrays and structs alike. LLVM has one set of instructions for vectors and
 * another for the rest, and the translator does not mix them.
 */

#include "util/ralloc.h"

#include "passes.h"

static bool
is_vector(const struct spirv_builder *b, uint32_t type)
{
   return spirv_def(b->module, type)->opcode == SpvOpTypeVector;
}

static uint32_t
undefined(struct spirv_builder *b, uint32_t type)
{
   return spirv_declare(b, SpvOpUndef, type, NULL, 0);
}

static uint32_t
extract(struct spirv_builder *b, uint32_t composite, uint32_t index)
{
   const uint32_t type = spirv_def(b->module, composite)->type;
   return SPIRV_OP(b, CompositeExtract, spirv_member_type(b->module, type, index), composite,
                   index);
}

static uint32_t
insert(struct spirv_builder *b, uint32_t composite, uint32_t index, uint32_t value)
{
   return SPIRV_OP(b, CompositeInsert, spirv_def(b->module, composite)->type, value, composite,
                   index);
}

/* A vector may be made of shorter ones. The translator would build the rest in memory. */
static uint32_t
construct(struct spirv_builder *b, const struct spirv_instr *instr)
{
   uint32_t result = undefined(b, instr->type), index = 0;

   for (unsigned i = 0; i < instr->num_args; i++) {
      const uint32_t part = instr->args[i], type = spirv_def(b->module, part)->type;

      if (is_vector(b, instr->type) && is_vector(b, type)) {
         for (unsigned lane = 0; lane < spirv_lanes(b->module, type); lane++)
            result = insert(b, result, index++, extract(b, part, lane));
      } else {
         result = insert(b, result, index++, part);
      }
   }
   return result;
}

static uint32_t
extract_by_steps(struct spirv_builder *b, uint32_t composite, const uint32_t *path, unsigned length)
{
   for (unsigned i = 0; i < length; i++)
      composite = extract(b, composite, path[i]);
   return composite;
}

static uint32_t
insert_by_steps(struct spirv_builder *b, uint32_t composite, const uint32_t *path, unsigned length,
                uint32_t value)
{
   if (length > 1)
      value = insert_by_steps(b, extract(b, composite, path[0]), path + 1, length - 1, value);
   return insert(b, composite, path[0], value);
}

/* Two types with the same members differ in memory only if one has a packed struct. */
static bool
same_layout(const struct spirv_module *module, uint32_t type, uint32_t other)
{
   const struct spirv_instr *def = spirv_def(module, type);
   const unsigned count = type == other ? 0 : def->opcode == SpvOpTypeArray ? 1 : def->num_args;

   for (unsigned i = 0; i < count; i++) {
      if (!same_layout(module, def->args[i], spirv_member_type(module, other, i)))
         return false;
   }
   return !spirv_decoration(module, type, SpvDecorationCPacked) ==
          !spirv_decoration(module, other, SpvDecorationCPacked);
}

/* The translator always copies the bytes, and through a new variable in each turn of a loop. */
static uint32_t
copy_logically(struct spirv_builder *b, uint32_t value, uint32_t type)
{
   const uint32_t own_type = spirv_def(b->module, value)->type;
   if (own_type == type)
      return value;

   if (same_layout(b->module, own_type, type)) {
      const uint32_t variable = spirv_add_variable(b, own_type);
      const uint32_t pointer = SPIRV_TYPE(b, Pointer, SpvStorageClassFunction, type);

      SPIRV_OP(b, Store, 0, variable, value);
      return SPIRV_OP(b, Load, type, SPIRV_OP(b, Bitcast, pointer, variable));
   }

   uint32_t result = undefined(b, type);
   for (uint64_t i = 0; i < spirv_num_members(b->module, type); i++) {
      const uint32_t member = spirv_member_type(b->module, type, i);
      result = insert(b, result, i, copy_logically(b, extract(b, value, i), member));
   }
   return result;
}

/* Returns the argument at which an access chain's path into its type begins, or 0. */
static unsigned
path_start(const struct spirv_instr *instr)
{
   switch (instr->operation) {
   case SpvOpAccessChain:
   case SpvOpInBoundsAccessChain:
      return 1;
   case SpvOpPtrAccessChain:
   case SpvOpInBoundsPtrAccessChain:
      return 2;
   default:
      return 0;
   }
}

/* Returns the type in which the last index of a chain picks an element. LLVM wants 32 bits for the
 * number of a struct's member, so those in `args` are given that many.
 */
static uint32_t
follow_path(struct spirv_builder *b, const struct spirv_instr *chain, uint32_t *args)
{
   uint32_t outer = 0, type = spirv_type_of(b->module, chain->args[0])->args[1];

   for (unsigned i = path_start(chain); i < chain->num_args; i++) {
      const uint64_t index = spirv_int_value(b->module, chain->args[i]);

      if (spirv_def(b->module, type)->opcode == SpvOpTypeStruct)
         args[i] = spirv_imm32(b, index);
      outer = type;
      type = spirv_member_type(b->module, type, index);
   }
   return outer;
}

static bool
has_path(const struct spirv_builder *b, const struct spirv_instr *instr)
{
   return path_start(instr) && instr->num_args > path_start(instr) &&
          spirv_type_of(b->module, instr->args[0])->opcode == SpvOpTypePointer;
}

/* LLVM keeps a vector of booleans as bits, which have no addresses. */
static bool
access_boolean(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const struct spirv_instr *chain = spirv_def(b->module, instr->args[0]);
   if (!has_path(b, chain))
      return false;

   const struct spirv_instr *pointer = spirv_def(b->module, chain->type);
   if (spirv_def(b->module, pointer->args[1])->opcode != SpvOpTypeBool)
      return false;

   uint32_t *args = spirv_copy_args(b, chain);
   const uint32_t type = follow_path(b, chain, args), lane = args[chain->num_args - 1];
   if (!is_vector(b, type))
      return false;

   const uint32_t address =
      spirv_add(b, chain->operation, SPIRV_TYPE(b, Pointer, pointer->args[0], type), args,
                chain->num_args - 1);
   const uint32_t vector = SPIRV_OP(b, Load, type, address);

   if (instr->opcode == SpvOpLoad)
      return spirv_replace(b, instr, SPIRV_OP(b, VectorExtractDynamic, instr->type, vector, lane));
   SPIRV_OP(b, Store, 0, address,
            SPIRV_OP(b, VectorInsertDynamic, type, vector, instr->args[1], lane));
   return true;
}

bool
spirv_rewrite_composites(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const uint32_t *args = instr->args;
   const unsigned count = instr->num_args;

   if (has_path(b, instr)) {
      uint32_t *changed = spirv_copy_args(b, instr);

      follow_path(b, instr, changed);
      return spirv_change(b, instr, instr->operation, changed, count);
   }

   switch (instr->opcode) {
   case SpvOpCompositeConstruct:
      return spirv_replace(b, instr, construct(b, instr));
   case SpvOpCompositeExtract:
      return count > 2 &&
             spirv_replace(b, instr, extract_by_steps(b, args[0], args + 1, count - 1));
   case SpvOpCompositeInsert:
      return count > 3 &&
             spirv_replace(b, instr, insert_by_steps(b, args[1], args + 2, count - 2, args[0]));
   case SpvOpCopyLogical:
      return spirv_replace(b, instr, copy_logically(b, args[0], instr->type));
   case SpvOpLoad:
   case SpvOpStore:
      return access_boolean(b, instr);
   default:
      return false;
   }
}
