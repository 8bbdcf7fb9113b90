/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Shared virtual memory that the host and a command both use, with no map or unmap between them.
 *
 * Fine-grained memory allows that, and only needs its commands kept in order with those that the
 * host carries out. For coarse-grained memory the specification asks for an unmap first, but other
 * drivers do not, and Khronos's own C++ example has none.
 *
 * So a coarse-grained map for writing is a window, from the time that it completes until its unmap
 * is recorded. The window remembers the bytes that the host and the device last agreed on. Before a
 * command, it is uploaded if the host's differ from those. Afterwards, the bytes that differ on the
 * device go to the host. A program that keeps to the rules never has any of those, so what it is
 * writing to the window at that moment is safe, and its unmap uploads all of it again.
 */

#include "util/u_memory.h"

#include "svm.h"

/* A kernel may also follow a pointer into a window that it was not told of. Every launch must look
 * at those, and would be slowed by a large one that the host is only filling for a later launch.
 */
#define MAX_SMALL_WINDOW_B (1u << 20)

struct devenq_svm_window {
   struct list_head link;       /* in its allocation's */
   struct list_head small_link; /* in the heap's, or else a list of itself */
   const struct devenq_mapping *mapping;
   uint8_t *agreed; /* NULL until the first upload */
};

bool
devenq_svm_open_window(struct devenq_mapping *mapping)
{
   const struct devenq_buffer *buffer = mapping->device.buffer;
   struct devenq_svm_allocation *allocation = buffer->allocation;

   if (!allocation || allocation->buffer != buffer || !mapping->may_change ||
       buffer->storage->is_fine_grained)
      return true;

   struct devenq_svm *svm = allocation->svm;
   struct devenq_svm_window *window = mapping->window = CALLOC_STRUCT(devenq_svm_window);
   if (!window)
      return false;

   window->mapping = mapping;
   list_inithead(&window->small_link);

   simple_mtx_lock(&svm->windows_lock);
   list_addtail(&window->link, &allocation->windows);
   if (mapping->region[0] <= MAX_SMALL_WINDOW_B && svm->num_devices == 1)
      list_addtail(&window->small_link, &svm->small_windows);
   p_atomic_inc(&svm->num_windows);
   simple_mtx_unlock(&svm->windows_lock);
   return true;
}

void
devenq_svm_close_window(struct devenq_mapping *mapping)
{
   struct devenq_svm_window *window = mapping->window;
   if (!window)
      return;

   struct devenq_svm *svm = mapping->device.buffer->allocation->svm;

   simple_mtx_lock(&svm->windows_lock);
   list_del(&window->link);
   list_del(&window->small_link);
   p_atomic_dec(&svm->num_windows);
   simple_mtx_unlock(&svm->windows_lock);

   mapping->window = NULL;
   FREE(window->agreed);
   FREE(window);
}

static bool
is_open(const struct devenq_svm_window *window)
{
   return devenq_command_status(window->mapping->command) == CL_COMPLETE;
}

/* Moves all of a window between the device and `data`. This is done at once and not recorded, or
 * it might run after another queue's unmap, and undo that.
 */
static bool
move(const struct devenq_svm_window *window, struct devenq_device *dev, uint8_t *data, bool uploads)
{
   const struct devenq_place *place = &window->mapping->device;
   const size_t size_B = window->mapping->region[0], start = place->buffer->offset + place->offset;
   struct pipe_resource *copy = devenq_buffer_acquire(place->buffer, dev, place->offset, size_B,
                                                      uploads ? DEVENQ_OVERWRITE : DEVENQ_READ);

   return copy && (uploads ? devenq_device_write(dev, copy, start, size_B, data)
                           : devenq_device_read(dev, copy, start, size_B, data));
}

static bool
upload_window(struct devenq_svm_window *window, struct devenq_device *dev)
{
   const uint8_t *host = window->mapping->pointer;
   const size_t size_B = window->mapping->region[0];

   if (!is_open(window) || (window->agreed && !memcmp(window->agreed, host, size_B)))
      return true;

   FREE(window->agreed);
   window->agreed = mem_dup(host, size_B);
   if (window->agreed && move(window, dev, window->agreed, true))
      return true;

   FREE(window->agreed);
   window->agreed = NULL;
   return false;
}

static bool
download_window(struct devenq_svm_window *window, struct devenq_device *dev)
{
   const size_t size_B = window->mapping->region[0];
   if (!window->agreed)
      return true;

   uint8_t *bytes = MALLOC(size_B);
   if (!bytes || !move(window, dev, bytes, false)) {
      FREE(bytes);
      return false;
   }

   if (memcmp(bytes, window->agreed, size_B) != 0) {
      for (size_t i = 0; i < size_B; i++) {
         if (bytes[i] != window->agreed[i])
            window->mapping->pointer[i] = bytes[i];
      }
   }
   FREE(window->agreed);
   window->agreed = bytes;
   return true;
}

/* Calls `visit` on the windows of the allocations that a command holds, until it returns false. */
static bool
visit_windows(const struct devenq_command *command,
              bool (*visit)(struct devenq_svm_window *window, struct devenq_device *dev))
{
   for (unsigned i = 0; i < command->num_buffers; i++) {
      struct devenq_svm_allocation *allocation = command->buffers[i]->allocation;
      if (!allocation)
         continue;

      list_for_each_entry (struct devenq_svm_window, window, &allocation->windows, link) {
         if (!visit(window, command->queue->dev))
            return false;
      }
   }
   return true;
}

static bool
is_shut(struct devenq_svm_window *window, struct devenq_device *dev)
{
   return !is_open(window);
}

/* Returns the heap whose memory a command uses, or NULL. */
static struct devenq_svm *
heap_of(const struct devenq_command *command)
{
   struct devenq_svm *svm = command->svm;

   for (unsigned i = 0; !svm && !command->is_map && i < command->num_buffers; i++) {
      if (command->buffers[i]->allocation)
         svm = command->buffers[i]->allocation->svm;
   }
   return svm;
}

static bool
uses_fine_grained(const struct devenq_command *command)
{
   bool uses = command->svm && p_atomic_read(&command->svm->num_fine_chunks);

   for (unsigned i = 0; !uses && i < command->num_buffers; i++)
      uses = command->buffers[i]->storage->is_fine_grained;
   return uses;
}

/* The lock must be held. Returns false if the command must wait. */
static bool
upload_windows(struct devenq_svm *svm, struct devenq_command *command, struct devenq_batch *batch)
{
   const bool holds_open = !visit_windows(command, is_shut);
   const bool reaches_small = command->svm && !list_is_empty(&svm->small_windows);

   if ((holds_open || reaches_small) && (batch->writes_host || batch->follows_host_write))
      return false;

   bool ok = visit_windows(command, upload_window);
   if (reaches_small) {
      list_for_each_entry (struct devenq_svm_window, window, &svm->small_windows, small_link)
         ok = ok && upload_window(window, command->queue->dev);
   }

   if (!ok)
      command->error = CL_OUT_OF_RESOURCES;

   /* What it writes must have come back before the next command's upload looks at the window. */
   command->has_windows |= holds_open;
   if (command->has_windows)
      batch->is_full = batch->may_go_on = true;
   return true;
}

bool
devenq_svm_before_command(struct devenq_command *command, struct devenq_batch *batch)
{
   struct devenq_svm *svm = heap_of(command);
   if (!svm)
      return true;

   /* A read puts its bytes in the host's memory only when its batch has ended. */
   if (uses_fine_grained(command)) {
      if (batch->writes_host || batch->follows_host_write)
         return false;
      batch->writes_fine = true;
   }

   if (!p_atomic_read(&svm->num_windows))
      return true;

   simple_mtx_lock(&svm->windows_lock);
   const bool fits = upload_windows(svm, command, batch);
   simple_mtx_unlock(&svm->windows_lock);
   return fits;
}

cl_int
devenq_svm_after_command(struct devenq_command *command)
{
   if (!command->has_windows)
      return CL_COMPLETE;

   struct devenq_svm *svm = heap_of(command);

   simple_mtx_lock(&svm->windows_lock);
   const bool ok = visit_windows(command, download_window);
   simple_mtx_unlock(&svm->windows_lock);
   return ok ? CL_COMPLETE : CL_OUT_OF_RESOURCES;
}
