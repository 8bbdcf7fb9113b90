/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Maps. One is a copy to the buffer's host memory, and its unmap is the copy back. */

#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "buffer.h"
#include "command.h"
#include "svm.h"

static struct devenq_mapping *
as_mapping(const struct rb_node *node)
{
   return node ? rb_node_data(struct devenq_mapping, node, node) : NULL;
}

/* The tree puts a new mapping behind those that equal it. */
static int
compare(const struct rb_node *a, const struct rb_node *b)
{
   const struct devenq_mapping *first = as_mapping(a), *second = as_mapping(b);

   if (first->pointer != second->pointer)
      return (uintptr_t)second->pointer < (uintptr_t)first->pointer ? -1 : 1;
   return (uintptr_t)second->queue < (uintptr_t)first->queue ? -1 : second->queue != first->queue;
}

/* This finds nothing equal, so a search ends beside the place of the first that is. */
static int
compare_with_key(const struct rb_node *node, const void *key)
{
   return compare(node, key) <= 0 ? -1 : 1;
}

/* Returns the first mapping that has the pointer, and this queue or one that sorts after it. */
static struct devenq_mapping *
find_first(struct devenq_buffer *buffer, void *pointer, const struct devenq_host_queue *queue)
{
   const struct devenq_mapping key = {.pointer = pointer, .queue = queue};
   struct rb_node *node = rb_tree_search_sloppy(&buffer->mappings, &key.node, compare_with_key);

   if (node && compare(node, &key.node) > 0)
      node = rb_node_next(node);
   return node && as_mapping(node)->pointer == pointer ? as_mapping(node) : NULL;
}

static cl_int
upload_record(struct devenq_command *command, struct devenq_batch *batch)
{
   return devenq_buffer_acquire(command->buffers[0], batch->queue->dev, 0, 0, DEVENQ_READ)
             ? CL_SUCCESS
             : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/* Such a map copies nothing. But the first contents wait where it appears, so they must be
 * uploaded before the application starts to write there.
 */
static struct devenq_command *
create_invalidating_map(struct devenq_buffer *buffer, size_t size_B)
{
   static const struct devenq_command_kind kind = {.record = upload_record};

   if (!devenq_buffer_awaits_upload(buffer, size_B))
      return devenq_marker();

   struct devenq_command *command = devenq_command_create(&kind, sizeof(*command), 1);
   if (command)
      devenq_command_hold(command, buffer);
   return command;
}

struct devenq_command *
devenq_map_region(const struct devenq_host_queue *queue, cl_map_flags flags,
                  const struct devenq_place *host, const struct devenq_place *device,
                  const size_t region[3], void **pointer)
{
   struct devenq_buffer *buffer = device->buffer;
   struct devenq_mapping *mapping = host->host ? CALLOC_STRUCT(devenq_mapping) : NULL;
   if (!mapping)
      return NULL;

   struct devenq_command *command =
      flags & CL_MAP_WRITE_INVALIDATE_REGION
         ? create_invalidating_map(buffer, region[0] * region[1] * region[2])
         : devenq_copy(host, device, region);
   if (!command) {
      FREE(mapping);
      return NULL;
   }

   command->is_map = true;
   mapping->command = command;
   mapping->queue = queue;
   mapping->pointer = (uint8_t *)host->host + host->offset;
   mapping->host = *host;
   mapping->device = *device;
   memcpy(mapping->region, region, sizeof(mapping->region));
   mapping->may_change = flags != CL_MAP_READ;
   if (!devenq_svm_open_window(mapping)) {
      devenq_mapping_destroy(mapping);
      return NULL;
   }

   p_atomic_inc(&command->reference.count);
   *pointer = mapping->pointer;

   simple_mtx_lock(&buffer->storage->lock);
   rb_tree_insert(&buffer->mappings, &mapping->node, compare);
   buffer->num_mappings++;
   simple_mtx_unlock(&buffer->storage->lock);
   return command;
}

struct devenq_command *
devenq_map(const struct devenq_host_queue *queue, struct devenq_buffer *buffer, cl_map_flags flags,
           size_t offset, size_t size_B, void **pointer)
{
   const struct devenq_place host = {.host = devenq_buffer_host_memory(buffer), .offset = offset};
   const struct devenq_place device = {.buffer = buffer, .offset = offset};

   return devenq_map_region(queue, flags, &host, &device, (size_t[]){size_B, 1, 1}, pointer);
}

void
devenq_mapping_destroy(struct devenq_mapping *mapping)
{
   devenq_svm_close_window(mapping);
   devenq_command_release(mapping->command);
   FREE(mapping);
}

cl_int
devenq_unmap(const struct devenq_host_queue *queue, struct devenq_buffer *buffer, void *pointer,
             struct devenq_command **command)
{
   /* Maps at one offset share a pointer. This undoes the oldest of its own queue if there is one,
    * as another's may be waiting, or may have failed.
    */
   simple_mtx_lock(&buffer->storage->lock);
   struct devenq_mapping *found = find_first(buffer, pointer, queue);
   if (!found || found->queue != queue)
      found = find_first(buffer, pointer, NULL);

   *command = !found ? NULL : found->may_change ? devenq_copy_back(found) : devenq_marker();
   if (*command) {
      rb_tree_remove(&buffer->mappings, &found->node);
      buffer->num_mappings--;
   }
   simple_mtx_unlock(&buffer->storage->lock);

   if (!*command)
      return found ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_VALUE;

   (*command)->is_map = true;
   if (!found->may_change)
      devenq_mapping_destroy(found);
   return CL_SUCCESS;
}

unsigned
devenq_buffer_map_count(struct devenq_buffer *buffer)
{
   simple_mtx_lock(&buffer->storage->lock);
   const unsigned count = buffer->num_mappings;
   simple_mtx_unlock(&buffer->storage->lock);

   return count;
}
