/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which chips have device enqueue, and the hooks that need no queue. */

#include <elf.h>

#include "devlib/binaries.h"
#include "util/u_upload_mgr.h"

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

bool
si_vqueue_is_for_chip(struct si_screen *sscreen, const void *code, size_t code_B)
{
   return code_B >= sizeof(Elf64_Ehdr) &&
          elf_processor(code) == elf_processor(find_scheduler(&sscreen->info)->data);
}

struct pipe_native_program *
si_vqueue_upload_scheduler(struct si_screen *sscreen)
{
   const struct devenq_binary *elf = find_scheduler(&sscreen->info);

   return si_vqueue_create_program(&sscreen->b, elf->data, elf->size_B, NULL, 0);
}

static const void *
get_library(unsigned part, size_t *size_B)
{
   const struct devenq_binary *library = devenq_find_binary(part ? "overloads" : "core");

   *size_B = library->size_B;
   return library->data;
}

/* radeonsi gives LLVM the chips of GFX8 by their old names. These are the names that clang defines
 * __amdgcn_processor__ to for those.
 */
static const char *
get_isa_name(const struct radeon_info *info)
{
   switch (info->family) {
   case CHIP_CARRIZO:
      return "gfx801";
   case CHIP_ICELAND:
   case CHIP_TONGA:
      return "gfx802";
   case CHIP_STONEY:
      return "gfx810";
   default:
      return info->gfx_level == GFX8 ? "gfx803" : ac_get_llvm_processor_name(info->family);
   }
}

static struct pipe_chip_info
get_chip_info(struct pipe_screen *screen)
{
   /* These are the digits of LLVM's names, such as gfx1030, which the kernel's IP versions are not.
    */
   static const uint8_t versions[NUM_GFX_VERSIONS][2] = {
      [GFX8] = {8, 0},   [GFX9] = {9, 0},     [GFX10] = {10, 1}, [GFX10_3] = {10, 3},
      [GFX11] = {11, 0}, [GFX11_5] = {11, 5}, [GFX12] = {12, 0},
   };
   const struct radeon_info *info = &si_screen(screen)->info;

   return (struct pipe_chip_info){
      .vendor = "Advanced Micro Devices, Inc.",
      .board = info->marketing_name ? info->marketing_name : info->name,
      .name = info->lowercase_name,
      .driver = "radeonsi",
      .isa = get_isa_name(info),
      .major = versions[info->gfx_level][0],
      .minor = info->family == CHIP_STONEY ? 1 : versions[info->gfx_level][1],
      .drm_major = info->drm_major,
      .drm_minor = info->drm_minor,
      .pci_id = info->pci_id,
      .simds_per_unit = info->num_simd_per_compute_unit,
      .simd_lanes = info->gfx_level >= GFX10 ? 32 : 16,
      .memory_bus_bits = info->memory_bus_width,
      .num_compute_rings = info->ip[AMD_IP_COMPUTE].num_queues,
   };
}

static unsigned
get_wave_size(struct pipe_screen *screen)
{
   struct si_screen *sscreen = si_screen(screen);
   return sscreen->info.gfx_level < GFX10 || sscreen->debug_flags & DBG(W64_CS) ? 64 : 32;
}

static uint64_t
get_address(struct pipe_resource *buffer)
{
   assert(buffer->bind & PIPE_BIND_GLOBAL);
   return si_resource(buffer)->gpu_address;
}

static struct pipe_resource *
create_pipe(struct pipe_screen *screen, unsigned packet_B, unsigned max_packets)
{
   const uint64_t size_B = devenq_pipe_size_B(packet_B, max_packets);
   if (max_packets > DEVENQ_PIPE_MAX_PACKETS || size_B > UINT32_MAX)
      return NULL;

   struct pipe_resource *buffer =
      si_vqueue_create_buffer(screen, &(struct pipe_global_buffer){size_B, .is_pipe = true});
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
   if (!header || sctx->ws->ctx_query_reset_status(sctx->ctx, true, NULL, NULL) != PIPE_NO_RESET)
      pipe_resource_reference(&buffer, NULL);

   si_put_aux_context_flush(aux);
   pipe_resource_reference(&staging, NULL);
   return buffer;
}

static uint64_t
get_code_address(const struct pipe_native_program *program, uint64_t *size_B)
{
   *size_B = program->code->b.b.width0;
   return program->code->gpu_address;
}

static const struct pipe_native_program *
get_scheduler(const struct pipe_device_queue *queue)
{
   return queue->scheduler;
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
   .get_chip_info = get_chip_info,
   .get_wave_size = get_wave_size,
   .get_kernel_info = si_vqueue_get_kernel_info,
   .create_program = si_vqueue_create_program,
   .destroy_program = si_vqueue_destroy_program,
   .get_code_address = get_code_address,
   .get_scheduler = get_scheduler,
   .get_address = get_address,
   .get_memory = si_vqueue_get_memory,
   .create_buffer = si_vqueue_create_buffer,
   .allow_overlap = si_vqueue_allow_overlap,
   .lay_out_image = si_vqueue_lay_out_image,
   .get_image_alignment = si_vqueue_get_image_alignment,
   .describe_image = si_vqueue_describe_image,
   .create_context = si_vqueue_create_context,
   .has_room = si_vqueue_has_room,
   .launch_grid = si_vqueue_launch_grid,
   .copy_box = si_vqueue_copy_box,
   .record_gate = si_vqueue_record_gate,
   .restart = si_vqueue_restart,
   .fence_failed = si_fence_failed,
   .create_pipe = create_pipe,
   .probe_loop = si_vqueue_probe_loop,
   .create_queue = si_vqueue_create_queue,
   .destroy_queue = si_vqueue_destroy_queue,
   .create_tree = si_vqueue_create_tree,
   .record_tree = si_vqueue_record_tree,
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

   if (!info->is_amdgpu || info->use_userq || !info->clock_crystal_freq || !find_scheduler(info))
      return;

   sscreen->b.device_enqueue = &device_enqueue;
}
