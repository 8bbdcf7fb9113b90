/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Atomics on plain fields, and a wave's way of sharing one. */

#pragma once

#include "target/target.h"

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
   return devenq_wave_size() == 32 ? __builtin_ctz(mask) : __builtin_ctzl(mask);
}

static inline uint
devenq_count_lanes(ulong mask)
{
   return devenq_wave_size() == 32 ? __builtin_popcount(mask) : __builtin_popcountl(mask);
}

static inline ulong
devenq_read_lane64(ulong value, uint lane)
{
   return (ulong)devenq_read_lane(value >> 32, lane) << 32 | devenq_read_lane(value, lane);
}

static inline bool
devenq_is_as_in_lane(ulong value, uint lane)
{
   return value == devenq_read_lane64(value, lane);
}

/* These two are for words that few lanes change at a time. See devenq_hidden_zero(). */
#define devenq_hide(space, pointer)                                                                \
   ({ (__typeof__(pointer))((space uchar *)(pointer) + devenq_hidden_zero()); })
#define devenq_lone_add(pointer, value) devenq_fetch_add(devenq_hide(global, pointer), value)
#define devenq_local_atomic(operation, pointer, value)                                             \
   __opencl_atomic_fetch_##operation(_Generic(+*(pointer),                                         \
                                        uint: (local atomic_uint *)devenq_hide(local, pointer),    \
                                        ulong: (local atomic_ulong *)devenq_hide(local, pointer)), \
                                     value, memory_order_relaxed, memory_scope_work_group)

/* Gives each lane that wants one the next number from a counter, in one atomic. */
static inline uint
devenq_take_number(uint *counter, bool want)
{
   devenq_gather();

   const ulong lanes = devenq_ballot(want);
   if (!lanes)
      return 0;

   const uint leader = devenq_first_lane(lanes);
   uint first = 0;
   if (devenq_lane() == leader) {
      first = __opencl_atomic_fetch_add((atomic_uint *)counter + devenq_hidden_zero(),
                                        __builtin_popcountl(lanes), memory_order_relaxed,
                                        memory_scope_device);
   }
   return devenq_read_lane(first, leader) + devenq_lanes_below(lanes);
}
