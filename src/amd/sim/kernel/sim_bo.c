/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Buffers and their place in the GPU's address space. */

#include <errno.h>
#include <sys/mman.h>

#include "drm-shim/drm_shim.h"

#include "sim_kernel.h"

/* A buffer's offset for mmap is its handle, shifted. */
#define MMAP_SHIFT 40

struct mapping {
   struct sim_range range;
   struct list_head bo_link;
   struct list_head vm_link;
};

static struct sim_handles handles;
static struct list_head vm_mappings = {&vm_mappings, &vm_mappings};

struct sim_bo *
sim_bo_lookup(uint32_t handle)
{
   return sim_handle_lookup(&handles, handle);
}

static void *
map_for_cpu(size_t length, int prot, int flags, off64_t offset)
{
   void *map = MAP_FAILED;

   mtx_lock(&sim.lock);
   struct sim_bo *bo = sim_bo_lookup(offset >> MMAP_SHIFT);
   if (bo && bo->storage.file_offset && length <= bo->storage.size_B)
      map = sim_storage_map(&bo->storage, length, prot, flags);
   else
      errno = EINVAL;
   mtx_unlock(&sim.lock);
   return map;
}

void
sim_bo_init(void)
{
   drm_shim_init_iomem_region(0, INT64_MAX, map_for_cpu);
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
sim_ioctl_gem_create(void *arg)
{
   union drm_amdgpu_gem_create *create = arg;
   const struct drm_amdgpu_memory_info *heaps = &sim.chip.info->mem;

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

   sim_stats_add(&(struct sim_stats){.allocated_bytes = bo->storage.size_B});
   create->out = (struct drm_amdgpu_gem_create_out){.handle = sim_handle_create(&handles, bo)};
   return 0;
}

int
sim_ioctl_gem_userptr(void *arg)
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
   bo->storage = (struct sim_storage){.data = data, .size_B = userptr->size};
   bo->read_only = userptr->flags & AMDGPU_GEM_USERPTR_READONLY;
   bo->create_info.bo_size = userptr->size;
   bo->create_info.domains = AMDGPU_GEM_DOMAIN_GTT;
   userptr->handle = sim_handle_create(&handles, bo);
   return 0;
}

static void
unmap(struct mapping *mapping)
{
   list_del(&mapping->bo_link);
   list_del(&mapping->vm_link);
   free(mapping);
}

static bool
wait_idle(const struct sim_bo *bo, uint64_t deadline_ns)
{
   /* Another thread may close the buffer while we wait. */
   uint64_t last_use[SIM_NUM_RINGS];
   memcpy(last_use, bo->last_use, sizeof(last_use));

   for (unsigned ring = 0; ring < SIM_NUM_RINGS; ring++) {
      if (!sim_fence_wait((struct sim_fence){ring, last_use[ring]}, deadline_ns))
         return false;
   }
   return true;
}

int
sim_ioctl_gem_close(void *arg)
{
   const struct drm_gem_close *gem = arg;
   struct sim_bo *bo = sim_handle_remove(&handles, gem->handle);
   if (!bo)
      return -EINVAL;

   list_for_each_entry_safe (struct mapping, mapping, &bo->mappings, bo_link)
      unmap(mapping);

   /* The owner of user memory may free it next. The kernel driver waits for the GPU when that
    * happens (amdgpu_hmm_invalidate_gfx), but we would not be told.
    */
   if (!bo->storage.file_offset)
      wait_idle(bo, UINT64_MAX);

   sim_bo_unref(bo);
   return 0;
}

int
sim_ioctl_gem_mmap(void *arg)
{
   union drm_amdgpu_gem_mmap *map = arg;
   const struct sim_bo *bo = sim_bo_lookup(map->in.handle);
   if (!bo)
      return -ENOENT;
   if (!bo->storage.file_offset || bo->create_info.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
      return -EPERM;

   map->out.addr_ptr = (uint64_t)map->in.handle << MMAP_SHIFT;
   return 0;
}

int
sim_ioctl_gem_op(void *arg)
{
   const struct drm_amdgpu_gem_op *op = arg;
   const struct sim_bo *bo = sim_bo_lookup(op->handle);
   if (!bo)
      return -ENOENT;
   if (op->op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
      return -EINVAL;

   *(struct drm_amdgpu_gem_create_in *)(uintptr_t)op->value = bo->create_info;
   return 0;
}

int
sim_ioctl_gem_wait_idle(void *arg)
{
   union drm_amdgpu_gem_wait_idle *wait = arg;
   struct sim_bo *bo = sim_bo_lookup(wait->in.handle);
   if (!bo)
      return -ENOENT;

   wait->out = (struct drm_amdgpu_gem_wait_idle_out){.status = !wait_idle(bo, wait->in.timeout)};
   return 0;
}

static bool
overlaps_a_mapping(uint64_t va, uint64_t size_B)
{
   list_for_each_entry (struct mapping, mapping, &vm_mappings, vm_link) {
      if (va < mapping->range.va + mapping->range.size_B && mapping->range.va < va + size_B)
         return true;
   }
   return false;
}

bool
sim_va_is_mapped(UNUSED const struct sim_address_space *space, uint64_t va)
{
   mtx_lock(&sim.lock);
   const bool mapped = overlaps_a_mapping(va, 1);
   mtx_unlock(&sim.lock);
   return mapped;
}

static int
map_for_gpu(struct sim_range range)
{
   if (!range.size_B || (range.va | range.size_B | range.offset) % SIM_PAGE_B ||
       range.size_B > range.storage->size_B ||
       range.offset > range.storage->size_B - range.size_B ||
       overlaps_a_mapping(range.va, range.size_B))
      return -EINVAL;

   struct mapping *mapping = malloc(sizeof(*mapping));
   if (!mapping)
      return -ENOMEM;
   if (sim_range_bo(&range)->read_only)
      range.flags &= ~AMDGPU_VM_PAGE_WRITEABLE;
   mapping->range = range;
   list_add(&mapping->bo_link, &sim_range_bo(&range)->mappings);
   list_add(&mapping->vm_link, &vm_mappings);
   return 0;
}

int
sim_ioctl_gem_va(void *arg)
{
   const struct drm_amdgpu_gem_va *request = arg;
   const uint64_t va = request->va_address & SIM_VA_MASK;
   struct sim_bo *bo = sim_bo_lookup(request->handle);
   if (!bo)
      return -ENOENT;

   switch (request->operation) {
   case AMDGPU_VA_OP_MAP:
      return map_for_gpu((struct sim_range){va, request->map_size, &bo->storage,
                                            request->offset_in_bo, request->flags});
   case AMDGPU_VA_OP_UNMAP:
      list_for_each_entry (struct mapping, mapping, &bo->mappings, bo_link) {
         if (mapping->range.va == va) {
            unmap(mapping);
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
   list_for_each_entry (struct mapping, mapping, &vm_mappings, vm_link) {
      if (sim_range_bo(&mapping->range)->create_info.domain_flags &
          AMDGPU_GEM_CREATE_VM_ALWAYS_VALID)
         add_range_to_job(&mapping->range, job);
   }
}
