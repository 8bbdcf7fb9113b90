/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Buffers and pipes, and their memory on the host. copies.c has that on the devices. */

#include "buffer.h"

#include <sys/mman.h>

#include "util/os_misc.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "guard.h"
#include "image.h"

/* A card may have more memory than the host, and malloc() refuses more than the host has. A part of
 * such a buffer must still be mappable, so from this size on, its host memory is not reserved.
 */
#define UNRESERVED_B (256u << 20)

static struct devenq_buffer *
create_view(const struct devenq_buffer_owner *owner, struct devenq_storage *storage,
            cl_mem_flags flags, size_t offset, size_t size_B)
{
   struct devenq_buffer *buffer = CALLOC_STRUCT(devenq_buffer);
   if (!buffer)
      return NULL;

   buffer->owner = *owner;
   buffer->storage = storage;
   buffer->offset = offset;
   buffer->size_B = size_B;
   buffer->is_read_only = flags & CL_MEM_READ_ONLY;
   rb_tree_init(&buffer->mappings);
   return buffer;
}

/* Whole pages, since only those can be imported. They cost nothing until they are touched. */
static bool
allocate_host_memory(struct devenq_storage *storage)
{
   uint64_t page_B;

   if (!storage->host && storage->size_B >= UNRESERVED_B) {
      void *pages = mmap(NULL, storage->size_B, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      storage->host = pages == MAP_FAILED ? NULL : pages;
   } else if (!storage->host && os_get_page_size(&page_B)) {
      storage->host = align_malloc(align64(storage->size_B, page_B), page_B);
   }
   return storage->host;
}

void
devenq_storage_free_host_memory(struct devenq_storage *storage)
{
   const bool is_ours = storage->host && !(storage->flags & CL_MEM_USE_HOST_PTR);

   if (is_ours && storage->size_B >= UNRESERVED_B)
      munmap(storage->host, storage->size_B);
   else if (is_ours)
      align_free(storage->host);
   storage->host = NULL;
   storage->host_is_current = false;
}

static struct devenq_buffer *
create_buffer(const struct devenq_buffer_owner *owner, cl_mem_flags flags, size_t offset,
              size_t size_B, void *host_ptr)
{
   struct devenq_storage *storage = CALLOC_STRUCT(devenq_storage);
   struct devenq_buffer *buffer =
      storage ? create_view(owner, storage, flags, offset, size_B) : NULL;
   if (!buffer) {
      FREE(storage);
      return NULL;
   }

   storage->size_B = offset + size_B;
   storage->flags = flags;
   storage->has_first_contents = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
   storage->host_is_current = true;
   simple_mtx_init(&storage->lock, mtx_plain);
   rb_tree_init(&storage->spans);

   if (flags & CL_MEM_USE_HOST_PTR) {
      storage->host = host_ptr;
   } else if (flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)) {
      if (!allocate_host_memory(storage)) {
         devenq_buffer_destroy(buffer);
         return NULL;
      }
      if (flags & CL_MEM_COPY_HOST_PTR)
         memcpy(storage->host + offset, host_ptr, size_B);
   }
   return buffer;
}

struct devenq_buffer *
devenq_buffer_create(const struct devenq_buffer_owner *owner, cl_mem_flags flags, size_t size_B,
                     void *host_ptr)
{
   const size_t offset = flags & CL_MEM_USE_HOST_PTR ? 0 : devenq_guard_offset(size_B);
   return create_buffer(owner, flags, offset, size_B, host_ptr);
}

struct devenq_buffer *
devenq_sub_buffer_create(const struct devenq_buffer_owner *owner, struct devenq_buffer *parent,
                         cl_mem_flags flags, size_t offset, size_t size_B)
{
   struct devenq_buffer *buffer =
      create_view(owner, parent->storage, flags, parent->offset + offset, size_B);

   if (buffer) {
      buffer->is_sub_buffer = true;
      buffer->allocation = parent->allocation;
   }
   return buffer;
}

/* A pipe holds no addresses, so it moves to other devices as plain bytes. */
struct devenq_buffer *
devenq_pipe_create(const struct devenq_buffer_owner *owner, struct devenq_device *dev,
                   unsigned packet_B, unsigned max_packets)
{
   struct pipe_resource *resource = dev->driver->create_pipe(dev->screen, packet_B, max_packets);
   if (!resource)
      return NULL;

   struct devenq_buffer *pipe = create_buffer(owner, CL_MEM_READ_WRITE, 0, resource->width0, NULL);
   if (pipe && devenq_storage_set_valid(pipe->storage, BITFIELD_BIT(dev->index))) {
      pipe->is_pipe = pipe->storage->is_pipe = true;
      pipe->storage->copies[dev->index] = resource;
      pipe->storage->devices[dev->index] = dev;
      return pipe;
   }

   if (pipe)
      devenq_buffer_destroy(pipe);
   dev->screen->resource_destroy(dev->screen, resource);
   return NULL;
}

static void
destroy_storage(struct devenq_storage *storage)
{
   devenq_storage_free_copies(storage);
   devenq_storage_free_host_memory(storage);
   simple_mtx_destroy(&storage->lock);
   FREE(storage);
}

void
devenq_buffer_destroy(struct devenq_buffer *buffer)
{
   while (!rb_tree_is_empty(&buffer->mappings)) {
      struct rb_node *node = buffer->mappings.root;

      rb_tree_remove(&buffer->mappings, node);
      devenq_mapping_destroy(rb_node_data(struct devenq_mapping, node, node));
   }

   if (buffer->image)
      devenq_image_destroy(buffer->image);
   if (!buffer->is_sub_buffer)
      destroy_storage(buffer->storage);
   FREE(buffer);
}

void
devenq_buffer_release(struct devenq_buffer *buffer)
{
   if (buffer->owner.release(buffer->owner.object))
      buffer->owner.destroy(buffer->owner.object);
}

size_t
devenq_buffer_size(const struct devenq_buffer *buffer)
{
   return buffer->size_B;
}

bool
devenq_buffer_is_svm(const struct devenq_buffer *buffer)
{
   return buffer->allocation;
}

bool
devenq_buffer_is_at(struct devenq_buffer *buffer, size_t offset, const void *pointer)
{
   struct devenq_storage *storage = buffer->storage;

   simple_mtx_lock(&storage->lock);
   const bool is_at = storage->host && storage->host + buffer->offset + offset == pointer;
   simple_mtx_unlock(&storage->lock);

   return is_at;
}

uint8_t *
devenq_buffer_first_contents(struct devenq_buffer *buffer)
{
   buffer->storage->has_first_contents = true;
   return allocate_host_memory(buffer->storage) ? buffer->storage->host + buffer->offset : NULL;
}

uint8_t *
devenq_buffer_host_memory(struct devenq_buffer *buffer)
{
   struct devenq_storage *storage = buffer->storage;

   simple_mtx_lock(&storage->lock);
   storage->was_mapped = true;
   uint8_t *memory = allocate_host_memory(storage) ? storage->host + buffer->offset : NULL;
   simple_mtx_unlock(&storage->lock);

   return memory;
}
