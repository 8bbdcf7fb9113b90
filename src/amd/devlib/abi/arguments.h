/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a kernel is given besides its own arguments. */

#pragma once

#include "types.h"

/* The hidden arguments, in the order that they follow a kernel's own. A kernel
 * takes all of them or none, and those that it does not use are null.
 */
enum devenq_hidden_arg {
   DEVENQ_HIDDEN_TREE,
   DEVENQ_HIDDEN_PRINTF_BUFFER,
   DEVENQ_HIDDEN_GLOBALS,
   DEVENQ_NUM_HIDDEN_ARGS,
};

/* The same pointers, as a tree passes them on to its children. */
struct devenq_hidden {
   DEVENQ_PTR(struct devenq_tree) tree;
   uint64_t printf_buffer;
   uint64_t globals;
};
DEVENQ_ASSERT_SIZE(devenq_hidden, 8 * DEVENQ_NUM_HIDDEN_ARGS);
DEVENQ_ASSERT_OFFSET(devenq_hidden, printf_buffer, 8 * DEVENQ_HIDDEN_PRINTF_BUFFER);
DEVENQ_ASSERT_OFFSET(devenq_hidden, globals, 8 * DEVENQ_HIDDEN_GLOBALS);

/* The lowering allocates these for the library: private memory for a work-item's
 * ids, and local memory for the work-group functions.
 */
#define DEVENQ_ITEM_B          192
#define DEVENQ_GROUP_SCRATCH_B (DEVENQ_PIPE_SCRATCH + 16)

/* The offset of the part of it that only pipes use. */
#define DEVENQ_PIPE_SCRATCH 256

/* The geometry of a launch. These two are laid out as radeonsi's dispatch packet
 * and Clover's implicit arguments, so the same code reads a host launch and a
 * child, and so does code that was compiled against libclc.
 */
struct devenq_dispatch_sizes {
   uint32_t trace_id; /* 0 in a host launch */
   uint16_t local_size[4];
   uint32_t global_size[3];
};
DEVENQ_ASSERT_OFFSET(devenq_dispatch_sizes, local_size, 4);
DEVENQ_ASSERT_OFFSET(devenq_dispatch_sizes, global_size, 12);

struct devenq_dispatch_offset {
   uint32_t work_dim;
   uint32_t offset[3];
};
DEVENQ_ASSERT_OFFSET(devenq_dispatch_offset, offset, 4);
