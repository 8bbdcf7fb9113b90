/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Heaps of shared virtual memory, and their allocations.
 *
 * Every launch lists every chunk, and each is a buffer of the kernel driver's and a mapping of the
 * host's, so there must be few. A large allocation has a chunk to itself. Small ones of about the
 * same size share slabs, whose chunks double in size as a program asks for more.
 */

#include "svm.h"

#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "watcher.h"

#define MIN_SLAB_B (256u << 10)
#define MAX_SLAB_B (32u << 20)

/* Empty slabs are given back each time that this much has been freed. A program that allocates and
 * frees a little in a loop then keeps its chunk.
 */
#define RECLAIM_B (4u << 20)

/* Under the checker, this much freed memory is not used again, so that a use of it can be told. */
#define QUARANTINE_B (64u << 20)

struct slab {
   struct pb_slab base;
   struct devenq_svm_chunk *chunk;
   struct pb_slab_entry entries[];
};

static struct pb_slab *
create_slab(void *data, unsigned is_fine, unsigned entry_B, unsigned group_index)
{
   struct devenq_svm *svm = data;

   simple_mtx_lock(&svm->lock);
   const size_t wanted_B = CLAMP(svm->group_B[group_index], MIN_SLAB_B, MAX_SLAB_B);
   simple_mtx_unlock(&svm->lock);

   const unsigned count = MAX2(wanted_B / entry_B, 1);
   struct slab *slab = CALLOC(1, sizeof(*slab) + count * sizeof(slab->entries[0]));

   if (!slab || !(slab->chunk = devenq_svm_add_chunk(svm, (size_t)count * entry_B, is_fine))) {
      FREE(slab);
      return NULL;
   }

   slab->base.num_entries = slab->base.num_free = count;
   slab->base.group_index = group_index;
   slab->base.entry_size = entry_B;
   list_inithead(&slab->base.free);
   for (unsigned i = 0; i < count; i++) {
      slab->entries[i].slab = &slab->base;
      list_addtail(&slab->entries[i].head, &slab->base.free);
   }

   simple_mtx_lock(&svm->lock);
   svm->group_B[group_index] += slab->chunk->buffer->size_B;
   simple_mtx_unlock(&svm->lock);
   return &slab->base;
}

static void
destroy_slab(void *data, struct pb_slab *base)
{
   struct devenq_svm *svm = data;
   struct slab *slab = (struct slab *)base;

   simple_mtx_lock(&svm->lock);
   svm->group_B[base->group_index] -= slab->chunk->buffer->size_B;
   simple_mtx_unlock(&svm->lock);

   devenq_svm_remove_chunk(svm, slab->chunk);
   FREE(slab);
}

/* An entry is freed only once the commands that hold its allocation have ended. */
static bool
can_reclaim(void *data, struct pb_slab_entry *entry)
{
   return true;
}

struct devenq_svm *
devenq_svm_create(struct devenq_device *const *devices, unsigned num_devices)
{
   struct devenq_svm *svm = CALLOC_STRUCT(devenq_svm);

   if (!svm || !pb_slabs_init(&svm->slabs, DEVENQ_SVM_MIN_ORDER, DEVENQ_SVM_MAX_ORDER, 2, true, svm,
                              can_reclaim, create_slab, destroy_slab)) {
      FREE(svm);
      return NULL;
   }

   /* A context may name a device twice. */
   for (uint32_t i = 0, seen = 0; i < num_devices; seen |= BITFIELD_BIT(devices[i++]->index)) {
      if (!(seen & BITFIELD_BIT(devices[i]->index)))
         svm->devices[svm->num_devices++] = devices[i];
   }

   pipe_reference_init(&svm->reference, 1);
   simple_mtx_init(&svm->lock, mtx_plain);
   simple_mtx_init(&svm->windows_lock, mtx_plain);
   rb_tree_init(&svm->allocations);
   list_inithead(&svm->chunks);
   list_inithead(&svm->quarantine);
   list_inithead(&svm->small_windows);
   return svm;
}

static void
release_heap(struct devenq_svm *svm)
{
   if (p_atomic_dec_zero(&svm->reference.count)) {
      pb_slabs_deinit(&svm->slabs);
      simple_mtx_destroy(&svm->windows_lock);
      simple_mtx_destroy(&svm->lock);
      FREE(svm);
   }
}

static struct devenq_svm_allocation *
as_allocation(const struct rb_node *node)
{
   return node ? rb_node_data(struct devenq_svm_allocation, node, node) : NULL;
}

/* Releases the allocations that were freed first, until at most so many bytes are left. */
static void
trim_quarantine(struct devenq_svm *svm, size_t most_B)
{
   struct list_head released;

   list_inithead(&released);
   simple_mtx_lock(&svm->lock);
   list_for_each_entry_safe (struct devenq_svm_allocation, allocation, &svm->quarantine,
                             freed_link) {
      if (svm->quarantine_B <= most_B)
         break;

      svm->quarantine_B -= allocation->buffer->size_B;
      list_del(&allocation->freed_link);
      list_addtail(&allocation->freed_link, &released);
   }
   simple_mtx_unlock(&svm->lock);

   list_for_each_entry_safe (struct devenq_svm_allocation, allocation, &released, freed_link)
      devenq_buffer_release(allocation->buffer);
}

void
devenq_svm_destroy(struct devenq_svm *svm)
{
   while (!rb_tree_is_empty(&svm->allocations))
      devenq_svm_free(svm, as_allocation(svm->allocations.root)->start);
   trim_quarantine(svm, 0);
   release_heap(svm);
}

/* Gives the allocation its chunk, and returns its offset there. The size is aligned. */
static size_t
take_memory(struct devenq_svm_allocation *allocation, size_t size_B, bool is_fine)
{
   struct devenq_svm *svm = allocation->svm;

   /* At the end of a chunk of its own, an access beyond it reaches the gap that follows. */
   const bool is_guarded = devenq_debug(DEVENQ_DEBUG_BOUNDS);

   if (is_guarded || size_B > 1u << DEVENQ_SVM_MAX_ORDER) {
      allocation->chunk = devenq_svm_add_chunk(svm, size_B, is_fine);
      return allocation->chunk && is_guarded ? allocation->chunk->buffer->size_B - size_B : 0;
   }

   /* An entry's size is a multiple of every power of two that divides the size asked for. */
   if (!(allocation->entry = pb_slab_alloc(&svm->slabs, size_B, is_fine)))
      return 0;

   const struct slab *slab = (struct slab *)allocation->entry->slab;
   allocation->chunk = slab->chunk;
   return (allocation->entry - slab->entries) * slab->base.entry_size;
}

static void
give_back_memory(const struct devenq_svm_allocation *allocation)
{
   struct devenq_svm *svm = allocation->svm;

   if (!allocation->entry) {
      devenq_svm_remove_chunk(svm, allocation->chunk);
      return;
   }

   simple_mtx_lock(&svm->lock);
   svm->unreclaimed_B += allocation->entry->slab->entry_size;
   const bool reclaims = svm->unreclaimed_B >= RECLAIM_B;
   if (reclaims)
      svm->unreclaimed_B = 0;
   simple_mtx_unlock(&svm->lock);

   pb_slab_free(&svm->slabs, allocation->entry);
   if (reclaims)
      pb_slabs_reclaim(&svm->slabs);
}

static void
retain(void *object)
{
   p_atomic_inc(&((struct devenq_svm_allocation *)object)->reference.count);
}

static bool
release(void *object)
{
   return p_atomic_dec_zero(&((struct devenq_svm_allocation *)object)->reference.count);
}

static void
destroy(void *object)
{
   struct devenq_svm_allocation *allocation = object;

   devenq_buffer_destroy(allocation->buffer);
   give_back_memory(allocation);
   release_heap(allocation->svm);
   FREE(allocation);
}

/* Allocations do not overlap, so one that has the pointer equals it. */
static int
compare_with_pointer(const struct rb_node *node, const void *pointer)
{
   const struct devenq_svm_allocation *allocation = as_allocation(node);

   if ((uintptr_t)pointer < (uintptr_t)allocation->start)
      return -1;
   return (uintptr_t)pointer - (uintptr_t)allocation->start >= allocation->buffer->size_B;
}

static int
compare(const struct rb_node *a, const struct rb_node *b)
{
   return compare_with_pointer(a, as_allocation(b)->start);
}

void *
devenq_svm_alloc(struct devenq_svm *svm, size_t size_B, size_t align_B, cl_svm_mem_flags flags)
{
   const bool is_fine = flags & CL_MEM_SVM_FINE_GRAIN_BUFFER;
   struct devenq_svm_allocation *allocation = CALLOC_STRUCT(devenq_svm_allocation);
   if (!allocation)
      return NULL;

   allocation->svm = svm;
   const struct devenq_buffer_owner owner = {allocation, retain, release, destroy};
   const size_t offset =
      take_memory(allocation, align64(size_B, MAX2(align_B, 1u << DEVENQ_SVM_MIN_ORDER)), is_fine);
   struct devenq_buffer *whole = allocation->chunk ? allocation->chunk->buffer : NULL;

   allocation->buffer = whole ? devenq_sub_buffer_create(&owner, whole, 0, offset, size_B) : NULL;
   if (!allocation->buffer) {
      if (whole)
         give_back_memory(allocation);
      FREE(allocation);
      return NULL;
   }

   pipe_reference_init(&allocation->reference, 1);
   p_atomic_inc(&svm->reference.count);
   list_inithead(&allocation->windows);
   allocation->buffer->allocation = allocation;
   allocation->start = whole->storage->host + offset;

   simple_mtx_lock(&svm->lock);
   rb_tree_insert(&svm->allocations, &allocation->node, compare);
   simple_mtx_unlock(&svm->lock);

   if (devenq_wanted_watch() == DEVENQ_WATCH_CHECK)
      devenq_watcher()->add_svm(allocation->start, size_B, flags & CL_MEM_READ_ONLY);
   return allocation->start;
}

/* The lock must be held. */
static struct devenq_svm_allocation *
search(struct devenq_svm *svm, const void *pointer)
{
   return as_allocation(rb_tree_search(&svm->allocations, pointer, compare_with_pointer));
}

static void
quarantine(struct devenq_svm_allocation *allocation)
{
   struct devenq_svm *svm = allocation->svm;

   devenq_watcher()->free_svm(allocation->start);

   simple_mtx_lock(&svm->lock);
   list_addtail(&allocation->freed_link, &svm->quarantine);
   svm->quarantine_B += allocation->buffer->size_B;
   simple_mtx_unlock(&svm->lock);
   trim_quarantine(svm, QUARANTINE_B);
}

void
devenq_svm_free(struct devenq_svm *svm, void *pointer)
{
   simple_mtx_lock(&svm->lock);
   struct devenq_svm_allocation *allocation = search(svm, pointer);
   const bool is_live = allocation && allocation->start == pointer;
   if (is_live)
      rb_tree_remove(&svm->allocations, &allocation->node);
   simple_mtx_unlock(&svm->lock);

   if (is_live && devenq_wanted_watch() == DEVENQ_WATCH_CHECK)
      quarantine(allocation);
   else if (is_live)
      devenq_buffer_release(allocation->buffer);
}

struct devenq_buffer *
devenq_svm_find(struct devenq_svm *svm, const void *pointer, size_t *offset)
{
   simple_mtx_lock(&svm->lock);
   struct devenq_svm_allocation *allocation = search(svm, pointer);
   if (allocation)
      retain(allocation);
   simple_mtx_unlock(&svm->lock);

   if (!allocation)
      return NULL;

   *offset = (const uint8_t *)pointer - allocation->start;
   return allocation->buffer;
}

bool
devenq_svm_collect(const struct devenq_launch_info *info, struct util_dynarray *allocations)
{
   for (unsigned i = 0; i < info->num_svm_pointers; i++) {
      const void *pointer = info->svm_pointers[i];
      size_t offset;
      struct devenq_buffer *buffer = pointer ? devenq_svm_find(info->svm, pointer, &offset) : NULL;
      if (!buffer)
         continue;

      struct devenq_buffer **slot = util_dynarray_grow(allocations, struct devenq_buffer *, 1);
      if (!slot) {
         devenq_buffer_release(buffer);
         return false;
      }
      *slot = buffer;
   }
   return true;
}
