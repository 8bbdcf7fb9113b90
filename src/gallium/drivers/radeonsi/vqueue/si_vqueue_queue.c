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
#define TYPICAL_BLOCKS 32
static const struct pipe_launch_tree_info typical_tree = {.payload_B = 48};

static uint64_t
place(uint64_t *end, uint64_t size_B, unsigned alignment)
{
   const uint64_t offset = align64(*end, alignment);

   *end = offset + size_B;
   return offset;
}

struct si_vqueue_layout
si_vqueue_lay_out(struct si_screen *sscreen, unsigned capacity, unsigned num_blocks,
                  const struct pipe_launch_tree_info *info)
{
   const unsigned line = sscreen->info.tcc_cache_line_size, ib = si_vqueue_ib_alignment(sscreen);
   const uint64_t wraps = capacity, blocks = num_blocks;
   const uint64_t events = info->uses_events ? DEVENQ_MAX_EVENTS : 0;
   struct si_vqueue_layout l = {.wrap_B = sizeof(struct devenq_wrap) + align(info->payload_B, 16)};

   if (info->uses_events) {
      l.waits_offset_B = l.wrap_B;
      l.wrap_B += sizeof(struct devenq_waits);
   }

   l.tree = place(&l.setup_B, sizeof(struct devenq_tree), line);
   l.limits = place(&l.setup_B, blocks * sizeof(struct devenq_block_limits), line);
   l.templates = place(&l.setup_B, blocks * sizeof(struct devenq_pm4_launch), line);

   l.commands_B = l.setup_B;
   l.loop = place(&l.commands_B, SI_VQUEUE_IB_B, ib);
   l.exit = place(&l.commands_B, SI_VQUEUE_IB_B, ib);
   l.done = place(&l.commands_B, SI_VQUEUE_IB_B, ib);

   /* A round may start and enqueue a queue's worth each. The scheduler yields at a quarter. */
   l.trace_capacity = info->traced ? 3 * capacity + 65536 : 0;

   uint64_t *end = &l.data_B;
   *end = l.setup_B;
   l.dispatches = place(end, DEVENQ_ROUND_DISPATCHES * sizeof(struct devenq_dispatch), line);
   l.postponed = place(end, DEVENQ_NUM_POSTPONED * sizeof(uint32_t), line);
   l.batches = place(end, DEVENQ_NUM_BUCKETS(blocks) * sizeof(struct devenq_batch), line);
   l.wraps = place(end, wraps * l.wrap_B, line);
   l.free_wraps = place(end, wraps * sizeof(uint32_t), line);
   l.submitted = place(end, wraps * sizeof(struct devenq_entry), line);
   l.ready = place(end, wraps * sizeof(struct devenq_entry), line);
   l.events = place(end, events * sizeof(struct devenq_event), line);
   l.free_events = place(end, events * sizeof(uint32_t), line);
   l.changed = place(end, 2 * events * sizeof(uint32_t), line);
   l.fired = place(end, events * sizeof(uint32_t), line);
   l.running = place(end, wraps * sizeof(uint64_t), line);
   return l;
}

static void
destroy_arena(struct si_vqueue_arena *arena)
{
   si_resource_reference(&arena->data, NULL);
   si_resource_reference(&arena->launches, NULL);
   FREE(arena);
}

static struct si_vqueue_arena *
add_arena(struct pipe_device_queue *queue, uint64_t data_B)
{
   struct si_screen *sscreen = queue->screen;
   if (data_B > MIN2(UINT32_MAX, sscreen->info.max_heap_size_kb * 1024ull))
      return NULL;

   struct si_vqueue_arena *arena = CALLOC_STRUCT(si_vqueue_arena);
   if (!arena)
      return NULL;

   /* Navi 14 can hang on command buffers outside the 32-bit window (amdgpu_ib_new_buffer).
    * The data is a buffer of its own, as it could use up that window.
    */
   const unsigned flags = SI_RESOURCE_FLAG_DRIVER_INTERNAL | PIPE_RESOURCE_FLAG_UNMAPPABLE;
   const unsigned ib = si_vqueue_ib_alignment(sscreen);
   arena->data = si_aligned_buffer_create(&sscreen->b, flags, PIPE_USAGE_DEFAULT, data_B, ib);
   arena->launches = si_aligned_buffer_create(&sscreen->b, flags | SI_RESOURCE_FLAG_32BIT,
                                              PIPE_USAGE_DEFAULT, DEVENQ_ROUND_DISPATCHES * ib, ib);
   if (!arena->data || !arena->launches) {
      destroy_arena(arena);
      return NULL;
   }

   list_add(&arena->link, &queue->arenas);
   return arena;
}

/* Returns an arena that the submission which is being recorded already has, or an idle one. */
static struct si_vqueue_arena *
choose_arena(struct pipe_device_queue *queue, const struct si_context *sctx, uint64_t data_B)
{
   struct si_vqueue_arena *idle = NULL;

   list_for_each_entry (struct si_vqueue_arena, arena, &queue->arenas, link) {
      if (!arena->num_trees) {
         if (!idle || arena->data->b.b.width0 > idle->data->b.b.width0)
            idle = arena;
      } else if (arena->last_context == sctx &&
                 arena->last_submission == sctx->num_gfx_cs_flushes &&
                 arena->data->b.b.width0 >= data_B) {
         return arena;
      }
   }

   if (idle && idle->data->b.b.width0 >= data_B)
      return idle;

   /* Replace an arena that is too small, so that they do not pile up. */
   struct si_vqueue_arena *arena = add_arena(queue, data_B);
   if (idle) {
      list_del(&idle->link);
      destroy_arena(idle);
   }
   return arena;
}

struct si_vqueue_arena *
si_vqueue_get_arena(struct pipe_device_queue *queue, const struct si_context *sctx, uint64_t data_B,
                    bool *is_shared)
{
   simple_mtx_lock(&queue->lock);
   struct si_vqueue_arena *arena = choose_arena(queue, sctx, data_B);
   if (arena)
      *is_shared = arena->num_trees++ > 0;
   simple_mtx_unlock(&queue->lock);

   return arena;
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

   const struct si_vqueue_layout layout =
      si_vqueue_lay_out(queue->screen, queue->capacity, TYPICAL_BLOCKS, &typical_tree);
   queue->scheduler = si_vqueue_upload_scheduler(queue->screen);
   if (!queue->scheduler || !add_arena(queue, layout.data_B)) {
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
