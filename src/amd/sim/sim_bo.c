/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Buffers and their place in the GPU's address space.
 *
 * All buffers are pieces of one sparse file, which the simulator and the application both map.
 */

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "drm-shim/amdgpu_devices.h"
#include "drm-shim/drm_shim.h"
#include "util/anon_file.h"
#include "util/u_memset.h"

#include "sim_kernel.h"

#define FILE_B (1ull << 40)

/* Poison is written on first use, so that the unused part of a large buffer costs nothing. */
#define POISON_CHUNK_B (64 * 1024)

/* A buffer's offset for mmap is its handle, shifted. */
#define MMAP_SHIFT 40

struct mapping {
   struct sim_range range;
   struct list_head bo_link;
   struct list_head vm_link;
};

static struct sim_handles handles;
static struct list_head vm_mappings = {&vm_mappings, &vm_mappings};
static struct util_vma_heap file_heap;
static int file = -1;

struct sim_bo *
sim_bo_lookup(uint32_t handle)
{
   return sim_handle_lookup(&handles, handle);
}

static void
poison(struct sim_bo *bo, uint64_t offset, uint64_t size_B)
{
   if (!bo->poisoned)
      return;

   for (uint64_t i = offset / POISON_CHUNK_B; i * POISON_CHUNK_B < offset + size_B; i++) {
      if (BITSET_TEST(bo->poisoned, i))
         continue;
      const uint64_t start = i * POISON_CHUNK_B;
      util_memset32(bo->data + start, SIM_POISON, MIN2(POISON_CHUNK_B, bo->size_B - start) / 4);
      BITSET_SET(bo->poisoned, i);
   }
}

uint8_t *
sim_bo_data(struct sim_bo *bo, uint64_t offset, uint64_t size_B)
{
   mtx_lock(&sim.lock);
   poison(bo, offset, size_B);
   mtx_unlock(&sim.lock);
   return bo->data + offset;
}

static void *
map_for_cpu(size_t length, int prot, int flags, off64_t offset)
{
   void *map = MAP_FAILED;

   mtx_lock(&sim.lock);
   struct sim_bo *bo = sim_bo_lookup(offset >> MMAP_SHIFT);
   if (bo && bo->file_offset && length <= bo->size_B) {
      poison(bo, 0, length);
      map = mmap(NULL, length, prot, flags, file, bo->file_offset);
   } else {
      errno = EINVAL;
   }
   mtx_unlock(&sim.lock);
   return map;
}

void
sim_bo_init(void)
{
   drm_shim_init_iomem_region(0, INT64_MAX, map_for_cpu);
}

static struct sim_bo *
bo_create(uint64_t size_B)
{
   struct sim_bo *bo = calloc(1, sizeof(*bo));
   if (bo) {
      bo->refcount = 1;
      bo->size_B = size_B;
      list_inithead(&bo->mappings);
   }
   return bo;
}

void
sim_bo_unref(struct sim_bo *bo)
{
   if (--bo->refcount)
      return;

   if (bo->file_offset) {
      if (bo->data != MAP_FAILED)
         munmap(bo->data, bo->size_B);
      fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, bo->file_offset, bo->size_B);
      util_vma_heap_free(&file_heap, bo->file_offset, bo->size_B);
   }
   free(bo->poisoned);
   free(bo);
}

static bool
allocate_storage(struct sim_bo *bo)
{
   if (file < 0) {
      file = os_create_anonymous_file(FILE_B, "amdgpu-sim");
      util_vma_heap_init(&file_heap, SIM_PAGE_B, FILE_B - SIM_PAGE_B);
   }

   bo->file_offset = util_vma_heap_alloc(&file_heap, bo->size_B, SIM_PAGE_B);
   if (!bo->file_offset)
      return false;

   bo->data = mmap(NULL, bo->size_B, PROT_READ | PROT_WRITE, MAP_SHARED, file, bo->file_offset);
   if (bo->data == MAP_FAILED)
      return false;

   if (bo->create_info.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED)
      return true;
   bo->poisoned =
      calloc(BITSET_WORDS(DIV_ROUND_UP(bo->size_B, POISON_CHUNK_B)), sizeof(BITSET_WORD));
   return bo->poisoned;
}

int
sim_ioctl_gem_create(void *arg)
{
   union drm_amdgpu_gem_create *create = arg;
   const struct drm_amdgpu_memory_info *heaps = &sim.chip->mem;

   if (!create->in.bo_size)
      return -EINVAL;
   if (create->in.bo_size > MAX2(heaps->vram.total_heap_size, heaps->gtt.total_heap_size) ||
       sim_inject_fault(SIM_FAIL_ALLOCATION))
      return -ENOMEM;

   struct sim_bo *bo = bo_create(ALIGN_POT(create->in.bo_size, (uint64_t)SIM_PAGE_B));
   if (!bo)
      return -ENOMEM;
   bo->create_info = create->in;
   if (!allocate_storage(bo)) {
      sim_bo_unref(bo);
      return -ENOMEM;
   }

   sim_stats_add(&(struct sim_stats){.allocated_bytes = bo->size_B});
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

   struct sim_bo *bo = sim_inject_fault(SIM_FAIL_ALLOCATION) ? NULL : bo_create(userptr->size);
   if (!bo)
      return -ENOMEM;
   bo->data = data;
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
   if (!bo->file_offset)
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
   if (!bo->file_offset || bo->create_info.domain_flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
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
sim_va_is_mapped(uint64_t va)
{
   mtx_lock(&sim.lock);
   const bool mapped = overlaps_a_mapping(va, 1);
   mtx_unlock(&sim.lock);
   return mapped;
}

static int
map_for_gpu(struct sim_range range)
{
   if (!range.size_B || (range.va | range.size_B | range.bo_offset) % SIM_PAGE_B ||
       range.size_B > range.bo->size_B || range.bo_offset > range.bo->size_B - range.size_B ||
       overlaps_a_mapping(range.va, range.size_B))
      return -EINVAL;

   struct mapping *mapping = malloc(sizeof(*mapping));
   if (!mapping)
      return -ENOMEM;
   if (range.bo->read_only)
      range.flags &= ~AMDGPU_VM_PAGE_WRITEABLE;
   mapping->range = range;
   list_add(&mapping->bo_link, &range.bo->mappings);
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
      return map_for_gpu(
         (struct sim_range){va, request->map_size, bo, request->offset_in_bo, request->flags});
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
   range->bo->refcount++;
   util_dynarray_append(&job->ranges, struct sim_range, *range);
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
      if (mapping->range.bo->create_info.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID)
         add_range_to_job(&mapping->range, job);
   }
}
