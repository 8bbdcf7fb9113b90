/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Buffers and their place in the GPU's address space. */

#include <errno.h>
#include <sys/mman.h>

#include "sim_kernel.h"

struct mapping {
   struct sim_range range;
   struct list_head bo_link;
   struct list_head vm_link;
};

void *
sim_bo_mmap(struct sim_device *device, uint32_t handle, size_t length, int prot, int flags)
{
   struct sim_bo *bo = sim_handle_lookup(&device->buffers, handle);

   if (bo && bo->storage.file_offset && length <= bo->storage.size_B)
      return sim_storage_map(&bo->storage, length, prot, flags);
   errno = EINVAL;
   return MAP_FAILED;
}

static struct sim_bo *
bo_create(void)
{
   struct sim_bo *bo = calloc(1, sizeof(*bo));
   if (bo) {
      bo->refcount = 1;
      list_inithead(&bo->mappings);
   }
   return bo;
}

void
sim_bo_unref(struct sim_bo *bo)
{
   if (!--bo->refcount) {
      sim_storage_finish(&bo->storage);
      free(bo);
   }
}

int
sim_ioctl_gem_create(struct sim_device *device, void *arg)
{
   union drm_amdgpu_gem_create *create = arg;
   const struct drm_amdgpu_memory_info *heaps = &device->chip.info->mem;

   if (!create->in.bo_size)
      return -EINVAL;
   if (create->in.bo_size > MAX2(heaps->vram.total_heap_size, heaps->gtt.total_heap_size) ||
       sim_inject_fault(SIM_FAIL_ALLOCATION))
      return -ENOMEM;

   struct sim_bo *bo = bo_create();
   if (!bo)
      return -ENOMEM;
   bo->create_info = create->in;
   if (!sim_storage_init(&bo->storage, ALIGN_POT(create->in.bo_size, (uint64_t)SIM_PAGE_B),
                         create->in.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED)) {
      free(bo);
      return -ENOMEM;
   }

   bo->storage.is_system = !(create->in.domains & AMDGPU_GEM_DOMAIN_VRAM);
   sim_stats_add(&(struct sim_stats){.allocated_bytes = bo->storage.size_B});
   create->out =
      (struct drm_amdgpu_gem_create_out){.handle = sim_handle_create(&device->buffers, bo)};
   return 0;
}

int
sim_ioctl_gem_userptr(struct sim_device *device, void *arg)
{
   struct drm_amdgpu_gem_userptr *userptr = arg;
   void *data = (void *)(uintptr_t)userptr->addr;

   if (!userptr->size || (userptr->addr | userptr->size) % SIM_PAGE_B)
      return -EINVAL;
   /* This fails unless every page is mapped. */
   if (msync(data, userptr->size, MS_ASYNC))
      return -EFAULT;

   struct sim_bo *bo = sim_inject_fault(SIM_FAIL_ALLOCATION) ? NULL : bo_create();
   if (!bo)
      return -ENOMEM;
   sim_storage_init_user(&bo->storage, data, userptr->size);
   bo->read_only = userptr->flags & AMDGPU_GEM_USERPTR_READONLY;
   bo->create_info.bo_size = userptr->size;
   bo->create_info.domains = AMDGPU_GEM_DOMAIN_GTT;
   userptr->handle = sim_handle_create(&device->buffers, bo);
   return 0;
}

static void
unmap(struct sim_device *device, struct mapping *mapping)
{
   list_del(&mapping->bo_link);
   list_del(&mapping->vm_link);
   free(mapping);
   device->num_unmappings++;
}

static bool
wait_idle(struct sim_device *device, const struct sim_bo *bo, uint64_t deadline_ns)
{
   /* Another thread may close the buffer while we wait. */
   uint64_t last_use[SIM_NUM_RINGS];
   memcpy(last_use, bo->last_use, sizeof(last_use));

   for (unsigned ring = 0; ring < SIM_NUM_RINGS; ring++) {
      if (!sim_fence_wait(device, (struct sim_fence){ring, last_use[ring]}, deadline_ns))
         return false;
   }
   return true;
}

int
sim_ioctl_gem_close(struct sim_device *device, void *arg)
{
   const struct drm_gem_close *gem = arg;
   struct sim_bo *bo = sim_handle_remove(&device->buffers, gem->handle);
   if (!bo)
      return -EINVAL;

   list_for_each_entry_safe (struct mapping, mapping, &bo->mappings, bo_link)
      unmap(device, mapping);

   /* The owner of user memory may free it next. The kernel driver waits for the GPU when that
    * happens (amdgpu_hmm_invalidate_gfx), but we would not be told.
    */
   if (!bo->storage.file_offset)
      wait_idle(device, bo, UINT64_MAX);

   sim_bo_unref(bo);
   return 0;
}

int
sim_ioctl_gem_mmap(struct sim_device *device, void *arg)
{
   union drm_amdgpu_gem_mmap *map = arg;
   const struct sim_bo *bo = sim_handle_lookup(&device->buffers, map->in.handle);
   if (!bo)
      return -ENOENT;
   if (!bo->storage.file_offset || bo->create_info.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
      return -EPERM;

   map->out.addr_ptr = map->in.handle * SIM_MMAP_HANDLE_B + device->index * SIM_PAGE_B;
   return 0;
}

int
sim_ioctl_gem_op(struct sim_device *device, void *arg)
{
   const struct drm_amdgpu_gem_op *op = arg;
   const struct sim_bo *bo = sim_handle_lookup(&device->buffers, op->handle);
   if (!bo)
      return -ENOENT;
   if (op->op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
      return -EINVAL;

   *(struct drm_amdgpu_gem_create_in *)(uintptr_t)op->value = bo->create_info;
   return 0;
}

int
sim_ioctl_gem_wait_idle(struct sim_device *device, void *arg)
{
   union drm_amdgpu_gem_wait_idle *wait = arg;
   struct sim_bo *bo = sim_handle_lookup(&device->buffers, wait->in.handle);
   if (!bo)
      return -ENOENT;

   wait->out =
      (struct drm_amdgpu_gem_wait_idle_out){.status = !wait_idle(device, bo, wait->in.timeout)};
   return 0;
}

static bool
overlaps_a_mapping(struct sim_device *device, uint64_t va, uint64_t size_B)
{
   list_for_each_entry (struct mapping, mapping, &device->mappings, vm_link) {
      if (va < mapping->range.va + mapping->range.size_B && mapping->range.va < va + size_B)
         return true;
   }
   return false;
}

bool
sim_va_is_mapped(const struct sim_address_space *space, uint64_t va)
{
   struct sim_device *device = container_of(space, struct sim_job, submission.space)->device;

   mtx_lock(&device->lock);
   const bool mapped = overlaps_a_mapping(device, va, 1);
   mtx_unlock(&device->lock);
   return mapped;
}

static int
map_for_gpu(struct sim_device *device, struct sim_range range)
{
   if (!range.size_B || (range.va | range.size_B | range.offset) % SIM_PAGE_B ||
       range.size_B > range.storage->size_B ||
       range.offset > range.storage->size_B - range.size_B ||
       overlaps_a_mapping(device, range.va, range.size_B))
      return -EINVAL;

   struct mapping *mapping = malloc(sizeof(*mapping));
   if (!mapping)
      return -ENOMEM;
   if (sim_range_bo(&range)->read_only)
      range.flags &= ~AMDGPU_VM_PAGE_WRITEABLE;
   mapping->range = range;
   list_add(&mapping->bo_link, &sim_range_bo(&range)->mappings);
   list_add(&mapping->vm_link, &device->mappings);
   return 0;
}

int
sim_ioctl_gem_va(struct sim_device *device, void *arg)
{
   const struct drm_amdgpu_gem_va *request = arg;
   const uint64_t va = request->va_address & SIM_VA_MASK;
   struct sim_bo *bo = sim_handle_lookup(&device->buffers, request->handle);
   if (!bo)
      return -ENOENT;

   switch (request->operation) {
   case AMDGPU_VA_OP_MAP:
      return map_for_gpu(device, (struct sim_range){va, request->map_size, &bo->storage,
                                                    request->offset_in_bo, request->flags});
   case AMDGPU_VA_OP_UNMAP:
      list_for_each_entry (struct mapping, mapping, &bo->mappings, bo_link) {
         if (mapping->range.va == va) {
            unmap(device, mapping);
            return 0;
         }
      }
      return -ENOENT;
   default:
      return -EINVAL;
   }
}

static void
add_range_to_job(const struct sim_range *range, struct sim_job *job)
{
   sim_range_bo(range)->refcount++;
   util_dynarray_append(&job->submission.space.ranges, struct sim_range, *range);
}

void
sim_bo_add_to_job(struct sim_bo *bo, struct sim_job *job)
{
   list_for_each_entry (struct mapping, mapping, &bo->mappings, bo_link)
      add_range_to_job(&mapping->range, job);
}

/* Adds the buffers that need not be in a submission's list. */
void
sim_bo_add_resident_to_job(struct sim_job *job)
{
   list_for_each_entry (struct mapping, mapping, &job->device->mappings, vm_link) {
      if (sim_range_bo(&mapping->range)->create_info.domain_flags &
          AMDGPU_GEM_CREATE_VM_ALWAYS_VALID)
         add_range_to_job(&mapping->range, job);
   }
}

void
sim_bo_lose_vram(struct sim_device *device)
{
   util_dynarray_foreach (&device->buffers.objects, struct sim_bo *, bo) {
      if (*bo && (*bo)->create_info.domains & AMDGPU_GEM_DOMAIN_VRAM)
         sim_storage_lose(&(*bo)->storage);
   }
}
