/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernels' side of abi/slice.h. The lowering calls these once it has optimised a kernel, so
 * they cannot use what hidden.h declares.
 */

#pragma once

#include "abi/slice.h"
#include "target/target.h"

static inline constant struct devenq_slice *
own_slice(void)
{
   return (constant struct devenq_slice *)((constant char *)devenq_hw_sizes() +
                                           DEVENQ_SLICE_OFFSET);
}

static inline uint
job_start(constant struct devenq_slice *slice)
{
   return ((constant struct devenq_job *)(ulong)slice->job)->start_ticks;
}

static inline bool
is_skipped(constant struct devenq_slice *slice)
{
   return slice->flags & DEVENQ_SLICE_MAY_BE_SKIPPED &&
          (uint)slice->launch_ticks - job_start(slice) >= slice->skip_ticks;
}

static inline void
stop_job(constant struct devenq_slice *slice, bool was_cut)
{
   slice->job->may_run = false;
   slice->stop->serial = slice->serial;
   slice->stop->was_cut = was_cut;
}
