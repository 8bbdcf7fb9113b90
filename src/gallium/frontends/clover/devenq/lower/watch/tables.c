/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Fills the tables that describe a watched program. */

#include <llvm-c/DebugInfo.h>

#include "glue.h"
#include "watch.h"

static unsigned
add_record(struct devenq_lowering *l, enum devenq_table table, const void *record, size_t size_B)
{
   struct util_dynarray *records = &l->program->notes.tables[table];

   memcpy(util_dynarray_grow_bytes(records, 1, size_B), record, size_B);
   return records->size / size_B - 1;
}

#define ADD(l, table, record) add_record(l, table, &(record), sizeof(record))

unsigned
devenq_add_string(struct devenq_lowering *l, const char *text, size_t length)
{
   struct util_dynarray *strings = &l->program->notes.tables[DEVENQ_STRINGS];
   char *copy = util_dynarray_grow(strings, char, length + 1);

   memcpy(copy, length ? text : "", length);
   copy[length] = '\0';
   return copy - (char *)strings->data;
}

unsigned
devenq_add_site(struct devenq_lowering *l, struct devenq_site site)
{
   return ADD(l, DEVENQ_SITES, site);
}

unsigned
devenq_add_variable(struct devenq_lowering *l, LLVMValueRef value, enum devenq_variable_kind kind,
                    unsigned size_B, unsigned position)
{
   const char *name = value ? devenq_name(value) : "";

   /* Clang calls a variable v of a function f "f.v". LLVM adds suffixes that start with a dot. */
   const char *dot = strchr(name, '.');
   if (dot && LLVMIsAGlobalVariable(value) && (dot[1] < '0' || dot[1] > '9'))
      name = dot + 1;

   const struct devenq_variable variable = {
      .kind = kind,
      .name = devenq_add_string(l, name, strcspn(name, ".")),
      .size_B = size_B,
      .position = position,
   };
   return ADD(l, DEVENQ_VARIABLES, variable);
}

unsigned
devenq_alloca_size(struct devenq_lowering *l, LLVMValueRef alloca)
{
   return LLVMABISizeOfType(l->layout, LLVMGetAllocatedType(alloca)) *
          devenq_imm_operand(alloca, 0);
}

static unsigned
remember(struct devenq_lowering *l, LLVMMetadataRef node, unsigned index)
{
   _mesa_hash_table_insert(l->noted_metadata, node, (void *)(uintptr_t)index);
   return index;
}

static unsigned
file_of(struct devenq_lowering *l, LLVMMetadataRef scope)
{
   LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
   const struct hash_entry *known = file ? _mesa_hash_table_search(l->noted_metadata, file) : NULL;
   if (!file || known)
      return known ? (uintptr_t)known->data : 0;

   unsigned name_length, text_length;
   const char *name = LLVMDIFileGetFilename(file, &name_length);
   const char *text = LLVMDIFileGetSource(file, &text_length);
   const unsigned skipped = name_length > 2 && !strncmp(name, "./", 2) ? 2 : 0;
   struct devenq_source_file record;

   record.name = devenq_add_string(l, name + skipped, name_length - skipped);
   record.text = devenq_add_string(l, text, text_length);
   return remember(l, file, ADD(l, DEVENQ_FILES, record));
}

static unsigned
place_at(struct devenq_lowering *l, LLVMMetadataRef location)
{
   /* The library has no lines, and nor has the call by which a kernel reaches its code. */
   while (location && !LLVMDILocationGetLine(location))
      location = LLVMDILocationGetInlinedAt(location);
   if (!location)
      return 0;

   const struct hash_entry *known = _mesa_hash_table_search(l->noted_metadata, location);
   if (known)
      return (uintptr_t)known->data;

   struct devenq_source_place place = {.line = LLVMDILocationGetLine(location)};
   place.file = file_of(l, LLVMDILocationGetScope(location));
   place.caller = place_at(l, LLVMDILocationGetInlinedAt(location));
   return remember(l, location, ADD(l, DEVENQ_PLACES, place));
}

static unsigned
place_of_function(struct devenq_lowering *l, LLVMValueRef function)
{
   LLVMMetadataRef info = LLVMGetSubprogram(function);

   return info ? place_at(l, LLVMDIBuilderCreateDebugLocation(
                                l->context, LLVMDISubprogramGetLine(info), 0, info, NULL))
               : 0;
}

/* An instruction that LLVM has merged from two lines has none, but its neighbours are near. */
#define MAX_DISTANCE 16

unsigned
devenq_place_of(struct devenq_lowering *l, LLVMValueRef instr)
{
   LLVMValueRef near = instr;

   for (unsigned i = 0; near && i < MAX_DISTANCE; i++, near = LLVMGetPreviousInstruction(near)) {
      if (LLVMGetDebugLocLine(near))
         return place_at(l, LLVMInstructionGetDebugLoc(near));
   }
   return place_at(l, LLVMInstructionGetDebugLoc(instr))
             ?: place_of_function(l, devenq_function_of(instr));
}

unsigned
devenq_routine_of_block(struct devenq_lowering *l, unsigned number)
{
   return util_dynarray_num_elements(&l->kernels, struct devenq_body) + number;
}

/* A block's first parameter is its literal, which is no argument. */
static void
add_routine(struct devenq_lowering *l, LLVMValueRef function, const char *name,
            unsigned first_param)
{
   size_t length;
   const char *debug_name = devenq_debug_name(function, &length);
   struct devenq_routine routine = {
      .first_arg = devenq_num_variables(&l->program->notes),
      .num_args = LLVMCountParams(function) - first_param,
   };

   routine.name = devenq_add_string(l, name, strlen(name));
   routine.debug_name = devenq_add_string(l, debug_name, length);
   routine.place = place_of_function(l, function);
   for (unsigned i = 0; i < routine.num_args; i++)
      devenq_add_variable(l, LLVMGetParam(function, first_param + i), DEVENQ_ARGUMENT, 0, i);
   ADD(l, DEVENQ_ROUTINES, routine);
}

void
devenq_begin_notes(struct devenq_lowering *l)
{
   if (!l->options->watch)
      return;

   l->noted_metadata = _mesa_pointer_hash_table_create(l->mem_ctx);
   for (unsigned i = 0; i < DEVENQ_NUM_TABLES; i++)
      util_dynarray_init(&l->program->notes.tables[i], l->program);

   devenq_add_string(l, "", 0);
   ADD(l, DEVENQ_FILES, (struct devenq_source_file){0});
   ADD(l, DEVENQ_PLACES, (struct devenq_source_place){0});
   ADD(l, DEVENQ_SITES, (struct devenq_site){0});
   for (unsigned i = 0; i <= DEVENQ_OWN_MEMORY; i++)
      ADD(l, DEVENQ_VARIABLES, (struct devenq_variable){0});

   util_dynarray_foreach (&l->kernels, struct devenq_body, kernel)
      add_routine(l, kernel->function, kernel->name, 0);

   ADD(l, DEVENQ_ROUTINES, (struct devenq_routine){0});
   const struct devenq_block *described = l->program->blocks;
   util_dynarray_foreach (&l->blocks, struct devenq_body, block) {
      const char *name = (++described)->function;
      const bool has_prefix = devenq_has_prefix(name, DEVENQ_KERNEL_CODE_PREFIX);

      add_routine(l, block->function, name + (has_prefix ? strlen(DEVENQ_KERNEL_CODE_PREFIX) : 0),
                  1);
   }
}

unsigned
devenq_note_program_variable(struct devenq_lowering *l, LLVMValueRef variable, unsigned offset)
{
   return devenq_add_variable(
      l, variable,
      LLVMIsGlobalConstant(variable) ? DEVENQ_CONSTANT_VARIABLE : DEVENQ_PROGRAM_VARIABLE,
      LLVMABISizeOfType(l->layout, LLVMGlobalGetValueType(variable)), offset);
}
