/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which chips have device enqueue, and the hooks that need no queue. */

#include <elf.h>

#include "devlib/binaries.h"
#include "util/u_upload_mgr.h"

#include "ac_rtld.h"
#include "si_vqueue_private.h"

static const struct devenq_binary *
find_scheduler(const struct radeon_info *info)
{
   return devenq_find_binary(ac_get_llvm_processor_name(info->family));
}

static uint32_t
elf_processor(const void *code)
{
   Elf64_Ehdr header;
   memcpy(&header, code, sizeof(header));
   return header.e_flags & 0xff; /* EF_AMDGPU_MACH */
}

const amd_kernel_code_t *
si_vqueue_find_kernel(struct si_screen *sscreen, const void *code, size_t code_B, uint32_t offset)
{
   if (code_B < sizeof(Elf64_Ehdr) ||
       elf_processor(code) != elf_processor(find_scheduler(&sscreen->info)->data))
      return NULL;

   struct ac_rtld_binary rtld;
   if (!ac_rtld_open(&rtld, (struct ac_rtld_open_info){.info = &sscreen->info,
                                                       .shader_type = MESA_SHADER_COMPUTE,
                                                       .num_parts = 1,
                                                       .elf_ptrs = (const char *const *)&code,
                                                       .elf_sizes = &code_B}))
      return NULL;

   const char *text;
   size_t text_B;
   const bool found = ac_rtld_get_section_by_name(&rtld, ".text", &text, &text_B) &&
                      offset % 256 == 0 && offset + sizeof(amd_kernel_code_t) < text_B;
   ac_rtld_close(&rtld);

   return found ? (const amd_kernel_code_t *)(text + offset) : NULL;
}

static bool
get_kernel_info(struct pipe_screen *screen, const void *code, size_t code_B, uint32_t offset,
                struct pipe_native_kernel_info *info)
{
   const void *found = si_vqueue_find_kernel(si_screen(screen), code, code_B, offset);
   if (!found)
      return false;

   /* The caller's copy of the code need not be aligned. */
   amd_kernel_code_t kernel;
   memcpy(&kernel, found, sizeof(kernel));

   *info = (struct pipe_native_kernel_info){
      .local_B = kernel.workgroup_group_segment_byte_size,
      .private_B = kernel.workitem_private_segment_byte_size,
      .wave_size = si_vqueue_wave_size(&kernel),
   };
   return true;
}

static const void *
get_library(size_t *size_B)
{
   const struct devenq_binary *library = devenq_find_binary("devlib");

   *size_B = library->size_B;
   return library->data;
}

static unsigned
get_wave_size(struct pipe_screen *screen)
{
   struct si_screen *sscreen = si_screen(screen);
   return sscreen->info.gfx_level < GFX10 || sscreen->debug_flags & DBG(W64_CS) ? 64 : 32;
}

static bool
launch_grid(struct pipe_context *ctx, const struct pipe_grid_info *info)
{
   struct si_context *sctx = (struct si_context *)ctx;
   const unsigned before = sctx->num_compute_calls;

   ctx->launch_grid(ctx, info);
   return sctx->num_compute_calls != before;
}

static bool
is_context_lost(struct pipe_context *ctx)
{
   struct si_context *sctx = (struct si_context *)ctx;
   return sctx->ws->ctx_is_lost(sctx->ctx);
}

static struct pipe_resource *
create_pipe(struct pipe_screen *screen, unsigned packet_B, unsigned max_packets)
{
   const uint64_t size_B = devenq_pipe_size_B(packet_B, max_packets);
   if (max_packets > DEVENQ_PIPE_MAX_PACKETS || size_B > UINT32_MAX)
      return NULL;

   struct pipe_resource *buffer =
      pipe_buffer_create(screen, PIPE_BIND_GLOBAL, PIPE_USAGE_DEFAULT, size_B);
   if (!buffer)
      return NULL;

   /* A compute context, so that the copy needs no graphics preamble. */
   struct si_aux_context *aux = &si_screen(screen)->aux_context.shader_upload;
   struct si_context *sctx = si_get_aux_context(aux);
   struct pipe_resource *staging = NULL;
   unsigned offset;
   void *header;

   /* Not a transfer, which may copy with a shader and says nothing if that fails. */
   u_upload_alloc(sctx->b.stream_uploader, 0, sizeof(struct devenq_pipe), 256, &offset, &staging,
                  &header);
   if (header) {
      devenq_pipe_init(header, packet_B, max_packets);
      si_cp_dma_copy_buffer(sctx, buffer, staging, 0, offset, sizeof(struct devenq_pipe));
      sctx->b.flush(&sctx->b, NULL, 0);
   }
   if (!header || is_context_lost(&sctx->b))
      pipe_resource_reference(&buffer, NULL);

   si_put_aux_context_flush(aux);
   pipe_resource_reference(&staging, NULL);
   return buffer;
}

static const struct pipe_device_enqueue device_enqueue = {
   .max_queues = DEVENQ_MAX_QUEUES,
   .max_queue_B = DEVENQ_MAX_QUEUE_B,
   .preferred_queue_B = 4 << 20,
   .max_events = DEVENQ_MAX_EVENTS,
   .max_blocks = DEVENQ_MAX_BLOCKS,
   .max_captures_B = DEVENQ_MAX_CAPTURES_B,
   .max_packet_B = DEVENQ_PIPE_MAX_PACKET_B,

   .get_library = get_library,
   .get_wave_size = get_wave_size,
   .get_kernel_info = get_kernel_info,
   .launch_grid = launch_grid,
   .is_context_lost = is_context_lost,
   .create_pipe = create_pipe,
   .create_queue = si_vqueue_create_queue,
   .destroy_queue = si_vqueue_destroy_queue,
   .create_tree = si_vqueue_create_tree,
   .submit_tree = si_vqueue_submit_tree,
   .get_tree_result = si_vqueue_get_tree_result,
   .destroy_tree = si_vqueue_destroy_tree,
};

void
si_vqueue_init_screen(struct si_screen *sscreen)
{
   const struct radeon_info *info = &sscreen->info;

   /* The loop has no workaround for these bugs, and does not allow for preemption. */
   if (info->has_async_compute_threadgroup_bug || info->has_async_compute_align32_bug ||
       info->has_cs_regalloc_hang_bug || info->register_shadowing_required)
      return;

   if (info->is_amdgpu && !info->use_userq && info->clock_crystal_freq && find_scheduler(info))
      sscreen->b.device_enqueue = &device_enqueue;
}
