/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernels' side of a devenq_pool. */

#pragma once

#include "abi/tree.h"
#include "builtins/wave.h"

/* For the fields that only the host writes. The compiler then need not read them again after
 * each store, and can use the scalar cache.
 */
static inline DEVENQ_CONSTANT struct devenq_tree *
devenq_setup(global struct devenq_tree *tree)
{
   return (DEVENQ_CONSTANT struct devenq_tree *)(ulong)tree;
}

static inline uint
devenq_pool_available(global struct devenq_pool *pool)
{
   return pool->num_free + pool->capacity - pool->num_used;
}

struct devenq_claim {
   uint index;    /* or DEVENQ_NONE */
   uint position; /* the pool's `first`, plus the number of the claim */
   bool is_new;   /* the index has never been handed out */
};

/* The pool must be uniform. */
static inline struct devenq_claim
devenq_pool_claim(global struct devenq_pool *pool, global uint *stacks, bool want)
{
   /* These hold still, so they need not wait for the atomic. */
   const uint first = pool->first, num_free = pool->num_free, num_used = pool->num_used;
   const uint available = devenq_pool_available(pool);

   const uint n = devenq_take_number(&pool->claimed, want);
   struct devenq_claim claim = {DEVENQ_NONE, first + n, false};

   if (want && n < available) {
      claim.is_new = n >= num_free;
      claim.index =
         claim.is_new ? first + num_used + n - num_free : stacks[first + num_free - 1 - n];
   } else if (want) {
      /* Take failed claims back, or enough of them would wrap the counter. */
      devenq_store(&pool->claimed, available);
   }
   return claim;
}

static inline global struct devenq_wrap *
devenq_wrap(global struct devenq_tree *tree, uint index)
{
   return (global struct devenq_wrap *)(devenq_setup(tree)->wraps +
                                        (ulong)index * devenq_setup(tree)->wrap_B);
}

static inline global struct devenq_waits *
devenq_waits(global struct devenq_tree *tree, uint index)
{
   return (global struct devenq_waits *)((global uchar *)devenq_wrap(tree, index) +
                                         devenq_setup(tree)->waits_offset_B);
}

/* The smallest shape that has this many lanes, and whole waves. */
static inline uint
devenq_shape_of(uint lanes)
{
   return __builtin_clz(DEVENQ_SHAPE_LANES(0) - 1) -
          __builtin_clz((lanes - 1) | (devenq_wave_size() - 1));
}
