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

#include "binary_format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B);

static void
check_round_trip(void *mem_ctx, const struct devenq_trailer *trailer)
{
   struct devenq_trailer reread;
   struct blob first, second;

   blob_init(&first);
   blob_init(&second);
   devenq_trailer_write(&first, trailer);
   if (!devenq_trailer_read(mem_ctx, first.data, first.size, trailer->library_crc, &reread))
      abort();

   devenq_trailer_write(&second, &reread);
   if (first.size != second.size || memcmp(first.data, second.data, first.size) != 0)
      abort();
   blob_finish(&first);
   blob_finish(&second);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_B)
{
   devenq_binary_is_sound(data, size_B);

   /* Go past the checksum, and past the check that the library is the same. */
   const uint8_t *start = memmem(data, size_B, "DEVENQ\0\0", 8);
   const size_t section_B = start ? data + size_B - start : 0;
   if (!start || !devenq_is_trailer(start, section_B))
      return 0;

   void *mem_ctx = ralloc_context(NULL), *section = ralloc_memdup(mem_ctx, start, section_B);
   struct devenq_trailer trailer;

   if (devenq_trailer_read(mem_ctx, section, section_B, 0, &trailer) &&
       devenq_trailer_read(mem_ctx, section, section_B, trailer.library_crc, &trailer))
      check_round_trip(mem_ctx, &trailer);

   ralloc_free(mem_ctx);
   return 0;
}
