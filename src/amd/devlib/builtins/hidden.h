/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the lowering supplies to each kernel. These have no definition: once
 * everything is inlined, each call is replaced by the kernel's own value.
 */

#pragma once

#include "target/target.h"

/* The work-item's place in its ND-range, which a kernel's prologue works out.
 * It ends up in registers, and what the kernel does not read is never computed.
 */
struct devenq_item {
   uint3 local_id;
   uint3 local_size; /* of this group, which may be smaller than the enqueued size */
   uint3 group_id;
   uint3 num_groups;
   uint3 offset_hi;
   uint local_linear_id;
   struct devenq_dispatch_sizes sizes;
   struct devenq_dispatch_offset offset;

   /* Where those two came from, for code that asks the back end for the dispatch packet. */
   ulong sizes_address, offset_address;

   /* Its wrap's scope, in two parts, and how many commands it has enqueued. The first work-item of
    * a child takes the child out of that scope when it ends.
    */
   uint scope, owns_scope;
   uint num_enqueued;
   uint is_first;

   /* Its last enqueue had a range with no work-items. */
   uint range_was_empty;

   /* It runs in place, so its enqueues use the board in local memory. */
   uint is_in_place;
};
DEVENQ_ASSERT(sizeof(struct devenq_item) <= DEVENQ_ITEM_B, "the lowering allocates this much");

__attribute__((const)) private
struct devenq_item *__devenq_item(void);

/* A kernel that reaches one of these three takes hidden arguments. */
__attribute__((const)) global struct devenq_tree *__devenq_tree(void);
__attribute__((const)) global uint *__devenq_printf_buffer(void);
__attribute__((const)) global uchar *__devenq_globals(void);

/* Whether anything in the program makes an event, and whether anything can trap. */
__attribute__((const)) uint __devenq_uses_events(void);
__attribute__((const)) uint __devenq_can_trap(void);

/* DEVENQ_GROUP_SCRATCH_B bytes of local memory, aligned to 16. All built-ins
 * share those before DEVENQ_PIPE_SCRATCH, so each must be done with them by the time that it
 * returns.
 */
__attribute__((const)) local void *__devenq_group_scratch(void);

/* devenq_shuffle() moves values within aligned rows of this many lanes. */
__attribute__((const)) uint __devenq_shuffle_reach(void);
