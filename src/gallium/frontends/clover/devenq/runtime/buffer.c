/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Buffers and pipes, and the moving of their contents between devices.
 *
 * A device gets its copy when a command first needs it there. Two devices may work on
 * different sub-buffers at once, so what is up to date is tracked by spans of bytes.
 */

#include "buffer.h"

#include "util/os_misc.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "guard.h"
#include "image.h"

/* The spans of a storage are in order and cover all of it. */
struct span {
   struct list_head link;
   size_t start, end;
   uint32_t valid; /* the devices whose copies have these bytes; never none */
};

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
   list_inithead(&buffer->mappings);
   return buffer;
}

/* Whole pages, since only those can be imported. They cost nothing until they are touched. */
static bool
allocate_host_memory(struct devenq_storage *storage)
{
   uint64_t page_B;

   if (!storage->host && os_get_page_size(&page_B))
      storage->host = align_malloc(align64(storage->size_B, page_B), page_B);
   return storage->host;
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
   simple_mtx_init(&storage->lock, mtx_plain);
   list_inithead(&storage->spans);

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

   if (buffer)
      buffer->is_sub_buffer = true;
   return buffer;
}

static bool
add_first_span(struct devenq_storage *storage, const struct devenq_device *dev)
{
   struct span *span = CALLOC_STRUCT(span);
   if (!span)
      return false;

   span->end = storage->size_B;
   span->valid = BITFIELD_BIT(dev->index);
   list_add(&span->link, &storage->spans);
   return true;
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
   if (pipe && add_first_span(pipe->storage, dev)) {
      pipe->is_pipe = true;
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
   for (unsigned i = 0; i < DEVENQ_MAX_DEVICES; i++)
      pipe_resource_reference(&storage->copies[i], NULL);
   list_for_each_entry_safe (struct span, span, &storage->spans, link)
      FREE(span);

   if (!(storage->flags & CL_MEM_USE_HOST_PTR))
      align_free(storage->host);
   simple_mtx_destroy(&storage->lock);
   FREE(storage);
}

void
devenq_buffer_destroy(struct devenq_buffer *buffer)
{
   list_for_each_entry_safe (struct devenq_mapping, mapping, &buffer->mappings, link) {
      devenq_command_release(mapping->command);
      FREE(mapping);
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
   return buffer->storage->is_svm;
}

static bool
create_copy(struct devenq_storage *storage, struct devenq_device *dev)
{
   struct pipe_screen *screen = dev->screen;
   const bool on_host = storage->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
   const struct pipe_resource template = {
      .target = PIPE_BUFFER,
      .format = PIPE_FORMAT_R8_UNORM,
      .bind = PIPE_BIND_GLOBAL,
      .usage = on_host ? PIPE_USAGE_STAGING : PIPE_USAGE_DEFAULT,
      .width0 = storage->size_B,
      .height0 = 1,
      .depth0 = 1,
      .array_size = 1,
   };
   const bool is_guarded = devenq_debug(DEVENQ_DEBUG_BOUNDS);
   struct pipe_resource *copy = NULL;

   /* The kernel driver refuses memory that is not page-aligned, or that maps a file. */
   if (on_host && !is_guarded && screen->caps.resource_from_user_memory)
      copy = screen->resource_from_user_memory(screen, &template, storage->host);

   if (copy)
      storage->imported |= BITFIELD_BIT(dev->index);
   else if (is_guarded)
      copy = devenq_guarded_buffer_create(dev, storage->size_B);
   else
      copy = screen->resource_create(screen, &template);

   storage->copies[dev->index] = copy;
   storage->devices[dev->index] = dev;
   return copy;
}

static bool
has_first_contents(const struct devenq_storage *storage)
{
   return storage->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
}

static bool
upload_first_contents(struct devenq_storage *storage, struct devenq_device *dev)
{
   const bool is_needed =
      has_first_contents(storage) && !(storage->imported & BITFIELD_BIT(dev->index));

   if (is_needed &&
       !devenq_device_write(dev, storage->copies[dev->index], 0, storage->size_B, storage->host))
      return false;
   if (!add_first_span(storage, dev))
      return false;

   if (!(storage->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)) && !storage->was_mapped) {
      align_free(storage->host);
      storage->host = NULL;
   }
   return true;
}

/* Copies a span to `dev`, through the host, from a device that has it. */
static bool
fetch_span(struct devenq_storage *storage, const struct span *span, struct devenq_device *dev)
{
   if (storage->imported & BITFIELD_BIT(dev->index) && storage->imported & span->valid)
      return true;

   const unsigned from = ffs(span->valid) - 1;
   void *data = MALLOC(MIN2(span->end - span->start, DEVENQ_STAGING_B));
   bool ok = data;

   for (size_t at = span->start; ok && at < span->end; at += DEVENQ_STAGING_B) {
      const size_t size_B = MIN2(span->end - at, DEVENQ_STAGING_B);

      ok = devenq_device_read(storage->devices[from], storage->copies[from], at, size_B, data) &&
           devenq_device_write(dev, storage->copies[dev->index], at, size_B, data);
   }

   FREE(data);
   return ok;
}

/* Makes what `span` has from `at` on a span of its own, which follows it. */
static bool
split_span(struct span *span, size_t at)
{
   struct span *rest = mem_dup(span, sizeof(*span));
   if (!rest)
      return false;

   span->end = rest->start = at;
   list_add(&rest->link, &span->link);
   return true;
}

static void
merge_spans(struct devenq_storage *storage)
{
   struct span *last = NULL;

   list_for_each_entry_safe (struct span, span, &storage->spans, link) {
      if (last && last->valid == span->valid) {
         last->end = span->end;
         list_del(&span->link);
         FREE(span);
      } else {
         last = span;
      }
   }
}

static bool
update_spans(struct devenq_storage *storage, struct devenq_device *dev, size_t start, size_t end,
             enum devenq_access access)
{
   const uint32_t here = BITFIELD_BIT(dev->index);

   /* This form of the loop allows a span to be inserted behind the current one. */
   list_for_each_entry_from(struct span, span, storage->spans.next, &storage->spans, link)
   {
      const uint32_t valid = access == DEVENQ_READ ? span->valid | here : here;
      if (span->end <= start || span->start >= end || span->valid == valid)
         continue;

      /* The loop comes to the second half next. */
      if (span->start < start) {
         if (!split_span(span, start))
            return false;
         continue;
      }

      if (span->end > end && !split_span(span, end))
         return false;
      if (!(span->valid & here) && access != DEVENQ_OVERWRITE && !fetch_span(storage, span, dev))
         return false;
      span->valid = valid;
   }

   merge_spans(storage);
   return true;
}

struct pipe_resource *
devenq_buffer_acquire(struct devenq_buffer *buffer, struct devenq_device *dev, size_t offset,
                      size_t size_B, enum devenq_access access)
{
   struct devenq_storage *storage = buffer->storage;
   const size_t start = buffer->offset + offset;

   simple_mtx_lock(&storage->lock);
   const bool ok = (storage->copies[dev->index] || create_copy(storage, dev)) &&
                   (!list_is_empty(&storage->spans) || upload_first_contents(storage, dev)) &&
                   update_spans(storage, dev, start, start + size_B, access);
   struct pipe_resource *copy = ok ? storage->copies[dev->index] : NULL;
   simple_mtx_unlock(&storage->lock);

   return copy;
}

bool
devenq_buffer_is_at(struct devenq_buffer *buffer, const struct devenq_device *dev, size_t offset,
                    const void *pointer)
{
   struct devenq_storage *storage = buffer->storage;

   simple_mtx_lock(&storage->lock);
   const bool is_at = storage->imported & BITFIELD_BIT(dev->index) &&
                      storage->host + buffer->offset + offset == pointer;
   simple_mtx_unlock(&storage->lock);

   return is_at;
}

bool
devenq_buffer_awaits_upload(struct devenq_buffer *buffer)
{
   struct devenq_storage *storage = buffer->storage;

   simple_mtx_lock(&storage->lock);
   const bool awaits = has_first_contents(storage) && list_is_empty(&storage->spans);
   simple_mtx_unlock(&storage->lock);

   return awaits;
}

uint8_t *
devenq_buffer_first_contents(struct devenq_buffer *buffer)
{
   buffer->storage->flags |= CL_MEM_COPY_HOST_PTR;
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
