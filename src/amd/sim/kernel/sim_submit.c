/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Contexts, and the turning of a submission into a job. */

#include <errno.h>

#include "sim_kernel.h"

static struct sim_handles contexts;

static void
context_unref(struct sim_context *context)
{
   if (!--context->refcount)
      free(context);
}

int
sim_ioctl_ctx(void *arg)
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
      ctx->out.alloc.ctx_id = sim_handle_create(&contexts, context);
      return 0;
   case AMDGPU_CTX_OP_FREE_CTX:
      context = sim_handle_remove(&contexts, in.ctx_id);
      if (!context)
         return -EINVAL;
      context_unref(context);
      return 0;
   case AMDGPU_CTX_OP_QUERY_STATE2:
      context = sim_handle_lookup(&contexts, in.ctx_id);
      if (!context)
         return -EINVAL;
      if (context->guilty)
         ctx->out.state.flags = AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY;
      return 0;
   default:
      return -EINVAL;
   }
}

/* Contexts take turns at the compute rings, so that they can run at the same time. */
static int
find_ring(struct sim_context *context, uint32_t ip_type, unsigned *ring)
{
   static unsigned turn;

   if (!context || (ip_type != AMDGPU_HW_IP_GFX && ip_type != AMDGPU_HW_IP_COMPUTE))
      return -EINVAL;
   if (ip_type == AMDGPU_HW_IP_COMPUTE && !context->compute_ring)
      context->compute_ring = 1 + turn++ % (SIM_NUM_RINGS - 1);
   *ring = ip_type == AMDGPU_HW_IP_GFX ? 0 : context->compute_ring;
   return 0;
}

void
sim_job_destroy(struct sim_job *job)
{
   util_dynarray_foreach (&job->submission.space.ranges, struct sim_range, range)
      sim_bo_unref(sim_range_bo(range));
   if (job->user_fence_bo)
      sim_bo_unref(job->user_fence_bo);
   context_unref(job->context);
   util_dynarray_fini(&job->submission.space.ranges);
   util_dynarray_fini(&job->submission.ibs);
   util_dynarray_fini(&job->dependencies);
   free(job);
}

static int
add_ib(struct sim_job *job, const struct drm_amdgpu_cs_chunk_ib *ib)
{
   unsigned ring;
   if (find_ring(job->context, ib->ip_type, &ring) || ib->ib_bytes % 4 ||
       (job->submission.ibs.size && ring != job->fence.ring))
      return -EINVAL;

   const struct sim_ib entry = {ib->va_start, ib->ib_bytes / 4};
   util_dynarray_append(&job->submission.ibs, struct sim_ib, entry);
   job->fence.ring = ring;
   return 0;
}

static int
add_buffers(struct sim_job *job, const struct drm_amdgpu_bo_list_in *list)
{
   for (unsigned i = 0; i < list->bo_number; i++) {
      const struct drm_amdgpu_bo_list_entry *entry =
         (const void *)(uintptr_t)(list->bo_info_ptr + i * list->bo_info_size);
      struct sim_bo *bo = sim_bo_lookup(entry->bo_handle);
      if (!bo)
         return -ENOENT;
      sim_bo_add_to_job(bo, job);
   }
   return 0;
}

static int
add_user_fence(struct sim_job *job, const struct drm_amdgpu_cs_chunk_fence *fence)
{
   struct sim_bo *bo = sim_bo_lookup(fence->handle);
   if (!bo || job->user_fence_bo || bo->storage.size_B != SIM_PAGE_B || fence->offset % 8 ||
       fence->offset >= SIM_PAGE_B)
      return -EINVAL;

   bo->refcount++;
   job->user_fence_bo = bo;
   job->user_fence_offset = fence->offset;
   return 0;
}

static int
add_dependencies(struct sim_job *job, const struct drm_amdgpu_cs_chunk_sem *syncobjs,
                 unsigned count)
{
   for (unsigned i = 0; i < count; i++) {
      struct sim_fence fence;
      const int error = sim_syncobj_get_fence(syncobjs[i].handle, &fence);
      if (error)
         return error;
      util_dynarray_append(&job->dependencies, struct sim_fence, fence);
   }
   return 0;
}

static int
add_chunk(struct sim_job *job, const struct drm_amdgpu_cs_chunk *chunk)
{
   const void *data = (const void *)(uintptr_t)chunk->chunk_data;
   const struct drm_amdgpu_cs_chunk_sem *syncobjs = data;

   switch (chunk->chunk_id) {
   case AMDGPU_CHUNK_ID_IB:
      return add_ib(job, data);
   case AMDGPU_CHUNK_ID_BO_HANDLES:
      return add_buffers(job, data);
   case AMDGPU_CHUNK_ID_FENCE:
      return add_user_fence(job, data);
   case AMDGPU_CHUNK_ID_SYNCOBJ_IN:
      return add_dependencies(job, syncobjs, chunk->length_dw);
   case AMDGPU_CHUNK_ID_SYNCOBJ_OUT:
      for (unsigned i = 0; i < chunk->length_dw; i++) {
         if (!sim_syncobj_exists(syncobjs[i].handle))
            return -EINVAL;
      }
      return 0;
   default:
      sim_log("submission chunk %u is not simulated", chunk->chunk_id);
      return -EINVAL;
   }
}

static const struct drm_amdgpu_cs_chunk *
get_chunk(const struct drm_amdgpu_cs_in *in, unsigned index)
{
   return (const void *)(uintptr_t)((const uint64_t *)(uintptr_t)in->chunks)[index];
}

static int
compare_ranges(const void *a, const void *b)
{
   const struct sim_range *first = a, *second = b;
   return (first->va > second->va) - (first->va < second->va);
}

static int
build_job(struct sim_job *job, const struct drm_amdgpu_cs_in *in)
{
   for (unsigned i = 0; i < in->num_chunks; i++) {
      const int error = add_chunk(job, get_chunk(in, i));
      if (error)
         return error;
   }

   sim_bo_add_resident_to_job(job);
   if (job->submission.space.ranges.size) {
      qsort(job->submission.space.ranges.data,
            util_dynarray_num_elements(&job->submission.space.ranges, struct sim_range),
            sizeof(struct sim_range), compare_ranges);
   }
   return job->submission.ibs.size ? 0 : -EINVAL;
}

static void
publish_fence(const struct sim_job *job, const struct drm_amdgpu_cs_in *in)
{
   util_dynarray_foreach (&job->submission.space.ranges, struct sim_range, range)
      sim_range_bo(range)->last_use[job->fence.ring] = job->fence.seq;

   for (unsigned i = 0; i < in->num_chunks; i++) {
      const struct drm_amdgpu_cs_chunk *chunk = get_chunk(in, i);
      const struct drm_amdgpu_cs_chunk_sem *syncobjs = (const void *)(uintptr_t)chunk->chunk_data;
      if (chunk->chunk_id != AMDGPU_CHUNK_ID_SYNCOBJ_OUT)
         continue;
      for (unsigned j = 0; j < chunk->length_dw; j++)
         sim_syncobj_set_fence(syncobjs[j].handle, job->fence);
   }
   cnd_broadcast(&sim.fences_changed);
}

int
sim_ioctl_cs(void *arg)
{
   union drm_amdgpu_cs *cs = arg;
   struct sim_context *context = sim_handle_lookup(&contexts, cs->in.ctx_id);

   if (!context || cs->in.bo_list_handle)
      return -EINVAL;
   if (context->guilty)
      return -ECANCELED;
   /* Not ENOMEM, on which Mesa just tries again. */
   if (sim_inject_fault(SIM_FAIL_SUBMISSION))
      return -EINVAL;

   struct sim_job *job = calloc(1, sizeof(*job));
   if (!job)
      return -ENOMEM;
   context->refcount++;
   job->context = context;
   job->submission.seed = context->num_jobs++;
   job->submission.space.is_mapped = sim_va_is_mapped;

   int error = build_job(job, &cs->in);
   if (!error)
      error = sim_ring_push(job);
   if (error) {
      sim_job_destroy(job);
      return error;
   }

   publish_fence(job, &cs->in);
   cs->out.handle = job->fence.seq;
   return 0;
}

int
sim_ioctl_wait_cs(void *arg)
{
   union drm_amdgpu_wait_cs *wait = arg;
   struct sim_fence fence = {.seq = wait->in.handle};

   if (find_ring(sim_handle_lookup(&contexts, wait->in.ctx_id), wait->in.ip_type, &fence.ring))
      return -EINVAL;
   wait->out.status = !sim_fence_wait(fence, wait->in.timeout);
   return 0;
}
