/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Shorthand for the cases. run-case puts this in front of each file. */

/* Enqueues on the default queue. The rest is the block and its local sizes. */
#define ENQUEUE(range, ...)                                                                        \
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range, __VA_ARGS__)

/* Enqueues one work-item. The rest may start with a wait list and a returned event. */
#define TASK(...) ENQUEUE(ndrange_1D(1), __VA_ARGS__)
