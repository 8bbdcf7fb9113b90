/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Contexts, and what they know of their jobs' fates. This follows the kernel driver's amdgpu_ctx.c.
 */

#include <errno.h>

#include "sim_kernel.h"

void
sim_context_unref(struct sim_context *context)
{
   if (!--context->refcount)
      free(context);
}

/* Any recovery shows as RESET, in every context. Only a full reset names the guilty one. */
static uint64_t
state_flags(const struct sim_device *device, const struct sim_context *context)
{
   return (context->num_resets != device->num_resets ? AMDGPU_CTX_QUERY2_FLAGS_RESET : 0) |
          (context->num_vram_losses != device->num_vram_losses ? AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST
                                                               : 0) |
          (context->guilty ? AMDGPU_CTX_QUERY2_FLAGS_GUILTY : 0);
}

int
sim_ioctl_ctx(struct sim_device *device, void *arg)
{
   union drm_amdgpu_ctx *ctx = arg;
   const struct drm_amdgpu_ctx_in in = ctx->in;
   struct sim_context *context;

   memset(&ctx->out, 0, sizeof(ctx->out));
   switch (in.op) {
   case AMDGPU_CTX_OP_ALLOC_CTX:
      context = calloc(1, sizeof(*context));
      if (!context)
         return -ENOMEM;
      context->refcount = 1;
      context->num_resets = device->num_resets;
      context->num_vram_losses = device->num_vram_losses;
      ctx->out.alloc.ctx_id = sim_handle_create(&device->contexts, context);
      return 0;
   case AMDGPU_CTX_OP_FREE_CTX:
      context = sim_handle_remove(&device->contexts, in.ctx_id);
      if (!context)
         return -EINVAL;
      sim_context_unref(context);
      return 0;
   case AMDGPU_CTX_OP_QUERY_STATE2:
      context = sim_handle_lookup(&device->contexts, in.ctx_id);
      if (!context)
         return -EINVAL;
      ctx->out.state.flags = state_flags(device, context);
      return 0;
   default:
      return -EINVAL;
   }
}

/* An entity is in error while the last job that it scheduled is (drm_sched_entity_error). */
int
sim_entity_error(const struct sim_entity *entity)
{
   return entity->fences[entity->last_scheduled % SIM_NUM_KEPT_FENCES].error;
}

/* Contexts take turns at the compute rings, so that they can run at the same time. */
int
sim_context_get_entity(struct sim_device *device, struct sim_context *context, uint32_t ip_type,
                       struct sim_entity **entity)
{
   if (!context || (ip_type != AMDGPU_HW_IP_GFX && ip_type != AMDGPU_HW_IP_COMPUTE))
      return -EINVAL;
   if (ip_type == AMDGPU_HW_IP_COMPUTE && !context->compute.ring)
      context->compute.ring = 1 + device->next_compute_ring++ % (SIM_NUM_RINGS - 1);

   *entity = ip_type == AMDGPU_HW_IP_GFX ? &context->graphics : &context->compute;
   return sim_entity_error(*entity);
}

/* This is the one wait that returns a fence's error. An entity in error gives that error for all
 * its jobs, and a job that it no longer remembers counts as a success (amdgpu_cs_wait_ioctl).
 */
int
sim_ioctl_wait_cs(struct sim_device *device, void *arg)
{
   union drm_amdgpu_wait_cs *wait = arg;
   const struct drm_amdgpu_wait_cs_in in = wait->in;
   struct sim_context *context = sim_handle_lookup(&device->contexts, in.ctx_id);
   struct sim_entity *entity;

   int error = sim_context_get_entity(device, context, in.ip_type, &entity);
   if (error)
      return error;

   const uint64_t number = in.handle == UINT64_MAX ? entity->last_submitted : in.handle;
   if (number > entity->last_submitted)
      return -EINVAL;

   memset(wait, 0, sizeof(*wait));
   if (entity->last_submitted - number >= SIM_NUM_KEPT_FENCES)
      return 0;

   /* While we wait, another thread may free the context, or submit a job that takes this place. */
   const struct sim_kept_fence *kept = &entity->fences[number % SIM_NUM_KEPT_FENCES];
   const struct sim_fence fence = kept->fence;
   context->refcount++;
   wait->out.status = !sim_fence_wait(device, fence, in.timeout);
   error = !wait->out.status && kept->fence.seq == fence.seq ? kept->error : 0;
   sim_context_unref(context);
   return error;
}
