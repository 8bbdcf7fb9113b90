/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "binary_format.h"

#include <string.h>

#include "util/crc32.h"
#include "util/macros.h"

static const char magic[8] = "DEVENQ";

enum {
   FLAG_NEEDS_LOWERING = BITFIELD_BIT(0),
   FLAG_HAS_PROGRAM = BITFIELD_BIT(1),
};

void
devenq_trailer_write(struct blob *blob, const struct devenq_trailer *trailer)
{
   blob_write_bytes(blob, magic, sizeof(magic));
   blob_write_uint32(blob, DEVENQ_FORMAT_VERSION);
   blob_write_string(blob, trailer->target);
   blob_write_uint32(blob, (trailer->needs_lowering ? FLAG_NEEDS_LOWERING : 0) |
                              (trailer->program ? FLAG_HAS_PROGRAM : 0));
   blob_write_uint32(blob, trailer->library_crc);
   if (trailer->program)
      devenq_program_write(blob, trailer->program);
   blob_write_uint32(blob, 0);
}

bool
devenq_is_trailer(const void *section, size_t size_B)
{
   return size_B >= sizeof(magic) + sizeof(uint32_t) && !memcmp(section, magic, sizeof(magic));
}

bool
devenq_trailer_read(void *mem_ctx, const void *section, size_t size_B, uint32_t library_crc,
                    struct devenq_trailer *trailer)
{
   struct blob_reader blob;
   blob_reader_init(&blob, section, size_B);
   blob_skip_bytes(&blob, sizeof(magic));

   const uint32_t version = blob_read_uint32(&blob);
   *trailer = (struct devenq_trailer){.target = blob_read_string(&blob)};
   const uint32_t flags = blob_read_uint32(&blob);
   trailer->library_crc = blob_read_uint32(&blob);
   if (blob.overrun || version > DEVENQ_FORMAT_VERSION)
      return false;

   const bool is_current = version == DEVENQ_FORMAT_VERSION && trailer->library_crc == library_crc;
   if (flags & FLAG_HAS_PROGRAM && is_current)
      return (trailer->program = devenq_program_read(mem_ctx, &blob));

   trailer->needs_lowering = flags & (FLAG_NEEDS_LOWERING | FLAG_HAS_PROGRAM);
   return true;
}

uint32_t
devenq_binary_checksum(const void *binary, size_t size_B)
{
   return util_hash_crc32(binary, size_B - DEVENQ_CLOVER_TAIL_B - sizeof(uint32_t));
}

/* Clover does not align its words. */
static uint32_t
read_word(struct blob_reader *blob)
{
   uint32_t word = 0;
   blob_copy_bytes(blob, &word, sizeof(word));
   return word;
}

static void
skip_array(struct blob_reader *blob, size_t element_B)
{
   blob_skip_bytes(blob, read_word(blob) * element_B);
}

/* Clover's reader believes every count, so walk its layout (core/binary.cpp) first. */
bool
devenq_binary_is_sound(const void *binary, size_t size_B)
{
   struct blob_reader blob;
   blob_reader_init(&blob, binary, size_B);

   for (uint32_t symbols = read_word(&blob); symbols && !blob.overrun; symbols--) {
      skip_array(&blob, 1);                         /* name */
      skip_array(&blob, 1);                         /* attributes */
      skip_array(&blob, sizeof(size_t));            /* required group size */
      blob_skip_bytes(&blob, 2 * sizeof(uint32_t)); /* section and offset */
      skip_array(&blob, 6 * sizeof(uint32_t));      /* arguments */
   }

   const uint8_t *last = NULL;
   uint32_t last_B = 0;
   for (uint32_t sections = read_word(&blob); sections && !blob.overrun; sections--) {
      blob_skip_bytes(&blob, 3 * sizeof(uint32_t)); /* id, type and size */
      last_B = read_word(&blob);
      last = blob_read_bytes(&blob, last_B);
   }

   /* Only Clover's SPIR-V path ever wrote printf formats, and it made no native code. */
   if (read_word(&blob) || read_word(&blob) || blob.overrun || !last)
      return false;
   if (!devenq_is_trailer(last, last_B))
      return true;

   uint32_t checksum;
   memcpy(&checksum, last + last_B - sizeof(checksum), sizeof(checksum));
   return checksum == devenq_binary_checksum(binary, blob.current - blob.data);
}
