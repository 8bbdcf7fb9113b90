/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The copies that devices have of a buffer, and the moving of its contents between them.
 *
 * A device gets its copy when a command first needs it there. Two devices may work on
 * different sub-buffers at once, so what is up to date is tracked by spans of bytes.
 */

#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "buffer.h"
#include "guard.h"

#define ON_HOST (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR)

/* The spans of a storage cover all of it. */
struct span {
   struct rb_node node;
   size_t start, end;
   uint32_t valid; /* the devices whose copies have these bytes; never none */
};

static struct span *
as_span(const struct rb_node *node)
{
   return node ? rb_node_data(struct span, node, node) : NULL;
}

static int
compare_with_offset(const struct rb_node *node, const void *offset)
{
   const size_t at = *(const size_t *)offset;
   return at < as_span(node)->start ? -1 : at >= as_span(node)->end;
}

static int
compare(const struct rb_node *a, const struct rb_node *b)
{
   return compare_with_offset(a, &as_span(b)->start);
}

bool
devenq_storage_set_valid(struct devenq_storage *storage, uint32_t devices)
{
   struct span *span = CALLOC_STRUCT(span);
   if (!span)
      return false;

   span->end = storage->size_B;
   span->valid = devices;
   rb_tree_insert(&storage->spans, &span->node, compare);
   return true;
}

static void
remove_span(struct devenq_storage *storage, struct span *span)
{
   rb_tree_remove(&storage->spans, &span->node);
   FREE(span);
}

void
devenq_storage_free_copies(struct devenq_storage *storage)
{
   for (unsigned i = 0; i < DEVENQ_MAX_DEVICES; i++)
      pipe_resource_reference(&storage->copies[i], NULL);
   while (!rb_tree_is_empty(&storage->spans))
      remove_span(storage, as_span(storage->spans.root));
}

/* A device that has memory of its own gets a copy there, whatever the flags ask for. The bytes then
 * cross the bus once for a map, and not at every access of every kernel.
 */
static bool
create_copy(struct devenq_storage *storage, struct devenq_device *dev)
{
   const struct pipe_global_buffer own = {storage->size_B, .is_pipe = storage->is_pipe};
   const struct pipe_global_buffer imported = {storage->size_B, .host = storage->host};
   const bool is_guarded = devenq_debug(DEVENQ_DEBUG_BOUNDS);
   struct pipe_resource *copy = NULL;

   /* The kernel driver refuses memory that is not page-aligned, or that maps a file. */
   if (storage->flags & ON_HOST && !dev->memory.is_dedicated && !is_guarded)
      copy = dev->driver->create_buffer(dev->screen, &imported);

   if (copy)
      storage->imported |= BITFIELD_BIT(dev->index);
   else if (is_guarded)
      copy = devenq_guarded_buffer_create(dev, own);
   else
      copy = dev->driver->create_buffer(dev->screen, &own);

   storage->copies[dev->index] = copy;
   storage->devices[dev->index] = dev;
   return copy;
}

static size_t
row_offset(const struct devenq_rows *rows, struct devenq_pitches pitches, size_t row)
{
   return row / rows->per_slice * pitches.slice_B + row % rows->per_slice * pitches.row_B;
}

/* Copies the rows from `first` up to `end`. They come from the host's memory if `from` is NULL. */
static bool
move_some_rows(struct devenq_storage *storage, struct devenq_device *from, struct devenq_device *to,
               size_t first, size_t end)
{
   const struct devenq_rows *rows = storage->rows;
   const struct devenq_pitches old = from ? rows->devices[from->index] : rows->host;
   const struct devenq_pitches new = rows->devices[to->index];
   const size_t old_start = row_offset(rows, old, first), new_start = row_offset(rows, new, first);
   const size_t old_B = row_offset(rows, old, end) - old_start;
   const size_t new_B = row_offset(rows, new, end) - new_start;

   uint8_t *data = CALLOC(1, new_B + old_B);
   if (!data)
      return false;

   uint8_t *source = from ? &data[new_B] : &storage->host[old_start];
   bool ok =
      !from || devenq_device_read(from, storage->copies[from->index], old_start, old_B, source);

   for (size_t row = first; ok && row < end; row++) {
      memcpy(&data[row_offset(rows, new, row) - new_start],
             &source[row_offset(rows, old, row) - old_start], rows->used_B);
   }
   ok = ok && devenq_device_write(to, storage->copies[to->index], new_start, new_B, data);

   FREE(data);
   return ok;
}

/* Copies all of an image to `to` and changes its pitches, a staging buffer's worth at a time. */
static bool
move_rows(struct devenq_storage *storage, struct devenq_device *from, struct devenq_device *to)
{
   const struct devenq_rows *rows = storage->rows;
   const size_t step = DEVENQ_STAGING_B / (rows->host.slice_B / rows->per_slice);

   for (size_t first = 0; first < rows->count; first += step) {
      if (!move_some_rows(storage, from, to, first, MIN2(first + step, rows->count)))
         return false;
   }
   return true;
}

static bool
upload_first_contents(struct devenq_storage *storage, struct devenq_device *dev)
{
   const uint32_t here = BITFIELD_BIT(dev->index);

   if (storage->has_first_contents && !(storage->imported & here) &&
       !(storage->rows ? move_rows(storage, NULL, dev)
                       : devenq_device_write(dev, storage->copies[dev->index], 0, storage->size_B,
                                             storage->host)))
      return false;
   if (!devenq_storage_set_valid(storage, here))
      return false;

   if (storage->has_first_contents && !(storage->flags & ON_HOST) && !storage->was_mapped)
      devenq_storage_free_host_memory(storage);
   return true;
}

/* Copies a span to `dev`, through the host, from a device that has it. */
static bool
fetch_span(struct devenq_storage *storage, const struct span *span, struct devenq_device *dev)
{
   const unsigned from = ffs(span->valid) - 1;

   if (storage->imported & BITFIELD_BIT(dev->index) && storage->imported & span->valid)
      return true;
   if (storage->rows)
      return move_rows(storage, storage->devices[from], dev);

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

/* Makes what `span` has from `at` on a span of its own, and returns that or NULL. */
static struct span *
split_span(struct devenq_storage *storage, struct span *span, size_t at)
{
   struct span *rest = mem_dup(span, sizeof(*span));

   if (rest) {
      span->end = rest->start = at;
      rb_tree_insert(&storage->spans, &rest->node, compare);
   }
   return rest;
}

/* Has the span take in each of its neighbours that is valid on the same devices. */
static void
merge_span(struct devenq_storage *storage, struct span *span)
{
   struct span *neighbours[] = {as_span(rb_node_prev(&span->node)),
                                as_span(rb_node_next(&span->node))};

   for (unsigned i = 0; i < ARRAY_SIZE(neighbours); i++) {
      if (neighbours[i] && neighbours[i]->valid == span->valid) {
         span->start = MIN2(span->start, neighbours[i]->start);
         span->end = MAX2(span->end, neighbours[i]->end);
         remove_span(storage, neighbours[i]);
      }
   }
}

static bool
update_spans(struct devenq_storage *storage, struct devenq_device *dev, size_t start, size_t end,
             enum devenq_access access)
{
   const uint32_t here = BITFIELD_BIT(dev->index);
   const bool needs_old_bytes = access == DEVENQ_READ || access == DEVENQ_READ_WRITE;

   for (size_t at = start; at < end;) {
      struct span *span = as_span(rb_tree_search(&storage->spans, &at, compare_with_offset));
      const uint32_t valid = access == DEVENQ_READ ? span->valid | here : here;

      if (span->valid != valid) {
         if (span->start < at && !(span = split_span(storage, span, at)))
            return false;
         if (span->end > end && !split_span(storage, span, end))
            return false;
         if (!(span->valid & here) && needs_old_bytes && !fetch_span(storage, span, dev))
            return false;

         span->valid = valid;
         merge_span(storage, span);
      }
      at = span->end;
   }
   return true;
}

struct pipe_resource *
devenq_buffer_acquire(struct devenq_buffer *buffer, struct devenq_device *dev, size_t offset,
                      size_t size_B, enum devenq_access access)
{
   struct devenq_storage *storage = buffer->storage;
   size_t start = buffer->offset + offset;

   if (storage->is_fine_grained)
      return storage->copies[dev->index];

   /* An offset then means another texel on each device, so the image stays one span. */
   if (storage->rows) {
      start = 0;
      size_B = storage->size_B;
      access = access == DEVENQ_READ ? DEVENQ_READ : DEVENQ_READ_WRITE;
   }

   simple_mtx_lock(&storage->lock);
   const bool ok = (storage->copies[dev->index] || create_copy(storage, dev)) &&
                   (!rb_tree_is_empty(&storage->spans) || upload_first_contents(storage, dev)) &&
                   update_spans(storage, dev, start, start + size_B, access);
   struct pipe_resource *copy = ok ? storage->copies[dev->index] : NULL;

   storage->host_is_current &= access == DEVENQ_READ || access == DEVENQ_REFRESH;
   simple_mtx_unlock(&storage->lock);

   return copy;
}

bool
devenq_buffer_is_imported(struct devenq_buffer *buffer, const struct devenq_device *dev)
{
   simple_mtx_lock(&buffer->storage->lock);
   const bool is_imported = buffer->storage->imported & BITFIELD_BIT(dev->index);
   simple_mtx_unlock(&buffer->storage->lock);

   return is_imported;
}

/* The lock must be held. */
static bool
awaits_upload(const struct devenq_storage *storage, size_t size_B)
{
   return storage->has_first_contents && rb_tree_is_empty(&storage->spans) &&
          size_B < storage->size_B;
}

/* A buffer that only the host has used needs no copy yet. That holds for as long as it is mapped
 * whole: the upload of its first contents must not read a part that is mapped at the time.
 */
bool
devenq_buffer_skip_transfer(struct devenq_buffer *buffer, size_t size_B, bool to_host)
{
   struct devenq_storage *storage = buffer->storage;

   simple_mtx_lock(&storage->lock);
   const bool skips = to_host ? storage->host_is_current && !awaits_upload(storage, size_B)
                              : rb_tree_is_empty(&storage->spans) && size_B == storage->size_B;

   storage->has_first_contents |= skips && !to_host;
   simple_mtx_unlock(&storage->lock);

   return skips;
}

bool
devenq_buffer_awaits_upload(struct devenq_buffer *buffer, size_t size_B)
{
   simple_mtx_lock(&buffer->storage->lock);
   const bool awaits = awaits_upload(buffer->storage, size_B);
   simple_mtx_unlock(&buffer->storage->lock);

   return awaits;
}
