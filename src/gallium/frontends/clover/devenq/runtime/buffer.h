/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "util/list.h"

#include "device.h"

/* The contents of a buffer or a pipe, which its sub-buffers share. */
struct devenq_storage {
   size_t size_B;
   cl_mem_flags flags;
   bool is_svm;

   /* Guards the rest of this, and the mappings of the buffers that share it. */
   simple_mtx_t lock;

   /* Where maps appear and the first contents wait: the application's memory, or else our
    * own, which exists only while it is needed.
    */
   uint8_t *host;
   bool was_mapped;

   /* Each device that has used it has a copy. An imported copy is `host` itself. */
   struct pipe_resource *copies[DEVENQ_MAX_DEVICES];
   struct devenq_device *devices[DEVENQ_MAX_DEVICES];
   uint32_t imported;

   /* Which copies are up to date where. Empty until there is a copy. */
   struct list_head spans;
};

struct devenq_buffer {
   struct devenq_buffer_owner owner;
   struct devenq_storage *storage;
   size_t offset, size_B;
   bool is_sub_buffer, is_pipe;
   uint32_t num_turns; /* that launches have taken at a pipe; atomic */
   bool is_read_only;  /* to kernels */
   struct list_head mappings;
   struct devenq_image *image; /* or NULL */
};

/* What devenq_map() has handed out. */
struct devenq_mapping {
   struct list_head link;
   uint8_t *pointer;
   struct devenq_place host, device;
   size_t region[3];
   bool may_change;
   struct devenq_command *command;
   const struct devenq_host_queue *queue; /* only compared: it may be gone */
};

enum devenq_access {
   DEVENQ_READ,
   DEVENQ_READ_WRITE,
   DEVENQ_OVERWRITE, /* every byte, so the old ones are not needed */
};

/* Brings part of a buffer up to date on a device, for a command that is about to be recorded.
 * Returns the device's copy of the storage, in which the buffer starts at its `offset`.
 */
struct pipe_resource *devenq_buffer_acquire(struct devenq_buffer *buffer, struct devenq_device *dev,
                                            size_t offset, size_t size_B,
                                            enum devenq_access access);

/* Whether `pointer` is that byte of the device's copy, so that nothing need be copied. */
bool devenq_buffer_is_at(struct devenq_buffer *buffer, const struct devenq_device *dev,
                         size_t offset, const void *pointer);

/* Whether the next devenq_buffer_acquire() may read all of the storage from host memory. */
bool devenq_buffer_awaits_upload(struct devenq_buffer *buffer);

/* Returns where to put the first contents of a new buffer that was given no host pointer. */
uint8_t *devenq_buffer_first_contents(struct devenq_buffer *buffer);

/* transfer.c: maps the region that is at `device` to `host`. */
struct devenq_command *devenq_map_region(const struct devenq_host_queue *queue, cl_map_flags flags,
                                         const struct devenq_place *host,
                                         const struct devenq_place *device, const size_t region[3],
                                         void **pointer);

/* Writes the region's rows with a pattern, of which a row has a whole number. */
struct devenq_command *devenq_fill_rows(const struct devenq_place *dst, const size_t region[3],
                                        const void *pattern, unsigned pattern_B);

/* Returns the buffer's first byte in host memory, which stays there from now on. */
uint8_t *devenq_buffer_host_memory(struct devenq_buffer *buffer);
