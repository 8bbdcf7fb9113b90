/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The prologue of a block's own kernel. */

#include "child.h"

/* Returns whether this lane is one of the child's work-items. */
uint
__devenq_enter_block(DEVENQ_CONSTANT struct devenq_dispatch *dispatch, uint in_dispatch,
                     DEVENQ_CONSTANT void *private *payload, uint is_traced)
{
   __private struct devenq_item *item = __devenq_item();
   const struct devenq_place place =
      devenq_find_child(devenq_children_of(dispatch), in_dispatch, true);
   DEVENQ_CONSTANT struct devenq_wrap *wrap = devenq_enter_wrap(dispatch, place.wrap);
   const uint lane = devenq_hw_local_id().x;

   /* Most ranges have one dimension, and need no division. */
   item->group_id = (uint3)(place.index, 0, 0);
   item->local_size = (uint3)(size_of_group(item).x, 1, 1);
   item->local_id = (uint3)(lane, 0, 0);
   uint num_items = item->local_size.x;

   if (__builtin_expect(wrap->offset.work_dim != 1, false)) {
      item->group_id = devenq_unflatten(place.index, count_groups(item));
      item->local_size = size_of_group(item);
      item->local_id = devenq_unflatten(lane, item->local_size);
      num_items = devenq_volume(item->local_size);
   }
   item->local_linear_id = lane;

   if (is_traced)
      devenq_trace_start(devenq_dispatch_index(dispatch));

   *payload = wrap + 1;
   return lane < num_items;
}
