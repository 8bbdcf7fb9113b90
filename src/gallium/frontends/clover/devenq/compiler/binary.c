/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "binary.h"

#include <string.h>

#include "util/crc32.h"
#include "util/macros.h"
#include "util/ralloc.h"

#include "lower/program.h"

static const char magic[8] = "DEVENQ";

#define FLAG_HAS_PROGRAM BITFIELD_BIT(1) /* version 1 also used bit 0 */
#define FLAG_UNOPTIMISED BITFIELD_BIT(2)

/* Clover's numbers, from core/binary.hpp. */
enum {
   SECTION_PRIVATE = 6
};
enum {
   ARG_SCALAR = 0,
   ARG_CONSTANT,
   ARG_GLOBAL,
   ARG_LOCAL,
   ARG_IMAGE_READ,
   ARG_IMAGE_WRITE,
   ARG_SAMPLER
};
enum {
   LAST_SEMANTIC = 4
};

struct saved_arg {
   uint32_t type, size_B, target_size_B, target_align_B, is_signed, semantic;
};

/* Clover does not align its words, and a blob would. */
static void
write_word(struct blob *blob, uint32_t word)
{
   blob_write_bytes(blob, &word, sizeof(word));
}

static void
write_array(struct blob *blob, const void *elements, size_t count, size_t element_B)
{
   write_word(blob, count);
   blob_write_bytes(blob, elements, count * element_B);
}

static void
write_symbol(struct blob *blob, const struct devenq_kernel *kernel)
{
   /* Clover would want a buffer for a pipe or a queue. As scalars, they are ours to check. */
   static const uint32_t types[] = {
      [DEVENQ_PASS_VALUE] = ARG_SCALAR,
      [DEVENQ_PASS_BUFFER] = ARG_GLOBAL,
      [DEVENQ_PASS_LOCAL] = ARG_LOCAL,
      [DEVENQ_PASS_READ_IMAGE] = ARG_IMAGE_READ,
      [DEVENQ_PASS_WRITE_IMAGE] = ARG_IMAGE_WRITE,
      [DEVENQ_PASS_SAMPLER] = ARG_SAMPLER,
   };
   const uint32_t *required = kernel->required_size;

   write_array(blob, kernel->name, strlen(kernel->name), 1);
   write_array(blob, kernel->attributes, strlen(kernel->attributes), 1);
   write_array(blob, (size_t[]){required[0], required[1], required[2]}, 3, sizeof(size_t));
   write_word(blob, 0); /* the section */
   write_word(blob, kernel->code_offset);

   write_word(blob, kernel->num_args);
   for (unsigned i = 0; i < kernel->num_args; i++) {
      const struct devenq_arg *arg = &kernel->args[i];
      const struct saved_arg saved = {
         .type = types[arg->passing],
         .size_B = arg->size_B,
         .target_size_B = arg->stored_B,
         .target_align_B = arg->align_B,
         .is_signed = arg->is_signed,
      };
      blob_write_bytes(blob, &saved, sizeof(saved));
   }
}

/* An ELF follows its own length, as a pipe_binary_program_header. */
static void
write_section(struct blob *blob, uint32_t type, struct devenq_bytes bytes)
{
   write_word(blob, 0); /* the id */
   write_word(blob, type);
   write_word(blob, bytes.size_B);
   if (type == DEVENQ_BINARY_EXECUTABLE)
      write_word(blob, sizeof(uint32_t) + bytes.size_B);
   write_array(blob, bytes.data, bytes.size_B, 1);
}

static void
write_trailer(struct blob *blob, const struct devenq_program_binary *binary)
{
   struct blob trailer;

   blob_init(&trailer);
   blob_write_bytes(&trailer, magic, sizeof(magic));
   blob_write_uint32(&trailer, DEVENQ_FORMAT_VERSION);
   blob_write_string(&trailer, binary->ir_target);
   blob_write_uint32(&trailer, (binary->program ? FLAG_HAS_PROGRAM : 0) |
                                  (binary->is_unoptimised ? FLAG_UNOPTIMISED : 0));
   blob_write_uint32(&trailer, binary->build_crc);
   if (binary->program)
      devenq_program_write(&trailer, binary->program);
   blob_write_uint32(&trailer, 0);

   blob->out_of_memory |= trailer.out_of_memory;
   write_section(blob, SECTION_PRIVATE, (struct devenq_bytes){trailer.data, trailer.size});
   blob_finish(&trailer);

   if (!blob->out_of_memory) {
      const size_t checked_B = blob->size - sizeof(uint32_t);
      const uint32_t checksum = util_hash_crc32(blob->data, checked_B);
      blob_overwrite_bytes(blob, checked_B, &checksum, sizeof(checksum));
   }
}

void
devenq_binary_write(struct blob *blob, const struct devenq_program_binary *binary)
{
   const struct devenq_program *program = binary->program;

   write_word(blob, program ? program->num_kernels : 0);
   for (unsigned i = 0; program && i < program->num_kernels; i++)
      write_symbol(blob, &program->kernels[i]);

   write_word(blob, program ? 3 : 2);
   if (program)
      write_section(blob, DEVENQ_BINARY_EXECUTABLE, binary->elf);
   write_section(blob, program ? SECTION_PRIVATE : binary->type, binary->ir);
   write_trailer(blob, binary);

   /* Clover ends with a list and a flag for printf, which it never fills for native code. */
   write_word(blob, 0);
   write_word(blob, 0);
}

static uint32_t
read_word(struct blob_reader *blob)
{
   uint32_t word = 0;
   blob_copy_bytes(blob, &word, sizeof(word));
   return word;
}

static struct devenq_bytes
read_array(struct blob_reader *blob, size_t element_B)
{
   const size_t size_B = read_word(blob) * element_B;
   return (struct devenq_bytes){blob_read_bytes(blob, size_B), size_B};
}

static bool
read_arg(struct blob_reader *blob, struct devenq_kernel *kernel)
{
   static const uint32_t passings[] = {
      [ARG_SCALAR] = DEVENQ_PASS_VALUE,          [ARG_CONSTANT] = DEVENQ_PASS_BUFFER,
      [ARG_GLOBAL] = DEVENQ_PASS_BUFFER,         [ARG_LOCAL] = DEVENQ_PASS_LOCAL,
      [ARG_IMAGE_READ] = DEVENQ_PASS_READ_IMAGE, [ARG_IMAGE_WRITE] = DEVENQ_PASS_WRITE_IMAGE,
      [ARG_SAMPLER] = DEVENQ_PASS_SAMPLER,
   };
   struct saved_arg arg = {0};

   blob_copy_bytes(blob, &arg, sizeof(arg));
   if (arg.type > ARG_SAMPLER || arg.is_signed > 1 || arg.semantic > LAST_SEMANTIC ||
       arg.target_align_B - 1 >= 4096 || arg.target_size_B > UINT16_MAX ||
       (arg.type == ARG_GLOBAL && arg.target_size_B != sizeof(uint64_t)))
      return false;

   /* The others are those that stock Clover adds, such as the range's offset. */
   if (!arg.semantic) {
      kernel->args[kernel->num_args++] = (struct devenq_arg){
         .passing = passings[arg.type],
         .size_B = arg.size_B,
         .align_B = arg.target_align_B,
         .name = "",
         .type_name = "",
      };
   }
   return true;
}

/* Returns zeroed room for a list, or NULL if the bytes that are left cannot hold it. */
static void *
begin_list(void *mem_ctx, struct blob_reader *blob, uint32_t *count, size_t element_B)
{
   *count = read_word(blob);

   const size_t most = (blob->end - blob->current) / sizeof(struct saved_arg);
   return blob->overrun || *count > most ? NULL : rzalloc_array_size(mem_ctx, element_B, *count);
}

static bool
read_symbol(void *mem_ctx, struct blob_reader *blob, struct devenq_kernel *kernel)
{
   const struct devenq_bytes name = read_array(blob, 1);
   read_array(blob, 1); /* the attributes */
   const struct devenq_bytes required = read_array(blob, sizeof(size_t));
   read_word(blob); /* the section */
   kernel->code_offset = read_word(blob);

   uint32_t num_args;
   size_t sizes[3];
   kernel->args = begin_list(mem_ctx, blob, &num_args, sizeof(*kernel->args));
   if (!kernel->args || required.size_B != sizeof(sizes))
      return false;

   memcpy(sizes, required.data, sizeof(sizes));
   for (unsigned i = 0; i < 3; i++)
      kernel->required_size[i] = MIN2(sizes[i], UINT32_MAX);

   for (unsigned i = 0; i < num_args; i++) {
      if (!read_arg(blob, kernel))
         return false;
   }
   return (kernel->name = ralloc_strndup(mem_ctx, name.data, name.size_B));
}

static struct devenq_program *
read_symbols(void *mem_ctx, struct blob_reader *blob)
{
   struct devenq_program *program = rzalloc(mem_ctx, struct devenq_program);
   if (!program)
      return NULL;

   program->has_narrow_ids = true;
   program->kernels = begin_list(program, blob, &program->num_kernels, sizeof(*program->kernels));
   for (unsigned i = 0; program->kernels && i < program->num_kernels; i++) {
      if (!read_symbol(program, blob, &program->kernels[i]))
         return NULL;
   }
   return program->kernels ? program : NULL;
}

static bool
read_section(struct blob_reader *blob, uint32_t *type, struct devenq_bytes *bytes)
{
   read_word(blob); /* the id */
   *type = read_word(blob);
   read_word(blob); /* the size, which the array has too */
   *bytes = read_array(blob, 1);

   /* Clover's reader takes the address of the first byte. */
   return !blob->overrun && bytes->size_B;
}

static bool
read_trailer(void *mem_ctx, struct devenq_bytes trailer, uint32_t build_crc,
             struct devenq_program_binary *binary)
{
   struct blob_reader blob;

   if (trailer.size_B < sizeof(magic) + sizeof(uint32_t) ||
       memcmp(trailer.data, magic, sizeof(magic)) != 0)
      return false;

   blob_reader_init(&blob, trailer.data, trailer.size_B);
   blob_skip_bytes(&blob, sizeof(magic));
   const uint32_t version = blob_read_uint32(&blob);
   binary->ir_target = blob_read_string(&blob);
   const uint32_t flags = blob_read_uint32(&blob);
   binary->is_unoptimised = flags & FLAG_UNOPTIMISED;
   binary->build_crc = blob_read_uint32(&blob);

   if (blob.overrun || version > DEVENQ_FORMAT_VERSION)
      return false;
   if (!(flags & FLAG_HAS_PROGRAM))
      return true;

   binary->is_stale = version < DEVENQ_FORMAT_VERSION || binary->build_crc != build_crc;
   if (!binary->is_stale)
      binary->program = devenq_program_read(mem_ctx, &blob);
   return binary->elf.data && binary->ir.data && (binary->is_stale || binary->program);
}

static bool
has_checksum(struct devenq_bytes whole, struct devenq_bytes trailer)
{
   uint32_t checksum;
   if (trailer.size_B < sizeof(checksum))
      return false;

   const char *end = (const char *)trailer.data + trailer.size_B - sizeof(checksum);
   memcpy(&checksum, end, sizeof(checksum));
   return checksum == util_hash_crc32(whole.data, end - (const char *)whole.data);
}

static bool
read_elf(struct devenq_bytes section, struct devenq_bytes *elf)
{
   struct blob_reader blob;

   blob_reader_init(&blob, section.data, section.size_B);
   *elf = read_array(&blob, 1);
   return !blob.overrun && elf->size_B && blob.current == blob.end;
}

/* Clover's reader believes every count and every enum, so this goes over all that it will read. */
bool
devenq_binary_read(void *mem_ctx, struct devenq_bytes bytes, uint32_t build_crc,
                   struct devenq_program_binary *binary)
{
   struct devenq_bytes sections[3];
   struct blob_reader blob;

   *binary = (struct devenq_program_binary){0};
   blob_reader_init(&blob, bytes.data, bytes.size_B);
   struct devenq_program *symbols = read_symbols(mem_ctx, &blob);
   const uint32_t count = read_word(&blob);
   if (!symbols || !count || count > ARRAY_SIZE(sections))
      return false;

   uint32_t first_type, type;
   if (!read_section(&blob, &first_type, &sections[0]) || first_type > DEVENQ_BINARY_EXECUTABLE)
      return false;
   for (unsigned i = 1; i < count; i++) {
      if (!read_section(&blob, &type, &sections[i]) || type != SECTION_PRIVATE)
         return false;
   }

   const uint32_t num_formats = read_word(&blob), has_strings = read_word(&blob);
   if (num_formats || has_strings || blob.overrun)
      return false;

   binary->type = first_type;
   if (binary->type != DEVENQ_BINARY_EXECUTABLE)
      binary->ir = sections[0];
   else if (!read_elf(sections[0], &binary->elf))
      return false;
   else if (count == 3)
      binary->ir = sections[1];

   /* Stock Clover writes one section. A binary with more is ours, whatever else it says. */
   if (count > 1 && !(has_checksum(bytes, sections[count - 1]) &&
                      read_trailer(mem_ctx, sections[count - 1], build_crc, binary)))
      return false;

   if (binary->type == DEVENQ_BINARY_EXECUTABLE && !binary->program && !binary->is_stale)
      binary->program = symbols;
   return true;
}
