/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#define DEVENQ_ARGUMENTS          constant
#define DEVENQ_PRIVATE_IS_GENERIC 0
#define DEVENQ_HAS_TIMEOUT        1
#define DEVENQ_IN_PLACE_LANES     256
#define DEVENQ_EMIT_HEADER        "scheduler/emit_pm4.h"

/* The library is built once for all generations, so the lowering supplies the
 * wave size. The scheduler is built for each chip.
 */
#ifdef DEVENQ_SCHEDULER
#define __devenq_wave_size() __builtin_amdgcn_wavefrontsize()
#else
__attribute__((const)) uint __devenq_wave_size(void);
#endif

/* Clang's built-in is refused unless the wave size is known to be 64. */
ulong __devenq_amdgcn_ballot(bool) __asm("llvm.amdgcn.ballot.i64");

static inline uint
devenq_wave_size(void)
{
   return __devenq_wave_size();
}

static inline uint
devenq_lanes_below(ulong mask)
{
   uint low = __builtin_amdgcn_mbcnt_lo((uint)mask, 0);
   return devenq_wave_size() == 32 ? low : __builtin_amdgcn_mbcnt_hi(mask >> 32, low);
}

static inline uint
devenq_lane(void)
{
   return devenq_lanes_below(~0ul);
}

static inline ulong
devenq_ballot(bool condition)
{
   return __devenq_amdgcn_ballot(condition);
}

static inline uint
devenq_read_lane(uint value, uint lane)
{
   return __builtin_amdgcn_readlane(value, lane);
}

static inline uint
devenq_uniform(uint value)
{
   return __builtin_amdgcn_readfirstlane(value);
}

/* The back end combines a wave's atomics on an address that it knows to be uniform. That
 * only costs time where one lane is left already, and an index that it cannot see stops it.
 */
static inline uint
devenq_hidden_zero(void)
{
   uint zero = 0;
   __asm("" : "+v"(zero));
   return zero;
}

static inline uint
devenq_shuffle(uint value, uint lane)
{
   return __builtin_amdgcn_ds_bpermute(lane * 4, value);
}

/* A wave runs in lockstep, so these two have nothing to do. */
static inline void
devenq_gather(void)
{
}

static inline void
devenq_rejoin(void)
{
}

static inline void
devenq_group_barrier(void)
{
   __builtin_amdgcn_s_barrier();
}

static inline void
devenq_wave_barrier(void)
{
   __builtin_amdgcn_wave_barrier();
}

/* Where the optimiser cannot answer these two, the lowering does. */
static inline bool
devenq_is_local(const void *pointer)
{
   return __builtin_amdgcn_is_shared(pointer);
}

static inline bool
devenq_is_private(const void *pointer)
{
   return __builtin_amdgcn_is_private(pointer);
}

/* A barrier does not wait for waves that have ended. */
static inline void
devenq_partial_barrier(uint lanes)
{
   __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
   if (lanes > devenq_wave_size())
      __builtin_amdgcn_s_barrier();
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#define devenq_fence(order, scope)                                                                 \
   do {                                                                                            \
      if ((scope) == memory_scope_sub_group)                                                       \
         __builtin_amdgcn_fence(order, "wavefront");                                               \
      else if ((scope) == memory_scope_work_group)                                                 \
         __builtin_amdgcn_fence(order, "workgroup");                                               \
      else if ((scope) == memory_scope_device)                                                     \
         __builtin_amdgcn_fence(order, "agent");                                                   \
      else if ((scope) != memory_scope_work_item)                                                  \
         __builtin_amdgcn_fence(order, "");                                                        \
   } while (0)

/* To prove that a load can be scalar, the back end walks back to all that may have written its
 * memory. Where two paths join, it takes the last effect on each for a write without asking what
 * that touches, unless it is a barrier (isClobberedInFunction). This barrier is no instruction.
 */
static inline void
devenq_amdgcn_hide_effect(void)
{
   __builtin_amdgcn_wave_barrier();
}

static inline ulong
devenq_clock(void)
{
   const ulong ticks = __builtin_readsteadycounter();

   devenq_amdgcn_hide_effect();
   return ticks;
}

static inline uint
devenq_load_in_group(global const uint *word)
{
   return __opencl_atomic_load((global atomic_uint *)word, memory_order_relaxed,
                               memory_scope_work_group);
}

static inline float
devenq_divide(float a, float b)
{
   return a * __builtin_amdgcn_rcpf(b);
}

static inline uint3
devenq_hw_local_id(void)
{
   return (uint3)(__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y(),
                  __builtin_amdgcn_workitem_id_z());
}

static inline uint3
devenq_hw_group_id(void)
{
   return (uint3)(__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y(),
                  __builtin_amdgcn_workgroup_id_z());
}

static inline constant struct devenq_dispatch_sizes *
devenq_hw_sizes(void)
{
   return __builtin_amdgcn_dispatch_ptr();
}

static inline constant struct devenq_dispatch_offset *
devenq_hw_offset(void)
{
   return __builtin_amdgcn_implicitarg_ptr();
}

/* Fences for local memory alone leave the vector caches as they are. */
static inline void
devenq_amdgcn_local_barrier(void)
{
   __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
   __builtin_amdgcn_s_barrier();
   __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

/* A wave's accesses to local memory happen in order. */
static inline void
devenq_order_lanes(void)
{
   __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
   __builtin_amdgcn_wave_barrier();
}

/* The back end uses the scalar cache, which no fence invalidates, for a load if it can
 * prove that the kernel has not written there. It must not think so of an earlier child.
 */
static inline void
devenq_forget_memory(void)
{
   __asm volatile("" ::: "memory");
}

static inline local void *
devenq_dynamic_local_memory(void)
{
   size_t address = 0; /* a literal 0 would be the null pointer, which is another address */
   return (local void *)address;
}

static inline _Noreturn void
devenq_end_wave(void)
{
   __builtin_amdgcn_endpgm();
}

/* This borrows the first word of local memory, so it must come before the kernel uses any.
 *
 * Every wave writes its value, and the last one wins. That is shorter than choosing a lane, and it
 * works when some waves have already ended, for which a barrier does not wait.
 */
static inline uint
devenq_group_agree(uint value)
{
   local uint *word = devenq_dynamic_local_memory();

   *word = value;
   devenq_amdgcn_local_barrier();
   value = __builtin_amdgcn_readfirstlane(*word);
   devenq_amdgcn_local_barrier();
   return value;
}
