/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Everything that the library and the scheduler need from the GPU. A target
 * defines these as static inline functions; no other file names a target.
 *
 * uint  devenq_wave_size(void)
 * uint  devenq_lane(void)                      this lane's index in its wave
 * ulong devenq_ballot(bool)                    the active lanes that pass true
 * uint  devenq_lanes_below(ulong mask)         how many of them precede this lane
 * uint  devenq_read_lane(uint v, uint lane)    lane is active, and uniform
 * uint  devenq_shuffle(uint v, uint lane)      lane is active, and may vary
 * uint  devenq_uniform(uint v)                 v, which all active lanes are known to share
 * uint  devenq_hidden_zero(void)               to add to the address of an atomic that few lanes
 * make void  devenq_gather(void)                    the lanes that are here become the active ones
 * void  devenq_rejoin(void)                    orders memory among the active lanes
 * void  devenq_group_barrier(void)             execution only: it orders no memory
 * void  devenq_wave_barrier(void)              likewise, for the wave's lanes
 * void  devenq_partial_barrier(uint lanes)     orders memory too; is for one wave, or all that are
 * left void  devenq_order_lanes(void)               orders local memory among a whole wave's lanes
 * void  devenq_forget_memory(void)             the compiler must take any memory to have changed
 * local void *devenq_dynamic_local_memory(void)  what the dispatch gave a kernel that declares none
 * void  devenq_fence(order, scope)             the order is a constant
 * bool  devenq_is_local(const void *)          where a generic pointer points
 * bool  devenq_is_private(const void *)
 * uint  devenq_load_in_group(global const uint *)  relaxed, and may be served by the nearest cache
 * ulong devenq_clock(void)                     ticks at a constant rate
 * float devenq_divide(float, float)            quick, and good to a few units in the last place
 * uint3 devenq_hw_local_id(void)
 * uint3 devenq_hw_group_id(void)
 * DEVENQ_ARGUMENTS struct devenq_dispatch_sizes *devenq_hw_sizes(void)
 * DEVENQ_ARGUMENTS struct devenq_dispatch_offset *devenq_hw_offset(void)
 *
 * Not every GPU knows which lanes are active. So ballots and shuffles come after a
 * gather, a wave barrier or a partial barrier, and all of its lanes make each one.
 *
 * DEVENQ_HAS_TIMEOUT says that the GPU is reset if a job takes too long. Such a target has:
 *
 * uint  devenq_group_agree(uint)               one work-item's value, for all the group
 * void  devenq_end_wave(void)                  all the wave's lanes end here
 *
 * DEVENQ_IN_PLACE_LANES is the size of the group that runs rounds in place.
 * DEVENQ_EMIT_HEADER names the header with the functions of scheduler/emit_pm4.h.
 * DEVENQ_ARGUMENTS is the address space of a kernel's own arguments.
 * DEVENQ_PRIVATE_IS_GENERIC says that the two kinds of pointer are one type.
 */

#pragma once

#include "abi/arguments.h"
#include "abi/limits.h"

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

/* A build for another GPU, such as the one in bench/nvidia, names a header of its own. */
#ifdef DEVENQ_TARGET_HEADER
#include DEVENQ_TARGET_HEADER
#else
#include "amdgcn.h"
#endif

#define DEVENQ_INLINE inline __attribute__((always_inline))

/* The scheduler has no libclc, and most programs can do without loading it. */
#define devenq_min(a, b) __builtin_elementwise_min(a, b)
#define devenq_max(a, b) __builtin_elementwise_max(a, b)
