/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Groups that are not full, and children, still copy every element. */

//! also unoptimised
//! no-spirv O2

//! queue default 16384
//! launch fill 600 0
//! launch copy 5x3 4x2
//! expect 1000 : 0..399
//! expect 2000 : 0 0 2 0 4 0
//! expect 2198 : 198 0 0
//! clear
//! launch fill 600 0
//! launch parent 1 1
//! expect 1000 : 0..399

kernel void
fill(global int *out)
{
   out[get_global_id(0)] = get_global_id(0);
}

static void
copy_share(global int *out, local int4 *shared)
{
   const int group = get_group_id(1) * 2 + get_group_id(0);

   /* A vector of 3 is copied as one of 4. */
   prefetch((global int3 *)out, 25);
   event_t event =
      async_work_group_copy((local int3 *)shared, (global int3 *)out + 25 * group, 25, 0);
   wait_group_events(1, &event);
   event = async_work_group_copy(out + 1000 + 100 * group, (local int *)shared, 100, 0);
   wait_group_events(1, &event);

   event = async_work_group_strided_copy((local int *)shared, out + 50 * group, 25, 2, 0);
   wait_group_events(1, &event);
   event = async_work_group_strided_copy(out + 2000 + 50 * group, (local int *)shared, 25, 2, 0);
   wait_group_events(1, &event);
}

kernel void
copy(global int *out)
{
   local int4 shared[25];
   copy_share(out, shared);
}

kernel void
parent(global int *out)
{
   const size_t range[] = {13, 11}, group[] = {10, 10};
   ENQUEUE(ndrange_2D(range, group), ^(local void *shared) { copy_share(out, shared); }, 400u);
}
