/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device queues, and the memory that they lend to trees. */

#include "util/u_memory.h"

#include "si_vqueue_private.h"

/* What a new queue allocates for. A program that needs more gets a larger arena. */
static const struct pipe_launch_tree_info typical_program = {.num_blocks = 32, .payload_B = 64};

static uint64_t
place(uint64_t *end, uint64_t size_B, unsigned alignment)
{
   const uint64_t offset = align64(*end, alignment);

   *end = offset + size_B;
   return offset;
}

struct si_vqueue_layout
si_vqueue_lay_out(struct si_screen *sscreen, unsigned capacity,
                  const struct pipe_launch_tree_info *info)
{
   const unsigned line = sscreen->info.tcc_cache_line_size, ib = si_vqueue_ib_alignment(sscreen);
   const uint64_t wraps = capacity, blocks = info->num_blocks;
   const uint64_t events = info->uses_events ? DEVENQ_MAX_EVENTS : 0;
   struct si_vqueue_layout l = {.wrap_B = sizeof(struct devenq_wrap) + align(info->payload_B, 16)};

   if (info->uses_events) {
      l.waits_offset_B = l.wrap_B;
      l.wrap_B += sizeof(struct devenq_waits);
   }

   l.tree = place(&l.setup_B, sizeof(struct devenq_tree), line);
   l.static_local = place(&l.setup_B, blocks * sizeof(uint32_t), line);
   l.templates = place(&l.setup_B, blocks * sizeof(struct devenq_pm4_launch), line);

   l.host_B = l.setup_B;
   l.loop = place(&l.host_B, SI_VQUEUE_IB_B, ib);
   l.exit = place(&l.host_B, SI_VQUEUE_IB_B, ib);

   /* A round may start and enqueue a queue's worth each. The scheduler yields at a quarter. */
   l.trace_capacity = info->traced ? 3 * capacity + 65536 : 0;
   l.report = place(
      &l.host_B,
      sizeof(struct devenq_report) + l.trace_capacity * sizeof(struct devenq_trace_record), ib);

   uint64_t *end = &l.device_B;
   *end = l.setup_B;
   l.launches = place(end, DEVENQ_ROUND_DISPATCHES * ib, ib);
   l.dispatches = place(end, DEVENQ_ROUND_DISPATCHES * sizeof(struct devenq_dispatch), line);
   l.batches = place(end, blocks * DEVENQ_NUM_SHAPES * sizeof(struct devenq_batch), line);
   l.wraps = place(end, wraps * l.wrap_B, line);
   l.free_wraps = place(end, wraps * sizeof(uint32_t), line);
   l.submitted = place(end, wraps * sizeof(struct devenq_entry), line);
   l.released = place(end, events ? wraps * sizeof(struct devenq_entry) : 0, line);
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
   si_resource_reference(&arena->device, NULL);
   si_resource_reference(&arena->host, NULL);
   FREE(arena);
}

static struct si_vqueue_arena *
create_arena(struct si_screen *sscreen, const struct si_vqueue_layout *layout)
{
   if (layout->device_B > MIN2(UINT32_MAX, sscreen->info.max_heap_size_kb * 1024ull))
      return NULL;

   struct si_vqueue_arena *arena = CALLOC_STRUCT(si_vqueue_arena);
   if (!arena)
      return NULL;

   const unsigned alignment = si_vqueue_ib_alignment(sscreen);
   arena->device = si_aligned_buffer_create(
      &sscreen->b, SI_RESOURCE_FLAG_DRIVER_INTERNAL | PIPE_RESOURCE_FLAG_UNMAPPABLE,
      PIPE_USAGE_DEFAULT, layout->device_B, alignment);
   arena->host = si_aligned_buffer_create(&sscreen->b, SI_RESOURCE_FLAG_DRIVER_INTERNAL,
                                          PIPE_USAGE_STAGING, layout->host_B, alignment);
   if (arena->device && arena->host) {
      arena->map = sscreen->ws->buffer_map(sscreen->ws, arena->host->buf, NULL,
                                           PIPE_MAP_READ_WRITE | PIPE_MAP_UNSYNCHRONIZED);
   }

   if (!arena->map) {
      destroy_arena(arena);
      return NULL;
   }
   return arena;
}

struct si_vqueue_arena *
si_vqueue_get_arena(struct pipe_device_queue *queue, const struct si_vqueue_layout *layout)
{
   struct si_vqueue_arena *arena = NULL;

   simple_mtx_lock(&queue->lock);
   if (!list_is_empty(&queue->arenas)) {
      arena = list_first_entry(&queue->arenas, struct si_vqueue_arena, link);
      list_del(&arena->link);
   }
   simple_mtx_unlock(&queue->lock);

   if (!arena)
      return create_arena(queue->screen, layout);

   const struct si_vqueue_layout had = {.device_B = arena->device->b.b.width0,
                                        .host_B = arena->host->b.b.width0};
   if (had.device_B >= layout->device_B && had.host_B >= layout->host_B)
      return arena;

   /* Never shrink either buffer, or two programs could take turns at growing them. */
   destroy_arena(arena);
   return create_arena(queue->screen,
                       &(struct si_vqueue_layout){.device_B = MAX2(had.device_B, layout->device_B),
                                                  .host_B = MAX2(had.host_B, layout->host_B)});
}

void
si_vqueue_put_arena(struct pipe_device_queue *queue, struct si_vqueue_arena *arena)
{
   simple_mtx_lock(&queue->lock);
   list_add(&arena->link, &queue->arenas);
   simple_mtx_unlock(&queue->lock);
}

struct pipe_device_queue *
si_vqueue_create_queue(struct pipe_screen *screen, unsigned size_B)
{
   struct pipe_device_queue *queue = CALLOC_STRUCT(pipe_device_queue);
   if (!queue)
      return NULL;

   queue->screen = si_screen(screen);
   queue->capacity = DIV_ROUND_UP(size_B, DEVENQ_COMMAND_B);
   simple_mtx_init(&queue->lock, mtx_plain);
   list_inithead(&queue->arenas);

   const struct si_vqueue_layout layout =
      si_vqueue_lay_out(queue->screen, queue->capacity, &typical_program);
   struct si_vqueue_arena *arena = create_arena(queue->screen, &layout);
   if (!arena) {
      si_vqueue_destroy_queue(queue);
      return NULL;
   }

   si_vqueue_put_arena(queue, arena);
   return queue;
}

void
si_vqueue_destroy_queue(struct pipe_device_queue *queue)
{
   list_for_each_entry_safe (struct si_vqueue_arena, arena, &queue->arenas, link)
      destroy_arena(arena);

   simple_mtx_destroy(&queue->lock);
   FREE(queue);
}
