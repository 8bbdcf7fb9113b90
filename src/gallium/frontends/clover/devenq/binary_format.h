/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Program binaries. Ours are Clover's, with one more section at the end:
 *
 *    "DEVENQ\0\0", the format version, the IR target, flags, the library's CRC-32,
 *    a devenq_program if the flags say so, and a CRC-32 of the binary up to there
 *
 * A binary without that section is stock Clover's.
 *
 * Lowered code has the device library inlined, and so is tied to the memory layout
 * of the driver that built it. Its second section is therefore its IR from before
 * the lowering. A driver with another library or a later version lowers that again,
 * and reads no further than the library's CRC: no version may change what is up to there.
 */

#pragma once

#include "lower/program.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DEVENQ_FORMAT_VERSION 1

/* What Clover writes after its last section: two 32-bit words, about printf. */
#define DEVENQ_CLOVER_TAIL_B 8

struct devenq_trailer {
   const char *target;
   uint32_t library_crc;
   bool needs_lowering; /* a unit or a library does, or an executable from another driver */
   struct devenq_program *program; /* of an executable that was lowered */
};

/* Leaves the checksum zero. */
void devenq_trailer_write(struct blob *blob, const struct devenq_trailer *trailer);

bool devenq_is_trailer(const void *section, size_t size_B);

/* Returns false if the section is damaged, or of a later version. */
bool devenq_trailer_read(void *mem_ctx, const void *section, size_t size_B, uint32_t library_crc,
                         struct devenq_trailer *trailer);

/* What a whole binary that ends with our section must have as its checksum. */
uint32_t devenq_binary_checksum(const void *binary, size_t size_B);

/* Whether Clover can safely read these bytes, and the checksum, if any, is right. */
bool devenq_binary_is_sound(const void *binary, size_t size_B);

#ifdef __cplusplus
}
#endif
