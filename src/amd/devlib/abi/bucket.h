/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernels that run a program's children, and which children can share a dispatch. */

#pragma once

#include "limits.h"

/* Blocks are numbered from 1, and each has a kernel. Kernel 0 is the task kernel, in
 * which each lane can run a work-item of a different child. The blocks that it holds
 * are the tasks, which have numbers of their own from 0. The scheduler times and sorts
 * tasks by class, which is that number modulo the number of classes.
 */
#define DEVENQ_TASK_KERNEL  0
#define DEVENQ_MAX_KERNELS  (1 + DEVENQ_MAX_BLOCKS)
#define DEVENQ_TASK_CLASSES 32

/* What the lowering tells an enqueue about its block. */
#define DEVENQ_BLOCK_SPAWNS     (1u << 0) /* it can enqueue */
#define DEVENQ_BLOCK_IS_TASK    (1u << 1)
#define DEVENQ_BLOCK_IN_PLACE   (1u << 2) /* it is a task, and the task kernel has a scheduler */
#define DEVENQ_BLOCK_IS_1D      (1u << 3) /* every enqueue of it has a range from ndrange_1D */
#define DEVENQ_BLOCK_TASK_SHIFT 8         /* the bits above hold its number as a task */

/* A task's child is packed, which means that it shares waves with others, if its groups
 * would fill half a wave at most and it has no more work-items than this.
 */
#define DEVENQ_MAX_PACKED_ITEMS (1u << 20)

/* A round can run in place if it has only tasks, and no more work-items than this. */
#define DEVENQ_MAX_IN_PLACE_ITEMS 1024

/* The shapes are hardware groups of 32, 64, and so on to 1,024 lanes. */
#define DEVENQ_NUM_SHAPES         6
#define DEVENQ_SHAPE_LANES(shape) (32u << (shape))

/* Children can share a dispatch if they are in the same bucket. The first buckets are
 * for the packed children of each class. Then there is one for each shape of each kernel.
 */
#define DEVENQ_BUCKET(kernel, shape)    (DEVENQ_TASK_CLASSES + DEVENQ_NUM_SHAPES * (kernel) + (shape))
#define DEVENQ_KERNEL_OF(bucket)        (((bucket) - DEVENQ_TASK_CLASSES) / DEVENQ_NUM_SHAPES)
#define DEVENQ_SHAPE_OF(bucket)         (((bucket) - DEVENQ_TASK_CLASSES) % DEVENQ_NUM_SHAPES)
#define DEVENQ_NUM_BUCKETS(num_kernels) DEVENQ_BUCKET(num_kernels, 0)
#define DEVENQ_MAX_BUCKETS              DEVENQ_NUM_BUCKETS(DEVENQ_MAX_KERNELS)

/* Tasks that have proved quick move from their own buckets to this one. */
#define DEVENQ_SHARED_BUCKET DEVENQ_BUCKET(DEVENQ_TASK_KERNEL, 0)
