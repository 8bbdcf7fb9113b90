/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A program on one device: its machine code, its variables, and how long its kernels take. */

#include "code.h"

#include "util/ralloc.h"
#include "util/u_inlines.h"

#include "watcher.h"

static bool
upload_machine_code(struct devenq_code *code)
{
   const struct devenq_program *program = code->program;

   code->native = code->dev->driver->create_program(code->dev->screen, code->elf, code->elf_B,
                                                    program->blocks, program->num_blocks);
   if (code->native) {
      code->watched =
         devenq_watch_code(code->dev, code->native,
                           (struct devenq_watched_upload){
                              .program = program, .elf = code->elf, .elf_B = code->elf_B});
   }
   return code->native;
}

static bool
uses_globals(const struct devenq_program *program)
{
   for (unsigned i = 0; i < program->num_kernels; i++) {
      if (program->kernels[i].hidden & BITFIELD_BIT(DEVENQ_HIDDEN_GLOBALS))
         return true;
   }
   return false;
}

static bool
upload_globals(struct devenq_code *code)
{
   const struct devenq_globals *globals = &code->program->globals;
   struct devenq_device *dev = code->dev;
   const unsigned data_B = globals->data_B;

   /* A buffer of whole pages starts at a page. */
   const unsigned size_B = align(MAX2(globals->size_B, 1), DEVENQ_GLOBALS_ALIGN);

   /* Zeros up to the end of a page spare most programs a fill on the GPU. */
   const unsigned written_B = align(MAX2(data_B, 1), DEVENQ_GLOBALS_ALIGN);

   if (!code->globals)
      code->globals = pipe_buffer_create(dev->screen, PIPE_BIND_GLOBAL, PIPE_USAGE_DEFAULT, size_B);
   uint8_t *data = code->globals ? rzalloc_size(code, written_B) : NULL;
   if (!data)
      return false;

   if (data_B)
      memcpy(data, globals->data, data_B);

   for (unsigned i = 0; i < globals->num_relocs; i++) {
      uint64_t pointer;

      memcpy(&pointer, &data[globals->relocs[i]], sizeof(pointer));
      pointer += dev->driver->get_address(code->globals);
      memcpy(&data[globals->relocs[i]], &pointer, sizeof(pointer));
   }

   const bool ok = devenq_device_write(dev, code->globals, 0, written_B, data) &&
                   (written_B == size_B ||
                    devenq_device_zero(dev, code->globals, written_B, size_B - written_B));
   ralloc_free(data);
   return ok;
}

bool
devenq_code_upload(struct devenq_code *code)
{
   simple_mtx_lock(&code->lock);
   if (code->elf && (code->native || upload_machine_code(code)) &&
       (!uses_globals(code->program) || upload_globals(code))) {
      ralloc_free(code->elf);
      code->elf = NULL;
   }

   const bool is_uploaded = !code->elf;
   simple_mtx_unlock(&code->lock);
   return is_uploaded;
}

cl_int
devenq_code_create(struct devenq_device *dev, struct devenq_program *program, const void *elf,
                   size_t elf_B, struct devenq_code **result)
{
   struct devenq_code *code = rzalloc(NULL, struct devenq_code);
   if (!code)
      return CL_OUT_OF_HOST_MEMORY;

   ralloc_steal(code, program);
   pipe_reference_init(&code->reference, 1);
   simple_mtx_init(&code->lock, mtx_plain);
   code->dev = dev;
   code->program = program;
   code->entries = rzalloc_array(code, struct devenq_entry, program->num_kernels);
   code->elf = ralloc_memdup(code, elf, elf_B);
   code->elf_B = elf_B;

   cl_int status = code->entries && code->elf ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
   for (unsigned i = 0; status == CL_SUCCESS && i < program->num_kernels; i++) {
      struct devenq_entry *entry = &code->entries[i];

      entry->code = code;
      entry->kernel = &program->kernels[i];
      if (!dev->driver->get_kernel_info(dev->screen, elf, elf_B, entry->kernel->code_offset,
                                        &entry->needs))
         status = CL_INVALID_BINARY;
   }

   if (status == CL_SUCCESS)
      *result = code;
   else
      devenq_code_release(code);
   return status;
}

void
devenq_code_release(struct devenq_code *code)
{
   if (!p_atomic_dec_zero(&code->reference.count))
      return;

   devenq_unwatch_code(code->watched);
   if (code->native)
      code->dev->driver->destroy_program(code->native);
   pipe_resource_reference(&code->globals, NULL);
   simple_mtx_destroy(&code->lock);
   ralloc_free(code);
}

const struct devenq_program *
devenq_code_program(const struct devenq_code *code)
{
   return code->program;
}

struct devenq_entry *
devenq_code_find(struct devenq_code *code, const char *name)
{
   for (unsigned i = 0; i < code->program->num_kernels; i++) {
      if (strcmp(code->entries[i].kernel->name, name) == 0)
         return &code->entries[i];
   }
   return NULL;
}

const struct devenq_kernel *
devenq_entry_kernel(const struct devenq_entry *entry)
{
   return entry->kernel;
}

struct devenq_kernel_pace
devenq_entry_pace(struct devenq_entry *entry)
{
   simple_mtx_lock(&entry->code->lock);
   const struct devenq_kernel_pace pace = entry->pace;
   simple_mtx_unlock(&entry->code->lock);

   return pace;
}

void
devenq_entry_learn(struct devenq_entry *entry, const struct devenq_timing *timing)
{
   simple_mtx_lock(&entry->code->lock);
   devenq_pace_learn(&entry->pace, timing);
   simple_mtx_unlock(&entry->code->lock);
}
