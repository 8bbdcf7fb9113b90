/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device-side enqueue and pipes, for compute states of PIPE_SHADER_IR_NATIVE.
 *
 * A launch and all the kernels that descend from it are a tree. The frontend
 * creates the tree, passes its memory to the root kernel, launches that with
 * launch_grid, and then submits the tree until it is done.
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct pipe_context;
struct pipe_device_queue;
struct pipe_fence_handle;
struct pipe_grid_info;
struct pipe_launch_tree;
struct pipe_resource;
struct pipe_screen;

struct pipe_native_kernel_info {
   unsigned local_B;   /* its own variables; arguments go after them */
   unsigned private_B; /* for each work-item */
   unsigned wave_size;
};

struct pipe_launch_tree_info {
   /* The root's compute state, which has the kernels of the blocks too. It must
    * outlive the tree.
    */
   void *compute_state;
   const uint32_t *block_offsets;
   unsigned num_blocks;
   unsigned payload_B; /* the most that one command carries */
   bool uses_events;
   bool traced;

   /* At least one, all different. They must outlive the tree. Each tree may
    * fill a queue by itself, so trees that share one do not wait for each other.
    */
   struct pipe_device_queue *const *queues;
   const uint64_t *queue_handles; /* what kernels know each of them as */
   unsigned num_queues;
   uint64_t default_handle;

   /* All the buffers that a descendant may access. */
   struct pipe_resource *const *buffers;
   unsigned num_buffers;

   /* Two pointers that every descendant gets. */
   uint64_t inherited[2];
};

enum pipe_launch_tree_state {
   PIPE_LAUNCH_TREE_DONE,
   PIPE_LAUNCH_TREE_YIELDED,  /* submit it again */
   PIPE_LAUNCH_TREE_OVERFLOW, /* more work was ready at once than can be counted */
   PIPE_LAUNCH_TREE_LOST,     /* the submission did not run to its end */
};

enum pipe_trace_kind {
   PIPE_TRACE_ENQUEUE = 1, /* a kernel called enqueue_kernel, or enqueue_marker failed */
   PIPE_TRACE_START,       /* a child's first group started */
   PIPE_TRACE_ROUND,       /* the scheduler ran */
};

/* Records are numbered in order. A child's id is that of its enqueue, and the root's is 0. */
struct pipe_trace_record {
   uint32_t kind;
   uint32_t id; /* of the kernel that wrote it */
   uint64_t ticks;
   union {
      struct {
         int32_t status; /* CLK_* */
         uint32_t line, block, dims, global_size[3], local_size[3];
      } enqueue;
      uint32_t dispatch; /* within the round */
      struct {
         uint32_t duration_ticks, num_dispatches, num_commands;
      } round;
   };
};

struct pipe_launch_tree_result {
   enum pipe_launch_tree_state state;
   int error;          /* a negative event status that ended a command, or 0 */
   unsigned num_stuck; /* commands that could never run */

   /* What the last submission added to a trace. It lasts until the next. */
   const struct pipe_trace_record *records;
   unsigned num_records, num_dropped;
   uint32_t first_id;
   unsigned clock_kHz;
};

struct pipe_device_enqueue {
   unsigned max_queues; /* of a tree */
   unsigned max_queue_B;
   unsigned preferred_queue_B;
   unsigned max_events;
   unsigned max_blocks;     /* in a program */
   unsigned max_captures_B; /* of a block */
   unsigned max_packet_B;

   /* The built-ins, as LLVM bitcode for PIPE_COMPUTE_CAP_IR_TARGET. */
   const void *(*get_library)(size_t *size_B);

   /* The wave size to build programs for. */
   unsigned (*get_wave_size)(struct pipe_screen *screen);

   /* Returns false if that is not a kernel for this device. */
   bool (*get_kernel_info)(struct pipe_screen *screen, const void *code, size_t code_B,
                           uint32_t offset, struct pipe_native_kernel_info *info);

   /* As pipe_context::launch_grid, but returns false where that silently gives up. */
   bool (*launch_grid)(struct pipe_context *ctx, const struct pipe_grid_info *info);

   /* Whether work that the context submitted was rejected, or ended by a reset. Any
    * thread may ask.
    */
   bool (*is_context_lost)(struct pipe_context *ctx);

   /* Returns an empty pipe, or NULL. Kernels take it as a global binding. */
   struct pipe_resource *(*create_pipe)(struct pipe_screen *screen, unsigned packet_B,
                                        unsigned max_packets);

   struct pipe_device_queue *(*create_queue)(struct pipe_screen *screen, unsigned size_B);
   void (*destroy_queue)(struct pipe_device_queue *queue);

   /* `memory` belongs to the tree. The root needs both as global bindings, and takes
    * the address of the first.
    */
   struct pipe_launch_tree *(*create_tree)(struct pipe_context *ctx,
                                           const struct pipe_launch_tree_info *info,
                                           struct pipe_resource *memory[2]);

   /* Flushes the context, with a share of the tree's work at the end. Returns
    * false if it could not. Only the context that created the tree may submit it.
    */
   bool (*submit_tree)(struct pipe_context *ctx, struct pipe_launch_tree *tree,
                       struct pipe_fence_handle **fence);

   /* These two need the last submission's fence to have signalled. */
   struct pipe_launch_tree_result (*get_tree_result)(struct pipe_launch_tree *tree);
   void (*destroy_tree)(struct pipe_launch_tree *tree);
};

#ifdef __cplusplus
}
#endif
