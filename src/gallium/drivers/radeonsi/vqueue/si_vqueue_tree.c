/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sets up a launch tree, and records shares of its work. */

#include "util/u_memory.h"

#include "si_vqueue_private.h"

/* A submission yields after this long. It is short enough for a desktop on the
 * graphics ring, and the kernel driver's time-outs are seconds.
 */
DEBUG_GET_ONCE_NUM_OPTION(budget_us, "DEVENQ_BUDGET_US", 10000)

static_assert(sizeof(struct pipe_trace_record) == sizeof(struct devenq_trace_record) &&
                 (int)PIPE_TRACE_ROUND == (int)DEVENQ_TRACE_ROUND,
              "the frontend reads the GPU's records as they are");

/* si_need_gfx_cs_space() flushes unless this many dwords are free. A launch, its tree
 * and their time stamps call it several times, and take less than 512 dwords in all.
 */
#define ROOM_DW (2048 + 512)

bool
si_vqueue_has_room(struct pipe_context *ctx)
{
   struct si_context *sctx = (struct si_context *)ctx;

   return sctx->ws->cs_check_space(&sctx->gfx_cs, ROOM_DW + sctx->num_cs_dw_queries_suspend);
}

/* Returns the new buffer's memory, or NULL. The winsys recycles small buffers cheaply. */
void *
si_vqueue_create_mapped(struct si_screen *sscreen, unsigned flags, unsigned usage, unsigned size_B,
                        struct si_resource **buffer)
{
   *buffer = si_aligned_buffer_create(&sscreen->b, SI_RESOURCE_FLAG_DRIVER_INTERNAL | flags, usage,
                                      size_B, si_vqueue_ib_alignment(sscreen));
   if (!*buffer)
      return NULL;

   return sscreen->ws->buffer_map(sscreen->ws, (*buffer)->buf, NULL,
                                  PIPE_MAP_READ_WRITE | PIPE_MAP_UNSYNCHRONIZED);
}

static bool
allocate(struct si_context *sctx, struct pipe_launch_tree *tree, unsigned capacity)
{
   const struct si_vqueue_kernel *hungriest = tree->program->hungriest_block;

   if (tree->in_safe_mode && !si_vqueue_own_kernel(sctx, SI_VQUEUE_KERNEL_RESUME))
      return false;

   tree->initial = si_vqueue_create_mapped(
      sctx->screen, SI_VQUEUE_HOST_IB_FLAGS, PIPE_USAGE_STAGING,
      si_vqueue_commands_size(sctx->screen, tree->initial_B), &tree->commands);
   tree->report_map = si_vqueue_create_mapped(
      sctx->screen, 0, PIPE_USAGE_STAGING,
      sizeof(struct devenq_report) + tree->trace_capacity * sizeof(struct devenq_trace_record),
      &tree->report);

   return tree->initial && tree->report_map && si_vqueue_get_arena(tree, sctx, capacity) &&
          (!hungriest ||
           si_vqueue_get_scratch(sctx, hungriest, tree->program->max_group_size, &tree->scratch));
}

static void
write_setup(struct si_context *sctx, struct pipe_launch_tree *tree,
            const struct pipe_launch_tree_info *info, unsigned queued, unsigned capacity)
{
   static uint32_t serial;
   const struct pipe_native_program *program = tree->program;
   const unsigned clock_kHz = sctx->screen->info.clock_crystal_freq;
   const uint64_t budget_us = tree->in_safe_mode ? 0 : debug_get_option_budget_us();
   struct devenq_setup *setup = &tree->initial->setup;

   /* An earlier tree may have left a larger store than this one asks for. */
   if (!info->no_growth && !info->traced)
      capacity = devenq_capacity_in(tree->shape, tree->store->b.b.width0);

   devenq_init_tree(tree->initial, tree->arena->data->gpu_address, tree->shape, program->blocks,
                    si_vqueue_describe_store(tree, capacity, !info->no_growth), queued);

   setup->hidden.printf_buffer = info->inherited[0];
   setup->hidden.globals = info->inherited[1];
   setup->default_queue = info->default_handle;
   setup->num_queues = info->num_queues;
   memcpy(setup->queues, info->queue_handles, info->num_queues * sizeof(*setup->queues));

   /* Neither all zeros nor all ones, which are the handles of no event. */
   setup->serial = p_atomic_inc_return(&serial) % (BITFIELD_MASK(24) - 1) + 1;
   setup->switches |= (info->no_in_place ? DEVENQ_NO_IN_PLACE : 0) |
                      (info->no_deferral ? DEVENQ_NO_DEFERRAL : 0) |
                      (info->no_relay ? DEVENQ_NO_RELAY : 0);
   setup->clock_kHz = clock_kHz;
   setup->trace_capacity = tree->trace_capacity;
   setup->budget_ticks = budget_us * clock_kHz / 1000;
   setup->job = si_vqueue_job_address(sctx);
   setup->report = tree->report->gpu_address;

   if (program->num_blocks) {
      memcpy((char *)tree->initial + devenq_lay_out_data(tree->shape).templates, program->templates,
             program->num_blocks * sizeof(*program->templates));
   }
   si_vqueue_write_loop(sctx, tree);
   *tree->report_map = (struct devenq_report){.first_id = 1};
}

struct pipe_launch_tree *
si_vqueue_create_tree(struct pipe_context *ctx, const struct pipe_launch_tree_info *info,
                      uint64_t *address)
{
   struct si_context *sctx = (struct si_context *)ctx;
   if (info->num_queues > DEVENQ_MAX_QUEUES || info->payload_B > 2 * DEVENQ_MAX_CAPTURES_B)
      return NULL;

   struct pipe_launch_tree *tree = CALLOC_STRUCT(pipe_launch_tree);
   if (!tree)
      return NULL;

   unsigned queued = 0;
   for (unsigned i = 0; i < info->num_queues; i++)
      queued += info->queues[i]->capacity;

   tree->program = info->program;
   tree->in_safe_mode = info->in_safe_mode;
   tree->owner = info->queues[0];
   tree->scheduler = tree->owner->scheduler;
   tree->shape =
      (struct devenq_tree_shape){info->program->num_blocks, info->payload_B, info->uses_events};
   tree->initial_B = devenq_lay_out_data(tree->shape).initial_B;

   /* Several large queues can ask for more than a store may be. Leave some of it for children. */
   queued = MIN2(queued, si_vqueue_max_capacity(tree) / 8 * 7);

   /* See devenq_trace_is_filling(). */
   const unsigned capacity = devenq_first_capacity(tree->shape, queued);
   tree->trace_capacity = info->traced ? 3 * capacity + 65536 : 0;

   if (!allocate(sctx, tree, capacity)) {
      si_vqueue_destroy_tree(tree);
      return NULL;
   }

   write_setup(sctx, tree, info, queued, capacity);
   *address = tree->arena->data->gpu_address;
   return tree;
}

void
si_vqueue_destroy_tree(struct pipe_launch_tree *tree)
{
   if (tree->arena)
      si_vqueue_put_arena(tree->owner, tree->arena);

   for (unsigned i = 0; i < tree->num_buffers; i++)
      pipe_resource_reference(&tree->buffers[i], NULL);
   si_resource_reference(&tree->scratch.buffer, NULL);
   si_resource_reference(&tree->store, NULL);
   si_resource_reference(&tree->commands, NULL);
   si_resource_reference(&tree->report, NULL);
   FREE(tree->buffers);
   FREE(tree);
}

/* Keeps the root's buffers for its descendants, and records what must come before it. */
bool
si_vqueue_begin_tree(struct si_context *sctx, const struct pipe_native_launch *root)
{
   struct pipe_launch_tree *tree = root->tree;

   tree->buffers = CALLOC(root->num_buffers, sizeof(struct pipe_resource *));
   if (!tree->buffers && root->num_buffers)
      return false;

   tree->num_buffers = root->num_buffers;
   for (unsigned i = 0; i < root->num_buffers; i++)
      pipe_resource_reference(&tree->buffers[i], root->buffers[i]);

   si_cp_dma_copy_buffer(sctx, &tree->arena->data->b.b, &tree->commands->b.b, 0, 0,
                         tree->initial_B);
   si_barrier_after_simple_buffer_op(sctx, 0, &tree->arena->data->b.b, &tree->commands->b.b);
   return true;
}

static void
add_buffers(struct si_context *sctx, struct pipe_launch_tree *tree)
{
   struct radeon_cmdbuf *cs = &sctx->gfx_cs;

   si_vqueue_use_program(sctx, tree->scheduler);
   si_vqueue_use_program(sctx, tree->program);
   radeon_add_to_buffer_list(sctx, cs, tree->commands, RADEON_USAGE_READ | RADEON_PRIO_IB);
   radeon_add_to_buffer_list(sctx, cs, tree->report, SI_VQUEUE_READ_WRITE);
   radeon_add_to_buffer_list(sctx, cs, tree->arena->data, SI_VQUEUE_READ_WRITE);
   radeon_add_to_buffer_list(sctx, cs, tree->store, SI_VQUEUE_READ_WRITE);
   radeon_add_to_buffer_list(sctx, cs, tree->arena->launches, SI_VQUEUE_READ_WRITE);

   for (unsigned i = 0; i < tree->num_buffers; i++)
      si_vqueue_use_buffer(sctx, tree->buffers[i]);
}

/* See devlib/kernels/resume.cl. If memory is too short for this, the round only seems to have
 * started earlier, and more of its groups are postponed.
 */
static void
restart_round_clock(struct si_context *sctx, struct pipe_launch_tree *tree)
{
   const uint64_t address = tree->arena->data->gpu_address;
   const struct pipe_grid_info grid = {.input = &address, .block = {1, 1, 1}, .grid = {1, 1, 1}};
   const struct pipe_native_launch launch = {
      .program = si_vqueue_own_kernel(sctx, SI_VQUEUE_KERNEL_RESUME),
      .grid = &grid,
      .input_B = sizeof(address),
      .tree = tree,
      .has_begun = true,
   };

   si_vqueue_launch_grid(&sctx->b, &launch);
}

void
si_vqueue_record_tree(struct pipe_context *ctx, struct pipe_launch_tree *tree)
{
   struct si_context *sctx = (struct si_context *)ctx;
   struct devenq_report *report = tree->report_map;

   /* After a yield the GPU is idle. Before the first share, the root may not be. */
   const bool has_yielded = report->outcome == DEVENQ_YIELDED;
   if (has_yielded) {
      if (report->wanted_capacity)
         si_vqueue_grow_store(sctx, tree, report->wanted_capacity);

      report->outcome = DEVENQ_RUNNING;
      report->first_id += report->num_records;
      report->num_records = 0;
      if (tree->in_safe_mode)
         restart_round_clock(sctx, tree);
   }

   si_need_gfx_cs_space(sctx, 0, 0);
   si_vqueue_use_job(sctx);
   add_buffers(sctx, tree);
   si_vqueue_begin_dispatches(sctx, tree->program->hungriest_block, &tree->scratch);
   if (tree->in_safe_mode)
      si_vqueue_record_one_round(sctx, tree, has_yielded);
   else
      si_vqueue_enter_loop(sctx, tree, !has_yielded && si_vqueue_may_be_stopped(sctx));
   si_vqueue_share_arena(tree->owner, tree->arena, sctx);
}

struct pipe_launch_tree_result
si_vqueue_get_tree_result(struct pipe_launch_tree *tree)
{
   const struct devenq_report *report = tree->report_map;
   const struct devenq_refusals refusals = report->refusals;
   const unsigned num_records = MIN2(report->num_records, tree->trace_capacity);
   struct pipe_launch_tree_result result = {
      .state = PIPE_LAUNCH_TREE_LOST,
      .error = report->error,
      .num_stuck = report->num_stuck,
      .handled = {refusals.handled.count, refusals.handled.line, refusals.handled.status},
      .ignored = {refusals.ignored.count, refusals.ignored.line, refusals.ignored.status},
      .records = (const struct pipe_trace_record *)(report + 1),
      .num_records = num_records,
      .num_dropped = report->num_records - num_records,
      .first_id = report->first_id,
      .clock_kHz = tree->owner->screen->info.clock_crystal_freq,
   };

   if (report->outcome == DEVENQ_YIELDED)
      result.state = PIPE_LAUNCH_TREE_YIELDED;
   else if (report->outcome == DEVENQ_DONE)
      result.state = report->has_overflowed ? PIPE_LAUNCH_TREE_OVERFLOW : PIPE_LAUNCH_TREE_DONE;
   return result;
}
