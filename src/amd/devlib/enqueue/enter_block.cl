/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A child's prologue. Children are launched as a row of flat groups, many children
 * to a dispatch, so each group first finds its child and then takes its ids apart
 * by that child's range.
 */

#include "abi/dispatch.h"
#include "abi/wrap.h"
#include "builtins/item.h"

/* Returns the index of the group's wrap, and sets its number within that child. */
static uint
find_child(DEVENQ_CONSTANT struct devenq_dispatch *dispatch, private uint *group)
{
   DEVENQ_CONSTANT ulong *children = (DEVENQ_CONSTANT ulong *)(ulong)dispatch->children;
   const ulong number = dispatch->first_group + devenq_hw_group_id().x;
   uint child = 0;

   if (dispatch->groups_per_child == 1) {
      child = number;
      *group = 0;
   } else if (dispatch->groups_per_child) {
      child = (uint)number / dispatch->groups_per_child;
      *group = (uint)number % dispatch->groups_per_child;
   } else {
      for (uint left = dispatch->num_children; left > 1; left -= left / 2) {
         if (children[child + left / 2] >> DEVENQ_RANK_BITS <= number)
            child += left / 2;
      }
      *group = number - (children[child] >> DEVENQ_RANK_BITS);
   }
   return children[child] & DEVENQ_RANK_MASK;
}

static uint3
unflatten(uint flat, uint3 size)
{
   const uint row = flat / size.x;
   return (uint3)(flat % size.x, row % size.y, row / size.y);
}

/* Returns whether this lane is one of the child's work-items. */
uint
__devenq_enter_block(DEVENQ_CONSTANT struct devenq_dispatch *dispatch,
                     DEVENQ_CONSTANT void *private *payload)
{
   __private struct devenq_item *item = __devenq_item();
   const uint lane = devenq_hw_local_id().x;
   uint group;

   /* Nothing writes a wrap while its child runs, so it is read as constant data. */
   const ulong offset = (ulong)find_child(dispatch, &group) * dispatch->wrap_B;
   DEVENQ_CONSTANT struct devenq_wrap *wrap =
      (DEVENQ_CONSTANT struct devenq_wrap *)((ulong)dispatch->wraps + offset);
   const bool is_flat = wrap->offset.work_dim == 1;

   item->sizes = &wrap->sizes;
   item->offset = &wrap->offset;
   item->offset_hi = load3(wrap->offset_hi);
   item->scope = wrap->scope;
   item->num_groups = count_groups(item);
   item->group_id = is_flat ? (uint3)(group, 0, 0) : unflatten(group, count_groups(item));
   item->local_size = size_of_group(item);
   item->local_id = is_flat ? (uint3)(lane, 0, 0) : unflatten(lane, item->local_size);
   item->local_linear_id = lane;

   *payload = wrap + 1;
   return lane < devenq_volume(item->local_size);
}
