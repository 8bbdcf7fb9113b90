/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device queues, and the memory that they lend to trees. */

#include "util/u_memory.h"

#include "si_vqueue_private.h"

/* Programs ask for less and count on getting this, as AMD's runtime gives it to them. */
#define MIN_QUEUE_B (16 << 10)

/* What a new queue allocates for. A program that needs more gets a larger arena. */
static const struct devenq_tree_shape typical_shape = {.num_blocks = 32, .payload_B = 48};

/* The sizes of an arena's two large buffers. */
struct sizes {
   uint64_t data_B, store_B;
};

static struct sizes
sizes_for(struct devenq_tree_shape shape, unsigned capacity)
{
   return (struct sizes){devenq_lay_out_data(shape).size_B,
                         devenq_lay_out_store(shape, capacity).size_B};
}

struct si_resource *
si_vqueue_create_arena_buffer(struct si_screen *sscreen, uint64_t size_B)
{
   if (size_B > MIN2(DEVENQ_MAX_STORE_B, sscreen->info.max_heap_size_kb * 1024ull))
      return NULL;

   return si_aligned_buffer_create(&sscreen->b,
                                   SI_RESOURCE_FLAG_DRIVER_INTERNAL | PIPE_RESOURCE_FLAG_UNMAPPABLE,
                                   PIPE_USAGE_DEFAULT, size_B, DEVENQ_PART_ALIGNMENT);
}

static void
destroy_arena(struct si_vqueue_arena *arena)
{
   si_resource_reference(&arena->data, NULL);
   si_resource_reference(&arena->store, NULL);
   si_resource_reference(&arena->launches, NULL);
   FREE(arena);
}

static struct si_vqueue_arena *
add_arena(struct pipe_device_queue *queue, struct sizes sizes)
{
   struct si_screen *sscreen = queue->screen;
   struct si_vqueue_arena *arena = CALLOC_STRUCT(si_vqueue_arena);
   if (!arena)
      return NULL;

   /* Navi 14 can hang on command buffers outside the 32-bit window (amdgpu_ib_new_buffer).
    * They are a buffer of their own, as the rest could use up that window.
    */
   const unsigned flags =
      SI_RESOURCE_FLAG_DRIVER_INTERNAL | SI_RESOURCE_FLAG_32BIT | PIPE_RESOURCE_FLAG_UNMAPPABLE;
   const unsigned ib = si_vqueue_ib_alignment(sscreen);

   arena->data = si_vqueue_create_arena_buffer(sscreen, sizes.data_B);
   arena->store = si_vqueue_create_arena_buffer(sscreen, sizes.store_B);
   arena->launches = si_aligned_buffer_create(&sscreen->b, flags, PIPE_USAGE_DEFAULT,
                                              DEVENQ_ROUND_DISPATCHES * ib, ib);
   if (!arena->data || !arena->store || !arena->launches) {
      destroy_arena(arena);
      return NULL;
   }

   list_add(&arena->link, &queue->arenas);
   return arena;
}

static bool
is_large_enough(const struct si_vqueue_arena *arena, struct sizes sizes)
{
   return arena->data->b.b.width0 >= sizes.data_B && arena->store->b.b.width0 >= sizes.store_B;
}

/* Returns an arena that the submission which is being recorded already has, or an idle one. */
static struct si_vqueue_arena *
choose_arena(struct pipe_device_queue *queue, const struct si_context *sctx, struct sizes sizes)
{
   struct si_vqueue_arena *idle = NULL;

   list_for_each_entry (struct si_vqueue_arena, arena, &queue->arenas, link) {
      if (!arena->num_trees) {
         if (!idle || !is_large_enough(idle, sizes))
            idle = arena;
      } else if (arena->last_context == sctx &&
                 arena->last_submission == sctx->num_gfx_cs_flushes &&
                 is_large_enough(arena, sizes)) {
         return arena;
      }
   }

   if (idle && is_large_enough(idle, sizes))
      return idle;

   /* An arena that is too small is replaced, so that they do not pile up. The new one is no smaller
    * in either part, or two programs could replace it in turns for ever.
    */
   if (idle) {
      sizes.data_B = MAX2(sizes.data_B, idle->data->b.b.width0);
      sizes.store_B = MAX2(sizes.store_B, idle->store->b.b.width0);
      list_del(&idle->link);
      destroy_arena(idle);
   }
   return add_arena(queue, sizes);
}

/* Lends the tree an arena whose store holds at least that many commands. */
bool
si_vqueue_get_arena(struct pipe_launch_tree *tree, const struct si_context *sctx, unsigned capacity)
{
   simple_mtx_lock(&tree->owner->lock);
   tree->arena = choose_arena(tree->owner, sctx, sizes_for(tree->shape, capacity));
   if (tree->arena) {
      tree->arena->num_trees++;
      si_resource_reference(&tree->store, tree->arena->store);
   }
   simple_mtx_unlock(&tree->owner->lock);

   return tree->arena;
}

/* Leaves the tree's store in its arena, so that later trees need not grow one again. */
void
si_vqueue_keep_store(struct pipe_launch_tree *tree)
{
   simple_mtx_lock(&tree->owner->lock);
   si_resource_reference(&tree->arena->store, tree->store);
   simple_mtx_unlock(&tree->owner->lock);
}

/* Opens the arena to the later trees of the submission that is being recorded. The GPU
 * reaches those only if the tree that has it now is done.
 */
void
si_vqueue_share_arena(struct pipe_device_queue *queue, struct si_vqueue_arena *arena,
                      const struct si_context *sctx)
{
   simple_mtx_lock(&queue->lock);
   arena->last_context = sctx;
   arena->last_submission = sctx->num_gfx_cs_flushes;
   simple_mtx_unlock(&queue->lock);
}

void
si_vqueue_put_arena(struct pipe_device_queue *queue, struct si_vqueue_arena *arena)
{
   simple_mtx_lock(&queue->lock);
   if (!--arena->num_trees)
      arena->last_context = NULL;
   simple_mtx_unlock(&queue->lock);
}

struct pipe_device_queue *
si_vqueue_create_queue(struct pipe_screen *screen, unsigned size_B)
{
   struct pipe_device_queue *queue = CALLOC_STRUCT(pipe_device_queue);
   if (!queue)
      return NULL;

   queue->screen = si_screen(screen);
   queue->capacity = DIV_ROUND_UP(MAX2(size_B, MIN_QUEUE_B), DEVENQ_COMMAND_B);
   simple_mtx_init(&queue->lock, mtx_plain);
   list_inithead(&queue->arenas);

   const unsigned capacity = devenq_first_capacity(typical_shape, queue->capacity);
   queue->scheduler = si_vqueue_upload_scheduler(queue->screen);
   if (!queue->scheduler || !add_arena(queue, sizes_for(typical_shape, capacity))) {
      si_vqueue_destroy_queue(queue);
      return NULL;
   }
   return queue;
}

void
si_vqueue_destroy_queue(struct pipe_device_queue *queue)
{
   list_for_each_entry_safe (struct si_vqueue_arena, arena, &queue->arenas, link)
      destroy_arena(arena);

   if (queue->scheduler)
      si_vqueue_destroy_program(queue->scheduler);
   simple_mtx_destroy(&queue->lock);
   FREE(queue);
}
