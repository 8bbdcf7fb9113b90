/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The chunks that shared virtual memory is cut from, and their addresses.
 *
 * A chunk is a buffer that uses host memory, and whose copy on each device has the address of that
 * memory. Maps, copies and moves between devices are then those of any buffer. The copies of a
 * fine-grained chunk are the host memory itself.
 */

#include <sys/mman.h>

#include "util/os_misc.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"
#include "util/vma.h"

#include "guard.h"
#include "svm.h"

/* How many addresses to try. A device may still have a chunk that was freed a moment ago. */
#define MAX_TRIES 16

/* Linux puts a process's memory below this. */
#define HOST_LIMIT (1ull << 47)

/* A GPU translates addresses faster in aligned pieces of this size. */
#define FRAGMENT_B (2u << 20)

#define MAP_UNBACKED (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

/* The addresses for all heaps that have a device with a small address space. The process keeps
 * them from their first use on, so that nothing else on the host can be there.
 */
static simple_mtx_t low_range_lock = SIMPLE_MTX_INITIALIZER;
static struct util_vma_heap low_range;
static uint64_t low_range_B;

/* Such a device puts its other buffers at the bottom, so this takes the upper half, or the part of
 * that which the host has free. The lock must be held.
 */
static bool
reserve_low_range(uint64_t limit)
{
   for (uint64_t size_B = limit / 2; !low_range_B && size_B >= 1u << 30; size_B /= 2) {
      void *wanted = (void *)(uintptr_t)(limit - size_B);
      void *start = mmap(wanted, size_B, PROT_NONE, MAP_UNBACKED, -1, 0);

      if (start == wanted) {
         util_vma_heap_init(&low_range, limit - size_B, size_B);
         low_range_B = size_B;
      } else if (start != MAP_FAILED) {
         munmap(start, size_B);
      }
   }
   return low_range_B;
}

static void
give_back_addresses(const struct devenq_svm_chunk *chunk, void *start)
{
   if (!chunk->is_in_low_range) {
      munmap(start, chunk->taken_B);
      return;
   }

   /* This frees the pages. If it fails, the addresses may no longer be ours to hand out. */
   if (mmap(start, chunk->taken_B, PROT_NONE, MAP_UNBACKED | MAP_FIXED, -1, 0) == MAP_FAILED)
      return;

   simple_mtx_lock(&low_range_lock);
   util_vma_heap_free(&low_range, (uintptr_t)start, chunk->taken_B);
   simple_mtx_unlock(&low_range_lock);
}

/* Returns as much host memory as the chunk is to take, or NULL. */
static uint8_t *
take_addresses(const struct devenq_svm_chunk *chunk, uint64_t limit)
{
   void *wanted = NULL;

   if (chunk->is_in_low_range) {
      simple_mtx_lock(&low_range_lock);
      if (reserve_low_range(limit))
         wanted = (void *)(uintptr_t)util_vma_heap_alloc(&low_range, chunk->taken_B, 1);
      simple_mtx_unlock(&low_range_lock);
      if (!wanted)
         return NULL;
   }

   void *start = mmap(wanted, chunk->taken_B, PROT_READ | PROT_WRITE,
                      MAP_UNBACKED | (wanted ? MAP_FIXED : 0), -1, 0);
   if (start == MAP_FAILED && wanted)
      give_back_addresses(chunk, wanted);
   return start == MAP_FAILED ? NULL : start;
}

/* Returns a buffer that is at `start` on every device, or NULL. */
static struct devenq_buffer *
create_buffer(const struct devenq_svm *svm, void *start, size_t size_B, bool is_fine)
{
   const struct pipe_global_buffer info = {size_B, (uintptr_t)start, is_fine ? start : NULL};
   struct devenq_buffer *buffer =
      devenq_buffer_create(&(struct devenq_buffer_owner){0}, CL_MEM_USE_HOST_PTR, size_B, start);
   if (!buffer)
      return NULL;

   struct devenq_storage *storage = buffer->storage;
   uint32_t all = 0;
   bool ok = true;

   for (unsigned i = 0; ok && i < svm->num_devices; i++) {
      struct devenq_device *dev = svm->devices[i];

      all |= BITFIELD_BIT(dev->index);
      storage->devices[dev->index] = dev;
      ok = (storage->copies[dev->index] = dev->driver->create_buffer(dev->screen, &info));
   }

   /* New memory has no contents, so every copy is as good as any other. */
   if (!ok || !devenq_storage_set_valid(storage, all)) {
      devenq_buffer_destroy(buffer);
      return NULL;
   }

   /* Kernels write to allocations that no command has acquired. */
   storage->host_is_current = false;
   storage->is_fine_grained = is_fine;
   storage->imported = is_fine ? all : 0;
   return buffer;
}

/* Gives the chunk its addresses and its buffer. */
static bool
place(const struct devenq_svm *svm, struct devenq_svm_chunk *chunk, size_t size_B, bool is_fine)
{
   uint64_t page_B, limit = HOST_LIMIT;
   void *refused[MAX_TRIES]; /* kept for now, or they would be offered again */
   unsigned num_refused = 0;

   if (!os_get_page_size(&page_B))
      return false;
   for (unsigned i = 0; i < svm->num_devices; i++)
      limit = MIN2(limit, svm->devices[i]->memory.address_limit);

   const size_t align_B = size_B < FRAGMENT_B ? page_B : FRAGMENT_B;
   const size_t gap_B = devenq_debug(DEVENQ_DEBUG_BOUNDS) ? DEVENQ_GUARD_GAP_B : 0;

   size_B = align64(size_B, page_B);
   chunk->taken_B = align_B - page_B + size_B + gap_B;
   chunk->is_in_low_range = limit < HOST_LIMIT;

   while (!chunk->buffer && num_refused < MAX_TRIES &&
          (chunk->taken = take_addresses(chunk, limit))) {
      uint8_t *start = chunk->taken + -(uintptr_t)chunk->taken % align_B;

      if (!(chunk->buffer = create_buffer(svm, start, size_B, is_fine)))
         refused[num_refused++] = chunk->taken;
   }
   while (num_refused)
      give_back_addresses(chunk, refused[--num_refused]);
   return chunk->buffer;
}

struct devenq_svm_chunk *
devenq_svm_add_chunk(struct devenq_svm *svm, size_t size_B, bool is_fine)
{
   struct devenq_svm_chunk *chunk = CALLOC_STRUCT(devenq_svm_chunk);

   if (!chunk || !place(svm, chunk, size_B, is_fine)) {
      FREE(chunk);
      return NULL;
   }

   pipe_reference_init(&chunk->reference, 1);
   if (is_fine)
      p_atomic_inc(&svm->num_fine_chunks);

   simple_mtx_lock(&svm->lock);
   list_addtail(&chunk->link, &svm->chunks);
   simple_mtx_unlock(&svm->lock);
   return chunk;
}

static void
release_chunk(struct devenq_svm_chunk *chunk)
{
   if (p_atomic_dec_zero(&chunk->reference.count)) {
      devenq_buffer_destroy(chunk->buffer);
      give_back_addresses(chunk, chunk->taken);
      FREE(chunk);
   }
}

void
devenq_svm_remove_chunk(struct devenq_svm *svm, struct devenq_svm_chunk *chunk)
{
   simple_mtx_lock(&svm->lock);
   list_del(&chunk->link);
   simple_mtx_unlock(&svm->lock);

   if (chunk->buffer->storage->is_fine_grained)
      p_atomic_dec(&svm->num_fine_chunks);
   release_chunk(chunk);
}

/* Many programs do not list the allocations that a kernel reaches through other memory, as AMD's
 * runtime does not need that. So a launch gets every chunk.
 */
struct pipe_resource **
devenq_svm_bind(struct devenq_svm_binding *binding, struct devenq_svm *svm,
                const struct devenq_device *dev, struct pipe_resource **resources, unsigned *count)
{
   devenq_svm_unbind(binding);

   simple_mtx_lock(&svm->lock);
   const unsigned num_chunks = list_length(&svm->chunks);
   struct pipe_resource **all = num_chunks ? NULL : resources;

   if (num_chunks && util_dynarray_ensure_cap(&binding->chunks, num_chunks * sizeof(void *)) &&
       (all = util_dynarray_grow(&binding->resources, void *, *count + num_chunks))) {
      memcpy(all, resources, *count * sizeof(void *));
      list_for_each_entry (struct devenq_svm_chunk, chunk, &svm->chunks, link) {
         p_atomic_inc(&chunk->reference.count);
         util_dynarray_append(&binding->chunks, struct devenq_svm_chunk *, chunk);
         all[(*count)++] = chunk->buffer->storage->copies[dev->index];
      }
   }
   simple_mtx_unlock(&svm->lock);
   return all;
}

void
devenq_svm_unbind(struct devenq_svm_binding *binding)
{
   util_dynarray_foreach (&binding->chunks, struct devenq_svm_chunk *, chunk)
      release_chunk(*chunk);
   util_dynarray_fini(&binding->chunks);
   util_dynarray_fini(&binding->resources);
}
