/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The buffers that kernels know by their addresses, and how submissions share them. */

#include "si_vqueue_private.h"

#define MAX_CLEARED_B 4096

/* The last of the bits that Gallium leaves to the driver. radeonsi takes them from the first. */
#define RESOURCE_FLAG_PIPE (PIPE_RESOURCE_FLAG_FRONTEND_PRIV >> 1)

/* radeonsi rounds the size of a resource up in 32 bits. */
#define MAX_WIDTH_B (4095u << 20)

struct pipe_global_memory
si_vqueue_get_memory(struct pipe_screen *screen)
{
   const struct radeon_info *info = &si_screen(screen)->info;
   const uint64_t size_B = info->max_heap_size_kb * 1024ull;

   return (struct pipe_global_memory){
      .size_B = size_B,
      /* This is the share that the kernel driver reports as max_allocation (amdgpu_info_ioctl). */
      .max_buffer_B = ROUND_DOWN_TO(size_B / 4 * 3, 1 << 20),
      /* From GFX9 the lower half of the address space is as large as the host's, and the winsys
       * leaves it alone. GFX8 has at least 64 GiB (gmc_v8_0_sw_init), and the kernel driver keeps
       * the very top.
       */
      .address_limit = info->gfx_level >= GFX9 ? 1ull << 47 : 63ull << 30,
      .is_dedicated = info->has_dedicated_vram,
   };
}

/* Imported pages keep the default memory type, which L2 caches. Atomics on them are then done in
 * L2, and so need nothing of PCIe.
 */
static struct pb_buffer_lean *
allocate(struct radeon_winsys *ws, const struct pipe_global_buffer *info)
{
   const enum radeon_bo_flag flags = RADEON_FLAG_GTT_WC | RADEON_FLAG_NO_SUBALLOC;

   if (info->host && info->address)
      return ws->buffer_from_ptr_in_place(ws, info->host, info->size_B);
   if (info->host)
      return ws->buffer_from_ptr(ws, info->host, info->size_B, 0);
   if (info->address)
      return ws->buffer_create_at(ws, info->address, info->size_B, RADEON_DOMAIN_VRAM, flags);
   return ws->buffer_create(ws, info->size_B, 256, RADEON_DOMAIN_VRAM, flags);
}

/* OpenCL leaves a new buffer's contents open, but programs such as FFmpeg keep counters and indices
 * in small ones that they never set. Clearing a page through the CPU costs next to nothing.
 */
static struct pipe_resource *
create_cleared(struct pipe_screen *screen, const struct pipe_resource *template)
{
   struct radeon_winsys *ws = si_screen(screen)->ws;
   struct pipe_resource *buffer = screen->resource_create(screen, template);
   void *map = buffer ? ws->buffer_map(ws, si_resource(buffer)->buf, NULL,
                                       PIPE_MAP_WRITE | PIPE_MAP_UNSYNCHRONIZED)
                      : NULL;

   if (map)
      memset(map, 0, template->width0);
   else
      pipe_resource_reference(&buffer, NULL);
   return buffer;
}

struct pipe_resource *
si_vqueue_create_buffer(struct pipe_screen *screen, const struct pipe_global_buffer *info)
{
   struct radeon_winsys *ws = si_screen(screen)->ws;
   const struct pipe_resource template = {
      .target = PIPE_BUFFER,
      .format = PIPE_FORMAT_R8_UNORM,
      .bind = PIPE_BIND_GLOBAL,
      .flags = info->is_pipe ? RESOURCE_FLAG_PIPE : 0,
      .width0 = MIN2(info->size_B, UINT32_MAX),
      .height0 = 1,
      .depth0 = 1,
      .array_size = 1,
   };

   if (!info->host && !info->address && info->size_B <= MAX_CLEARED_B)
      return create_cleared(screen, &template);
   if (!info->host && !info->address && info->size_B <= MAX_WIDTH_B)
      return screen->resource_create(screen, &template);

   struct pb_buffer_lean *memory = allocate(ws, info);
   struct pipe_resource *buffer =
      memory ? si_buffer_from_winsys_buffer(screen, &template, memory, 0) : NULL;

   if (buffer)
      si_resource(buffer)->b.is_user_ptr = info->host;
   else if (memory)
      radeon_bo_drop_reference(ws, memory);
   return buffer;
}

void
si_vqueue_allow_overlap(struct pipe_context *ctx)
{
   struct si_context *sctx = (struct si_context *)ctx;
   sctx->ws->cs_allow_overlap(&sctx->gfx_cs);
}

/* A pipe's short protocol counts on the other end holding still. So a submission that has a pipe
 * waits for the earlier ones of every context that have it.
 */
void
si_vqueue_use_buffer(struct si_context *sctx, struct pipe_resource *buffer)
{
   const unsigned usage =
      SI_VQUEUE_READ_WRITE | (buffer->flags & RESOURCE_FLAG_PIPE ? RADEON_USAGE_EXCLUSIVE : 0);

   radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, si_resource(buffer), usage);
}
