/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The translator reads device enqueue only in the form that it makes of clang's code, which is not
 * the specification's:
 *
 *                   in the specification          from clang
 *    a range        a value                       the address of a variable
 *    the function   any function                  an entry point that takes a generic pointer
 *    its parameter  any pointer, and a size       the address of a variable of that size
 *    local sizes    numbers                       pointers into one array
 *
 * This brings the first to the second, and answers the two queries that OpenCL C lacks.
 */

#include "util/hash_table.h"
#include "util/ralloc.h"

#include "passes.h"

/* A module names the tool that wrote it by a number from Khronos's registry. */
#define SPIRV_TRANSLATOR 6

/* The arguments that describe a block, from the first. */
enum {
   INVOKE,
   PARAM,
   PARAM_SIZE,
   PARAM_ALIGN,
   LOCAL_SIZES,
};

/* The translator has the built-in write straight to where the first store of its result would. So
 * that must be a variable's, and come at once.
 */
static bool
build_range(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const uint32_t variable = spirv_add_variable(b, instr->type);

   SPIRV_OP(b, Store, 0, variable,
            spirv_add(b, SpvOpBuildNDRange, instr->type, instr->args, instr->num_args));
   _mesa_hash_table_u64_insert(b->function_memo, instr->id, (void *)(uintptr_t)variable);
   return spirv_replace(b, instr, SPIRV_OP(b, Load, instr->type, variable));
}

static bool
is_stored_at_once(const struct spirv_builder *b, const struct spirv_instr *range)
{
   const struct spirv_instr *next = range;

   do
      next = list_entry(next->link.next, struct spirv_instr, link);
   while (next->opcode == SpvOpLine || next->opcode == SpvOpNoLine);

   if (next->opcode != SpvOpStore || next->args[1] != range->id)
      return false;

   const struct spirv_instr *target = spirv_def(b->module, next->args[0]);
   return target->opcode == SpvOpVariable && target->args[0] == SpvStorageClassFunction &&
          spirv_id(b->module, range->id)->num_uses == 1;
}

/* The lowering can read a range's size only from the variable that the built-in writes. */
static uint32_t
address_of_range(struct spirv_builder *b, uint32_t range)
{
   const struct spirv_instr *type = spirv_type_of(b->module, range);
   if (type->opcode == SpvOpTypePointer)
      return range;

   uint32_t variable = (uintptr_t)_mesa_hash_table_u64_search(b->function_memo, range);
   if (!variable) {
      variable = spirv_add_variable(b, type->id);
      SPIRV_OP(b, Store, 0, variable, range);
   }
   return variable;
}

static uint32_t
bytes_pointer_type(struct spirv_builder *b, SpvStorageClass storage)
{
   return SPIRV_TYPE(b, Pointer, storage, spirv_int_type(b, 8, 1));
}

static bool
is_variable_or_null(const struct spirv_module *module, uint32_t pointer)
{
   const struct spirv_instr *def = spirv_def(module, pointer);

   while (def->operation == SpvOpBitcast || def->operation == SpvOpPtrCastToGeneric)
      def = spirv_def(module, def->args[0]);
   return def->opcode == SpvOpVariable || def->opcode == SpvOpConstantNull;
}

/* lower/adapt_spirv.c knows clang's blocks by their names, and that their literals have a header.
 */
static bool
is_from_clang(const struct spirv_module *module, const uint32_t *block)
{
   const char *name = spirv_linkage_name(module, block[INVOKE]);

   return name && strstr(name, "block_invoke") && module->generator >> 16 == SPIRV_TRANSLATOR &&
          is_variable_or_null(module, block[PARAM]);
}

/* The lowering takes a block's size from its first use, so there is an entry point for each size.
 */
static uint32_t
entry_point_for(struct spirv_builder *b, const struct spirv_instr *function, uint32_t size)
{
   const uint64_t key = (uint64_t)function->id << 32 | size;
   uint32_t entry = (uintptr_t)_mesa_hash_table_u64_search(b->memo, key);
   if (entry)
      return entry;

   const struct spirv_instr *type = spirv_def(b->module, function->args[1]);
   uint32_t *args = spirv_copy_args(b, type);

   args[1] = bytes_pointer_type(b, SpvStorageClassGeneric);
   entry = spirv_begin_function(b, args, type->num_args - 1);
   args[0] = function->id;

   const SpvStorageClass storage = spirv_def(b->module, type->args[1])->args[0];
   if (storage != SpvStorageClassGeneric)
      args[1] = SPIRV_OP(b, GenericCastToPtr, bytes_pointer_type(b, storage), args[1]);
   if (spirv_def(b->module, args[1])->type != type->args[1])
      args[1] = SPIRV_OP(b, Bitcast, type->args[1], args[1]);

   spirv_add(b, SpvOpFunctionCall, function->type, args, type->num_args);
   spirv_add(b, SpvOpReturn, 0, NULL, 0);
   spirv_end_function(b, SPIRV_BODY);

   /* A trace shows this name, up to where clang would say that it is a block's. */
   const char *name = spirv_id(b->module, function->id)->name;
   const char *end = name ? strstr(name, "block_invoke") : NULL;
   spirv_add_entry_point(b, entry,
                         ralloc_asprintf(b->module, "%.*s.%u", end ? (int)(end - name) : 1000,
                                         name ? name : "block", entry));
   _mesa_hash_table_u64_insert(b->memo, key, (void *)(uintptr_t)entry);
   return entry;
}

static bool
is_block(const struct spirv_module *module, const uint32_t *block)
{
   const struct spirv_instr *function = spirv_def(module, block[INVOKE]);
   if (function->opcode != SpvOpFunction)
      return false;

   const struct spirv_instr *type = spirv_def(module, function->args[1]);
   for (unsigned i = 1; i < type->num_args; i++) {
      const struct spirv_instr *param = spirv_def(module, type->args[i]);

      if (param->opcode != SpvOpTypePointer ||
          (i > 1 && param->args[0] != SpvStorageClassWorkgroup))
         return false;
   }
   return type->num_args > 1 && spirv_def(module, function->type)->opcode == SpvOpTypeVoid &&
          spirv_type_of(module, block[PARAM])->opcode == SpvOpTypePointer;
}

/* A query does not read the parameter, which may then be null. */
static void
rewrite_block(struct spirv_builder *b, uint32_t *block, bool is_read)
{
   if (!is_block(b->module, block)) {
      spirv_refuse(b,
                   "enqueues a function that takes other than a pointer and then local pointers, "
                   "or that has a result");
      return;
   }
   if (is_from_clang(b->module, block))
      return;

   const uint32_t generic = bytes_pointer_type(b, SpvStorageClassGeneric);
   const uint64_t size_B = spirv_int_value(b->module, block[PARAM_SIZE]);
   const bool is_fixed = size_B != SPIRV_UNKNOWN;

   /* If the size is not known until the kernel runs, the lowering takes the whole variable. */
   block[INVOKE] = entry_point_for(b, spirv_def(b->module, block[INVOKE]),
                                   is_fixed ? block[PARAM_SIZE] : block[PARAM]);
   if (!is_fixed) {
      block[PARAM] = spirv_to_generic(b, block[PARAM]);
   } else if (!size_B) {
      block[PARAM] = spirv_null(b, generic);
   } else {
      const uint32_t variable =
         spirv_add_variable(b, SPIRV_TYPE(b, Array, spirv_int_type(b, 8, 1), block[PARAM_SIZE]));
      const uint32_t copy =
         SPIRV_OP(b, Bitcast, bytes_pointer_type(b, SpvStorageClassFunction), variable);

      if (is_read)
         SPIRV_OP(b, CopyMemorySized, 0, copy, block[PARAM], block[PARAM_SIZE]);
      block[PARAM] = spirv_to_generic(b, copy);
   }
}

static void
gather_local_sizes(struct spirv_builder *b, uint32_t *sizes, unsigned count)
{
   if (!count || spirv_type_of(b->module, sizes[0])->opcode != SpvOpTypeInt)
      return;

   const uint32_t size_type = spirv_int_type(b, 64, 1);
   const uint32_t pointer_type = SPIRV_TYPE(b, Pointer, SpvStorageClassFunction, size_type);
   const uint32_t array =
      spirv_add_variable(b, SPIRV_TYPE(b, Array, size_type, spirv_imm32(b, count)));

   for (unsigned i = 0; i < count; i++) {
      const uint32_t size = spirv_resize(b, sizes[i], 64);

      sizes[i] = SPIRV_OP(b, InBoundsAccessChain, pointer_type, array, spirv_imm32(b, i));
      SPIRV_OP(b, Store, 0, sizes[i], size);
   }
}

static bool
rewrite_enqueue(struct spirv_builder *b, const struct spirv_instr *instr)
{
   enum {
      RANGE = 2,
      WAIT_LIST = 4,
      EVENT,
      BLOCK
   };
   uint32_t *args = spirv_copy_args(b, instr);

   args[RANGE] = address_of_range(b, args[RANGE]);
   args[WAIT_LIST] = spirv_to_generic(b, args[WAIT_LIST]);
   args[EVENT] = spirv_to_generic(b, args[EVENT]);
   rewrite_block(b, args + BLOCK, true);
   gather_local_sizes(b, args + BLOCK + LOCAL_SIZES, instr->num_args - BLOCK - LOCAL_SIZES);
   return spirv_change(b, instr, instr->opcode, args, instr->num_args);
}

/* A block's preferred multiple is the size of its sub-groups. As on the host, the local size for
 * more sub-groups than fit is 0.
 */
static uint32_t
count_sub_groups(struct spirv_builder *b, uint32_t type, const uint32_t *block, uint32_t wanted)
{
   const uint32_t size = spirv_add(b, SpvOpGetKernelWorkGroupSize, type, block, LOCAL_SIZES);
   const uint32_t lanes =
      spirv_add(b, SpvOpGetKernelPreferredWorkGroupSizeMultiple, type, block, LOCAL_SIZES);
   const uint32_t most = SPIRV_OP(b, UDiv, type, size, lanes);
   if (!wanted)
      return most;

   const uint32_t fits = SPIRV_OP(b, ULessThanEqual, spirv_bool_type(b, 1), wanted, most);
   return SPIRV_OP(b, Select, type, fits, SPIRV_OP(b, IMul, type, wanted, lanes),
                   spirv_null(b, type));
}

static bool
rewrite_query(struct spirv_builder *b, const struct spirv_instr *instr)
{
   uint32_t *args = spirv_copy_args(b, instr), *block = args + instr->num_args - LOCAL_SIZES;

   rewrite_block(b, block, false);
   if (instr->opcode == SpvOpGetKernelMaxNumSubgroups)
      return spirv_replace(b, instr, count_sub_groups(b, instr->type, block, 0));
   if (instr->opcode == SpvOpGetKernelLocalSizeForSubgroupCount)
      return spirv_replace(b, instr, count_sub_groups(b, instr->type, block, args[0]));

   if (block != args)
      args[0] = address_of_range(b, args[0]);
   return spirv_change(b, instr, instr->opcode, args, instr->num_args);
}

bool
spirv_rewrite_enqueues(struct spirv_builder *b, const struct spirv_instr *instr)
{
   switch (instr->opcode) {
   case SpvOpBuildNDRange:
      return !is_stored_at_once(b, instr) && build_range(b, instr);
   case SpvOpEnqueueKernel:
      return rewrite_enqueue(b, instr);
   case SpvOpGetKernelLocalSizeForSubgroupCount:
   case SpvOpGetKernelMaxNumSubgroups:
   case SpvOpGetKernelNDrangeMaxSubGroupSize:
   case SpvOpGetKernelNDrangeSubGroupCount:
   case SpvOpGetKernelPreferredWorkGroupSizeMultiple:
   case SpvOpGetKernelWorkGroupSize:
      return rewrite_query(b, instr);
   default:
      return false;
   }
}
