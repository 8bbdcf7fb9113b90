/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds a shader's debug information. That is an ELF file at the start of one of the job's
 * buffers, whose code section has the shader's address, as debuggers expect of code from a JIT.
 */

#include "sim_source.h"

#include <elf.h>

#include "sim_dwarf.h"

/* Code from a library has no lines, so the innermost frames may be left out. */
static void
log_frame(void *is_first, const char *function, const char *file, unsigned line)
{
   if (line) {
      sim_log("  %s %s at %s:%u", *(bool *)is_first ? "in" : "called by", function, file, line);
      *(bool *)is_first = false;
   }
}

void
sim_describe_source(const struct sim_address_space *space, uint64_t va)
{
   bool is_first = true;

   util_dynarray_foreach (&space->ranges, struct sim_range, range) {
      if (is_first && !memcmp(sim_range_data(range, range->va, SELFMAG), ELFMAG, SELFMAG)) {
         sim_dwarf_frames(sim_range_data(range, range->va, range->size_B), range->size_B,
                          sim_extend_va(va), log_frame, &is_first);
      }
   }
}
