/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Reads, writes, copies and maps.
 *
 * The GPU does the copying, in its turn among the kernels. The application's side passes
 * through a staging buffer: a write fills that when it is recorded, and a read empties it when
 * it is retired. So the worker never waits in the middle of a batch, and the driver never has
 * to work out what a transfer depends on.
 */

#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "buffer.h"
#include "command.h"

/* About as many copies as one submission has room for. */
#define MAX_RUNS 1024

struct transfer {
   struct devenq_command base;
   struct devenq_place dst, src;
   size_t region[3];
   size_t used_B;    /* of each row of the region; the rest is padding, which only the GPU moves */
   size_t gpu_run_B; /* how many of the region's bytes at a time are adjacent in its buffers */

   /* Counting the region's bytes row by row: how many are done, and how many are under way. */
   size_t done_B, step_B;
   struct pipe_resource *staging; /* of a read */

   struct devenq_command *map; /* that an unmap undoes */
};

static size_t
total_size(const struct transfer *t)
{
   return t->region[0] * t->region[1] * t->region[2];
}

/* Where the region's byte number `at` is. */
static size_t
offset_of(const struct transfer *t, const struct devenq_place *place, size_t at)
{
   const size_t row = at / t->region[0];

   return place->offset + at % t->region[0] + row % t->region[1] * place->row_pitch +
          row / t->region[1] * place->slice_pitch;
}

/* How many of the region's bytes at a time are adjacent in a place: a row, a slice or all. */
static size_t
run_size(const struct transfer *t, const struct devenq_place *place)
{
   const size_t slice_B = t->region[0] * t->region[1];

   if (t->region[1] > 1 && place->row_pitch != t->region[0])
      return t->region[0];
   return place->slice_pitch == slice_B ? total_size(t) : slice_B;
}

/* What is left at `at` of a run of that size, stopping before `end`. */
static size_t
rest_of_run(size_t run_B, size_t at, size_t end)
{
   return MIN2(run_B - at % run_B, end - at);
}

static bool
is_staged(const struct transfer *t)
{
   return !t->dst.buffer || !t->src.buffer;
}

static size_t
step_limit(const struct transfer *t)
{
   return MIN3(total_size(t) - t->done_B, (uint64_t)t->gpu_run_B * MAX_RUNS,
               is_staged(t) ? DEVENQ_STAGING_B : DEVENQ_MAX_MOVED_B);
}

static bool
transfer_fits(struct devenq_command *command, const struct devenq_batch *batch)
{
   const struct transfer *t = (struct transfer *)command;

   /* A write takes its data when it is recorded, and an earlier read may be about to bring it. */
   if (batch->has_tree || (!t->src.buffer && (batch->writes_host || batch->follows_host_write)))
      return false;

   return is_staged(t) ? batch->staged_B + step_limit(t) <= DEVENQ_STAGING_B
                       : batch->moved_B + step_limit(t) <= DEVENQ_MAX_MOVED_B;
}

static struct pipe_resource *
acquire(const struct transfer *t, const struct devenq_place *place)
{
   const size_t size_B = offset_of(t, place, total_size(t) - 1) + 1 - place->offset;
   const enum devenq_access access = place == &t->src          ? DEVENQ_READ
                                     : size_B == total_size(t) ? DEVENQ_OVERWRITE
                                                               : DEVENQ_READ_WRITE;

   return devenq_buffer_acquire(place->buffer, t->base.queue->dev, place->offset, size_B, access);
}

/* Whether the GPU works on the application's memory itself, and that is both sides. */
static bool
is_in_place(const struct transfer *t)
{
   const struct devenq_place *host = t->src.buffer ? &t->dst : &t->src;
   const struct devenq_place *device = t->src.buffer ? &t->src : &t->dst;

   return is_staged(t) && (t->region[1] == 1 || host->row_pitch == device->row_pitch) &&
          (t->region[2] == 1 || host->slice_pitch == device->slice_pitch) &&
          devenq_buffer_is_at(device->buffer, t->base.queue->dev, device->offset,
                              (uint8_t *)host->host + host->offset);
}

/* Moves the step's bytes between the application's rows and the staging buffer. */
static bool
copy_on_host(const struct transfer *t, struct pipe_resource *staging)
{
   struct pipe_context *ctx = t->base.queue->ctx;
   const bool is_read = !t->dst.buffer;
   const struct devenq_place *host = is_read ? &t->dst : &t->src;
   struct pipe_transfer *mapping;

   uint8_t *packed = pipe_buffer_map(
      ctx, staging, (is_read ? PIPE_MAP_READ : PIPE_MAP_WRITE) | PIPE_MAP_UNSYNCHRONIZED, &mapping);
   if (!packed)
      return false;

   const size_t padding_B = t->region[0] - t->used_B;
   const size_t run_B = padding_B ? t->region[0] : run_size(t, host);

   for (size_t at = t->done_B, end = at + t->step_B; at < end; at += rest_of_run(run_B, at, end)) {
      uint8_t *own = (uint8_t *)host->host + offset_of(t, host, at);
      uint8_t *staged = &packed[at - t->done_B];
      const size_t used_end = MIN2(at - at % run_B + run_B - padding_B, end);

      if (at < used_end)
         memcpy(is_read ? own : staged, is_read ? staged : own, used_end - at);
   }

   pipe_buffer_unmap(ctx, mapping);
   return true;
}

static size_t
offset_on_gpu(const struct transfer *t, const struct devenq_place *place, size_t at)
{
   return place->buffer ? place->buffer->offset + offset_of(t, place, at) : at - t->done_B;
}

/* Shortens the step if the submission has no room for all its rows. */
static void
copy_on_gpu(struct transfer *t, struct pipe_resource *dst, struct pipe_resource *src)
{
   struct devenq_host_queue *queue = t->base.queue;
   const size_t end = t->done_B + t->step_B;
   size_t at = t->done_B;

   do {
      const size_t run_B = rest_of_run(t->gpu_run_B, at, end);

      pipe_buffer_copy(queue->ctx, dst, src, offset_on_gpu(t, &t->dst, at),
                       offset_on_gpu(t, &t->src, at), run_B);
      at += run_B;
   } while (at < end && queue->dev->driver->has_room(queue->ctx));

   t->step_B = at - t->done_B;
}

static cl_int
transfer_record(struct devenq_command *command, struct devenq_batch *batch)
{
   struct transfer *t = (struct transfer *)command;
   struct pipe_resource *src = NULL, *dst = NULL, *staging = NULL;

   batch->writes_host |= !t->dst.buffer;
   t->step_B = total_size(t) - t->done_B;

   /* A map that failed gave the application nothing to change. */
   if (t->map && devenq_command_status(t->map) < 0)
      return CL_SUCCESS;

   if ((t->src.buffer && !(src = acquire(t, &t->src))) ||
       (t->dst.buffer && !(dst = acquire(t, &t->dst))))
      return CL_MEM_OBJECT_ALLOCATION_FAILURE;
   if (is_in_place(t))
      return CL_SUCCESS;

   t->step_B = step_limit(t);
   if (is_staged(t)) {
      staging = pipe_buffer_create(command->queue->dev->screen, 0,
                                   src ? PIPE_USAGE_STAGING : PIPE_USAGE_STREAM, t->step_B);
      if (!staging || (!src && !copy_on_host(t, staging))) {
         pipe_resource_reference(&staging, NULL);
         return CL_OUT_OF_RESOURCES;
      }
   }

   copy_on_gpu(t, dst ? dst : staging, src ? src : staging);
   *(staging ? &batch->staged_B : &batch->moved_B) += t->step_B;
   if (t->done_B + t->step_B < total_size(t))
      batch->is_full = batch->may_go_on = true;

   if (!dst)
      pipe_resource_reference(&t->staging, staging);
   pipe_resource_reference(&staging, NULL);
   return CL_SUCCESS;
}

static cl_int
transfer_retire(struct devenq_command *command, double slowness)
{
   struct transfer *t = (struct transfer *)command;

   if (t->staging && !copy_on_host(t, t->staging))
      return CL_OUT_OF_RESOURCES;

   pipe_resource_reference(&t->staging, NULL);
   t->done_B += t->step_B;
   return t->done_B < total_size(t) ? DEVENQ_AGAIN : CL_COMPLETE;
}

static void
transfer_finish(struct devenq_command *command)
{
   struct transfer *t = (struct transfer *)command;

   pipe_resource_reference(&t->staging, NULL);
   if (t->map)
      devenq_command_release(t->map);
}

/* The GPU copies many rows at once if it may take the padding between them along. */
static void
take_padding(struct transfer *t)
{
   const struct devenq_place *first = t->dst.buffer ? &t->dst : &t->src;
   const struct devenq_place *second = t->src.buffer ? &t->src : &t->dst;

   if (first->has_spare_padding && second->has_spare_padding &&
       first->row_pitch == second->row_pitch)
      t->region[0] = first->row_pitch;
}

static struct transfer *
create_transfer(const struct devenq_place *dst, const struct devenq_place *src,
                const size_t region[3], size_t extra_B)
{
   static const struct devenq_command_kind kind = {
      .fits = transfer_fits,
      .record = transfer_record,
      .retire = transfer_retire,
      .finish = transfer_finish,
   };
   struct transfer *t = devenq_command_create(&kind, sizeof(*t) + extra_B, 2);
   if (!t)
      return NULL;

   t->dst = *dst;
   t->src = *src;
   memcpy(t->region, region, sizeof(t->region));
   t->used_B = region[0];
   take_padding(t);
   t->gpu_run_B =
      MIN2(dst->buffer ? run_size(t, dst) : SIZE_MAX, src->buffer ? run_size(t, src) : SIZE_MAX);

   if (dst->buffer)
      devenq_command_hold(&t->base, dst->buffer);
   if (src->buffer)
      devenq_command_hold(&t->base, src->buffer);
   return t;
}

struct devenq_command *
devenq_copy(const struct devenq_place *dst, const struct devenq_place *src, const size_t region[3])
{
   struct transfer *t = create_transfer(dst, src, region, 0);
   return t ? &t->base : NULL;
}

/* The source is one row that the command holds, with pitches of 0. */
struct devenq_command *
devenq_fill_rows(const struct devenq_place *dst, const size_t region[3], const void *pattern,
                 unsigned pattern_B)
{
   struct transfer *t = create_transfer(dst, &(struct devenq_place){0}, region, region[0]);
   if (!t)
      return NULL;

   t->src.host = t + 1;
   for (size_t at = 0; at < region[0]; at += pattern_B)
      memcpy((uint8_t *)t->src.host + at, pattern, pattern_B);
   return &t->base;
}

static cl_int
upload_record(struct devenq_command *command, struct devenq_batch *batch)
{
   return devenq_buffer_acquire(command->buffers[0], batch->queue->dev, 0, 0, DEVENQ_READ)
             ? CL_SUCCESS
             : CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/* Such a map copies nothing. But the first contents wait where it appears, so they must be
 * uploaded before the application starts to write there.
 */
static struct devenq_command *
create_invalidating_map(struct devenq_buffer *buffer)
{
   static const struct devenq_command_kind kind = {.record = upload_record};

   if (!devenq_buffer_awaits_upload(buffer))
      return devenq_marker();

   struct devenq_command *command = devenq_command_create(&kind, sizeof(*command), 1);
   if (command)
      devenq_command_hold(command, buffer);
   return command;
}

struct devenq_command *
devenq_map_region(const struct devenq_host_queue *queue, cl_map_flags flags,
                  const struct devenq_place *host, const struct devenq_place *device,
                  const size_t region[3], void **pointer)
{
   struct devenq_buffer *buffer = device->buffer;
   struct devenq_mapping *mapping = host->host ? CALLOC_STRUCT(devenq_mapping) : NULL;
   if (!mapping)
      return NULL;

   struct devenq_command *command = flags & CL_MAP_WRITE_INVALIDATE_REGION
                                       ? create_invalidating_map(buffer)
                                       : devenq_copy(host, device, region);
   if (!command) {
      FREE(mapping);
      return NULL;
   }

   p_atomic_inc(&command->reference.count);
   mapping->command = command;
   mapping->queue = queue;
   mapping->pointer = *pointer = (uint8_t *)host->host + host->offset;
   mapping->host = *host;
   mapping->device = *device;
   memcpy(mapping->region, region, sizeof(mapping->region));
   mapping->may_change = flags != CL_MAP_READ;

   simple_mtx_lock(&buffer->storage->lock);
   list_add(&mapping->link, &buffer->mappings);
   simple_mtx_unlock(&buffer->storage->lock);
   return command;
}

struct devenq_command *
devenq_map(const struct devenq_host_queue *queue, struct devenq_buffer *buffer, cl_map_flags flags,
           size_t offset, size_t size_B, void **pointer)
{
   const struct devenq_place host = {.host = devenq_buffer_host_memory(buffer), .offset = offset};
   const struct devenq_place device = {.buffer = buffer, .offset = offset};

   return devenq_map_region(queue, flags, &host, &device, (size_t[]){size_B, 1, 1}, pointer);
}

static struct devenq_command *
create_unmap(const struct devenq_mapping *mapping)
{
   if (!mapping->may_change)
      return devenq_marker();

   struct devenq_command *command = devenq_copy(&mapping->device, &mapping->host, mapping->region);
   if (command) {
      p_atomic_inc(&mapping->command->reference.count);
      ((struct transfer *)command)->map = mapping->command;
   }
   return command;
}

cl_int
devenq_unmap(const struct devenq_host_queue *queue, struct devenq_buffer *buffer, void *pointer,
             struct devenq_command **command)
{
   struct devenq_mapping *found = NULL;

   /* Maps at one offset share a pointer. This undoes the oldest, and prefers those of its own
    * queue: another's may be waiting, or may have failed.
    */
   simple_mtx_lock(&buffer->storage->lock);
   list_for_each_entry (struct devenq_mapping, mapping, &buffer->mappings, link) {
      if (mapping->pointer == pointer &&
          (!found || found->queue != queue || mapping->queue == queue))
         found = mapping;
   }

   *command = found ? create_unmap(found) : NULL;
   if (*command)
      list_del(&found->link);
   simple_mtx_unlock(&buffer->storage->lock);

   if (!*command)
      return found ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_VALUE;

   devenq_command_release(found->command);
   FREE(found);
   return CL_SUCCESS;
}

unsigned
devenq_buffer_map_count(struct devenq_buffer *buffer)
{
   simple_mtx_lock(&buffer->storage->lock);
   const unsigned count = list_length(&buffer->mappings);
   simple_mtx_unlock(&buffer->storage->lock);

   return count;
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
