/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The driver uploads a copy of the code for each kernel, and refuses writable
 * sections. So the variables that a program's kernels must share move to one
 * buffer, whose address is a hidden argument, and their initialisers become its
 * first contents.
 *
 * Constant data stays with the code unless it holds an address, which would
 * need relocating, or its own address could reach another kernel.
 */

#include "util/hash_table.h"
#include "util/set.h"
#include "util/u_math.h"

#include "lowering.h"

struct globals {
   struct devenq_lowering *l;
   struct hash_table *offsets; /* of the variables that move */
   struct hash_table *numbers; /* that the notes of a checked program give them */
   struct util_dynarray relocs;
   const char *name; /* of the variable that is being written */
};

static bool
is_variable(LLVMValueRef value)
{
   return LLVMIsAGlobalVariable(value) && !LLVMIsDeclaration(value) &&
          devenq_space_of(value) != DEVENQ_AS_LOCAL;
}

/* The calls that are left are of built-ins, and those keep no pointer. */
static bool
escapes(LLVMValueRef pointer, struct set *seen)
{
   bool was_seen;
   _mesa_set_search_or_add(seen, pointer, &was_seen);
   if (was_seen)
      return false;

   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (LLVMIsALoadInst(user) || LLVMIsACallInst(user) || LLVMIsAICmpInst(user))
         continue;
      if (LLVMIsAGlobalVariable(user) || LLVMGetTypeKind(LLVMTypeOf(user)) != LLVMPointerTypeKind ||
          escapes(user, seen))
         return true;
   }
   return false;
}

static bool
must_move(struct devenq_lowering *l, LLVMValueRef variable)
{
   /* The checker knows only the addresses of those that move. */
   if (!LLVMIsGlobalConstant(variable) || devenq_holds_address(LLVMGetInitializer(variable)) ||
       devenq_is_checked(l))
      return true;

   struct set *seen = _mesa_pointer_set_create(l->mem_ctx);
   const bool result = escapes(variable, seen);
   ralloc_free(seen);
   return result;
}

static void
place(struct globals *g, LLVMValueRef variable)
{
   struct devenq_lowering *l = g->l;
   const uint64_t size_B = LLVMABISizeOfType(l->layout, LLVMGlobalGetValueType(variable));
   const unsigned alignment = LLVMPreferredAlignmentOfGlobal(l->layout, variable);
   const uint64_t offset = align64(l->program->globals.size_B, alignment);

   if (alignment > DEVENQ_GLOBALS_ALIGN) {
      devenq_error(l, NULL, "variable '%s' is aligned to %u bytes, and the limit is %u",
                   devenq_name(variable), alignment, DEVENQ_GLOBALS_ALIGN);
   } else if (offset + size_B > DEVENQ_MAX_GLOBALS_B) {
      devenq_error(l, NULL, "with '%s', the program's variables exceed the limit of %u bytes",
                   devenq_name(variable), DEVENQ_MAX_GLOBALS_B);
   } else {
      _mesa_hash_table_insert(g->offsets, variable, (void *)(uintptr_t)offset);
      l->program->globals.size_B = offset + MAX2(size_B, 1);
      if (devenq_is_checked(l))
         _mesa_hash_table_insert(g->numbers, variable,
                                 devenq_imm(l, devenq_note_program_variable(l, variable, offset)));
   }
}

static void
place_all(struct globals *g, bool zeroed)
{
   devenq_foreach_global (variable, g->l->module) {
      if (!g->l->log[0] && is_variable(variable) &&
          (bool)LLVMIsNull(LLVMGetInitializer(variable)) == zeroed && must_move(g->l, variable))
         place(g, variable);
   }
}

static void
write_scalar(struct devenq_lowering *l, LLVMValueRef value, uint32_t offset, void *data)
{
   struct globals *g = data;
   const unsigned size_B = LLVMStoreSizeOfType(l->layout, LLVMTypeOf(value));

   if (LLVMIsAConstantFP(value))
      value = LLVMConstBitCast(value, LLVMIntTypeInContext(l->context, 8 * size_B));

   struct devenq_address address;
   if (size_B > 8 || !devenq_evaluate(l, value, &address)) {
      devenq_error(l, NULL, "cannot work out the initialiser of '%s'", g->name);
      return;
   }

   /* A block literal names its function, but every call of a block is direct. */
   if (address.base && !LLVMIsAFunction(address.base)) {
      struct hash_entry *target = _mesa_hash_table_search(g->offsets, address.base);
      if (!target) {
         devenq_error(l, NULL, "undefined variable '%s'", devenq_name(address.base));
         return;
      }
      address.offset += (uintptr_t)target->data;
      util_dynarray_append(&g->relocs, uint32_t, offset);
   }

   const uint64_t bits = util_cpu_to_le64(address.offset);
   memcpy(l->program->globals.data + offset, &bits, size_B);
}

static LLVMValueRef
build_address(struct devenq_lowering *l, LLVMValueRef constant, void *data)
{
   struct globals *g = data;
   struct hash_entry *entry = _mesa_hash_table_search(g->offsets, constant);
   if (!entry)
      return NULL;

   LLVMValueRef buffer =
      devenq_build_call(l, "__devenq_globals", devenq_pointer_type(l, DEVENQ_AS_GLOBAL), NULL, 0);
   LLVMValueRef offset = devenq_imm(l, (uintptr_t)entry->data);
   LLVMValueRef address = LLVMBuildInBoundsGEP2(l->builder, l->i8, buffer, &offset, 1, "");

   if (devenq_is_checked(l)) {
      LLVMValueRef args[] = {address, _mesa_hash_table_search(g->numbers, constant)->data};
      address =
         devenq_build_call(l, DEVENQ_MARK_VARIABLE, LLVMTypeOf(address), args, ARRAY_SIZE(args));
   }
   return LLVMBuildPointerCast(l->builder, address, LLVMTypeOf(constant), "");
}

void
devenq_lower_globals(struct devenq_lowering *l)
{
   struct devenq_globals *result = &l->program->globals;
   struct globals g = {
      .l = l,
      .offsets = _mesa_pointer_hash_table_create(l->mem_ctx),
      .numbers = _mesa_pointer_hash_table_create(l->mem_ctx),
   };
   util_dynarray_init(&g.relocs, l->program);

   /* The zeroed variables come last, so that a binary need not hold them. */
   place_all(&g, false);
   result->data_B = result->size_B;
   place_all(&g, true);
   if (l->log[0] || !result->size_B)
      return;

   result->data = rzalloc_size(l->program, result->data_B);
   if (!result->data) {
      devenq_error(l, NULL, "out of memory for the program's variables");
      return;
   }

   devenq_foreach_global (variable, l->module) {
      struct hash_entry *entry = _mesa_hash_table_search(g.offsets, variable);
      g.name = devenq_name(variable);
      if (entry) {
         devenq_visit_scalars(l, LLVMGetInitializer(variable), (uintptr_t)entry->data, write_scalar,
                              &g);
      }
   }
   result->relocs = g.relocs.data;
   result->num_relocs = util_dynarray_num_elements(&g.relocs, uint32_t);

   devenq_foreach_function (function, l->module)
      devenq_rewrite_constants(l, function, build_address, &g);
   devenq_run_llvm(l, "globaldce");
}
