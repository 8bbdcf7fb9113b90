/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The turning of a submission into a job. */

#include <errno.h>

#include "sim_kernel.h"

/* AMDGPU_BO_LIST_MAX_ENTRIES in Linux (amdgpu_bo_create_list_entry_array). */
#define MAX_LIST_ENTRIES (128 * 1024)

void
sim_job_destroy(struct sim_job *job)
{
   util_dynarray_foreach (&job->submission.space.ranges, struct sim_range, range)
      sim_bo_unref(sim_range_bo(range));
   if (job->user_fence_bo)
      sim_bo_unref(job->user_fence_bo);
   sim_context_unref(job->context);
   util_dynarray_fini(&job->submission.space.ranges);
   util_dynarray_fini(&job->submission.ibs);
   util_dynarray_fini(&job->dependencies);
   free(job);
}

/* Every fence writes L2 back. Before GFX10 it also invalidates L2 and the vector caches, which
 * GFX9 leaves out on request (gfx_v8_0_ring_emit_fence_compute to gfx_v11_0_ring_emit_fence).
 */
static unsigned
fence_cache_ops(enum amd_gfx_level gfx_level, uint32_t ib_flags)
{
   if (gfx_level >= GFX10 || (gfx_level == GFX9 && ib_flags & AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE))
      return SIM_WRITE_BACK_L2;
   return SIM_FLUSH_L2 | SIM_INVALIDATE_VECTOR;
}

/* The first buffer's flags say what comes before the job, and the last one's what comes after. */
static int
add_ib(struct sim_job *job, const struct drm_amdgpu_cs_chunk_ib *ib)
{
   struct sim_submission *submission = &job->submission;
   struct sim_entity *entity;

   const int error = sim_context_get_entity(job->device, job->context, ib->ip_type, &entity);
   if (error)
      return error;
   if (ib->ib_bytes % 4 || (job->entity && entity != job->entity))
      return -EINVAL;

   if (!job->entity && ib->flags & AMDGPU_IB_FLAG_EMIT_MEM_SYNC)
      submission->cache_ops_before = SIM_INVALIDATE_ABOVE_L2 | SIM_FLUSH_L2;
   submission->cache_ops_of_fence = fence_cache_ops(job->device->chip.gfx_level, ib->flags);

   const struct sim_ib entry = {ib->va_start, ib->ib_bytes / 4};
   util_dynarray_append(&submission->ibs, struct sim_ib, entry);
   job->entity = entity;
   return 0;
}

static int
add_buffers(struct sim_job *job, const struct drm_amdgpu_bo_list_in *list)
{
   if (list->bo_number > MAX_LIST_ENTRIES)
      return -EINVAL;

   for (unsigned i = 0; i < list->bo_number; i++) {
      const struct drm_amdgpu_bo_list_entry *entry =
         (const void *)(uintptr_t)(list->bo_info_ptr + i * list->bo_info_size);
      struct sim_bo *bo = sim_handle_lookup(&job->device->buffers, entry->bo_handle);
      if (!bo)
         return -ENOENT;
      sim_bo_add_to_job(bo, job);
   }
   return 0;
}

static int
add_user_fence(struct sim_job *job, const struct drm_amdgpu_cs_chunk_fence *fence)
{
   struct sim_bo *bo = sim_handle_lookup(&job->device->buffers, fence->handle);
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
      const int error = sim_syncobj_get_fence(job->device, syncobjs[i].handle, &fence);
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
         if (!sim_handle_lookup(&job->device->syncobjs, syncobjs[i].handle))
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
   return job->entity ? 0 : -EINVAL;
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
         sim_syncobj_set_fence(job->device, syncobjs[j].handle, job->fence);
   }
   cnd_broadcast(&job->device->fences_changed);
}

/* A submission blocks while its entity has as many unfinished jobs as it can remember
 * (amdgpu_ctx_wait_prev_fence).
 */
static void
wait_for_room(const struct sim_job *job)
{
   const struct sim_entity *entity = job->entity;
   uint64_t number;

   do {
      number = entity->last_submitted + 1;
      sim_fence_wait(job->device, entity->fences[number % SIM_NUM_KEPT_FENCES].fence, UINT64_MAX);
   } while (number != entity->last_submitted + 1);
}

static int
submit(struct sim_job *job, union drm_amdgpu_cs *cs)
{
   int error = build_job(job, &cs->in);
   if (error)
      return error;
   if (job->context->num_vram_losses != job->device->num_vram_losses)
      return -ECANCELED;
   /* Not ENOMEM, on which Mesa just tries again. */
   if (sim_inject_fault(SIM_FAIL_SUBMISSION))
      return -EINVAL;

   wait_for_room(job);
   error = sim_ring_push(job);
   if (error)
      return error;

   publish_fence(job, &cs->in);
   cs->out.handle = job->number;
   return 0;
}

int
sim_ioctl_cs(struct sim_device *device, void *arg)
{
   union drm_amdgpu_cs *cs = arg;
   struct sim_context *context = sim_handle_lookup(&device->contexts, cs->in.ctx_id);

   if (!context || cs->in.bo_list_handle)
      return -EINVAL;
   if (context->guilty)
      return -ECANCELED;

   struct sim_job *job = calloc(1, sizeof(*job));
   if (!job)
      return -ENOMEM;
   context->refcount++;
   job->device = device;
   job->context = context;
   job->num_unmappings = device->num_unmappings;
   job->submission.space.is_mapped = sim_va_is_mapped;

   const int error = submit(job, cs);
   if (error)
      sim_job_destroy(job);
   return error;
}
