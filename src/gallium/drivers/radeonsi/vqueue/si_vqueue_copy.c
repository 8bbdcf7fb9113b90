/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Copies and fills. Unlike Gallium's own, these take pitches, and offsets beyond 4 GiB. */

#include "devlib/abi/copy.h"
#include "util/u_upload_mgr.h"

#include "si_vqueue_private.h"

/* Below this, the command processor's own copy engine is quicker than a dispatch. RADV draws the
 * line at the same size, in radv_prefer_compute_dma().
 */
#define MIN_KERNEL_COPY_B 4096

/* More than a barrier and the packets of the largest copy take. */
#define CP_DMA_DW 256

static uint64_t
address_of(const struct pipe_strided_bytes *side)
{
   return si_resource(side->buffer)->gpu_address + side->offset;
}

/* Makes one row of rows that are adjacent on both sides, and then the same of slices. A fill has no
 * source, and each of its rows holds the pattern a whole number of times.
 */
static void
join_rows(struct pipe_box_copy *copy)
{
   uint32_t *size = copy->size;

   for (unsigned dim = 1; dim < 3; dim++) {
      if (size[dim] > 1 && (copy->dst.pitch[dim - 1] != size[0] ||
                            (copy->src.buffer && copy->src.pitch[dim - 1] != size[0])))
         return;

      size[0] *= size[dim];
      size[dim] = 1;
   }
}

static bool
is_one_row(const struct pipe_box_copy *copy)
{
   return copy->size[1] == 1 && copy->size[2] == 1;
}

/* On GFX9, radeonsi has found that engine quicker for any size that comes from system memory. See
 * ac_prepare_cs_clear_copy_buffer().
 */
static bool
prefers_cp_dma(const struct si_context *sctx, const struct pipe_box_copy *copy)
{
   if (!copy->src.buffer || !is_one_row(copy) ||
       sctx->screen->info.cp_sdma_ge_use_system_memory_scope)
      return false;

   return copy->size[0] < MIN_KERNEL_COPY_B ||
          (sctx->gfx_level == GFX9 &&
           !(si_resource(copy->src.buffer)->domains & RADEON_DOMAIN_VRAM));
}

static void
copy_with_cp_dma(struct si_context *sctx, const struct pipe_box_copy *copy)
{
   /* radeonsi checks for room before each packet. This finds enough for all of them at once. */
   si_need_gfx_cs_space(sctx, 1, CP_DMA_DW);

   uint32_t *skippable = si_vqueue_begin_skippable(sctx);
   si_cp_dma_copy_buffer(sctx, copy->dst.buffer, copy->src.buffer, copy->dst.offset,
                         copy->src.offset, copy->size[0]);
   si_vqueue_end_skippable(sctx, skippable);
   sctx->b.memory_barrier(&sctx->b, PIPE_BARRIER_GLOBAL_BUFFER);
}

/* Makes the pattern the source. The caller gets a reference to its buffer. */
static bool
upload_pattern(struct si_context *sctx, struct pipe_box_copy *copy)
{
   const unsigned size_B = DEVENQ_FILL_PERIOD_B + DEVENQ_COPY_PIECE_B;
   const uint8_t *pattern = copy->pattern;
   uint8_t repeated[DEVENQ_FILL_PERIOD_B + DEVENQ_COPY_PIECE_B];
   unsigned offset;

   assert(DEVENQ_FILL_PERIOD_B % copy->pattern_B == 0);
   for (unsigned i = 0; i < size_B; i++)
      repeated[i] = pattern[i % copy->pattern_B];

   copy->src = (struct pipe_strided_bytes){0};
   u_upload_data(sctx->b.const_uploader, 0, size_B, DEVENQ_FILL_PERIOD_B, repeated, &offset,
                 &copy->src.buffer);
   copy->src.offset = offset;
   return copy->src.buffer;
}

static struct devenq_copy
describe(const struct pipe_box_copy *copy)
{
   const uint32_t *size = copy->size;
   struct devenq_copy args = {
      .dst = address_of(&copy->dst),
      .src = address_of(&copy->src),
      .dst_row_pitch = size[1] > 1 ? copy->dst.pitch[0] : 0,
      .dst_slice_pitch = size[2] > 1 ? copy->dst.pitch[1] : 0,
      .src_row_pitch = copy->src.pitch[0],
      .src_slice_pitch = copy->src.pitch[1],
      .src_mask = copy->pattern ? DEVENQ_FILL_PERIOD_B - 1 : UINT32_MAX,
      .row_B = size[0],
      .slice_rows = size[1],
   };

   /* Rows start as far into a block as the first does, unless a pitch moves them within it. */
   const bool rows_agree = (args.dst_row_pitch | args.dst_slice_pitch) % DEVENQ_COPY_PIECE_B == 0;
   const unsigned lead_B = rows_agree ? args.dst % DEVENQ_COPY_PIECE_B : DEVENQ_COPY_PIECE_B - 1;

   args.row_pieces = DIV_ROUND_UP(lead_B + size[0], DEVENQ_COPY_PIECE_B);
   args.num_pieces = args.row_pieces * size[1] * size[2];
   if (!lead_B && args.src % 4 == 0)
      args.num_plain_groups = size[0] / (DEVENQ_COPY_GROUP_PIECES * DEVENQ_COPY_PIECE_B);
   return args;
}

static bool
copy_with_kernel(struct si_context *sctx, const struct pipe_box_copy *copy)
{
   const struct devenq_copy args = describe(copy);
   const struct pipe_grid_info grid = {
      .input = &args,
      .block = {DEVENQ_COPY_LANES, 1, 1},
      .grid = {DIV_ROUND_UP(args.num_pieces, DEVENQ_COPY_GROUP_PIECES), 1, 1},
   };
   const struct pipe_native_launch launch = {
      .program = si_vqueue_own_kernel(sctx, SI_VQUEUE_KERNEL_COPY),
      .grid = &grid,
      .input_B = sizeof(args),
   };

   if (!launch.program || !si_vqueue_launch_grid(&sctx->b, &launch))
      return false;

   /* The launch would list both as written, and the source is only read. */
   struct si_resource *dst = si_resource(copy->dst.buffer);
   util_range_add(&dst->b.b, &dst->valid_buffer_range, 0, dst->b.b.width0);
   radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, dst, SI_VQUEUE_READ_WRITE);
   radeon_add_to_buffer_list(sctx, &sctx->gfx_cs, si_resource(copy->src.buffer),
                             RADEON_USAGE_READ | RADEON_PRIO_SHADER_RW_BUFFER);
   return true;
}

bool
si_vqueue_copy_box(struct pipe_context *ctx, const struct pipe_box_copy *box)
{
   struct si_context *sctx = (struct si_context *)ctx;
   struct pipe_box_copy copy = *box;

   assert((uint64_t)copy.size[0] * copy.size[1] * copy.size[2] <= PIPE_MAX_BOX_COPY_B);
   join_rows(&copy);

   if (prefers_cp_dma(sctx, &copy)) {
      copy_with_cp_dma(sctx, &copy);
      return true;
   }
   if (!copy.pattern)
      return copy_with_kernel(sctx, &copy);

   const bool ok = upload_pattern(sctx, &copy) && copy_with_kernel(sctx, &copy);
   pipe_resource_reference(&copy.src.buffer, NULL);
   return ok;
}
