/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "util/list.h"
#include "util/rb_tree.h"

#include "device.h"

struct devenq_pitches {
   size_t row_B, slice_B;
};

/* The rows of an image that its devices cannot lay out alike, counted through all its slices. */
struct devenq_rows {
   size_t count, per_slice, used_B;
   struct devenq_pitches host; /* No device's slices are larger. */
   struct devenq_pitches devices[DEVENQ_MAX_DEVICES];
};

/* The contents of a buffer or a pipe, which its sub-buffers share. */
struct devenq_storage {
   size_t size_B;
   cl_mem_flags flags;
   bool is_pipe;
   bool is_fine_grained;           /* Every copy is imported, so nothing ever has to move. */
   const struct devenq_rows *rows; /* NULL if every copy has each byte at the same offset. */

   /* Guards the rest of this, and the mappings of the buffers that share it. */
   simple_mtx_t lock;

   /* Where maps appear and the first contents wait: the application's memory, or else our
    * own, which exists only while it is needed.
    */
   uint8_t *host;
   bool was_mapped, has_first_contents;

   /* No device has been given a chance to write anything that `host` does not have. */
   bool host_is_current;

   /* Each device that has used it has a copy. An imported copy is `host` itself. */
   struct pipe_resource *copies[DEVENQ_MAX_DEVICES];
   struct devenq_device *devices[DEVENQ_MAX_DEVICES];
   uint32_t imported;

   /* Which copies are up to date where. Empty until there is a copy. */
   struct rb_tree spans;
};

struct devenq_buffer {
   struct devenq_buffer_owner owner;
   struct devenq_storage *storage;
   size_t offset, size_B;
   bool is_sub_buffer, is_pipe;
   uint32_t num_turns; /* that launches have taken at a pipe; atomic */
   bool is_read_only;  /* to kernels */

   /* Those that have not been given to devenq_unmap(), by pointer, queue and age. */
   struct rb_tree mappings;
   unsigned num_mappings;

   struct devenq_image *image;               /* or NULL */
   struct devenq_svm_allocation *allocation; /* that it is, or is a part of; or NULL */
};

/* What devenq_map() has handed out. The buffer owns it, and then the command that unmaps it. */
struct devenq_mapping {
   struct rb_node node;
   uint8_t *pointer;
   struct devenq_place host, device;
   size_t region[3];
   bool may_change;
   struct devenq_command *command;
   const struct devenq_host_queue *queue; /* only compared: it may be gone */
   struct devenq_svm_window *window;      /* or NULL */
};

enum devenq_access {
   DEVENQ_READ,
   DEVENQ_READ_WRITE,
   DEVENQ_OVERWRITE, /* every byte, so the old ones are not needed */
   DEVENQ_REFRESH,   /* the same, with the bytes that the buffer's host memory has there */
};

/* buffer.c */

/* Returns the buffer's first byte in host memory, which stays there from now on. */
uint8_t *devenq_buffer_host_memory(struct devenq_buffer *buffer);

/* Whether `pointer` is that byte of the buffer's host memory. */
bool devenq_buffer_is_at(struct devenq_buffer *buffer, size_t offset, const void *pointer);

/* Returns where to put the first contents of a new buffer that was given no host pointer. */
uint8_t *devenq_buffer_first_contents(struct devenq_buffer *buffer);

/* The storage's lock must be held. */
void devenq_storage_free_host_memory(struct devenq_storage *storage);

/* copies.c */

/* Says that the copies of these devices are up to date, in a storage that has had none. */
bool devenq_storage_set_valid(struct devenq_storage *storage, uint32_t devices);
void devenq_storage_free_copies(struct devenq_storage *storage);

/* Brings part of a buffer up to date on a device, for a command that is about to be recorded.
 * Returns the device's copy of the storage, in which the buffer starts at its `offset`.
 */
struct pipe_resource *devenq_buffer_acquire(struct devenq_buffer *buffer, struct devenq_device *dev,
                                            size_t offset, size_t size_B,
                                            enum devenq_access access);

/* Whether the device's copy is the buffer's host memory. */
bool devenq_buffer_is_imported(struct devenq_buffer *buffer, const struct devenq_device *dev);

/* For a transfer between part of a buffer and the same part of its host memory. Returns true if
 * that has nothing to do, and needs no devenq_buffer_acquire() either.
 */
bool devenq_buffer_skip_transfer(struct devenq_buffer *buffer, size_t size_B, bool to_host);

/* Whether the next devenq_buffer_acquire() may read more of the host memory than this part. */
bool devenq_buffer_awaits_upload(struct devenq_buffer *buffer, size_t size_B);

/* map.c */

/* Maps the region that is at `device` to `host`. */
struct devenq_command *devenq_map_region(const struct devenq_host_queue *queue, cl_map_flags flags,
                                         const struct devenq_place *host,
                                         const struct devenq_place *device, const size_t region[3],
                                         void **pointer);
void devenq_mapping_destroy(struct devenq_mapping *mapping);

/* transfer.c */

/* Copies the mapping's region from the host. The command destroys the mapping when it ends. */
struct devenq_command *devenq_copy_back(struct devenq_mapping *mapping);

/* Writes the region's rows with a pattern, of which a row has a whole number. */
struct devenq_command *devenq_fill_rows(const struct devenq_place *dst, const size_t region[3],
                                        const void *pattern, unsigned pattern_B);
