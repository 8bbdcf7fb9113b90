/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "devlib/abi/layout.h"
#include "devlib/abi/pipe.h"
#include "pipe/p_device_enqueue.h"

#include "si_pipe.h"
#include "si_vqueue.h"
#include "si_vqueue_kernel.h"

#define SI_VQUEUE_READ_WRITE (RADEON_USAGE_READWRITE | RADEON_PRIO_SHADER_RW_BUFFER)

/* These flags are the winsys's for its own command buffers (amdgpu_ib_new_buffer). */
#define SI_VQUEUE_HOST_IB_FLAGS (SI_RESOURCE_FLAG_32BIT | SI_RESOURCE_FLAG_GL2_BYPASS)

struct pipe_native_program {
   struct si_resource *code;
   struct si_resource *debug_file; /* or NULL */

   /* The host's copy of the ELF file. Each kernel's header is at its offset in `text`. */
   void *elf;
   const char *text;
   size_t text_B;

   /* What the scheduler needs of each block. Every tree starts with a copy. */
   unsigned num_blocks;
   struct devenq_block_info *blocks;
   unsigned max_group_size; /* of any block */
   struct devenq_pm4_launch *templates;

   /* The block with the most private memory, or NULL if there are no blocks. Children
    * that run together share a scratch buffer, whose stride must be the same for all.
    */
   const struct si_vqueue_kernel *hungriest_block;
};

/* The GPU memory that a tree works in. No data in it passes from one tree to the
 * next, so the trees of one submission, which run one after another, can share it.
 */
struct si_vqueue_arena {
   struct list_head link;
   struct si_resource *data;     /* see abi/layout.h */
   struct si_resource *launches; /* the command buffers that the scheduler writes */

   /* The queue's lock guards these. A tree that outgrows the store may leave its own here. */
   struct si_resource *store;
   unsigned num_trees;
   const struct si_context *last_context; /* that recorded one of them, or NULL */
   unsigned last_submission;              /* that context's num_gfx_cs_flushes then */
};

/* A queue is a capacity, and the arenas that it lends to trees. It has more than
 * one only if trees of different submissions have been unfinished at the same time.
 */
struct pipe_device_queue {
   struct si_screen *screen;
   unsigned capacity; /* in commands */

   /* Each queue has a copy, so that one made after a reset has wiped VRAM still works. */
   struct pipe_native_program *scheduler;

   simple_mtx_t lock;
   struct list_head arenas;
};

/* The private memory of a dispatch. Both are zero if it has none. */
struct si_vqueue_scratch {
   struct si_resource *buffer;
   uint32_t tmpring_size;
};

struct pipe_launch_tree {
   const struct pipe_native_program *program, *scheduler;
   struct devenq_tree_shape shape;
   unsigned trace_capacity;
   bool in_safe_mode;

   struct pipe_device_queue *owner; /* of the arena */
   struct si_vqueue_arena *arena;
   struct si_resource *store; /* the arena's, until the tree outgrows that */

   /* The tree's own buffers in system memory, and where the host sees them. `commands` starts with
    * the initial_B bytes that the GPU copies to the arena's data, and has the command buffers next.
    */
   struct si_resource *commands, *report;
   struct devenq_tree *initial;
   struct devenq_report *report_map;
   unsigned initial_B;

   uint32_t *chain_back; /* the last packet of the command buffer for DEVENQ_EXIT_DONE */

   struct si_vqueue_scratch scratch;
   struct pipe_resource **buffers;
   unsigned num_buffers;
};

/* si_vqueue_screen.c */
struct pipe_native_program *si_vqueue_upload_scheduler(struct si_screen *sscreen);
bool si_vqueue_is_for_chip(struct si_screen *sscreen, const void *code, size_t code_B);

/* si_vqueue_program.c */
bool si_vqueue_get_kernel_info(struct pipe_screen *screen, const void *code, size_t code_B,
                               uint32_t offset, struct pipe_native_kernel_info *info);
struct pipe_native_program *si_vqueue_create_program(struct pipe_screen *screen, const void *code,
                                                     size_t code_B,
                                                     const struct devenq_block *blocks,
                                                     unsigned num_blocks);
void si_vqueue_destroy_program(struct pipe_native_program *program);
void si_vqueue_use_program(struct si_context *sctx, const struct pipe_native_program *program);
const struct si_vqueue_kernel *si_vqueue_kernel_at(const struct pipe_native_program *program,
                                                   uint32_t offset);

/* si_vqueue_buffer.c */
struct pipe_global_memory si_vqueue_get_memory(struct pipe_screen *screen);
struct pipe_resource *si_vqueue_create_buffer(struct pipe_screen *screen,
                                              const struct pipe_global_buffer *info);
void si_vqueue_allow_overlap(struct pipe_context *ctx);
void si_vqueue_use_buffer(struct si_context *sctx, struct pipe_resource *buffer);

/* si_vqueue_debug.c */
void si_vqueue_drop_debug_relocations(void *elf, size_t elf_B);
bool si_vqueue_upload_debug_file(struct si_screen *sscreen, struct pipe_native_program *program,
                                 size_t elf_B);

/* si_vqueue_image.c */
bool si_vqueue_lay_out_image(struct pipe_screen *screen, struct pipe_linear_image *image);
unsigned si_vqueue_get_image_alignment(struct pipe_screen *screen);
void si_vqueue_describe_image(struct pipe_screen *screen, const struct pipe_linear_image *image,
                              uint64_t address, struct devenq_image_record *record);

/* si_vqueue_copy.c */
bool si_vqueue_copy_box(struct pipe_context *ctx, const struct pipe_box_copy *box);

/* si_vqueue_job.c */
enum si_vqueue_own_kernel {
   SI_VQUEUE_KERNEL_COPY,
   SI_VQUEUE_KERNEL_GATE,
   SI_VQUEUE_KERNEL_PROBE,
   SI_VQUEUE_KERNEL_RESUME,
   SI_VQUEUE_NUM_KERNELS,
};

/* One of the kernels in devlib/kernels, or NULL if memory is short. The context owns it. */
const struct pipe_native_program *si_vqueue_own_kernel(struct si_context *sctx,
                                                       enum si_vqueue_own_kernel kernel);
struct pipe_context *si_vqueue_create_context(struct pipe_screen *screen);

/* The GPU passes over the packets between these two if the job has been stopped. The first emits
 * any pending barrier, and returns what the second takes. Nothing between them may flush.
 */
uint32_t *si_vqueue_begin_skippable(struct si_context *sctx);
void si_vqueue_end_skippable(struct si_context *sctx, uint32_t *count);

/* Says that the dispatches just recorded may stop the job. */
void si_vqueue_note_check(struct si_context *sctx);
bool si_vqueue_may_be_stopped(const struct si_context *sctx);
void si_vqueue_restart(struct pipe_context *ctx);

void si_vqueue_emit_timestamp(struct si_context *sctx, uint64_t va);

/* For a launch's input to which the command processor adds a timestamp. */
struct u_upload_mgr *si_vqueue_stamped_uploader(struct si_context *sctx);

/* Where the context keeps its scratch buffer. */
struct si_resource **si_vqueue_scratch_slot(struct si_context *sctx);

/* The address of the context's struct devenq_job. This records nothing. */
uint64_t si_vqueue_job_address(struct si_context *sctx);

/* Returns the same address, and has the GPU write the job's start if this submission has not yet.
 * It must follow si_need_gfx_cs_space(), which may begin a new submission.
 */
uint64_t si_vqueue_use_job(struct si_context *sctx);

/* si_vqueue_launch.c */
bool si_vqueue_get_scratch(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
                           unsigned group_lanes, struct si_vqueue_scratch *scratch);
void si_vqueue_begin_dispatches(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
                                const struct si_vqueue_scratch *scratch);
bool si_vqueue_launch_grid(struct pipe_context *ctx, const struct pipe_native_launch *launch);
bool si_vqueue_record_gate(struct pipe_context *ctx, const struct pipe_clock_check *check);

/* si_vqueue_queue.c */
struct pipe_device_queue *si_vqueue_create_queue(struct pipe_screen *screen, unsigned size_B);
void si_vqueue_destroy_queue(struct pipe_device_queue *queue);
struct si_resource *si_vqueue_create_arena_buffer(struct si_screen *sscreen, uint64_t size_B);
bool si_vqueue_get_arena(struct pipe_launch_tree *tree, const struct si_context *sctx,
                         unsigned capacity);
void si_vqueue_keep_store(struct pipe_launch_tree *tree);
void si_vqueue_share_arena(struct pipe_device_queue *queue, struct si_vqueue_arena *arena,
                           const struct si_context *sctx);
void si_vqueue_put_arena(struct pipe_device_queue *queue, struct si_vqueue_arena *arena);

/* si_vqueue_store.c */
unsigned si_vqueue_max_capacity(const struct pipe_launch_tree *tree);
struct devenq_store si_vqueue_describe_store(const struct pipe_launch_tree *tree, unsigned capacity,
                                             bool may_grow);
void si_vqueue_grow_store(struct si_context *sctx, struct pipe_launch_tree *tree,
                          unsigned capacity);

/* si_vqueue_probe.c */
enum pipe_loop_verdict si_vqueue_run_probe(struct si_screen *sscreen);

/* si_vqueue_verdict.c */
enum pipe_loop_verdict si_vqueue_probe_loop(struct pipe_screen *screen);

/* si_vqueue_tree.c */
void *si_vqueue_create_mapped(struct si_screen *sscreen, unsigned flags, unsigned usage,
                              unsigned size_B, struct si_resource **buffer);
bool si_vqueue_has_room(struct pipe_context *ctx);
struct pipe_launch_tree *si_vqueue_create_tree(struct pipe_context *ctx,
                                               const struct pipe_launch_tree_info *info,
                                               uint64_t *address);
bool si_vqueue_begin_tree(struct si_context *sctx, const struct pipe_native_launch *root);
void si_vqueue_record_tree(struct pipe_context *ctx, struct pipe_launch_tree *tree);
struct pipe_launch_tree_result si_vqueue_get_tree_result(struct pipe_launch_tree *tree);
void si_vqueue_destroy_tree(struct pipe_launch_tree *tree);

/* si_vqueue_pm4.c */
unsigned si_vqueue_commands_size(struct si_screen *sscreen, unsigned initial_B);
unsigned si_vqueue_ib_alignment(struct si_screen *sscreen);
uint32_t si_vqueue_resource_limits(struct si_context *sctx, unsigned lanes, unsigned wave_size);
struct devenq_pm4_launch si_vqueue_launch_template(struct si_screen *sscreen,
                                                   const struct pipe_native_program *program,
                                                   uint32_t offset);
struct devenq_pm4_launch si_vqueue_one_group(struct si_context *sctx,
                                             const struct pipe_native_program *program,
                                             unsigned lanes, uint64_t args_va);
struct devenq_pm4_chain si_vqueue_chain_to(uint64_t va, unsigned size_dw);
void si_vqueue_emit_wait(struct si_context *sctx, struct radeon_cmdbuf *cs);
void si_vqueue_emit_launch(struct radeon_cmdbuf *cs, const struct devenq_pm4_launch *launch);
void si_vqueue_end_with_slot(struct si_context *sctx, struct radeon_cmdbuf *cs,
                             const struct si_resource *slots, unsigned slot);
void si_vqueue_prepare_loop(struct si_context *sctx);
void si_vqueue_record_one_round(struct si_context *sctx, struct pipe_launch_tree *tree,
                                bool has_round);
void si_vqueue_write_loop(struct si_context *sctx, struct pipe_launch_tree *tree);
void si_vqueue_enter_loop(struct si_context *sctx, struct pipe_launch_tree *tree,
                          bool may_be_stopped);
