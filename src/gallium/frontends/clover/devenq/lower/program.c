/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Saves and loads a devenq_program. The bytes come back from the application,
 * so loading trusts no count and no offset.
 */

#include "program.h"

#include <stddef.h>
#include <string.h>

#include "util/macros.h"
#include "util/ralloc.h"

#include "amd/devlib/abi/bucket.h"

static void
write_array(struct blob *blob, const void *elements, uint32_t count, size_t element_B)
{
   blob_write_uint32(blob, count);
   blob_write_bytes(blob, elements, count * element_B);
}

#define WRITE_ARRAY(blob, array, count) write_array(blob, array, count, sizeof(*(array)))

/* The members of a devenq_arg that come before its strings. */
#define ARG_NUMBERS_B offsetof(struct devenq_arg, name)

static void
write_kernel(struct blob *blob, const struct devenq_kernel *kernel)
{
   blob_write_string(blob, kernel->name);
   blob_write_string(blob, kernel->attributes);
   blob_write_bytes(blob, kernel->required_size, sizeof(kernel->required_size));
   blob_write_uint32(blob, kernel->code_offset);
   blob_write_uint32(blob, kernel->hidden);
   blob_write_uint32(blob, kernel->non_uniform);
   blob_write_uint32(blob, kernel->check);
   blob_write_uint32(blob, kernel->max_instructions);
   blob_write_uint32(blob, kernel->may_wait);

   blob_write_uint32(blob, kernel->num_args);
   for (unsigned i = 0; i < kernel->num_args; i++) {
      blob_write_bytes(blob, &kernel->args[i], ARG_NUMBERS_B);
      blob_write_string(blob, kernel->args[i].name);
      blob_write_string(blob, kernel->args[i].type_name);
   }
}

void
devenq_program_write(struct blob *blob, const struct devenq_program *program)
{
   blob_write_uint32(blob, program->num_kernels);
   for (unsigned i = 0; i < program->num_kernels; i++)
      write_kernel(blob, &program->kernels[i]);

   blob_write_uint32(blob, program->num_blocks);
   for (unsigned i = 0; i < program->num_blocks; i++) {
      blob_write_string(blob, program->blocks[i].function);
      blob_write_uint32(blob, program->blocks[i].line);
      blob_write_uint32(blob, program->blocks[i].code_offset);
      blob_write_uint32(blob, program->blocks[i].traits);
      blob_write_bytes(blob, &program->blocks[i].commands, sizeof(struct devenq_bound));
      blob_write_bytes(blob, &program->blocks[i].events, sizeof(struct devenq_bound));
   }
   blob_write_uint32(blob, program->payload_B);
   blob_write_uint32(blob, program->uses_events);

   blob_write_uint32(blob, program->globals.size_B);
   WRITE_ARRAY(blob, program->globals.data, program->globals.data_B);
   WRITE_ARRAY(blob, program->globals.relocs, program->globals.num_relocs);

   blob_write_uint32(blob, program->num_formats);
   for (unsigned i = 0; i < program->num_formats; i++) {
      WRITE_ARRAY(blob, program->formats[i].arg_sizes, program->formats[i].num_args);
      WRITE_ARRAY(blob, program->formats[i].strings, program->formats[i].string_size);
   }

   for (unsigned i = 0; i < DEVENQ_NUM_TABLES; i++)
      write_array(blob, program->notes.tables[i].data, program->notes.tables[i].size, 1);
}

/* Reads how many elements follow, each of which takes element_B or more. */
static uint32_t
read_count(struct blob_reader *blob, size_t element_B)
{
   uint32_t count = blob_read_uint32(blob);

   blob->overrun |=
      blob->current > blob->end || count > (size_t)(blob->end - blob->current) / element_B;
   return blob->overrun ? 0 : count;
}

static const char *
read_string(void *mem_ctx, struct blob_reader *blob)
{
   /* blob_read_string() asserts that there has been no overrun. */
   return blob->overrun ? NULL : ralloc_strdup(mem_ctx, blob_read_string(blob));
}

static void *
read_array(void *mem_ctx, struct blob_reader *blob, uint32_t *count, size_t element_B)
{
   *count = read_count(blob, element_B);

   void *elements = ralloc_array_size(mem_ctx, element_B, *count);
   blob_copy_bytes(blob, elements, *count * element_B);
   return elements;
}

#define READ_ARRAY(mem_ctx, blob, array, count)                                                    \
   ((array) = read_array(mem_ctx, blob, &(count), sizeof(*(array))))

static void
read_kernel(void *mem_ctx, struct blob_reader *blob, struct devenq_kernel *kernel)
{
   kernel->name = read_string(mem_ctx, blob);
   kernel->attributes = read_string(mem_ctx, blob);
   blob_copy_bytes(blob, kernel->required_size, sizeof(kernel->required_size));
   kernel->code_offset = blob_read_uint32(blob);
   kernel->hidden = blob_read_uint32(blob);
   kernel->non_uniform = blob_read_uint32(blob);
   kernel->check = blob_read_uint32(blob);
   kernel->max_instructions = blob_read_uint32(blob);
   kernel->may_wait = blob_read_uint32(blob);

   kernel->num_args = read_count(blob, ARG_NUMBERS_B);
   kernel->args = rzalloc_array(mem_ctx, struct devenq_arg, kernel->num_args);
   for (unsigned i = 0; i < kernel->num_args; i++) {
      blob_copy_bytes(blob, &kernel->args[i], ARG_NUMBERS_B);
      kernel->args[i].name = read_string(mem_ctx, blob);
      kernel->args[i].type_name = read_string(mem_ctx, blob);
      blob->overrun |= kernel->args[i].passing > DEVENQ_PASS_SAMPLER;
   }
}

static bool
is_valid_bound(struct devenq_bound bound)
{
   return bound.per_item <= DEVENQ_MAX_BOUND && bound.per_row <= DEVENQ_MAX_BOUND &&
          bound.is_open <= 1;
}

static bool
is_consistent(const struct devenq_program *program)
{
   for (unsigned i = 0; i < program->num_blocks; i++) {
      const struct devenq_block *block = &program->blocks[i];
      if (!is_valid_bound(block->commands) || !is_valid_bound(block->events) ||
          block->traits >> DEVENQ_BLOCK_TASK_SHIFT >= program->num_blocks)
         return false;
   }

   const struct devenq_globals *globals = &program->globals;
   if (globals->size_B > DEVENQ_MAX_GLOBALS_B || globals->data_B > globals->size_B)
      return false;

   for (unsigned i = 0; i < globals->num_relocs; i++) {
      if ((uint64_t)globals->relocs[i] + sizeof(uint64_t) > globals->data_B)
         return false;
   }

   for (unsigned i = 0; i < program->num_formats; i++) {
      const u_printf_info *format = &program->formats[i];
      if (!format->string_size || format->strings[format->string_size - 1])
         return false;
   }
   return true;
}

struct devenq_program *
devenq_program_read(void *mem_ctx, struct blob_reader *blob)
{
   struct devenq_program *program = rzalloc(mem_ctx, struct devenq_program);

   program->num_kernels = read_count(blob, sizeof(uint32_t));
   program->kernels = rzalloc_array(program, struct devenq_kernel, program->num_kernels);
   for (unsigned i = 0; i < program->num_kernels; i++)
      read_kernel(program, blob, &program->kernels[i]);

   program->num_blocks = read_count(blob, sizeof(uint32_t));
   program->blocks = rzalloc_array(program, struct devenq_block, program->num_blocks);
   for (unsigned i = 0; i < program->num_blocks; i++) {
      program->blocks[i].function = read_string(program, blob);
      program->blocks[i].line = blob_read_uint32(blob);
      program->blocks[i].code_offset = blob_read_uint32(blob);
      program->blocks[i].traits = blob_read_uint32(blob);
      blob_copy_bytes(blob, &program->blocks[i].commands, sizeof(struct devenq_bound));
      blob_copy_bytes(blob, &program->blocks[i].events, sizeof(struct devenq_bound));
   }
   program->payload_B = blob_read_uint32(blob);
   program->uses_events = blob_read_uint32(blob);

   program->globals.size_B = blob_read_uint32(blob);
   READ_ARRAY(program, blob, program->globals.data, program->globals.data_B);
   READ_ARRAY(program, blob, program->globals.relocs, program->globals.num_relocs);

   program->num_formats = read_count(blob, sizeof(uint32_t));
   program->formats = rzalloc_array(program, u_printf_info, program->num_formats);
   for (unsigned i = 0; i < program->num_formats; i++) {
      u_printf_info *format = &program->formats[i];
      READ_ARRAY(program, blob, format->arg_sizes, format->num_args);
      READ_ARRAY(program, blob, format->strings, format->string_size);
   }

   for (unsigned i = 0; i < DEVENQ_NUM_TABLES; i++)
      program->notes.tables[i].data = read_array(program, blob, &program->notes.tables[i].size, 1);

   if (blob->overrun || !is_consistent(program)) {
      ralloc_free(program);
      return NULL;
   }
   return program;
}
