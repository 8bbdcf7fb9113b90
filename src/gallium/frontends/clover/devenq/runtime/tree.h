/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "amd/devlib/abi/limits.h"

#include "code.h"
#include "command.h"

/* What a launch with descendants has beyond a plain one. */
struct devenq_host_tree {
   const char *name; /* of the root */

   /* The queues that its kernels can name, each once, or else the device's spare one. There are
    * none if the kernel needs no tree.
    */
   struct devenq_device_queue *queues[DEVENQ_MAX_QUEUES];
   unsigned num_queues;
   uint64_t default_handle;
   bool in_safe_mode;

   struct devenq_tree_trace *trace; /* or NULL */
   struct pipe_launch_tree *driver; /* from when it is recorded */
};

/* A queue's value as a kernel's argument. Returns 0 if the queue is another device's. */
uint64_t devenq_device_queue_handle(const struct devenq_device_queue *queue,
                                    const struct devenq_device *dev);

/* Finds the queues among the launch's arguments. */
cl_int devenq_tree_init(struct devenq_host_tree *tree, const struct devenq_launch_info *info);

/* Makes the driver's tree, and puts its address among the root's hidden arguments. */
bool devenq_tree_begin(struct devenq_host_tree *tree, const struct devenq_code *code,
                       struct pipe_context *ctx, uint64_t *hidden);

/* After each share has run. Returns CL_COMPLETE, DEVENQ_AGAIN, or an error that the
 * application has been told the reason for.
 */
cl_int devenq_tree_retire(struct devenq_host_tree *tree, struct devenq_host_queue *queue);

/* In place of that, if the GPU was reset: keeps what has been traced. */
void devenq_tree_salvage(struct devenq_host_tree *tree, const struct devenq_device *dev);

/* Undoes devenq_tree_begin(), if that was called. */
void devenq_tree_end(struct devenq_host_tree *tree, const struct devenq_device *dev);
void devenq_tree_finish(struct devenq_host_tree *tree, const struct devenq_device *dev);
