/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Program binaries. Ours are in Clover's format (core/binary.cpp): the kernels'
 * symbols, and then sections.
 *
 *    a unit or a library   IR, trailer
 *    an executable         ELF, IR from before the lowering, trailer
 *    stock Clover's        IR or ELF alone
 *
 * The trailer is:
 *
 *    "DEVENQ\0\0", the format version, the IR target, flags, the build's CRC-32,
 *    a devenq_program if the flags say so, and a CRC-32 of the binary up to there
 *
 * Machine code has the device library inlined, and so is tied to the memory layout
 * of the driver that built it. It also has any fault of that driver's compiler. So the
 * build's CRC covers both, and a driver with another CRC or a later version compiles
 * the IR again. It reads no further than that CRC: no version may change what is up
 * to there.
 *
 * Version 1 had stock Clover's code for most OpenCL C 1.x programs. Those
 * executables have neither the IR nor a devenq_program. Like stock Clover's, they
 * are described by their symbols alone.
 */

#pragma once

#include "amd/devlib/abi/program.h"
#include "util/blob.h"

#include "compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DEVENQ_FORMAT_VERSION 2

/* These are the numbers of Clover's section types. */
enum devenq_binary_type {
   DEVENQ_BINARY_UNIT,
   DEVENQ_BINARY_LIBRARY,
   DEVENQ_BINARY_EXECUTABLE,
};

struct devenq_program_binary {
   enum devenq_binary_type type;
   const char *ir_target; /* or NULL in stock Clover's, which does not say */
   uint32_t build_crc;
   bool is_unoptimised; /* it was built with -cl-opt-disable, and is compiled again with that */
   struct devenq_bytes ir, elf;

   struct devenq_program *program; /* of an executable that can run as it is, or NULL */
   bool is_stale;                  /* an executable whose IR must be linked again */
};

void devenq_binary_write(struct blob *blob, const struct devenq_program_binary *binary);

/* Returns false if the bytes are damaged, or of a later version. If it returns true,
 * Clover can safely read them too. The result points into the bytes.
 */
bool devenq_binary_read(void *mem_ctx, struct devenq_bytes bytes, uint32_t build_crc,
                        struct devenq_program_binary *binary);

#ifdef __cplusplus
}
#endif
