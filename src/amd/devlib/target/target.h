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
 * void  devenq_gather(void)                    the lanes that are here become the active ones
 * void  devenq_rejoin(void)                    orders memory among the active lanes
 * void  devenq_group_barrier(void)             execution only: it orders no memory
 * void  devenq_wave_barrier(void)              likewise, for the wave's lanes
 * void  devenq_partial_barrier(uint lanes)     orders memory too; all later waves have ended
 * void  devenq_fence(order, scope)             the order is a constant
 * bool  devenq_is_local(const void *)          where a generic pointer points
 * bool  devenq_is_private(const void *)
 * ulong devenq_clock(void)                     ticks at a constant rate
 * uint3 devenq_hw_local_id(void)
 * uint3 devenq_hw_group_id(void)
 * DEVENQ_CONSTANT struct devenq_dispatch_sizes *devenq_hw_sizes(void)
 * DEVENQ_CONSTANT struct devenq_dispatch_offset *devenq_hw_offset(void)
 *
 * Not every GPU knows which lanes are active. So ballots and shuffles come after a
 * gather, a wave barrier or a partial barrier, and all of its lanes make each one.
 *
 * DEVENQ_CONSTANT qualifies memory that holds still during a dispatch.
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

/* The scheduler has no libclc, and most programs can do without loading it. */
#define devenq_min(a, b) __builtin_elementwise_min(a, b)
#define devenq_max(a, b) __builtin_elementwise_max(a, b)
