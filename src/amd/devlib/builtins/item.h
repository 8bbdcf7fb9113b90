/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The sizes that follow from a work-item's place in its range. */

#pragma once

#include "hidden.h"

static inline uint
devenq_volume(uint3 size)
{
   return size.x * size.y * size.z;
}

/* Takes a range from a dispatch packet or a wrap, which are in different address spaces. It goes
 * field by field, so that the loads of what a kernel never asks for are dropped.
 */
#define devenq_copy_range(item, from_sizes, from_offset)                                           \
   do {                                                                                            \
      (item)->sizes_address = (ulong)(from_sizes);                                                 \
      (item)->offset_address = (ulong)(from_offset);                                               \
      (item)->sizes.trace_id = (from_sizes)->trace_id;                                             \
      (item)->offset.work_dim = (from_offset)->work_dim;                                           \
      _Pragma("unroll") for (uint i = 0; i < 3; i++)                                               \
      {                                                                                            \
         (item)->sizes.local_size[i] = (from_sizes)->local_size[i];                                \
         (item)->sizes.global_size[i] = (from_sizes)->global_size[i];                              \
         (item)->offset.offset[i] = (from_offset)->offset[i];                                      \
      }                                                                                            \
   } while (0)

static inline uint3
enqueued_size(private struct devenq_item *item)
{
   return (uint3)(item->sizes.local_size[0], item->sizes.local_size[1], item->sizes.local_size[2]);
}

static inline uint3
load3(private const uint *array)
{
   return (uint3)(array[0], array[1], array[2]);
}

static inline uint3
count_groups(private struct devenq_item *item)
{
   return (load3(item->sizes.global_size) - 1) / enqueued_size(item) + 1;
}

/* The last group in each dimension has what is left of the range. */
static inline uint3
size_of_group(private struct devenq_item *item)
{
   const uint3 full = enqueued_size(item);
   return devenq_min(full, load3(item->sizes.global_size) - item->group_id * full);
}

static inline uint
flatten(uint3 id, uint3 size)
{
   return (id.z * size.y + id.y) * size.x + id.x;
}
