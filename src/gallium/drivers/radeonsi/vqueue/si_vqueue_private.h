/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "devlib/abi/pipe.h"
#include "devlib/abi/tree.h"
#include "pipe/p_device_enqueue.h"

#include "amd_kernel_code_t.h"
#include "si_pipe.h"
#include "si_vqueue.h"

/* The memory of one tree. Nothing in it survives from one tree to the next. */
struct si_vqueue_arena {
   struct list_head link;
   struct si_resource *device;
   struct si_resource *host; /* mapped at `map` */
   uint8_t *map;
};

/* A queue is a capacity, and the arenas that its trees have finished with. It
 * has more than one only if several contexts ran trees at the same time.
 */
struct pipe_device_queue {
   struct si_screen *screen;
   unsigned capacity; /* in commands */
   simple_mtx_t lock;
   struct list_head arenas;
};

/* Offsets into the two buffers of an arena. */
struct si_vqueue_layout {
   /* The host writes the first setup_B bytes of its buffer, and the GPU copies them. */
   uint64_t tree, static_local, templates, setup_B;

   uint64_t loop, exit, report, host_B;

   uint64_t launches, dispatches, batches;
   uint64_t wraps, free_wraps, submitted, released, running;
   uint64_t events, free_events, changed, fired, device_B;

   unsigned wrap_B, waits_offset_B, trace_capacity;
};

struct pipe_launch_tree {
   struct pipe_device_queue *owner; /* of the arena */
   struct si_vqueue_arena *arena;
   struct si_vqueue_layout layout;
   struct devenq_pm4_chain to_loop;

   struct si_resource *code;
   struct util_dynarray buffers; /* of struct pipe_resource * */

   /* Children that run together share one scratch buffer, laid out for the hungriest. */
   unsigned scratch_B_per_wave;
   struct si_compute *program;
   const amd_kernel_code_t *scratch_user;
};

struct si_vqueue_context {
   struct si_compute *scheduler;
   struct pipe_launch_tree *pending; /* to follow the commands that are being flushed */
};

/* si_vqueue_screen.c. Returns a pointer into `code`, or NULL. */
const amd_kernel_code_t *si_vqueue_find_kernel(struct si_screen *sscreen, const void *code,
                                               size_t code_B, uint32_t offset);

/* si_vqueue_queue.c */
struct pipe_device_queue *si_vqueue_create_queue(struct pipe_screen *screen, unsigned size_B);
void si_vqueue_destroy_queue(struct pipe_device_queue *queue);
struct si_vqueue_layout si_vqueue_lay_out(struct si_screen *sscreen, unsigned capacity,
                                          const struct pipe_launch_tree_info *info);
struct si_vqueue_arena *si_vqueue_get_arena(struct pipe_device_queue *queue,
                                            const struct si_vqueue_layout *layout);
void si_vqueue_put_arena(struct pipe_device_queue *queue, struct si_vqueue_arena *arena);

/* si_vqueue_tree.c */
struct pipe_launch_tree *si_vqueue_create_tree(struct pipe_context *ctx,
                                               const struct pipe_launch_tree_info *info,
                                               struct pipe_resource *memory[2]);
bool si_vqueue_submit_tree(struct pipe_context *ctx, struct pipe_launch_tree *tree,
                           struct pipe_fence_handle **fence);
struct pipe_launch_tree_result si_vqueue_get_tree_result(struct pipe_launch_tree *tree);
void si_vqueue_destroy_tree(struct pipe_launch_tree *tree);

/* si_vqueue_pm4.c */
#define SI_VQUEUE_IB_B 512 /* room for the loop, or for the exit */

unsigned si_vqueue_ib_alignment(struct si_screen *sscreen);
void si_vqueue_write_loop(struct si_context *sctx, struct pipe_launch_tree *tree,
                          unsigned wave_size, struct devenq_pm4 *pm4);
struct devenq_pm4_launch si_vqueue_launch_template(struct si_context *sctx,
                                                   const struct devenq_pm4 *pm4,
                                                   const amd_kernel_code_t *kernel, uint64_t va);
void si_vqueue_emit_entry(struct si_context *sctx, struct pipe_launch_tree *tree);

static inline const amd_kernel_code_t *
si_vqueue_kernel_of(struct si_compute *program, uint32_t offset)
{
   return si_vqueue_find_kernel(program->sel.screen, program->shader.binary.code_buffer,
                                program->shader.binary.code_size, offset);
}

static inline unsigned
si_vqueue_wave_size(const amd_kernel_code_t *kernel)
{
   return kernel->code_properties & AMD_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32 ? 32 : 64;
}
