/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The check with which a kernel starts if it may take long. See abi/slice.h.
 *
 * The lowering calls one of the two __devenq_check functions, which return only if the wave is to
 * run. No store to global memory is on the way to that return, since one would keep the back end
 * from using scalar loads in the kernel's own code.
 */

#include "kernels/slice.h"

static uint
group_number(constant struct devenq_slice *slice)
{
   const uint3 id = devenq_hw_group_id();

   return (id.z * slice->num_groups[1] + id.y) * slice->num_groups[0] + id.x;
}

static DEVENQ_INLINE global uchar *
own_mark(constant struct devenq_slice *slice)
{
   constant struct devenq_dispatch_sizes *sizes = devenq_hw_sizes();
   const uint3 id = devenq_hw_local_id(), group = devenq_hw_group_id();

   /* The hardware packs a group at the edge of the range into waves by its own, smaller size. */
   const uint2 full = (uint2)(sizes->local_size[0], sizes->local_size[1]);
   const uint2 left = (uint2)(sizes->global_size[0], sizes->global_size[1]) - group.xy * full;
   const uint2 size = __builtin_elementwise_min(full, left);
   const uint lane = devenq_uniform((id.z * size.y + id.y) * size.x + id.x);

   return &slice->stop->marks[(group_number(slice) - slice->marked_group) * slice->group_waves +
                              (lane >> __builtin_ctz(slice->wave_size))];
}

/* Whether the wave has run in an earlier job. */
static DEVENQ_INLINE bool
has_run(constant struct devenq_slice *slice)
{
   return slice->flags & DEVENQ_SLICE_IS_RETRY && !devenq_uniform(*own_mark(slice));
}

static DEVENQ_INLINE uint
job_ticks(void)
{
   return (uint)devenq_clock() - job_start(own_slice());
}

static DEVENQ_INLINE bool
may_run(uint ticks)
{
   constant struct devenq_slice *slice = own_slice();

   if (__builtin_expect(ticks < slice->plain_ticks, true))
      return true;
   if (is_skipped(slice) || has_run(slice))
      return false;
   return ticks < slice->cut_ticks || group_number(slice) == slice->first_group;
}

static DEVENQ_INLINE void
leave(void)
{
   constant struct devenq_slice *slice = own_slice();

   if (is_skipped(slice)) {
      stop_job(slice, false);
   } else if (!has_run(slice)) {
      *own_mark(slice) = DEVENQ_MARK_LATE;
      stop_job(slice, true);
   }
   __builtin_amdgcn_endpgm();
}

/* For a kernel whose waves have nothing to do with each other, so that each may decide by itself.
 */
void
__devenq_check_wave(void)
{
   if (!may_run(job_ticks()))
      leave();
}

/* The waves of a group read the clock at different moments, so they all go by one of the readings.
 */
void
__devenq_check_group(void)
{
   if (!may_run(devenq_group_agree(job_ticks())))
      leave();
}
