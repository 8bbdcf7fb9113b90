/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Launches from the host. These set the registers that si_launch_grid() sets for a
 * native kernel, but from a program that needs no parsing and belongs to no context.
 */

#include "devlib/abi/slice.h"
#include "util/u_upload_mgr.h"

#include "ac_shader_util.h"
#include "si_build_pm4.h"
#include "si_vqueue_private.h"

/* Code that is given a pointer to HSA's dispatch packet may read all of it. */
#define DISPATCH_PACKET_B 64

static_assert(DEVENQ_SLICE_OFFSET == DISPATCH_PACKET_B, "a slice follows the packet");

/* This suits a long16. It also keeps each launch's input out of the cache lines that an earlier one
 * has read, as the command processor writes to it without going through those caches.
 */
#define INPUT_ALIGNMENT 256

/* GFX12 has 16 bits for a group's id in y, and as many for that in z. */
#define GFX12_MAX_GROUPS (1u << 16)

/* Fewer waves get scratch at a time if they would take more than this. */
#define MAX_SCRATCH_B (256u << 20)

/* Returns the context's scratch buffer, made at least that large, or NULL. */
static struct si_resource *
grow_scratch(struct si_context *sctx, uint64_t size_B)
{
   const struct radeon_info *info = &sctx->screen->info;
   struct si_resource **buffer = si_vqueue_scratch_slot(sctx);

   if (size_B > MIN2(UINT32_MAX, info->max_heap_size_kb * 1024ull))
      return NULL;

   if (!*buffer || (*buffer)->b.b.width0 < size_B) {
      si_resource_reference(buffer, NULL);
      *buffer =
         si_aligned_buffer_create(sctx->b.screen,
                                  PIPE_RESOURCE_FLAG_UNMAPPABLE | SI_RESOURCE_FLAG_DRIVER_INTERNAL |
                                     SI_RESOURCE_FLAG_DISCARDABLE,
                                  PIPE_USAGE_DEFAULT, size_B, info->pte_fragment_size);
   }
   return *buffer;
}

/* A barrier follows every launch and every tree, so each can use the context's
 * scratch buffer with a stride of its own. The caller gets a reference to it.
 */
bool
si_vqueue_get_scratch(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
                      unsigned group_lanes, struct si_vqueue_scratch *scratch)
{
   *scratch = (struct si_vqueue_scratch){0};
   if (!kernel->private_B)
      return true;

   /* The stride has 18 bits of 256 bytes on GFX12, 15 of those on GFX11, and 13 of 1 KiB before. */
   const unsigned wave_size = si_vqueue_wave_size(kernel);
   const uint64_t wave_B =
      align64((uint64_t)kernel->private_B * wave_size, sctx->gfx_level >= GFX11 ? 256 : 1024);
   if (wave_B >= (sctx->gfx_level >= GFX12 ? 64 : 8) << 20)
      return false;

   const struct radeon_info *info = &sctx->screen->info;
   unsigned stride_B = 0;
   ac_get_scratch_tmpring_size(info, wave_B, &stride_B, &scratch->tmpring_size);

   /* Each shader engine has an equal share of the slots, which must hold at least one group. From
    * GFX11 the register counts the slots of one engine.
    */
   const unsigned engine_waves =
      MAX2(MIN2(info->max_scratch_waves, MAX_SCRATCH_B / stride_B) / info->max_se,
           DIV_ROUND_UP(group_lanes, wave_size));
   const unsigned waves = engine_waves * info->max_se;

   scratch->tmpring_size &= C_00B860_WAVES;
   scratch->tmpring_size |= S_00B860_WAVES(sctx->gfx_level >= GFX11 ? engine_waves : waves);
   si_resource_reference(&scratch->buffer, grow_scratch(sctx, (uint64_t)stride_B * waves));
   return scratch->buffer;
}

/* Before GFX11, a kernel reaches scratch through a buffer descriptor in its first user SGPRs. It
 * has no limit, and interleaves the lanes of a wave by dwords, as the one that radeonsi makes for
 * native kernels does. GFX10 takes a descriptor without a format and a range check to have no
 * bytes.
 */
static void
emit_scratch_descriptor(struct si_context *sctx, const struct si_vqueue_kernel *kernel, uint64_t va)
{
   uint32_t word3 =
      S_008F0C_ADD_TID_ENABLE(1) | S_008F0C_INDEX_STRIDE(si_vqueue_wave_size(kernel) == 32 ? 2 : 3);

   if (sctx->gfx_level == GFX8) {
      word3 |= S_008F0C_ELEMENT_SIZE(1);
   } else if (sctx->gfx_level >= GFX10) {
      word3 |= S_008F0C_FORMAT_GFX10(V_008F0C_GFX10_FORMAT_32_FLOAT) |
               S_008F0C_OOB_SELECT(V_008F0C_OOB_SELECT_RAW) | S_008F0C_RESOURCE_LEVEL(1);
   }

   radeon_begin(&sctx->gfx_cs);
   radeon_set_sh_reg_seq(R_00B900_COMPUTE_USER_DATA_0, 4);
   radeon_emit(va);
   radeon_emit(S_008F04_BASE_ADDRESS_HI(va >> 32) | S_008F04_SWIZZLE_ENABLE_GFX6(1));
   radeon_emit(UINT32_MAX);
   radeon_emit(word3);
   radeon_end();
}

/* Sets up scratch for the dispatches that follow, which radeonsi does not know of.
 * `kernel` is the one that the scratch was made for.
 */
void
si_vqueue_begin_dispatches(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
                           const struct si_vqueue_scratch *scratch)
{
   /* Its own shaders for copies and fills must set all their registers again. */
   sctx->cs_shader_state.emitted_program = NULL;
   si_shader_pointers_mark_dirty(sctx);
   BITSET_CLEAR_RANGE(sctx->tracked_regs.reg_saved_mask, SI_TRACKED_COMPUTE_RESOURCE_LIMITS,
                      SI_TRACKED_COMPUTE_DISPATCH_SCRATCH_BASE_HI);

   radeon_begin(&sctx->gfx_cs);
   radeon_set_sh_reg(R_00B860_COMPUTE_TMPRING_SIZE, scratch->tmpring_size);

   /* So many threads go to one shader engine before the next gets any, as in si_launch_grid(). */
   if (sctx->gfx_level >= GFX12)
      radeon_set_sh_reg(R_00B8BC_COMPUTE_DISPATCH_INTERLEAVE, S_00B8BC_INTERLEAVE_1D(256));

   if (scratch->buffer && sctx->screen->info.has_scratch_base_registers) {
      radeon_set_sh_reg_seq(R_00B840_COMPUTE_DISPATCH_SCRATCH_BASE_LO, 2);
      radeon_emit(scratch->buffer->gpu_address >> 8);
      radeon_emit(scratch->buffer->gpu_address >> 40);
   }
   radeon_end();

   if (scratch->buffer) {
      radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, scratch->buffer,
                                RADEON_USAGE_READWRITE | RADEON_PRIO_SCRATCH_BUFFER);
      if (sctx->gfx_level < GFX11 && si_vqueue_has_scratch_descriptor(kernel))
         emit_scratch_descriptor(sctx, kernel, scratch->buffer->gpu_address);
   }
}

static unsigned
last_group_size(const struct pipe_grid_info *grid, unsigned dim)
{
   return grid->last_block[dim] ? grid->last_block[dim] : grid->block[dim];
}

static unsigned
group_lanes(const struct pipe_grid_info *grid)
{
   return grid->block[0] * grid->block[1] * grid->block[2];
}

/* A kernel's arguments and its dispatch packet, in memory that the GPU reads. */
struct input {
   struct pipe_resource *buffer;
   uint64_t args_va, packet_va;
};

static struct devenq_slice
describe_slice(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
               const struct pipe_native_launch *launch)
{
   const struct pipe_clock_check *check = launch->check;
   const uint64_t clock_kHz = sctx->screen->info.clock_crystal_freq;
   struct devenq_slice slice = {
      .job = si_vqueue_job_address(sctx),
      .flags = (check->may_be_skipped ? DEVENQ_SLICE_MAY_BE_SKIPPED : 0) |
               (check->is_retry ? DEVENQ_SLICE_IS_RETRY : 0),
      .skip_ticks = check->skip_us * clock_kHz / 1000,
      .cut_ticks = check->cut_us * clock_kHz / 1000,
      .stop = si_resource(check->stop)->gpu_address,
      .serial = check->serial,
      .num_groups = {launch->grid->grid[0], launch->grid->grid[1]},
      .first_group = check->first_group,
      .marked_group = check->marked_group,
      .group_waves = DIV_ROUND_UP(group_lanes(launch->grid), si_vqueue_wave_size(kernel)),
      .wave_size = si_vqueue_wave_size(kernel),
   };

   if (!check->is_retry)
      slice.plain_ticks = check->may_be_skipped ? slice.skip_ticks : slice.cut_ticks;
   return slice;
}

static bool
upload_input(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
             const struct pipe_native_launch *launch, struct input *input)
{
   const struct pipe_grid_info *grid = launch->grid;
   const unsigned packet_offset = align(launch->input_B, DISPATCH_PACKET_B);
   const unsigned slice_offset = packet_offset + DEVENQ_SLICE_OFFSET;
   struct u_upload_mgr *uploader = launch->check && launch->check->may_be_skipped
                                      ? si_vqueue_stamped_uploader(sctx)
                                      : sctx->b.const_uploader;
   unsigned offset;
   void *map;

   u_upload_alloc(uploader, 0, slice_offset + sizeof(struct devenq_slice), INPUT_ALIGNMENT, &offset,
                  &input->buffer, &map);
   if (!map)
      return false;

   union {
      uint8_t bytes[DISPATCH_PACKET_B];
      struct devenq_dispatch_sizes sizes;
   } packet = {0};

   for (unsigned i = 0; i < 3; i++) {
      packet.sizes.local_size[i] = grid->block[i];
      packet.sizes.global_size[i] = (grid->grid[i] - 1) * grid->block[i] + last_group_size(grid, i);
   }

   if (launch->check) {
      const struct devenq_slice slice = describe_slice(sctx, kernel, launch);
      memcpy((uint8_t *)map + slice_offset, &slice, sizeof(slice));
   }

   memcpy(map, grid->input, launch->input_B);
   memcpy((uint8_t *)map + packet_offset, &packet, sizeof(packet));
   input->args_va = si_resource(input->buffer)->gpu_address + offset;
   input->packet_va = input->args_va + packet_offset;
   return true;
}

/* The pointers that a kernel asks for follow its scratch descriptor, in the order of
 * "Initial Kernel Execution State" in LLVM's AMDGPUUsage. We have no HSA queue to point to.
 * Returns the SGPR after them.
 */
static unsigned
emit_pointers(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
              const struct input *input)
{
   const struct {
      uint32_t property;
      uint64_t va;
   } pointers[] = {
      {SI_VQUEUE_DISPATCH_POINTER, input->packet_va},
      {SI_VQUEUE_QUEUE_POINTER, 0},
      {SI_VQUEUE_ARGUMENTS_POINTER, input->args_va},
   };
   unsigned sgpr = si_vqueue_has_scratch_descriptor(kernel) ? 4 : 0;

   radeon_begin(&sctx->gfx_cs);
   for (unsigned i = 0; i < ARRAY_SIZE(pointers); i++) {
      if (kernel->properties & pointers[i].property) {
         radeon_set_sh_reg_seq(R_00B900_COMPUTE_USER_DATA_0 + 4 * sgpr, 2);
         radeon_emit(pointers[i].va);
         radeon_emit(pointers[i].va >> 32);
         sgpr += 2;
      }
   }
   radeon_end();
   return sgpr;
}

/* A box that does not start at the first group is what radv_emit_dispatch_packets() makes of
 * vkCmdDispatchBase. The hardware then gives each group its id in the whole grid, less `origin`.
 */
static void
emit_box(struct si_context *sctx, const struct devenq_pm4_launch *pm4,
         const struct pipe_grid_info *grid, const struct pipe_group_box *box,
         const uint32_t origin[3])
{
   uint32_t start[3], end[3], last_size[3];
   bool has_base = false, is_partial = false;

   for (unsigned i = 0; i < 3; i++) {
      start[i] = box->start[i] - origin[i];
      end[i] = start[i] + box->size[i];
      last_size[i] =
         origin[i] + end[i] == grid->grid[i] ? last_group_size(grid, i) : grid->block[i];
      has_base |= start[i] != 0;
      is_partial |= last_size[i] != grid->block[i];
   }

   radeon_begin(&sctx->gfx_cs);
   if (has_base) {
      radeon_set_sh_reg_seq(R_00B810_COMPUTE_START_X, 3);
      radeon_emit_array(start, 3);
   }

   radeon_set_sh_reg_seq(R_00B81C_COMPUTE_NUM_THREAD_X, 3);
   for (unsigned i = 0; i < 3; i++) {
      radeon_emit(S_00B81C_NUM_THREAD_FULL_GFX6(grid->block[i]) |
                  S_00B81C_NUM_THREAD_PARTIAL(is_partial ? last_size[i] : 0));
   }

   radeon_emit(pm4->dispatch);
   radeon_emit_array(end, 3);
   radeon_emit((pm4->initiator & C_00B800_FORCE_START_AT_000) |
               S_00B800_FORCE_START_AT_000(!has_base) | S_00B800_PARTIAL_TG_EN(is_partial));
   radeon_end();
}

/* Splits the box where its ids would outgrow GFX12's registers. A kernel that reads those ids adds
 * each part's origin to them, which it gets in user SGPRs (widen_group_id in amd/codegen). A slice
 * has at most 2^20 groups, so there are a few dozen parts at most.
 */
static void
emit_gfx12_box(struct si_context *sctx, const struct devenq_pm4_launch *pm4,
               const struct pipe_grid_info *grid, const struct pipe_group_box *box,
               unsigned origin_sgpr)
{
   const uint32_t end_y = box->start[1] + box->size[1], end_z = box->start[2] + box->size[2];
   struct pipe_group_box part = *box;

   for (part.start[2] = box->start[2]; part.start[2] < end_z; part.start[2] += part.size[2]) {
      for (part.start[1] = box->start[1]; part.start[1] < end_y; part.start[1] += part.size[1]) {
         const uint32_t origin[3] = {0, part.start[1] & -GFX12_MAX_GROUPS,
                                     part.start[2] & -GFX12_MAX_GROUPS};

         part.size[1] = origin[1] + MIN2(end_y - origin[1], GFX12_MAX_GROUPS) - part.start[1];
         part.size[2] = origin[2] + MIN2(end_z - origin[2], GFX12_MAX_GROUPS) - part.start[2];

         radeon_begin(&sctx->gfx_cs);
         radeon_set_sh_reg_seq(R_00B900_COMPUTE_USER_DATA_0 + 4 * origin_sgpr, 2);
         radeon_emit_array(&origin[1], 2);
         radeon_end();
         emit_box(sctx, pm4, grid, &part, origin);
      }
   }
}

/* `next_sgpr` is the first user SGPR after the kernel's pointers. */
static void
emit_dispatches(struct si_context *sctx, const struct si_vqueue_kernel *kernel,
                const struct pipe_native_launch *launch, unsigned next_sgpr)
{
   const struct pipe_grid_info *grid = launch->grid;
   const struct pipe_group_box all = {.size = {grid->grid[0], grid->grid[1], grid->grid[2]}};
   const unsigned local_granules =
      G_00B84C_LDS_SIZE(kernel->rsrc2) +
      DIV_ROUND_UP(grid->variable_shared_mem, DEVENQ_PM4_LOCAL_GRANULE_B);

   /* It starts as a child would, up to the size of its groups and its arguments. */
   struct devenq_pm4_launch pm4 =
      si_vqueue_launch_template(sctx->screen, launch->program, grid->pc);
   pm4.rsrc2 |= S_00B84C_LDS_SIZE(local_granules);
   pm4.limits = si_vqueue_resource_limits(sctx, group_lanes(grid), si_vqueue_wave_size(kernel));

   radeon_begin(&sctx->gfx_cs);
   radeon_emit_array((const uint32_t *)&pm4, offsetof(struct devenq_pm4_launch, set_lanes) / 4);
   radeon_end();

   for (unsigned i = 0; i < MAX2(launch->num_boxes, 1); i++) {
      const struct pipe_group_box *box = launch->num_boxes ? &launch->boxes[i] : &all;

      if (sctx->gfx_level >= GFX12)
         emit_gfx12_box(sctx, &pm4, grid, box, next_sgpr);
      else
         emit_box(sctx, &pm4, grid, box, (const uint32_t[3]){0});
   }
}

static void
add_buffers(struct si_context *sctx, const struct pipe_native_launch *launch,
            const struct input *input)
{
   struct radeon_cmdbuf *cs = &sctx->gfx_cs;

   si_vqueue_use_program(sctx, launch->program);
   radeon_add_to_buffer_list(sctx, cs, si_resource(input->buffer),
                             (launch->check ? RADEON_USAGE_READWRITE : RADEON_USAGE_READ) |
                                RADEON_PRIO_CONST_BUFFER);
   if (launch->check)
      radeon_add_to_buffer_list(sctx, cs, si_resource(launch->check->stop), SI_VQUEUE_READ_WRITE);

   for (unsigned i = 0; i < launch->num_buffers; i++) {
      struct si_resource *buffer = si_resource(launch->buffers[i]);

      /* The kernel may write any of it, so a later map must wait. */
      util_range_add(&buffer->b.b, &buffer->valid_buffer_range, 0, buffer->b.b.width0);
      si_vqueue_use_buffer(sctx, &buffer->b.b);
   }

   if (launch->tree) {
      radeon_add_to_buffer_list(sctx, cs, launch->tree->arena->data, SI_VQUEUE_READ_WRITE);
      radeon_add_to_buffer_list(sctx, cs, launch->tree->store, SI_VQUEUE_READ_WRITE);
      radeon_add_to_buffer_list(sctx, cs, launch->tree->report, SI_VQUEUE_READ_WRITE);
   }
}

bool
si_vqueue_launch_grid(struct pipe_context *ctx, const struct pipe_native_launch *launch)
{
   struct si_context *sctx = (struct si_context *)ctx;
   const struct si_vqueue_kernel *kernel = si_vqueue_kernel_at(launch->program, launch->grid->pc);
   struct si_vqueue_scratch scratch = {0};
   struct input input = {0};

   const bool ok = kernel &&
                   si_vqueue_get_scratch(sctx, kernel, group_lanes(launch->grid), &scratch) &&
                   upload_input(sctx, kernel, launch, &input) &&
                   (!launch->tree || launch->has_begun || si_vqueue_begin_tree(sctx, launch));

   if (ok) {
      si_need_gfx_cs_space(sctx, 0, 0);
      si_vqueue_use_job(sctx);
      add_buffers(sctx, launch, &input);
      si_vqueue_begin_dispatches(sctx, kernel, &scratch);
      const unsigned next_sgpr = emit_pointers(sctx, kernel, &input);

      uint32_t *skippable = si_vqueue_begin_skippable(sctx);
      if (launch->check && launch->check->may_be_skipped) {
         si_vqueue_emit_timestamp(sctx, input.packet_va + DEVENQ_SLICE_OFFSET +
                                           offsetof(struct devenq_slice, launch_ticks));
      }
      emit_dispatches(sctx, kernel, launch, next_sgpr);
      si_vqueue_end_skippable(sctx, skippable);

      sctx->compute_is_busy = true;
      sctx->num_compute_calls++;
      ctx->memory_barrier(ctx, PIPE_BARRIER_GLOBAL_BUFFER);
      if (launch->check)
         si_vqueue_note_check(sctx);
   }

   pipe_resource_reference(&input.buffer, NULL);
   si_resource_reference(&scratch.buffer, NULL);
   return ok;
}

bool
si_vqueue_record_gate(struct pipe_context *ctx, const struct pipe_clock_check *check)
{
   const struct pipe_grid_info grid = {.input = "", .block = {1, 1, 1}, .grid = {1, 1, 1}};
   const struct pipe_native_launch launch = {
      .program = si_vqueue_own_kernel((struct si_context *)ctx, SI_VQUEUE_KERNEL_GATE),
      .grid = &grid,
      .check = check,
   };

   return launch.program && si_vqueue_launch_grid(ctx, &launch);
}
