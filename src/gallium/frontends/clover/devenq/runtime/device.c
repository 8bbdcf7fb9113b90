/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A device, and its transfers that belong to no queue. */

#include "device.h"

#include "util/os_time.h"
#include "util/u_debug.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"

static const struct debug_named_value debug_names[] = {
   {"failures", DEVENQ_DEBUG_FAILURES, "Print the reason and the count of enqueues that fail"},
   {"bounds", DEVENQ_DEBUG_BOUNDS, "End each buffer at an unmapped page"},
   {"sharedpipes", DEVENQ_DEBUG_SHARED_PIPES,
    "Use the protocol for both ends of a pipe in every launch"},
   {"nopack", DEVENQ_DEBUG_NO_PACK,
    "Build programs without tasks, so that no children share a wave"},
   {"noinplace", DEVENQ_DEBUG_NO_IN_PLACE, "Launch every round, however small"},
   {"norelay", DEVENQ_DEBUG_NO_RELAY, "Run the scheduler's own kernel after every round"},
   {"nodefer", DEVENQ_DEBUG_NO_DEFERRAL, "Hold no ready command back for want of room"},
   {"nogrowth", DEVENQ_DEBUG_NO_GROWTH, "Keep the store of commands at its first size"},
   DEBUG_NAMED_VALUE_END,
};

DEBUG_GET_ONCE_FLAGS_OPTION(debug, "DEVENQ_DEBUG", debug_names, 0)

bool
devenq_debug(enum devenq_debug_flag flag)
{
   return debug_get_option_debug() & flag;
}

bool
devenq_forbids_tasks(void)
{
   return devenq_debug(DEVENQ_DEBUG_NO_PACK);
}

static simple_mtx_t indices_lock = SIMPLE_MTX_INITIALIZER;
static uint32_t free_indices = BITFIELD_MASK(DEVENQ_MAX_DEVICES);

struct devenq_device *
devenq_device_create(struct pipe_screen *screen)
{
   simple_mtx_lock(&indices_lock);
   struct devenq_device *dev = free_indices ? CALLOC_STRUCT(devenq_device) : NULL;
   if (dev) {
      dev->screen = screen;
      dev->driver = screen->device_enqueue;
      dev->memory = dev->driver->get_memory(screen);
      dev->chip = dev->driver->get_chip_info(screen);
      dev->index = u_bit_scan(&free_indices);
      simple_mtx_init(&dev->lock, mtx_plain);
      screen->get_compute_param(screen, PIPE_SHADER_IR_NATIVE, PIPE_COMPUTE_CAP_MAX_LOCAL_SIZE,
                                &dev->max_local_B);
   }
   simple_mtx_unlock(&indices_lock);
   return dev;
}

void
devenq_device_destroy(struct devenq_device *dev)
{
   if (dev->spare_queue)
      devenq_device_queue_release(dev->spare_queue);
   if (dev->ctx)
      dev->ctx->destroy(dev->ctx);

   simple_mtx_lock(&indices_lock);
   free_indices |= BITFIELD_BIT(dev->index);
   simple_mtx_unlock(&indices_lock);

   simple_mtx_destroy(&dev->lock);
   FREE(dev);
}

void
devenq_device_clocks(struct devenq_device *dev, cl_ulong *device_ns, cl_ulong *host_ns)
{
   const int64_t before = os_time_get_nano();

   *device_ns = dev->screen->get_timestamp(dev->screen);
   *host_ns = before + (os_time_get_nano() - before) / 2;
}

/* Takes the lock, which end_transfer() gives back. */
static struct pipe_context *
begin_transfer(struct devenq_device *dev)
{
   simple_mtx_lock(&dev->lock);
   if (!dev->ctx)
      dev->ctx = dev->driver->create_context(dev->screen);
   return dev->ctx;
}

/* Waits for what was recorded. Returns whether that and the recording (`ok`) succeeded. */
static bool
end_transfer(struct devenq_device *dev, bool ok)
{
   struct pipe_screen *screen = dev->screen;
   struct pipe_fence_handle *fence = NULL;

   if (dev->ctx)
      dev->ctx->flush(dev->ctx, &fence, 0);

   ok = ok && fence && screen->fence_finish(screen, NULL, fence, OS_TIMEOUT_INFINITE) &&
        !dev->driver->fence_failed(screen, fence);
   screen->fence_reference(screen, &fence, NULL);

   /* The context may be lost, and the next transfer should not fail for that. */
   if (!ok && dev->ctx) {
      dev->ctx->destroy(dev->ctx);
      dev->ctx = NULL;
   }

   simple_mtx_unlock(&dev->lock);
   return ok;
}

static bool
transfer_by_map(struct devenq_device *dev, struct pipe_resource *resource, unsigned offset,
                unsigned size_B, void *host, bool is_read)
{
   const unsigned usage = is_read ? PIPE_MAP_READ : PIPE_MAP_WRITE | PIPE_MAP_DISCARD_RANGE;
   struct pipe_context *ctx = begin_transfer(dev);
   struct pipe_transfer *mapping;
   void *map = ctx ? pipe_buffer_map_range(ctx, resource, offset, size_B, usage, &mapping) : NULL;

   if (map) {
      memcpy(is_read ? host : map, is_read ? map : host, size_B);
      pipe_buffer_unmap(ctx, mapping);
   }
   return end_transfer(dev, map);
}

/* For the part of a large buffer that Gallium's maps, whose offsets are ints, do not reach. */
static bool
transfer_by_copy(struct devenq_device *dev, struct pipe_resource *resource, size_t offset,
                 unsigned size_B, void *host, bool is_read)
{
   struct pipe_resource *staging = pipe_buffer_create(dev->screen, 0, PIPE_USAGE_STAGING, size_B);
   const struct pipe_strided_bytes near = {staging}, far = {resource, offset};
   const struct pipe_box_copy copy = {is_read ? near : far, is_read ? far : near, {size_B, 1, 1}};
   bool ok = staging && (is_read || transfer_by_map(dev, staging, 0, size_B, host, false));

   if (ok) {
      struct pipe_context *ctx = begin_transfer(dev);
      ok = end_transfer(dev, ctx && dev->driver->copy_box(ctx, &copy));
   }
   ok = ok && (!is_read || transfer_by_map(dev, staging, 0, size_B, host, true));

   pipe_resource_reference(&staging, NULL);
   return ok;
}

static bool
transfer(struct devenq_device *dev, struct pipe_resource *resource, size_t offset, size_t size_B,
         uint8_t *host, bool is_read)
{
   for (size_t done_B = 0; done_B < size_B; done_B += DEVENQ_STAGING_B) {
      const size_t at = offset + done_B, part_B = MIN2(size_B - done_B, DEVENQ_STAGING_B);

      if (!(at + part_B <= INT32_MAX
               ? transfer_by_map(dev, resource, at, part_B, host + done_B, is_read)
               : transfer_by_copy(dev, resource, at, part_B, host + done_B, is_read)))
         return false;
   }
   return true;
}

bool
devenq_device_read(struct devenq_device *dev, struct pipe_resource *resource, size_t offset,
                   size_t size_B, void *data)
{
   return transfer(dev, resource, offset, size_B, data, true);
}

bool
devenq_device_write(struct devenq_device *dev, struct pipe_resource *resource, size_t offset,
                    size_t size_B, const void *data)
{
   return transfer(dev, resource, offset, size_B, (void *)data, false);
}

bool
devenq_device_zero(struct devenq_device *dev, struct pipe_resource *resource, size_t offset,
                   size_t size_B)
{
   for (size_t done_B = 0; done_B < size_B; done_B += DEVENQ_MAX_MOVED_B) {
      const struct pipe_box_copy fill = {
         .dst = {resource, offset + done_B},
         .size = {MIN2(size_B - done_B, DEVENQ_MAX_MOVED_B), 1, 1},
         .pattern = &(uint8_t){0},
         .pattern_B = 1,
      };
      struct pipe_context *ctx = begin_transfer(dev);

      if (!end_transfer(dev, ctx && dev->driver->copy_box(ctx, &fill)))
         return false;
   }
   return true;
}
