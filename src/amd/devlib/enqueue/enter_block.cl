/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a block's own kernel does before and after the block. */

#include "child.h"

/* Returns whether this lane is one of the child's work-items. */
uint
__devenq_enter_block(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch, uint group,
                     global const void *private *payload, uint traits, uint is_traced)
{
   __private struct devenq_item *item = __devenq_item();
   const struct devenq_place place = devenq_find_child(
      dispatch->wraps, dispatch->children, dispatch->lookup, dispatch->num_skipped, group, true);
   global const struct devenq_wrap *wrap =
      (global const struct devenq_wrap *)(dispatch->wraps + place.offset_B);
   const uint lane = devenq_hw_local_id().x;

   devenq_enter_wrap(wrap, traits & DEVENQ_BLOCK_IS_1D);

   /* There is no scalar load of 16 bits, so the back end must not see that only those are used. */
   const uint edges = devenq_uniform(*(global const uint *)wrap->sizes.local_size);
   item->sizes.local_size[0] = edges;
   if (!(traits & DEVENQ_BLOCK_IS_1D))
      item->sizes.local_size[1] = edges >> 16;
   item->num_groups = count_groups(item);

   /* Most ranges have one dimension, and need no division. */
   item->group_id = (uint3)(place.index, 0, 0);
   item->local_size = (uint3)(size_of_group(item).x, 1, 1);
   item->local_id = (uint3)(lane, 0, 0);
   uint num_items = item->local_size.x;

   if (__builtin_expect(item->offset.work_dim != 1, false)) {
      item->group_id = devenq_unflatten(place.index, count_groups(item));
      item->local_size = size_of_group(item);
      item->local_id = devenq_unflatten(lane, item->local_size);
      num_items = devenq_volume(item->local_size);
   }
   item->local_linear_id = lane;
   item->is_in_place = false;

   const bool is_first = !(place.index | lane);
   devenq_enter_scope(wrap, is_first);
   if (is_traced && is_first)
      devenq_trace_start(dispatch->slot);

   *payload = wrap + 1;
   return lane < num_items;
}

void
__devenq_leave_block(void)
{
   devenq_leave_scope();
}
