/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "pipe/p_context.h"
#include "pipe/p_device_enqueue.h"
#include "pipe/p_screen.h"
#include "util/simple_mtx.h"

#include "runtime.h"

/* A set of devices is a 32-bit mask. */
#define DEVENQ_MAX_DEVICES 32

/* The most that one submission moves between the host and a device. */
#define DEVENQ_STAGING_B (32u << 20)

/* What one submission may copy or fill. This takes a second over the slowest link, which is one
 * lane of PCIe 1.0, and the kernel driver allows a job two.
 */
#define DEVENQ_MAX_MOVED_B (256u << 20)

struct devenq_device {
   struct pipe_screen *screen;
   const struct pipe_device_enqueue *driver;
   unsigned index;
   uint64_t max_local_B;
   struct pipe_global_memory memory;
   struct pipe_chip_info chip;

   /* A context for the transfers below, made when it is first needed. */
   simple_mtx_t lock;
   struct pipe_context *ctx;

   /* For the trees of launches that have no device queue. It is set once, when first needed. */
   struct devenq_device_queue *spare_queue;

   /* What the probe found, once a tree has been launched. It is set under the lock. */
   enum pipe_loop_verdict loop;
};

enum devenq_debug_flag {
   DEVENQ_DEBUG_FAILURES = 1 << 0,
   DEVENQ_DEBUG_SHARED_PIPES = 1 << 1,
   DEVENQ_DEBUG_BOUNDS = 1 << 2,
   DEVENQ_DEBUG_NO_PACK = 1 << 3,
   DEVENQ_DEBUG_NO_IN_PLACE = 1 << 4,
   DEVENQ_DEBUG_NO_RELAY = 1 << 5,
   DEVENQ_DEBUG_NO_DEFERRAL = 1 << 6,
   DEVENQ_DEBUG_NO_GROWTH = 1 << 7,
};

bool devenq_debug(enum devenq_debug_flag flag);

/* These move data that belongs to no one queue, such as a buffer's first contents. They
 * return once the GPU has done it, or return false.
 */
bool devenq_device_read(struct devenq_device *dev, struct pipe_resource *resource, size_t offset,
                        size_t size_B, void *data);
bool devenq_device_write(struct devenq_device *dev, struct pipe_resource *resource, size_t offset,
                         size_t size_B, const void *data);
bool devenq_device_zero(struct devenq_device *dev, struct pipe_resource *resource, size_t offset,
                        size_t size_B);
