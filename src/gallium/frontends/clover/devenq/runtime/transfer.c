/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Reads, writes, copies, fills and migrations.
 *
 * The GPU does the copying, in its turn among the kernels. The application's side passes
 * through a staging buffer: a write fills that when it is recorded, and a read empties it when
 * it is retired. So the worker never waits in the middle of a batch, and the driver never has
 * to work out what a transfer depends on.
 */

#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "box.h"
#include "buffer.h"
#include "slices.h"
#include "svm.h"

/* However short a row is, the memory system moves a cache line of about this size for it. */
#define ROW_COST_B 64

struct transfer {
   struct devenq_command base;
   struct devenq_place dst, src;
   uint64_t region[3];

   /* A submission takes one step, which is a box of the region. Counting the region's bytes row by
    * row, this is how many the earlier steps have moved.
    */
   uint64_t done_B;
   struct devenq_box step;
   struct pipe_resource *staging; /* of a read */

   struct devenq_mapping *mapping; /* that an unmap undoes */

   /* A fill has this in place of a source. */
   unsigned pattern_B;
   uint8_t pattern[];
};

static uint64_t
total_size(const struct transfer *t)
{
   return t->region[0] * t->region[1] * t->region[2];
}

static uint64_t
offset_of(const struct devenq_place *place, const uint64_t at[3])
{
   return place->offset + at[0] + at[1] * place->row_pitch + at[2] * place->slice_pitch;
}

static bool
is_read(const struct transfer *t)
{
   return !t->dst.buffer;
}

static bool
is_write(const struct transfer *t)
{
   return !t->src.buffer && !t->pattern_B;
}

static bool
is_staged(const struct transfer *t)
{
   return is_read(t) || is_write(t);
}

static struct devenq_box
next_step(const struct transfer *t)
{
   /* A row that is too long by itself is cut where any fill's pattern starts again. */
   const uint64_t most_rows = DEVENQ_MAX_MOVED_B / (t->region[0] + ROW_COST_B);
   const uint64_t most_B =
      most_rows ? most_rows * t->region[0] : DEVENQ_MAX_MOVED_B - DEVENQ_MAX_PATTERN_B;

   return devenq_box_at(t->region, t->done_B,
                        is_staged(t) ? MIN2(most_B, DEVENQ_STAGING_B) : most_B);
}

/* What a step counts for against DEVENQ_MAX_MOVED_B. */
static uint64_t
cost_of(const struct devenq_box *step)
{
   return (step->size[0] + ROW_COST_B) * step->size[1] * step->size[2];
}

static bool
transfer_fits(struct devenq_command *command, const struct devenq_batch *batch)
{
   const struct transfer *t = (struct transfer *)command;
   const struct devenq_box step = next_step(t);

   /* A write takes its data when it is recorded, and an earlier read may be about to bring it. */
   if (batch->has_tree || (is_write(t) && (batch->writes_host || batch->follows_host_write)))
      return false;

   /* So may the GPU itself, if the data is in fine-grained memory. */
   if (is_write(t) && (batch->writes_fine || batch->follows_fine_write))
      return false;

   return batch->moved_B + cost_of(&step) <= DEVENQ_MAX_MOVED_B &&
          (!is_staged(t) || batch->staged_B + devenq_box_volume(&step) <= DEVENQ_STAGING_B);
}

static struct pipe_resource *
acquire(const struct transfer *t, const struct devenq_place *place, bool is_own)
{
   const uint64_t last[] = {t->region[0] - 1, t->region[1] - 1, t->region[2] - 1};
   const size_t size_B = offset_of(place, last) + 1 - place->offset;
   const enum devenq_access access = place == &t->src          ? DEVENQ_READ
                                     : size_B != total_size(t) ? DEVENQ_READ_WRITE
                                     : is_own                  ? DEVENQ_REFRESH
                                                               : DEVENQ_OVERWRITE;

   return devenq_buffer_acquire(place->buffer, t->base.queue->dev, place->offset, size_B, access);
}

/* Whether the application's side is the same part of the buffer's own host memory, as in a map. */
static bool
has_own_memory(const struct transfer *t)
{
   const struct devenq_place *host = t->src.buffer ? &t->dst : &t->src;
   const struct devenq_place *device = t->src.buffer ? &t->src : &t->dst;

   return is_staged(t) && (t->region[1] == 1 || host->row_pitch == device->row_pitch) &&
          (t->region[2] == 1 || host->slice_pitch == device->slice_pitch) &&
          devenq_buffer_is_at(device->buffer, device->offset, (uint8_t *)host->host + host->offset);
}

/* Moves the step's bytes between the application's rows and the staging buffer, which has nothing
 * between its rows.
 */
static bool
copy_on_host(const struct transfer *t, struct pipe_resource *staging)
{
   struct pipe_context *ctx = t->base.queue->ctx;
   const struct devenq_place *host = is_read(t) ? &t->dst : &t->src;
   const uint64_t *size = t->step.size;
   struct pipe_transfer *mapping;

   uint8_t *staged = pipe_buffer_map(
      ctx, staging, (is_read(t) ? PIPE_MAP_READ : PIPE_MAP_WRITE) | PIPE_MAP_UNSYNCHRONIZED,
      &mapping);
   if (!staged)
      return false;

   uint8_t *first = (uint8_t *)host->host + offset_of(host, t->step.start);
   for (uint64_t z = 0; z < size[2]; z++) {
      for (uint64_t y = 0; y < size[1]; y++, staged += size[0]) {
         uint8_t *own = first + y * host->row_pitch + z * host->slice_pitch;
         memcpy(is_read(t) ? own : staged, is_read(t) ? staged : own, size[0]);
      }
   }

   pipe_buffer_unmap(ctx, mapping);
   return true;
}

/* Where the step is in `resource`, which is the place's buffer or else the staging buffer. */
static struct pipe_strided_bytes
locate_step(const struct transfer *t, const struct devenq_place *place,
            struct pipe_resource *resource)
{
   const uint64_t *size = t->step.size;

   if (!place->buffer)
      return (struct pipe_strided_bytes){resource, 0, {size[0], size[0] * size[1]}};

   return (struct pipe_strided_bytes){
      resource,
      place->buffer->offset + offset_of(place, t->step.start),
      {place->row_pitch, place->slice_pitch},
   };
}

static bool
copy_on_gpu(const struct transfer *t, struct pipe_resource *dst, struct pipe_resource *src)
{
   const struct pipe_box_copy box = {
      .dst = locate_step(t, &t->dst, dst),
      .src = locate_step(t, &t->src, src),
      .size = {t->step.size[0], t->step.size[1], t->step.size[2]},
      .pattern = t->pattern_B ? t->pattern : NULL,
      .pattern_B = t->pattern_B,
   };

   return t->base.queue->dev->driver->copy_box(t->base.queue->ctx, &box);
}

static cl_int
transfer_record(struct devenq_command *command, struct devenq_batch *batch)
{
   struct transfer *t = (struct transfer *)command;
   struct pipe_resource *src = NULL, *dst = NULL, *staging = NULL;

   /* If the GPU turns out to have nothing to do, one step does it all. */
   batch->writes_host |= is_read(t);
   t->step = devenq_box_at(t->region, 0, total_size(t));

   if (t->mapping) {
      devenq_svm_close_window(t->mapping);

      /* A map that failed gave the application nothing to change. */
      if (devenq_command_status(t->mapping->command) < 0)
         return CL_SUCCESS;
   }

   struct devenq_buffer *buffer = command->buffers[0];
   const bool is_own = has_own_memory(t);

   if (is_own && devenq_buffer_skip_transfer(buffer, total_size(t), is_read(t)))
      return CL_SUCCESS;
   if ((t->src.buffer && !(src = acquire(t, &t->src, is_own))) ||
       (t->dst.buffer && !(dst = acquire(t, &t->dst, is_own))))
      return CL_MEM_OBJECT_ALLOCATION_FAILURE;
   if (is_own && devenq_buffer_is_imported(buffer, command->queue->dev))
      return CL_SUCCESS;

   t->step = next_step(t);
   const uint64_t step_B = devenq_box_volume(&t->step);

   if (is_staged(t)) {
      staging = pipe_buffer_create(command->queue->dev->screen, 0,
                                   is_read(t) ? PIPE_USAGE_STAGING : PIPE_USAGE_STREAM, step_B);
      if (!staging)
         return CL_OUT_OF_RESOURCES;
      batch->staged_B += step_B;
   }

   const bool ok = (!is_write(t) || copy_on_host(t, staging)) &&
                   devenq_spend(command, batch, cost_of(&t->step)) &&
                   copy_on_gpu(t, dst ? dst : staging, src ? src : staging);
   if (ok && is_read(t))
      pipe_resource_reference(&t->staging, staging);
   pipe_resource_reference(&staging, NULL);
   if (!ok)
      return CL_OUT_OF_RESOURCES;

   if (t->done_B + step_B < total_size(t))
      batch->is_full = batch->may_go_on = true;
   return CL_SUCCESS;
}

static cl_int
transfer_retire(struct devenq_command *command, double slowness)
{
   struct transfer *t = (struct transfer *)command;

   if (t->staging && !copy_on_host(t, t->staging))
      return CL_OUT_OF_RESOURCES;

   pipe_resource_reference(&t->staging, NULL);
   t->done_B += devenq_box_volume(&t->step);
   return t->done_B < total_size(t) ? DEVENQ_AGAIN : CL_COMPLETE;
}

static void
transfer_rewind(struct devenq_command *command)
{
   pipe_resource_reference(&((struct transfer *)command)->staging, NULL);
}

static void
transfer_finish(struct devenq_command *command)
{
   struct transfer *t = (struct transfer *)command;

   pipe_resource_reference(&t->staging, NULL);
   if (t->mapping)
      devenq_mapping_destroy(t->mapping);
}

static struct transfer *
create_transfer(const struct devenq_place *dst, const struct devenq_place *src,
                const size_t region[3], size_t extra_B)
{
   static const struct devenq_command_kind kind = {
      .fits = transfer_fits,
      .record = transfer_record,
      .retire = transfer_retire,
      .rewind = transfer_rewind,
      .finish = transfer_finish,
   };
   struct transfer *t = devenq_command_create(&kind, sizeof(*t) + extra_B, 2);
   if (!t)
      return NULL;

   t->dst = *dst;
   t->src = *src;
   for (unsigned i = 0; i < 3; i++)
      t->region[i] = region[i];

   if (dst->buffer)
      devenq_command_hold(&t->base, dst->buffer);
   if (src->buffer)
      devenq_command_hold(&t->base, src->buffer);
   return t;
}

struct devenq_command *
devenq_copy(const struct devenq_place *dst, const struct devenq_place *src, const size_t region[3])
{
   if (!region[0])
      return devenq_marker();

   struct transfer *t = create_transfer(dst, src, region, 0);
   return t ? &t->base : NULL;
}

struct devenq_command *
devenq_fill_rows(const struct devenq_place *dst, const size_t region[3], const void *pattern,
                 unsigned pattern_B)
{
   struct transfer *t = create_transfer(dst, &(struct devenq_place){0}, region, pattern_B);
   if (!t)
      return NULL;

   t->pattern_B = pattern_B;
   memcpy(t->pattern, pattern, pattern_B);
   return &t->base;
}

struct devenq_command *
devenq_fill(struct devenq_buffer *buffer, size_t offset, size_t size_B, const void *pattern,
            unsigned pattern_B)
{
   const struct devenq_place dst = {.buffer = buffer, .offset = offset};

   return size_B ? devenq_fill_rows(&dst, (size_t[]){size_B, 1, 1}, pattern, pattern_B)
                 : devenq_marker();
}

struct devenq_command *
devenq_copy_back(struct devenq_mapping *mapping)
{
   struct transfer *t = create_transfer(&mapping->device, &mapping->host, mapping->region, 0);
   if (!t)
      return NULL;

   t->mapping = mapping;
   return &t->base;
}

static cl_int
migrate_record(struct devenq_command *command, struct devenq_batch *batch)
{
   for (unsigned i = 0; i < command->num_buffers; i++) {
      struct devenq_buffer *buffer = command->buffers[i];

      if (!devenq_buffer_acquire(buffer, batch->queue->dev, 0, buffer->size_B, DEVENQ_READ))
         return CL_MEM_OBJECT_ALLOCATION_FAILURE;
   }
   return CL_SUCCESS;
}

struct devenq_command *
devenq_migrate(struct devenq_buffer *const *buffers, unsigned count)
{
   static const struct devenq_command_kind kind = {.record = migrate_record};
   struct devenq_command *command = devenq_command_create(&kind, sizeof(*command), count);

   for (unsigned i = 0; command && i < count; i++)
      devenq_command_hold(command, buffers[i]);
   return command;
}
