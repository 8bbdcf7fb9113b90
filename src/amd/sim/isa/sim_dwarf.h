/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#ifndef SIM_DWARF_H
#define SIM_DWARF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*sim_frame_cb)(void *data, const char *function, const char *file, unsigned line);

/* Visits the functions that are inlined at an address, innermost first. There are none if the
 * bytes are not a relocatable ELF file with a section there.
 */
void sim_dwarf_frames(const void *elf, size_t elf_B, uint64_t address, sim_frame_cb callback,
                      void *data);

#ifdef __cplusplus
}
#endif

#endif
