/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernels' side of a devenq_pool. */

#pragma once

#include "wave.h"

static inline uint
devenq_pool_available(global struct devenq_pool *pool)
{
   return pool->num_free + pool->capacity - pool->num_used;
}

/* Returns the number of the lane's claim, or DEVENQ_NONE. The pool must be uniform. */
static inline uint
devenq_pool_claim(global struct devenq_pool *pool, bool want)
{
   const uint claim = devenq_take_number(&pool->claimed, want);
   const uint available = devenq_pool_available(pool);

   /* Take failed claims back, or enough of them would wrap the counter. */
   if (want && claim >= available)
      devenq_store(&pool->claimed, available);

   return want && claim < available ? claim : DEVENQ_NONE;
}

static inline uint
devenq_pool_index(global struct devenq_pool *pool, global uint *stacks, uint claim)
{
   if (claim < pool->num_free)
      return stacks[pool->first + pool->num_free - 1 - claim];

   return pool->first + pool->num_used + claim - pool->num_free;
}

static inline global struct devenq_wrap *
devenq_wrap(global struct devenq_tree *tree, uint index)
{
   return (global struct devenq_wrap *)(tree->wraps + (ulong)index * tree->wrap_B);
}

static inline global struct devenq_waits *
devenq_waits(global struct devenq_tree *tree, uint index)
{
   return (global struct devenq_waits *)((global uchar *)devenq_wrap(tree, index) +
                                         tree->waits_offset_B);
}
