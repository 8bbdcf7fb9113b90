/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernels' side of a devenq_pool, and the atomics that go with it. */

#pragma once

#include "target.h"

#define devenq_atomic(pointer)                                                                     \
   _Generic(+*(pointer),                                                                           \
      int: (global atomic_int *)(pointer),                                                         \
      uint: (global atomic_uint *)(pointer),                                                       \
      ulong: (global atomic_ulong *)(pointer))

/* Relaxed, for words that other work-items change meanwhile. */
#define devenq_load(pointer)                                                                       \
   __opencl_atomic_load(devenq_atomic(pointer), memory_order_relaxed, memory_scope_device)
#define devenq_store(pointer, value)                                                               \
   __opencl_atomic_store(devenq_atomic(pointer), value, memory_order_relaxed, memory_scope_device)
#define devenq_fetch_add(pointer, value)                                                           \
   __opencl_atomic_fetch_add(devenq_atomic(pointer), value, memory_order_relaxed,                  \
                             memory_scope_device)
#define devenq_exchange(pointer, value)                                                            \
   __opencl_atomic_exchange(devenq_atomic(pointer), value, memory_order_relaxed,                   \
                            memory_scope_device)

static inline uint
devenq_first_lane(ulong mask)
{
   return __builtin_ctzl(mask);
}

/* Gives each lane that wants one the next number from a counter, in one atomic. */
static inline uint
devenq_take_number(uint *counter, bool want)
{
   const ulong lanes = devenq_ballot(want);
   if (!lanes)
      return 0;

   const uint leader = devenq_first_lane(lanes);
   uint first = 0;
   if (devenq_lane() == leader) {
      first = __opencl_atomic_fetch_add((atomic_uint *)counter, __builtin_popcountl(lanes),
                                        memory_order_relaxed, memory_scope_device);
   }
   return devenq_read_lane(first, leader) + devenq_lanes_below(lanes);
}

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
