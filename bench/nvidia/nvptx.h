/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* NVIDIA's GPUs, from sm_90 on: the device library's target/target.h for the benchmarks.
 *
 * Their lanes need not run in lockstep, and once a loop has parted them even
 * bar.warp.sync may leave them apart. So the hardware's active mask is read only
 * on gathering, and each ballot and shuffle names the lanes that it waits for.
 */

#pragma once

/* A child's arguments are in a buffer, which the resident kernel rewrites for each round. */
#define DEVENQ_ARGUMENTS          const
#define DEVENQ_PRIVATE_IS_GENERIC 1

/* The resident kernel runs until the tree is done, however long that takes. */
#define DEVENQ_HAS_TIMEOUT 0

#define DEVENQ_IN_PLACE_LANES 1024
#define DEVENQ_EMIT_HEADER    "emit_records.h"

/* What stands in for AMD's dispatch registers. A child's group is some of the
 * warps of a resident thread block, so it has its own ids and its own barrier.
 */
struct devenq_nvptx_group {
   uint3 local_id;
   uint3 group_id;
   uint active; /* the mask of lanes */
   uint barrier;
   local void *scratch;
   struct devenq_dispatch_sizes sizes;
   struct devenq_dispatch_offset offset;
};

/* Barrier 0 is for whole thread blocks. */
#define DEVENQ_NVPTX_BARRIERS 16

__attribute__((const)) struct devenq_nvptx_group *__devenq_target_group(void);

static inline uint
devenq_wave_size(void)
{
   return 32;
}

static inline uint
devenq_lane(void)
{
   return __nvvm_read_ptx_sreg_laneid();
}

static inline uint
devenq_lanes_below(ulong mask)
{
   return __builtin_popcount((uint)mask & __nvvm_read_ptx_sreg_lanemask_lt());
}

static inline ulong
devenq_ballot(bool condition)
{
   return __nvvm_vote_ballot_sync(__devenq_target_group()->active, condition);
}

static inline uint
devenq_shuffle(uint value, uint lane)
{
   return __nvvm_shfl_sync_idx_i32(__devenq_target_group()->active, value, lane, 31);
}

static inline uint
devenq_read_lane(uint value, uint lane)
{
   return devenq_shuffle(value, lane);
}

static inline uint
devenq_uniform(uint value)
{
   return value;
}

static inline uint
devenq_hidden_zero(void)
{
   return 0;
}

static inline void
devenq_order_lanes(void)
{
   __nvvm_bar_warp_sync(~0u);
}

/* There is no scalar cache, and LLVM takes a barrier to change memory. */
static inline void
devenq_forget_memory(void)
{
}

/* A group that asks for this is alone in its thread block, so it has every slot's scratch. */
static inline local void *
devenq_dynamic_local_memory(void)
{
   return __devenq_target_group()->scratch;
}

static inline void
devenq_gather(void)
{
   __devenq_target_group()->active = __nvvm_activemask();
}

static inline void
devenq_rejoin(void)
{
   __nvvm_bar_warp_sync(__devenq_target_group()->active);
}

static inline void
devenq_nvptx_barrier(uint barrier, uint lanes)
{
   if (lanes <= 32)
      __nvvm_bar_warp_sync(~0u >> (32 - lanes));
   else
      __nvvm_barrier_sync_cnt(barrier, (lanes + 31) & -32);
}

static inline void
devenq_group_barrier(void)
{
   const uint barrier = __devenq_target_group()->barrier;
   const uint lanes = get_local_size(0) * get_local_size(1) * get_local_size(2);

   /* A barrier would wait for the idle lanes of a child's last warp, which do not end. */
   if (barrier && lanes > 32 && lanes % 32)
      __builtin_trap();
   devenq_nvptx_barrier(barrier, lanes);
}

/* Barriers order memory here. */
static inline void
devenq_partial_barrier(uint lanes)
{
   __devenq_target_group()->active = ~0u;
   devenq_nvptx_barrier(1, lanes);
}

static inline void
devenq_wave_barrier(void)
{
   __devenq_target_group()->active = ~0u >> (32 - get_sub_group_size());
   devenq_rejoin();
}

static inline bool
devenq_is_local(const void *pointer)
{
   return __nvvm_isspacep_shared(pointer);
}

static inline bool
devenq_is_private(const void *pointer)
{
   return __nvvm_isspacep_local(pointer);
}

/* Clang has no built-in for a fence with both an order and a scope on this target. */
#define devenq_nvptx_fence(order, scope)                                                           \
   do {                                                                                            \
      if ((int)(order) == __ATOMIC_ACQUIRE)                                                        \
         __asm volatile("fence.acquire." scope ";" ::: "memory");                                  \
      else if ((int)(order) == __ATOMIC_RELEASE)                                                   \
         __asm volatile("fence.release." scope ";" ::: "memory");                                  \
      else if ((int)(order) == __ATOMIC_ACQ_REL)                                                   \
         __asm volatile("fence.acq_rel." scope ";" ::: "memory");                                  \
      else                                                                                         \
         __asm volatile("fence.sc." scope ";" ::: "memory");                                       \
   } while (0)

#define devenq_fence(order, scope)                                                                 \
   do {                                                                                            \
      if ((scope) == memory_scope_sub_group || (scope) == memory_scope_work_group)                 \
         devenq_nvptx_fence(order, "cta");                                                         \
      else if ((scope) == memory_scope_device)                                                     \
         devenq_nvptx_fence(order, "gpu");                                                         \
      else if ((scope) != memory_scope_work_item)                                                  \
         devenq_nvptx_fence(order, "sys");                                                         \
   } while (0)

/* Clang gives every atomic load the scope of the whole system. */
static inline uint
devenq_load_in_group(global const uint *word)
{
   uint value;
   __asm volatile("ld.relaxed.cta.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
   return value;
}

/* Nanoseconds. */
static inline ulong
devenq_clock(void)
{
   ulong time;
   __asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
   return time;
}

static inline float
devenq_divide(float a, float b)
{
   return __nvvm_div_approx_ftz_f(a, b);
}

static inline uint3
devenq_hw_local_id(void)
{
   return __devenq_target_group()->local_id;
}

static inline uint3
devenq_hw_group_id(void)
{
   return __devenq_target_group()->group_id;
}

static inline const struct devenq_dispatch_sizes *
devenq_hw_sizes(void)
{
   return &__devenq_target_group()->sizes;
}

static inline const struct devenq_dispatch_offset *
devenq_hw_offset(void)
{
   return &__devenq_target_group()->offset;
}
