/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Feeds libFuzzer's bytes to the parsers of a saved program. Whatever they accept
 * must be safe to read, and must come back the same when it is saved again.
 */

#include <stdlib.h>
#include <string.h>

#include "util/ralloc.h"

#include "compiler/binary.h"
#include "lower/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B);

static void
check_round_trip(void *mem_ctx, struct devenq_program *program)
{
   struct devenq_program_binary binary = {
      .type = DEVENQ_BINARY_EXECUTABLE,
      .ir_target = "target",
      .ir = {"IR", 2},
      .elf = {"ELF", 3},
      .program = program,
   };
   struct blob first, second;

   /* The reader refuses the symbols of arguments that no compiler would describe. */
   blob_init(&first);
   blob_init(&second);
   devenq_binary_write(&first, &binary);
   if (devenq_binary_read(mem_ctx, (struct devenq_bytes){first.data, first.size}, 0, &binary)) {
      devenq_binary_write(&second, &binary);
      if (first.size != second.size || memcmp(first.data, second.data, first.size) != 0)
         abort();
   }
   blob_finish(&first);
   blob_finish(&second);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B)
{
   void *mem_ctx = ralloc_context(NULL);
   struct devenq_program_binary binary;
   struct blob_reader blob;

   devenq_binary_read(mem_ctx, (struct devenq_bytes){data, size_B}, 0, &binary);

   /* The checksum keeps nearly all input from this parser, so it gets the bytes directly. */
   blob_reader_init(&blob, data, size_B);
   struct devenq_program *program = devenq_program_read(mem_ctx, &blob);
   if (program)
      check_round_trip(mem_ctx, program);

   ralloc_free(mem_ctx);
   return 0;
}
