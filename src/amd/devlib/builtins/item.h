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

static inline uint3
enqueued_size(private struct devenq_item *item)
{
   return (uint3)(item->sizes->local_size[0], item->sizes->local_size[1],
                  item->sizes->local_size[2]);
}

static inline uint3
load3(DEVENQ_CONSTANT uint *array)
{
   return (uint3)(array[0], array[1], array[2]);
}

static inline uint3
count_groups(private struct devenq_item *item)
{
   return (load3(item->sizes->global_size) - 1) / enqueued_size(item) + 1;
}

/* The last group in each dimension has what is left of the range. */
static inline uint3
size_of_group(private struct devenq_item *item)
{
   const uint3 full = enqueued_size(item);
   return devenq_min(full, load3(item->sizes->global_size) - item->group_id * full);
}

static inline uint
flatten(uint3 id, uint3 size)
{
   return (id.z * size.y + id.y) * size.x + id.x;
}
