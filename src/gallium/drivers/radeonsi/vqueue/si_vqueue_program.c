/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Programs: an ELF file that is read and uploaded once, for all contexts to launch. */

#include "devlib/abi/program.h"
#include "util/u_memory.h"

#include "ac_binary.h"
#include "ac_rtld.h"
#include "si_vqueue_private.h"

/* With this, the widest group takes 32 MiB of scratch on each shader engine. */
#define MAX_WIDE_PRIVATE_B (32 << 10)

/* The result points to `*code`, which must outlast it. */
static bool
open_elf(struct si_screen *sscreen, const char *const *code, const size_t *code_B,
         struct ac_rtld_binary *rtld)
{
   return si_vqueue_is_for_chip(sscreen, *code, *code_B) &&
          ac_rtld_open(rtld, (struct ac_rtld_open_info){.info = &sscreen->info,
                                                        .shader_type = MESA_SHADER_COMPUTE,
                                                        .num_parts = 1,
                                                        .elf_ptrs = code,
                                                        .elf_sizes = code_B});
}

/* Returns the file's .text section, which is a part of `code`, or NULL. */
static const char *
find_text(struct si_screen *sscreen, const char *code, size_t code_B, size_t *text_B)
{
   struct ac_rtld_binary rtld;
   const char *text;

   if (!open_elf(sscreen, &code, &code_B, &rtld))
      return NULL;

   const bool found = ac_rtld_get_section_by_name(&rtld, ".text", &text, text_B);
   ac_rtld_close(&rtld);
   return found ? text : NULL;
}

/* A kernel is a header followed by instructions, which the hardware needs at a multiple of 256. */
static bool
can_be_kernel(uint32_t offset, size_t text_B)
{
   return offset % 256 == 0 && offset + sizeof(struct si_vqueue_kernel) < text_B;
}

/* All the waves of a group must be on one compute unit or WGP at once. The registers are counted
 * as in si_calculate_max_simd_waves(). Those for scalars never run out first.
 */
static unsigned
max_group_size(const struct si_screen *sscreen, const struct si_vqueue_kernel *kernel)
{
   const struct radeon_info *info = &sscreen->info;
   const uint32_t rsrc1 = kernel->rsrc1;
   const unsigned wave_size = si_vqueue_wave_size(kernel), scale = 64 / wave_size;
   const unsigned file_size = info->num_physical_wave64_vgprs_per_simd * scale;
   const unsigned simds = info->num_simd_per_compute_unit << G_00B848_WGP_MODE(rsrc1);
   const unsigned vgprs = util_align_npot((G_00B848_VGPRS(rsrc1) + 1) * 4 * scale,
                                          info->gfx_level >= GFX10_3 ? file_size / 64 : 1);

   return MIN2(simds * (file_size / vgprs) * wave_size, DEVENQ_MAX_GROUP_SIZE);
}

bool
si_vqueue_get_kernel_info(struct pipe_screen *screen, const void *code, size_t code_B,
                          uint32_t offset, struct pipe_native_kernel_info *info)
{
   size_t text_B;
   const char *text = find_text(si_screen(screen), code, code_B, &text_B);
   if (!text || !can_be_kernel(offset, text_B))
      return false;

   /* The caller's copy of the code need not be aligned. */
   struct si_vqueue_kernel kernel;
   memcpy(&kernel, text + offset, sizeof(kernel));

   *info = (struct pipe_native_kernel_info){
      .local_B = kernel.local_B,
      .private_B = kernel.private_B,
      .wave_size = si_vqueue_wave_size(&kernel),
      .max_group_size = max_group_size(si_screen(screen), &kernel),
   };
   return true;
}

const struct si_vqueue_kernel *
si_vqueue_kernel_at(const struct pipe_native_program *program, uint32_t offset)
{
   return can_be_kernel(offset, program->text_B)
             ? (const struct si_vqueue_kernel *)(program->text + offset)
             : NULL;
}

/* A program has no symbol that it does not define. */
static bool
find_no_symbol(enum amd_gfx_level gfx_level, void *data, const char *name, uint64_t *value)
{
   return false;
}

/* radeonsi's preamble puts the upper half of the 32-bit address window in COMPUTE_PGM_HI, so the
 * code must be inside that. The hardware fetches instructions some way beyond its end.
 */
static struct si_resource *
upload(struct si_screen *sscreen, const char *elf, size_t elf_B)
{
   struct radeon_winsys *ws = sscreen->ws;
   struct ac_rtld_binary rtld;

   if (!open_elf(sscreen, &elf, &elf_B, &rtld))
      return NULL;

   struct si_resource *code = si_aligned_buffer_create(
      &sscreen->b, SI_RESOURCE_FLAG_DRIVER_INTERNAL | SI_RESOURCE_FLAG_32BIT, PIPE_USAGE_IMMUTABLE,
      ac_align_shader_binary_for_prefetch(&sscreen->info, rtld.rx_size), 256);
   const unsigned usage = PIPE_MAP_READ_WRITE | PIPE_MAP_UNSYNCHRONIZED | RADEON_MAP_TEMPORARY;
   char *map = code ? ws->buffer_map(ws, code->buf, NULL, usage) : NULL;
   const bool ok = map && ac_rtld_upload(&(struct ac_rtld_upload_info){
                             .binary = &rtld,
                             .rx_va = code->gpu_address,
                             .rx_ptr = map,
                             .get_external_symbol = find_no_symbol,
                          }) >= 0;

   if (map)
      ws->buffer_unmap(ws, code->buf);
   if (!ok)
      si_resource_reference(&code, NULL);
   ac_rtld_close(&rtld);
   return code;
}

static bool
describe_blocks(struct si_screen *sscreen, struct pipe_native_program *program,
                const struct devenq_block *blocks, unsigned num_blocks)
{
   if (!num_blocks)
      return true;

   program->num_blocks = num_blocks;
   program->blocks = CALLOC(num_blocks, sizeof(*program->blocks));
   program->templates = align_malloc(num_blocks * sizeof(*program->templates), 16);
   if (!program->blocks || !program->templates)
      return false;

   for (unsigned i = 0; i < num_blocks; i++) {
      const struct si_vqueue_kernel *block = si_vqueue_kernel_at(program, blocks[i].code_offset);
      if (!block)
         return false;

      program->blocks[i].max_group_size = 1 << util_logbase2(max_group_size(sscreen, block));
      program->blocks[i].local_B = block->local_B;
      program->blocks[i].traits = blocks[i].traits;
      program->blocks[i].bound = devenq_bound_either(blocks[i].commands, blocks[i].events);
      program->templates[i] = si_vqueue_launch_template(sscreen, program, blocks[i].code_offset);

      if (!i || block->private_B > program->hungriest_block->private_B)
         program->hungriest_block = block;
   }

   /* A tree's scratch must hold the widest group of any block at the hungriest one's stride. */
   const bool is_hungry = program->hungriest_block->private_B > MAX_WIDE_PRIVATE_B;
   for (unsigned i = 0; i < num_blocks; i++) {
      if (is_hungry)
         program->blocks[i].max_group_size = DEVENQ_BASE_GROUP_SIZE;
      program->max_group_size = MAX2(program->max_group_size, program->blocks[i].max_group_size);
   }
   return true;
}

static bool
load(struct si_screen *sscreen, struct pipe_native_program *program, const void *code,
     size_t code_B)
{
   program->elf = MALLOC(code_B);
   if (!program->elf)
      return false;

   memcpy(program->elf, code, code_B);
   program->text = find_text(sscreen, program->elf, code_B, &program->text_B);
   if (!program->text || (uintptr_t)program->text % alignof(struct si_vqueue_kernel))
      return false;

   si_vqueue_drop_debug_relocations(program->elf, code_B);
   program->code = upload(sscreen, program->elf, code_B);
   return program->code && si_vqueue_upload_debug_file(sscreen, program, code_B);
}

struct pipe_native_program *
si_vqueue_create_program(struct pipe_screen *screen, const void *code, size_t code_B,
                         const struct devenq_block *blocks, unsigned num_blocks)
{
   struct pipe_native_program *program = CALLOC_STRUCT(pipe_native_program);
   if (!program)
      return NULL;

   if (num_blocks > DEVENQ_MAX_KERNELS || !load(si_screen(screen), program, code, code_B) ||
       !describe_blocks(si_screen(screen), program, blocks, num_blocks)) {
      si_vqueue_destroy_program(program);
      return NULL;
   }
   return program;
}

void
si_vqueue_destroy_program(struct pipe_native_program *program)
{
   si_resource_reference(&program->code, NULL);
   si_resource_reference(&program->debug_file, NULL);
   align_free(program->templates);
   FREE(program->blocks);
   FREE(program->elf);
   FREE(program);
}

void
si_vqueue_use_program(struct si_context *sctx, const struct pipe_native_program *program)
{
   const unsigned usage = RADEON_USAGE_READ | RADEON_PRIO_SHADER_BINARY;

   radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, program->code, usage);
   if (program->debug_file)
      radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, program->debug_file, usage);
}
