/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* LLVM's writer of JSON and its reader of DWARF have no C interface. */

#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes any text as a JSON string, with its quotes. */
void devenq_write_json_string(FILE *stream, const char *text);

struct devenq_dwarf;

/* The ELF file must outlast the result. */
struct devenq_dwarf *devenq_dwarf_open(const void *elf, size_t elf_B);
void devenq_dwarf_close(struct devenq_dwarf *dwarf);

typedef void (*devenq_frame_cb)(void *data, const char *function, const char *file, unsigned line);

/* Goes through the inlined calls at an offset into the code, from the innermost. */
void devenq_dwarf_frames(struct devenq_dwarf *dwarf, uint64_t offset, devenq_frame_cb callback,
                         void *data);

#ifdef __cplusplus
}
#endif
