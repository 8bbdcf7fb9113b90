/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device-side enqueue and pipes, for programs in the device's own machine code.
 *
 * A launch and all the kernels that descend from it are a tree. A tree may take
 * several submissions, each of which runs a share of its work:
 *
 *    create_tree, and put its address among the root's arguments
 *    launch_grid, for the root
 *    do record_tree, flush, wait for the fence
 *    while get_tree_result says that it yielded
 *    destroy_tree
 *
 * A root may itself take several, each with a launch_grid for some of its groups. If a check stops
 * the job before the last of them has run, the tree does not start, and has no result yet.
 *
 * Trees can share a submission. What is recorded behind a tree runs only if the
 * tree ends in that share. If it yields, the GPU skips the rest of the submission:
 * the frontend destroys the later trees, and records their commands afresh behind
 * the next share. So behind a tree it may record only launches, trees and time
 * stamps, must ask has_room before each launch, and must not flush the context a
 * second time before it knows that no tree yielded.
 *
 * The submissions of two contexts do not overlap if they share a buffer. Once both have
 * called allow_overlap, that holds only for a pipe that both give to kernels.
 *
 * Hooks that take no context may be called from any thread.
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/format/u_formats.h"

#include "p_defines.h"

#ifdef __cplusplus
extern "C" {
#endif

struct devenq_block;
struct devenq_image_record;
struct pipe_context;
struct pipe_device_queue;
struct pipe_fence_handle;
struct pipe_grid_info;
struct pipe_launch_tree;
struct pipe_native_program;
struct pipe_resource;
struct pipe_screen;

struct pipe_native_kernel_info {
   unsigned local_B;   /* its own variables; arguments go after them */
   unsigned private_B; /* for each work-item */
   unsigned wave_size;
   unsigned max_group_size; /* that its registers allow */
};

/* How a launch's waves check the clock. The fields are those of struct devenq_slice. */
struct pipe_clock_check {
   struct pipe_resource *stop; /* a struct devenq_stop */
   uint32_t serial;
   uint32_t skip_us, cut_us;
   uint32_t first_group, marked_group;
   bool may_be_skipped, is_retry;
};

/* Some of a launch's work-groups. */
struct pipe_group_box {
   uint32_t start[3], size[3];
};

struct pipe_native_launch {
   const struct pipe_native_program *program;

   /* Of this, only pc, input, block, last_block, grid and variable_shared_mem count.
    * The last is added to the kernel's own local_B, rounded up to 512.
    */
   const struct pipe_grid_info *grid;
   unsigned input_B;

   /* All the buffers that the kernel or a descendant may access. The input holds
    * their addresses, from get_address. They need no set_global_binding.
    */
   struct pipe_resource *const *buffers;
   unsigned num_buffers;

   /* The groups to run, of those that the grid has. With no boxes, all of them run. */
   const struct pipe_group_box *boxes;
   unsigned num_boxes;

   const struct pipe_clock_check *check; /* exactly if the kernel reads the clock */

   struct pipe_launch_tree *tree; /* that this is the root of, or NULL */
   bool has_begun;                /* Other groups of that root have been launched before. */
};

/* Rows of bytes in a buffer. */
struct pipe_strided_bytes {
   struct pipe_resource *buffer;
   uint64_t offset;
   uint64_t pitch[2]; /* from one row to the next, and from one slice to the next */
};

#define PIPE_MAX_BOX_COPY_B (1u << 30)

struct pipe_box_copy {
   struct pipe_strided_bytes dst, src;
   uint32_t size[3]; /* the bytes of a row, the rows and the slices: PIPE_MAX_BOX_COPY_B at most */

   /* A fill has this in place of src.buffer. Its size is a power of two up to 128, which divides
    * that of a row.
    */
   const void *pattern;
   unsigned pattern_B;
};

struct pipe_launch_tree_info {
   const struct pipe_native_program *program; /* it must outlive the tree */
   unsigned payload_B;                        /* the most that one command carries */
   bool uses_events;
   bool traced;

   /* Each submission runs one round, and no command that a shader wrote in that submission. What is
    * recorded behind the tree then runs even if it yields, and so may only be time stamps.
    */
   bool in_safe_mode;

   /* Each of these turns one of the scheduler's optimisations off. */
   bool no_in_place, no_deferral, no_relay, no_growth;

   /* At least one, all different. They must outlive the tree. Its root may enqueue as many commands
    * as they hold together, so trees that share one do not wait for each other.
    */
   struct pipe_device_queue *const *queues;
   const uint64_t *queue_handles; /* what kernels know each of them as */
   unsigned num_queues;
   uint64_t default_handle;

   /* Two pointers that every descendant gets. */
   uint64_t inherited[2];
};

/* Whether the device can run a tree without the host. Drivers keep these values on disk. */
enum pipe_loop_verdict {
   PIPE_LOOP_UNKNOWN, /* memory was short, or the test could not be submitted */
   PIPE_LOOP_WORKS,
   PIPE_LOOP_STALE, /* it ran commands that had been rewritten */
   PIPE_LOOP_HUNG,  /* the test did not end, in this process or an earlier one */
};

enum pipe_launch_tree_state {
   PIPE_LAUNCH_TREE_DONE,
   PIPE_LAUNCH_TREE_YIELDED,  /* record it again */
   PIPE_LAUNCH_TREE_OVERFLOW, /* more work was ready at once than can be counted */
   PIPE_LAUNCH_TREE_LOST,     /* it was skipped, or the submission was cut short */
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

struct pipe_refusals {
   unsigned count;
   unsigned line; /* of the first */
   int status;    /* likewise, as a CLK_* code */
};

struct pipe_launch_tree_result {
   enum pipe_launch_tree_state state;
   int error;          /* a negative event status that ended a command, or 0 */
   unsigned num_stuck; /* commands that could never run */

   /* Once the tree is done: the enqueues that failed for want of room and whose status the kernel
    * used, and those that failed for any reason and whose status it did not.
    */
   struct pipe_refusals handled, ignored;

   /* What the last submission added to a trace. It lasts until the next. */
   const struct pipe_trace_record *records;
   unsigned num_records, num_dropped;
   uint32_t first_id;
   unsigned clock_kHz;
};

/* What programs ask in order to recognise a GPU. The strings last as long as the screen. */
struct pipe_chip_info {
   const char *vendor, *board, *name, *driver;
   const char *isa;       /* AMD's name for the instruction set, such as gfx900 */
   unsigned major, minor; /* the version of the instruction set */
   unsigned drm_major, drm_minor;
   unsigned pci_id;
   unsigned simds_per_unit, simd_lanes;
   unsigned memory_bus_bits;
   unsigned num_compute_rings;
};

struct pipe_global_memory {
   uint64_t size_B;
   uint64_t max_buffer_B;
   uint64_t address_limit; /* A buffer that chooses its address must end below this. */
   bool is_dedicated;      /* The device reaches system memory across a slower bus. */
};

struct pipe_global_buffer {
   uint64_t size_B;  /* This may be more than pipe_resource::width0 can say. */
   uint64_t address; /* The page where kernels are to find it, or 0 for any. */
   void *host;       /* The host's pages to use, or NULL. An address must then be theirs. */
   bool is_pipe;     /* It is to hold a copy of a pipe. */
};

/* An image that is rows of texels in a buffer. */
struct pipe_linear_image {
   enum pipe_texture_target target; /* a buffer, 2D, a 2D array or 3D */
   enum pipe_format format;
   unsigned size[3]; /* the last is the depth, or the number of layers */
   unsigned row_pitch_B;
   uint64_t slice_pitch_B;
};

struct pipe_device_enqueue {
   unsigned max_queues; /* of a tree */
   unsigned max_queue_B;
   unsigned preferred_queue_B;
   unsigned max_events;
   unsigned max_blocks;     /* in a program */
   unsigned max_captures_B; /* of a block */
   unsigned max_packet_B;

   /* The built-ins, as LLVM bitcode for PIPE_COMPUTE_CAP_IR_TARGET. Part 0 has what most
    * programs need, and part 1 the rest.
    */
   const void *(*get_library)(unsigned part, size_t *size_B);

   struct pipe_chip_info (*get_chip_info)(struct pipe_screen *screen);

   /* The wave size to build programs for. */
   unsigned (*get_wave_size)(struct pipe_screen *screen);

   /* Returns false if that is not a kernel for this device. */
   bool (*get_kernel_info)(struct pipe_screen *screen, const void *code, size_t code_B,
                           uint32_t offset, struct pipe_native_kernel_info *info);

   /* Reads and uploads the code, which the caller may then free. Returns NULL if
    * memory is short, or if the code or an offset is not valid for this device. A
    * program never changes, so all contexts may launch its kernels at once.
    */
   struct pipe_native_program *(*create_program)(struct pipe_screen *screen, const void *code,
                                                 size_t code_B, const struct devenq_block *blocks,
                                                 unsigned num_blocks);

   /* The GPU may still be running its kernels, but its trees must have been destroyed. */
   void (*destroy_program)(struct pipe_native_program *program);

   /* For a profiler: the addresses of a program's code, from its .text on, and a queue's scheduler.
    */
   uint64_t (*get_code_address)(const struct pipe_native_program *program, uint64_t *size_B);
   const struct pipe_native_program *(*get_scheduler)(const struct pipe_device_queue *queue);

   /* What kernels know a buffer by. It must have PIPE_BIND_GLOBAL, and then never moves. */
   uint64_t (*get_address)(struct pipe_resource *buffer);

   struct pipe_global_memory (*get_memory)(struct pipe_screen *screen);

   /* Returns a buffer that has PIPE_BIND_GLOBAL. Returns NULL if memory is short, if the device
    * has something else at the address, or if it cannot use those pages of the host's.
    */
   struct pipe_resource *(*create_buffer)(struct pipe_screen *screen,
                                          const struct pipe_global_buffer *info);

   /* For a new context. The frontend then orders its work against that of other such contexts. */
   void (*allow_overlap)(struct pipe_context *ctx);

   /* Fills in the slice pitch, and the row pitch if that is 0. Returns false if the device cannot
    * have the one that was given.
    */
   bool (*lay_out_image)(struct pipe_screen *screen, struct pipe_linear_image *image);

   /* What the address and the row pitch of a 2D image must be multiples of, in bytes; or 0 if its
    * pitch cannot be chosen.
    */
   unsigned (*get_image_alignment)(struct pipe_screen *screen);

   /* Fills in the descriptors, for an image that has been laid out. */
   void (*describe_image)(struct pipe_screen *screen, const struct pipe_linear_image *image,
                          uint64_t address, struct devenq_image_record *record);

   /* Returns a context for compute, or NULL. The hooks below take no other context. It is
    * destroyed as any other is.
    */
   struct pipe_context *(*create_context)(struct pipe_screen *screen);

   /* Whether one more launch, its tree and their time stamps fit in the submission
    * that is being recorded. If so, the driver will not flush while it records them.
    */
   bool (*has_room)(struct pipe_context *ctx);

   /* Records a kernel, and a barrier that makes later commands wait for it and see
    * what it wrote. Returns false, having recorded nothing, if memory is short.
    */
   bool (*launch_grid)(struct pipe_context *ctx, const struct pipe_native_launch *launch);

   /* The same for a copy or a fill. */
   bool (*copy_box)(struct pipe_context *ctx, const struct pipe_box_copy *box);

   /* The same for a kernel that only stops the job if the check says to skip. */
   bool (*record_gate)(struct pipe_context *ctx, const struct pipe_clock_check *check);

   /* Once a check has stopped a job, the GPU passes over all the launches, copies and trees that
    * follow, in later submissions too. This ends that, and needs all submissions to have ended.
    */
   void (*restart)(struct pipe_context *ctx);

   /* Whether the submission of a signalled fence was rejected, cancelled or killed.
    * Ask soon and once: the kernel driver forgets, and once a later submission of the
    * context has been killed, it gives that answer for all. A flush with nothing recorded
    * gives the fence of the context's last submission, and so that submission's answer.
    */
   bool (*fence_failed)(struct pipe_screen *screen, struct pipe_fence_handle *fence);

   /* Returns an empty pipe, or NULL. Kernels take its address. */
   struct pipe_resource *(*create_pipe)(struct pipe_screen *screen, unsigned packet_B,
                                        unsigned max_packets);

   /* Tests the device and waits for it, unless the disk cache has the answer. If that is not
    * PIPE_LOOP_WORKS, trees must be in the safe mode.
    */
   enum pipe_loop_verdict (*probe_loop)(struct pipe_screen *screen);

   /* A small size is rounded up. */
   struct pipe_device_queue *(*create_queue)(struct pipe_screen *screen, unsigned size_B);
   void (*destroy_queue)(struct pipe_device_queue *queue);

   /* Records nothing. Returns NULL if memory is short. The root takes `address` as an
    * argument, and is the next thing to record, through the same context.
    */
   struct pipe_launch_tree *(*create_tree)(struct pipe_context *ctx,
                                           const struct pipe_launch_tree_info *info,
                                           uint64_t *address);

   /* Records a share of the tree's work, right behind its root or after it has
    * yielded. It does not flush. The trees of one submission share a time budget.
    */
   void (*record_tree)(struct pipe_context *ctx, struct pipe_launch_tree *tree);

   /* If the tree was recorded, these two need that submission's fence to have signalled. */
   struct pipe_launch_tree_result (*get_tree_result)(struct pipe_launch_tree *tree);
   void (*destroy_tree)(struct pipe_launch_tree *tree);
};

#ifdef __cplusplus
}
#endif
