/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Fills part of a buffer with a pattern. */

#include "util/u_inlines.h"

#include "buffer.h"
#include "command.h"

/* The most that pipe_context::clear_buffer takes. */
#define MAX_CLEAR_VALUE_B 16

struct fill {
   struct devenq_command base;
   size_t offset, size_B; /* of what is left to do */
   unsigned pattern_B;
   alignas(uint32_t) uint8_t pattern[DEVENQ_MAX_PATTERN_B];
};

static size_t
step_size(const struct fill *fill)
{
   return MIN2(fill->size_B, DEVENQ_MAX_MOVED_B);
}

static bool
fill_fits(struct devenq_command *command, const struct devenq_batch *batch)
{
   return !batch->has_tree &&
          batch->moved_B + step_size((struct fill *)command) <= DEVENQ_MAX_MOVED_B;
}

static cl_int
fill_record(struct devenq_command *command, struct devenq_batch *batch)
{
   const struct fill *fill = (struct fill *)command;
   struct pipe_context *ctx = batch->queue->ctx;
   struct devenq_buffer *buffer = command->buffers[0];
   const size_t start = buffer->offset + fill->offset, step_B = step_size(fill);

   struct pipe_resource *resource =
      devenq_buffer_acquire(buffer, batch->queue->dev, fill->offset, step_B, DEVENQ_OVERWRITE);
   if (!resource)
      return CL_MEM_OBJECT_ALLOCATION_FAILURE;

   if (fill->pattern_B <= MAX_CLEAR_VALUE_B && start % fill->pattern_B == 0) {
      ctx->clear_buffer(ctx, resource, start, step_B, fill->pattern, fill->pattern_B);
   } else {
      /* Write the pattern once, and double what has been written until that is all. */
      struct pipe_resource *seed =
         pipe_buffer_create(ctx->screen, 0, PIPE_USAGE_STREAM, fill->pattern_B);
      struct pipe_transfer *mapping;
      void *map = seed ? pipe_buffer_map(ctx, seed, PIPE_MAP_WRITE, &mapping) : NULL;

      if (map) {
         memcpy(map, fill->pattern, fill->pattern_B);
         pipe_buffer_unmap(ctx, mapping);
         pipe_buffer_copy(ctx, resource, seed, start, 0, fill->pattern_B);
      }
      pipe_resource_reference(&seed, NULL);
      if (!map)
         return CL_OUT_OF_RESOURCES;

      for (size_t done_B = fill->pattern_B; done_B < step_B; done_B *= 2)
         pipe_buffer_copy(ctx, resource, resource, start + done_B, start,
                          MIN2(done_B, step_B - done_B));
   }

   batch->moved_B += step_B;
   if (step_B < fill->size_B)
      batch->is_full = batch->may_go_on = true;
   return CL_SUCCESS;
}

static cl_int
fill_retire(struct devenq_command *command, double slowness)
{
   struct fill *fill = (struct fill *)command;
   const size_t step_B = step_size(fill);

   fill->offset += step_B;
   fill->size_B -= step_B;
   return fill->size_B ? DEVENQ_AGAIN : CL_COMPLETE;
}

struct devenq_command *
devenq_fill(struct devenq_buffer *buffer, size_t offset, size_t size_B, const void *pattern,
            unsigned pattern_B)
{
   static const struct devenq_command_kind kind = {
      .fits = fill_fits,
      .record = fill_record,
      .retire = fill_retire,
   };
   struct fill *fill = devenq_command_create(&kind, sizeof(*fill), 1);
   if (!fill)
      return NULL;

   assert(pattern_B <= sizeof(fill->pattern));
   fill->offset = offset;
   fill->size_B = size_B;
   fill->pattern_B = pattern_B;
   memcpy(fill->pattern, pattern, pattern_B);
   devenq_command_hold(&fill->base, buffer);
   return &fill->base;
}
