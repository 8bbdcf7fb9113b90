/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The built-ins that say where a work-item is, and the prologue of a host launch. */

#include "abi/wrap.h"
#include "builtin.h"
#include "item.h"

void
__devenq_enter_kernel(uint non_uniform)
{
   __private struct devenq_item *item = __devenq_item();
   const uint3 id = devenq_hw_local_id();

   devenq_copy_range(item, devenq_hw_sizes(), devenq_hw_offset());
   item->offset_hi = 0;
   item->scope = DEVENQ_NO_SCOPE;
   item->num_enqueued = 0;
   item->is_in_place = false;
   item->local_id = id;
   item->group_id = devenq_hw_group_id();
   item->num_groups = count_groups(item);
   item->local_size = non_uniform ? size_of_group(item) : enqueued_size(item);
   item->local_linear_id = flatten(id, item->local_size);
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

DEVENQ_ARGUMENTS struct devenq_dispatch_sizes *
__devenq_sizes(void)
{
   return (DEVENQ_ARGUMENTS struct devenq_dispatch_sizes *)__devenq_item()->sizes_address;
}

DEVENQ_ARGUMENTS struct devenq_dispatch_offset *
__devenq_offset(void)
{
   return (DEVENQ_ARGUMENTS struct devenq_dispatch_offset *)__devenq_item()->offset_address;
}

uint OVERLOAD
get_work_dim(void)
{
   return __devenq_item()->offset.work_dim;
}

size_t OVERLOAD
get_global_size(uint dim)
{
   return pick(load3(__devenq_item()->sizes.global_size), dim, 1);
}

size_t OVERLOAD
get_global_offset(uint dim)
{
   return (ulong)pick(__devenq_item()->offset_hi, dim, 0) << 32 |
          pick(load3(__devenq_item()->offset.offset), dim, 0);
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
