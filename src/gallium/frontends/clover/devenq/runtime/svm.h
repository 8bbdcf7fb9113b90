/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "pipebuffer/pb_slab.h"
#include "util/u_dynarray.h"

#include "buffer.h"
#include "command.h"

/* The sizes that share slabs. The smallest is the alignment of the largest type. */
#define DEVENQ_SVM_MIN_ORDER 7
#define DEVENQ_SVM_MAX_ORDER 21

/* For each grain, pb_slabs has a group for each power of two and one for three quarters of it. */
#define DEVENQ_SVM_GROUPS (2 * 2 * (DEVENQ_SVM_MAX_ORDER - DEVENQ_SVM_MIN_ORDER + 1))

struct devenq_svm {
   struct pipe_reference reference; /* the frontend's, and one for each allocation */
   struct devenq_device *devices[DEVENQ_MAX_DEVICES];
   unsigned num_devices;

   /* The small allocations. Its callbacks take `lock`, so that must not be held to call it. */
   struct pb_slabs slabs;

   /* Guards the next six. */
   simple_mtx_t lock;
   struct rb_tree allocations;        /* that have not been freed, by address */
   struct list_head chunks;           /* struct devenq_svm_chunk */
   size_t unreclaimed_B;              /* freed since the slabs last gave back their empty chunks */
   size_t group_B[DEVENQ_SVM_GROUPS]; /* the bytes of all the chunks in each group of slabs */
   struct list_head quarantine; /* freed allocations that the checker keeps, the oldest first */
   size_t quarantine_B;

   /* How many of the chunks are fine-grained; atomic. */
   unsigned num_fine_chunks;

   /* Guards every window, and is held while their bytes move. It is taken before any other lock. */
   simple_mtx_t windows_lock;
   struct list_head small_windows;
   unsigned num_windows; /* may also be read atomically */
};

/* Pages that have the same address on the host and on each device. */
struct devenq_svm_chunk {
   struct pipe_reference reference; /* the heap's, and one for each launch that lists it */
   struct list_head link;
   struct devenq_buffer *buffer;

   /* The host's addresses that it has taken, which may begin earlier and end later. */
   uint8_t *taken;
   size_t taken_B;
   bool is_in_low_range;
};

struct devenq_svm_allocation {
   struct rb_node node;
   struct pipe_reference reference;
   struct devenq_svm *svm;
   struct devenq_buffer *buffer; /* a sub-buffer of the chunk's */
   uint8_t *start;
   struct devenq_svm_chunk *chunk;
   struct pb_slab_entry *entry; /* NULL if it has the chunk to itself */
   struct list_head windows;
   struct list_head freed_link;
};

/* What a launch holds of the heap from the time that it is recorded. It starts as zeros. */
struct devenq_svm_binding {
   struct util_dynarray chunks;    /* references, as struct devenq_svm_chunk * */
   struct util_dynarray resources; /* struct pipe_resource * */
};

/* svm.c */

/* Appends references to the allocations that a launch has been given or told of, as
 * struct devenq_buffer *. Returns false if memory is short.
 */
bool devenq_svm_collect(const struct devenq_launch_info *info, struct util_dynarray *allocations);

/* svm_chunk.c */

/* Adds a chunk of at least that size to the heap, or returns NULL. */
struct devenq_svm_chunk *devenq_svm_add_chunk(struct devenq_svm *svm, size_t size_B, bool is_fine);
void devenq_svm_remove_chunk(struct devenq_svm *svm, struct devenq_svm_chunk *chunk);

/* Returns a launch's `count` resources followed by those of all the heap's chunks, and updates the
 * count. The list lasts as long as the binding. Returns NULL if memory is short.
 */
struct pipe_resource **devenq_svm_bind(struct devenq_svm_binding *binding, struct devenq_svm *svm,
                                       const struct devenq_device *dev,
                                       struct pipe_resource **resources, unsigned *count);
void devenq_svm_unbind(struct devenq_svm_binding *binding);

/* svm_host.c */

/* Gives the mapping a window if it needs one. Returns false if memory is short. */
bool devenq_svm_open_window(struct devenq_mapping *mapping);

/* Does nothing if the mapping has none, or no longer has one. */
void devenq_svm_close_window(struct devenq_mapping *mapping);

/* Lets a command that is about to be recorded see what the host has written. Returns false if it
 * must wait for a later batch. If this fails, it sets the command's error.
 */
bool devenq_svm_before_command(struct devenq_command *command, struct devenq_batch *batch);

/* Lets the host see what a command that has just completed wrote. Returns its status. */
cl_int devenq_svm_after_command(struct devenq_command *command);
