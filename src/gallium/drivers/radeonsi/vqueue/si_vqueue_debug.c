/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A program that has source lines keeps its ELF file in a buffer of every submission that runs it.
 * Whoever looks at a faulted job's memory can then turn a program counter into a line.
 */

#include <libelf.h>

#include "si_vqueue_private.h"

static Elf64_Shdr *
section_headers(void *file)
{
   return (Elf64_Shdr *)((char *)file + ((Elf64_Ehdr *)file)->e_shoff);
}

/* Returns the section's number, or SHN_UNDEF. */
static size_t
find_section(void *file, size_t file_B, const char *name)
{
   Elf *elf = elf_memory(file, file_B);
   size_t names, found = SHN_UNDEF;

   for (Elf_Scn *section = NULL;
        !elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section));) {
      if (!strcmp(elf_strptr(elf, names, elf64_getshdr(section)->sh_name) ?: "", name))
         found = elf_ndxscn(section);
   }
   elf_end(elf);
   return found;
}

/* ac_rtld refuses to relocate a section that it does not load. These need no relocation anyway:
 * their addends are in place, and are the offsets into .text and into each other.
 */
void
si_vqueue_drop_debug_relocations(void *elf, size_t elf_B)
{
   if (!find_section(elf, elf_B, ".debug_line"))
      return;

   Elf64_Shdr *sections = section_headers(elf);
   const unsigned count = ((Elf64_Ehdr *)elf)->e_shnum;

   for (Elf64_Shdr *section = sections; section < sections + count; section++) {
      if (section->sh_type == SHT_REL && section->sh_info < count &&
          !(sections[section->sh_info].sh_flags & SHF_ALLOC))
         section->sh_type = SHT_NULL;
   }
}

/* Returns false if the program has lines and they could not be uploaded. */
bool
si_vqueue_upload_debug_file(struct si_screen *sscreen, struct pipe_native_program *program,
                            size_t elf_B)
{
   if (!find_section(program->elf, elf_B, ".debug_line"))
      return true;

   /* A shareable buffer is never part of a larger one, so the file is at the start of it. */
   program->debug_file =
      si_resource(pipe_buffer_create(&sscreen->b, PIPE_BIND_SHARED, PIPE_USAGE_STAGING, elf_B));
   void *map = program->debug_file
                  ? sscreen->ws->buffer_map(sscreen->ws, program->debug_file->buf, NULL,
                                            PIPE_MAP_WRITE | PIPE_MAP_UNSYNCHRONIZED)
                  : NULL;
   if (!map)
      return false;

   memcpy(map, program->elf, elf_B);
   section_headers(map)[find_section(program->elf, elf_B, ".text")].sh_addr =
      program->code->gpu_address;
   return true;
}
