/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Coarse-grained shared virtual memory.
 *
 * An allocation is a buffer that uses host memory, and whose copy on each device has the address
 * of that memory. Maps, copies and moves between devices are then those of any buffer.
 */

#include "svm.h"

#include <sys/mman.h>

#include "util/os_misc.h"
#include "util/rb_tree.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"

/* How many addresses to try. One fails if the host or a device has something else there. */
#define MAX_TRIES 16

/* Linux puts a process's memory below this. */
#define HOST_LIMIT (1ull << 47)

struct devenq_svm {
   struct devenq_device *devices[DEVENQ_MAX_DEVICES];
   unsigned num_devices;
   uint64_t limit; /* of the addresses that all of them have */

   simple_mtx_t lock;
   struct rb_tree allocations; /* that have not been freed, by address */
};

struct allocation {
   struct rb_node node;
   struct pipe_reference reference;
   struct devenq_buffer *buffer;
   uint8_t *start;
   size_t size_B;
};

struct devenq_svm *
devenq_svm_create(struct devenq_device *const *devices, unsigned num_devices)
{
   struct devenq_svm *svm = CALLOC_STRUCT(devenq_svm);
   if (!svm)
      return NULL;

   svm->limit = HOST_LIMIT;
   for (unsigned i = 0; i < num_devices; i++) {
      svm->devices[svm->num_devices++] = devices[i];
      svm->limit = MIN2(svm->limit, devices[i]->driver->get_address_limit(devices[i]->screen));
   }
   simple_mtx_init(&svm->lock, mtx_plain);
   rb_tree_init(&svm->allocations);
   return svm;
}

void
devenq_svm_destroy(struct devenq_svm *svm)
{
   while (!rb_tree_is_empty(&svm->allocations))
      devenq_svm_free(svm, rb_node_data(struct allocation, svm->allocations.root, node)->start);
   simple_mtx_destroy(&svm->lock);
   FREE(svm);
}

static void
retain(void *object)
{
   p_atomic_inc(&((struct allocation *)object)->reference.count);
}

static bool
release(void *object)
{
   return p_atomic_dec_zero(&((struct allocation *)object)->reference.count);
}

static void
destroy(void *object)
{
   struct allocation *allocation = object;

   devenq_buffer_destroy(allocation->buffer);
   munmap(allocation->start, allocation->size_B);
   FREE(allocation);
}

/* Where to ask Linux for memory, or NULL if anywhere will do. A device with a small address space
 * fills it from the bottom, so this goes down through the upper three quarters, round and round.
 */
static void *
next_hint(const struct devenq_svm *svm, uint64_t step_B)
{
   static uint64_t passed_B;
   uint64_t page_B;

   if (svm->limit == HOST_LIMIT || !os_get_page_size(&page_B))
      return NULL;

   step_B = align64(step_B, page_B);
   const uint64_t end = p_atomic_add_return(&passed_B, step_B) % (svm->limit / 4 * 3);
   return (void *)(uintptr_t)(svm->limit - MAX2(end, step_B));
}

/* Gives the allocation its buffer, at `start` on every device. */
static bool
place(const struct devenq_svm *svm, struct allocation *allocation)
{
   const struct devenq_buffer_owner owner = {allocation, retain, release, destroy};
   const uintptr_t address = (uintptr_t)allocation->start;
   if (address + allocation->size_B > svm->limit)
      return false;

   struct devenq_buffer *buffer =
      devenq_buffer_create(&owner, CL_MEM_USE_HOST_PTR, allocation->size_B, allocation->start);
   if (!buffer)
      return false;

   for (unsigned i = 0; i < svm->num_devices; i++) {
      struct devenq_device *dev = svm->devices[i];
      struct pipe_resource **copy = &buffer->storage->copies[dev->index];

      buffer->storage->devices[dev->index] = dev;
      if (!*copy &&
          !(*copy = dev->driver->create_buffer_at(dev->screen, address, allocation->size_B))) {
         devenq_buffer_destroy(buffer);
         return false;
      }
   }
   buffer->storage->is_svm = true;
   allocation->buffer = buffer;
   return true;
}

/* Allocations do not overlap, so one that has the pointer equals it. */
static int
compare_with_pointer(const struct rb_node *node, const void *pointer)
{
   const struct allocation *allocation = rb_node_data(struct allocation, node, node);

   if ((uintptr_t)pointer < (uintptr_t)allocation->start)
      return -1;
   return (uintptr_t)pointer - (uintptr_t)allocation->start >= allocation->size_B;
}

static int
compare(const struct rb_node *a, const struct rb_node *b)
{
   return compare_with_pointer(a, rb_node_data(struct allocation, b, node)->start);
}

void *
devenq_svm_alloc(struct devenq_svm *svm, size_t size_B)
{
   struct allocation *allocation = CALLOC_STRUCT(allocation);
   void *refused[MAX_TRIES]; /* kept for now, or Linux would offer them again */
   unsigned num_refused = 0;

   if (!allocation)
      return NULL;

   pipe_reference_init(&allocation->reference, 1);
   allocation->size_B = size_B;
   while (num_refused < MAX_TRIES) {
      /* The steps grow, to get past a large obstacle. */
      void *hint = next_hint(svm, MAX2(size_B, num_refused ? 1ull << (16 + num_refused) : 0));

      allocation->start =
         mmap(hint, size_B, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (allocation->start == MAP_FAILED || place(svm, allocation))
         break;
      refused[num_refused++] = allocation->start;
   }
   while (num_refused)
      munmap(refused[--num_refused], size_B);

   if (!allocation->buffer) {
      FREE(allocation);
      return NULL;
   }

   simple_mtx_lock(&svm->lock);
   rb_tree_insert(&svm->allocations, &allocation->node, compare);
   simple_mtx_unlock(&svm->lock);
   return allocation->start;
}

/* The lock must be held. */
static struct allocation *
search(struct devenq_svm *svm, const void *pointer)
{
   struct rb_node *node = rb_tree_search(&svm->allocations, pointer, compare_with_pointer);
   return node ? rb_node_data(struct allocation, node, node) : NULL;
}

void
devenq_svm_free(struct devenq_svm *svm, void *pointer)
{
   simple_mtx_lock(&svm->lock);
   struct allocation *allocation = search(svm, pointer);
   const bool is_live = allocation && allocation->start == pointer;
   if (is_live)
      rb_tree_remove(&svm->allocations, &allocation->node);
   simple_mtx_unlock(&svm->lock);

   if (is_live)
      devenq_buffer_release(allocation->buffer);
}

struct devenq_buffer *
devenq_svm_find(struct devenq_svm *svm, const void *pointer, size_t *offset)
{
   simple_mtx_lock(&svm->lock);
   struct allocation *allocation = search(svm, pointer);
   if (allocation)
      retain(allocation);
   simple_mtx_unlock(&svm->lock);

   if (!allocation)
      return NULL;

   *offset = (const uint8_t *)pointer - allocation->start;
   return allocation->buffer;
}

/* The lock must be held. */
static bool
collect(struct util_dynarray *allocations, struct allocation *allocation)
{
   struct devenq_buffer **slot = util_dynarray_grow(allocations, struct devenq_buffer *, 1);

   if (slot) {
      retain(allocation);
      *slot = allocation->buffer;
   }
   return slot;
}

/* Many programs do not list the allocations that a kernel reaches through other memory, as AMD's
 * runtime does not need that. With one device nothing has to move, so a launch gets them all.
 */
bool
devenq_svm_collect(const struct devenq_launch_info *info, struct util_dynarray *allocations)
{
   struct devenq_svm *svm = info->svm;
   bool ok = true;

   simple_mtx_lock(&svm->lock);
   if (svm->num_devices == 1) {
      rb_tree_foreach(struct allocation, allocation, &svm->allocations, node) ok =
         ok && collect(allocations, allocation);
   } else {
      for (unsigned i = 0; ok && i < info->num_svm_pointers; i++) {
         struct allocation *allocation = search(svm, info->svm_pointers[i]);
         ok = !allocation || collect(allocations, allocation);
      }
   }
   simple_mtx_unlock(&svm->lock);
   return ok;
}
