/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sets up a launch tree, and submits it until it is done. */

#include "devlib/binaries.h"
#include "util/u_memory.h"

#include "ac_shader_util.h"
#include "si_vqueue_private.h"

/* A submission yields after this long. It is short enough for a desktop on the
 * graphics ring, and the kernel driver's time-outs are seconds.
 */
DEBUG_GET_ONCE_NUM_OPTION(budget_us, "DEVENQ_BUDGET_US", 10000)

/* One round for each submission, so that the command processor never loops. */
DEBUG_GET_ONCE_BOOL_OPTION(safe_mode, "DEVENQ_SAFE_MODE", false)

static_assert(sizeof(struct pipe_trace_record) == sizeof(struct devenq_trace_record) &&
                 (int)PIPE_TRACE_ROUND == (int)DEVENQ_TRACE_ROUND,
              "the frontend reads the GPU's records as they are");

static struct si_compute *
upload_scheduler(struct si_context *sctx)
{
   const struct devenq_binary *elf = devenq_find_binary(ac_get_llvm_processor_name(sctx->family));
   struct pipe_binary_program_header *header = MALLOC(sizeof(*header) + elf->size_B);
   if (!header)
      return NULL;

   header->num_bytes = elf->size_B;
   memcpy(header->blob, elf->data, elf->size_B);

   struct si_compute *scheduler = sctx->b.create_compute_state(
      &sctx->b, &(struct pipe_compute_state){.ir_type = PIPE_SHADER_IR_NATIVE, .prog = header});
   FREE(header);
   return scheduler;
}

static bool
init_context(struct si_context *sctx)
{
   if (!sctx->vqueue)
      sctx->vqueue = CALLOC_STRUCT(si_vqueue_context);
   if (sctx->vqueue && !sctx->vqueue->scheduler)
      sctx->vqueue->scheduler = upload_scheduler(sctx);

   return sctx->vqueue && sctx->vqueue->scheduler;
}

void
si_vqueue_destroy_context(struct si_context *sctx)
{
   if (sctx->vqueue) {
      sctx->b.delete_compute_state(&sctx->b, sctx->vqueue->scheduler);
      FREE(sctx->vqueue);
      sctx->vqueue = NULL;
   }
}

static struct devenq_report *
report_of(struct pipe_launch_tree *tree)
{
   return (struct devenq_report *)(tree->arena->map + tree->layout.report);
}

static void
write_header(struct si_screen *sscreen, struct pipe_launch_tree *tree,
             const struct pipe_launch_tree_info *info, struct devenq_tree *header)
{
   static uint32_t serial;
   const struct si_vqueue_layout *l = &tree->layout;
   const uint64_t va = tree->arena->device->gpu_address;
   const uint64_t budget_us = debug_get_option_safe_mode() ? 0 : debug_get_option_budget_us();

   *header = (struct devenq_tree){
      .hidden = {va + l->tree, info->inherited[0], info->inherited[1]},
      .default_queue = info->default_handle,
      .num_queues = info->num_queues,
      .num_blocks = info->num_blocks,
      .wrap_B = l->wrap_B,
      .waits_offset_B = l->waits_offset_B,
      /* Neither all zeros nor all ones, which are the handles of no event. */
      .serial = p_atomic_inc_return(&serial) % (BITFIELD_MASK(24) - 1) + 1,
      .clock_kHz = sscreen->info.clock_crystal_freq,
      .budget_ticks = budget_us * sscreen->info.clock_crystal_freq / 1000,
      .static_local_B = va + l->static_local,
      .report = tree->arena->host->gpu_address + l->report,
      .wraps = va + l->wraps,
      .free_wraps = va + l->free_wraps,
      .submitted = va + l->submitted,
      .released = va + l->released,
      .running = va + l->running,
      .events = va + l->events,
      .free_events = va + l->free_events,
      .changed = va + l->changed,
      .fired = va + l->fired,
      .batches = va + l->batches,
      .dispatches = va + l->dispatches,
      .trace_capacity = l->trace_capacity,
      .event_pool.capacity = info->uses_events ? DEVENQ_MAX_EVENTS : 0,
   };

   for (unsigned i = 0, first = 0; i < info->num_queues; first += info->queues[i++]->capacity) {
      header->queues[i] = (struct devenq_queue){
         .handle = info->queue_handles[i],
         .wraps = {.capacity = info->queues[i]->capacity, .first = first},
      };
   }
}

static bool
write_kernel_table(struct si_context *sctx, struct pipe_launch_tree *tree,
                   const struct pipe_launch_tree_info *info, const struct devenq_pm4 *pm4)
{
   uint32_t *static_local_B = (uint32_t *)(tree->arena->map + tree->layout.static_local);
   struct devenq_pm4_launch *templates =
      (struct devenq_pm4_launch *)(tree->arena->map + tree->layout.templates);

   for (unsigned i = 0; i < info->num_blocks; i++) {
      const amd_kernel_code_t *kernel = si_vqueue_kernel_of(tree->program, info->block_offsets[i]);
      if (!kernel)
         return false;

      static_local_B[i] = kernel->workgroup_group_segment_byte_size;
      templates[i] = si_vqueue_launch_template(sctx, pm4, kernel,
                                               tree->code->gpu_address + info->block_offsets[i]);

      /* As code_object_to_config() has it. */
      const unsigned scratch_B = align(kernel->workitem_private_segment_byte_size * 64, 1024);
      if (scratch_B > tree->scratch_B_per_wave) {
         tree->scratch_B_per_wave = scratch_B;
         tree->scratch_user = kernel;
      }
   }
   return true;
}

static bool
set_up(struct si_context *sctx, struct pipe_launch_tree *tree,
       const struct pipe_launch_tree_info *info)
{
   struct si_vqueue_arena *arena = tree->arena;
   struct devenq_tree *header = (struct devenq_tree *)(arena->map + tree->layout.tree);

   write_header(sctx->screen, tree, info, header);
   si_vqueue_write_loop(sctx, tree, tree->program->shader.wave_size, &header->pm4);
   *report_of(tree) = (struct devenq_report){.first_id = 1};
   if (!write_kernel_table(sctx, tree, info, &header->pm4))
      return false;

   si_cp_dma_copy_buffer(sctx, &arena->device->b.b, &arena->host->b.b, 0, 0, tree->layout.setup_B);
   si_barrier_after_simple_buffer_op(sctx, 0, &arena->device->b.b, &arena->host->b.b);
   return true;
}

struct pipe_launch_tree *
si_vqueue_create_tree(struct pipe_context *ctx, const struct pipe_launch_tree_info *info,
                      struct pipe_resource *memory[2])
{
   struct si_context *sctx = (struct si_context *)ctx;
   if (info->num_queues > DEVENQ_MAX_QUEUES || info->num_blocks > DEVENQ_MAX_BLOCKS ||
       info->payload_B > 2 * DEVENQ_MAX_CAPTURES_B || !init_context(sctx))
      return NULL;

   struct pipe_launch_tree *tree = CALLOC_STRUCT(pipe_launch_tree);
   if (!tree)
      return NULL;

   unsigned capacity = 0;
   for (unsigned i = 0; i < info->num_queues; i++)
      capacity += info->queues[i]->capacity;

   tree->owner = info->queues[0];
   tree->layout = si_vqueue_lay_out(sctx->screen, capacity, info);
   tree->arena = si_vqueue_get_arena(tree->owner, &tree->layout);
   tree->program = info->compute_state;
   si_resource_reference(&tree->code, tree->program->shader.bo);

   util_dynarray_init(&tree->buffers, NULL);
   for (unsigned i = 0; i < info->num_buffers; i++) {
      struct pipe_resource *buffer = NULL;
      pipe_resource_reference(&buffer, info->buffers[i]);
      util_dynarray_append(&tree->buffers, struct pipe_resource *, buffer);
   }

   if (!tree->arena || !set_up(sctx, tree, info)) {
      si_vqueue_destroy_tree(tree);
      return NULL;
   }

   memory[0] = &tree->arena->device->b.b;
   memory[1] = &tree->arena->host->b.b;
   return tree;
}

void
si_vqueue_destroy_tree(struct pipe_launch_tree *tree)
{
   if (tree->arena)
      si_vqueue_put_arena(tree->owner, tree->arena);

   util_dynarray_foreach (&tree->buffers, struct pipe_resource *, buffer)
      pipe_resource_reference(buffer, NULL);
   util_dynarray_fini(&tree->buffers);
   si_resource_reference(&tree->code, NULL);
   FREE(tree);
}

static bool
bind_scratch(struct si_context *sctx, struct pipe_launch_tree *tree)
{
   ac_get_scratch_tmpring_size(&sctx->screen->info, tree->scratch_B_per_wave,
                               &sctx->max_seen_compute_scratch_bytes_per_wave,
                               &sctx->compute_tmpring_size);
   if (!si_setup_compute_scratch_buffer(sctx, &tree->program->shader))
      return false;

   radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, sctx->compute_scratch_buffer,
                             RADEON_USAGE_READWRITE | RADEON_PRIO_SCRATCH_BUFFER);
   return true;
}

bool
si_vqueue_submit_tree(struct pipe_context *ctx, struct pipe_launch_tree *tree,
                      struct pipe_fence_handle **fence)
{
   struct si_context *sctx = (struct si_context *)ctx;
   struct radeon_cmdbuf *cs = &sctx->gfx_cs;
   const unsigned code = RADEON_USAGE_READ | RADEON_PRIO_SHADER_BINARY;
   const unsigned data = RADEON_USAGE_READWRITE | RADEON_PRIO_SHADER_RW_BUFFER;

   si_need_gfx_cs_space(sctx, 0, 0);
   const bool ok = !tree->scratch_B_per_wave || bind_scratch(sctx, tree);

   if (ok) {
      radeon_add_to_buffer_list(sctx, cs, sctx->vqueue->scheduler->shader.bo, code);
      radeon_add_to_buffer_list(sctx, cs, tree->code, code);
      radeon_add_to_buffer_list(sctx, cs, tree->arena->device, data);
      radeon_add_to_buffer_list(sctx, cs, tree->arena->host, data);
      util_dynarray_foreach (&tree->buffers, struct pipe_resource *, buffer)
         radeon_add_to_buffer_list(sctx, cs, si_resource(*buffer), data);

      /* After a yield the GPU is idle. Before the first submission, the root may not be. */
      struct devenq_report *report = report_of(tree);
      if (report->state == DEVENQ_STATE_YIELDED) {
         report->state = DEVENQ_STATE_RUNNING;
         report->first_id += report->num_records;
         report->num_records = 0;
      }
      si_vqueue_emit_entry(sctx, tree);
   }

   ctx->flush(ctx, fence, 0);
   return ok && *fence;
}

struct pipe_launch_tree_result
si_vqueue_get_tree_result(struct pipe_launch_tree *tree)
{
   const struct devenq_report *report = report_of(tree);
   const unsigned num_records = MIN2(report->num_records, tree->layout.trace_capacity);
   struct pipe_launch_tree_result result = {
      .state = PIPE_LAUNCH_TREE_LOST,
      .error = report->error,
      .num_stuck = report->num_stuck,
      .records = (const struct pipe_trace_record *)(report + 1),
      .num_records = num_records,
      .num_dropped = report->num_records - num_records,
      .first_id = report->first_id,
      .clock_kHz = tree->owner->screen->info.clock_crystal_freq,
   };

   if (report->state == DEVENQ_STATE_YIELDED)
      result.state = PIPE_LAUNCH_TREE_YIELDED;
   else if (report->state == DEVENQ_STATE_DONE)
      result.state = report->overflow ? PIPE_LAUNCH_TREE_OVERFLOW : PIPE_LAUNCH_TREE_DONE;
   return result;
}
