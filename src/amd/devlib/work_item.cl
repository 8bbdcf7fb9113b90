/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The prologues that work out where a work-item is, and the built-ins that say.
 *
 * A host launch has the hardware's own geometry. Children are launched as a row
 * of flat groups, many children to a dispatch, so each group first finds its
 * child and then takes its ids apart by that child's range.
 */

#include "builtin.h"
#include "hidden.h"
#include "ndrange.h"

_Static_assert(sizeof(struct devenq_item) <= 128, "the lowering allocates this much");

static uint3
enqueued_size(private struct devenq_item *item)
{
   return (uint3)(item->sizes->local_size[0], item->sizes->local_size[1],
                  item->sizes->local_size[2]);
}

static uint3
load3(DEVENQ_CONSTANT uint *array)
{
   return (uint3)(array[0], array[1], array[2]);
}

static uint3
count_groups(private struct devenq_item *item)
{
   return (load3(item->sizes->global_size) - 1) / enqueued_size(item) + 1;
}

/* The last group in each dimension has what is left of the range. */
static uint3
size_of_group(private struct devenq_item *item)
{
   const uint3 full = enqueued_size(item);
   return devenq_min(full, load3(item->sizes->global_size) - item->group_id * full);
}

void
__devenq_enter_kernel(uint non_uniform)
{
   __private struct devenq_item *item = __devenq_item();
   const uint3 id = devenq_hw_local_id();

   item->sizes = devenq_hw_sizes();
   item->offset = devenq_hw_offset();
   item->offset_hi = 0;
   item->scope = DEVENQ_NONE;
   item->local_id = id;
   item->group_id = devenq_hw_group_id();
   item->num_groups = count_groups(item);
   item->local_size = non_uniform ? size_of_group(item) : enqueued_size(item);
   item->local_linear_id = (id.z * item->local_size.y + id.y) * item->local_size.x + id.x;
}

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

static uint
pick(uint3 v, uint dim, uint otherwise)
{
   return dim == 0 ? v.x : dim == 1 ? v.y : dim == 2 ? v.z : otherwise;
}

uint
__devenq_local_id(uint dim)
{
   return pick(__devenq_item()->local_id, dim, 0);
}

uint
__devenq_group_id(uint dim)
{
   return pick(__devenq_item()->group_id, dim, 0);
}

DEVENQ_CONSTANT struct devenq_dispatch_sizes *
__devenq_sizes(void)
{
   return __devenq_item()->sizes;
}

DEVENQ_CONSTANT struct devenq_dispatch_offset *
__devenq_offset(void)
{
   return __devenq_item()->offset;
}

uint OVERLOAD
get_work_dim(void)
{
   return __devenq_offset()->work_dim;
}

size_t OVERLOAD
get_global_size(uint dim)
{
   return pick(load3(__devenq_sizes()->global_size), dim, 1);
}

size_t OVERLOAD
get_global_offset(uint dim)
{
   return (ulong)pick(__devenq_item()->offset_hi, dim, 0) << 32 |
          pick(load3(__devenq_offset()->offset), dim, 0);
}

size_t OVERLOAD
get_local_size(uint dim)
{
   return pick(__devenq_item()->local_size, dim, 1);
}

size_t OVERLOAD
get_enqueued_local_size(uint dim)
{
   return pick(enqueued_size(__devenq_item()), dim, 1);
}

size_t OVERLOAD
get_num_groups(uint dim)
{
   return pick(__devenq_item()->num_groups, dim, 1);
}

size_t OVERLOAD
get_local_id(uint dim)
{
   return __devenq_local_id(dim);
}

size_t OVERLOAD
get_group_id(uint dim)
{
   return __devenq_group_id(dim);
}

static uint
place_in_range(uint dim)
{
   return __devenq_group_id(dim) * (uint)get_enqueued_local_size(dim) + __devenq_local_id(dim);
}

size_t OVERLOAD
get_global_id(uint dim)
{
   return get_global_offset(dim) + place_in_range(dim);
}

size_t OVERLOAD
get_global_linear_id(void)
{
   return (place_in_range(2) * get_global_size(1) + place_in_range(1)) * get_global_size(0) +
          place_in_range(0);
}

size_t OVERLOAD
get_local_linear_id(void)
{
   return __devenq_item()->local_linear_id;
}

static uint
count_waves(uint3 size)
{
   return (devenq_volume(size) + devenq_wave_size() - 1) / devenq_wave_size();
}

uint OVERLOAD
get_sub_group_id(void)
{
   return __devenq_item()->local_linear_id / devenq_wave_size();
}

uint OVERLOAD
get_sub_group_local_id(void)
{
   return __devenq_item()->local_linear_id % devenq_wave_size();
}

uint OVERLOAD
get_sub_group_size(void)
{
   return devenq_min(devenq_volume(__devenq_item()->local_size) -
                        get_sub_group_id() * devenq_wave_size(),
                     devenq_wave_size());
}

uint OVERLOAD
get_max_sub_group_size(void)
{
   return devenq_min(devenq_volume(enqueued_size(__devenq_item())), devenq_wave_size());
}

uint OVERLOAD
get_num_sub_groups(void)
{
   return count_waves(__devenq_item()->local_size);
}

uint OVERLOAD
get_enqueued_num_sub_groups(void)
{
   return count_waves(enqueued_size(__devenq_item()));
}
