/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The sub-group extensions need no -cl-std, and their pragmas draw no warning. */

//! options -Werror
//! launch k 128 128
//! expect 0 : 8128 128 128 128
//! clear
//! options -Werror -cl-std=CL1.1
//! launch k 128 128
//! expect 0 : 8128 128 128 128
//! options -Werror -DUNKNOWN
//! build-fails cl_khr_no_such_extension
//! no-spirv O0 O2

#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#pragma OPENCL EXTENSION cl_khr_subgroup_ballot : enable

#ifdef UNKNOWN
#pragma OPENCL EXTENSION cl_khr_no_such_extension : enable
#endif

kernel void
k(global int *out)
{
   const int id = get_global_id(0), lane = get_sub_group_local_id();
   const int sum = sub_group_reduce_add(id);

   sub_group_barrier(CLK_LOCAL_MEM_FENCE);
   if (sub_group_elect())
      atomic_add(&out[0], sum);

   atomic_add(&out[1], sub_group_shuffle_xor(id, 1) == (id ^ 1));
   atomic_add(&out[2], sub_group_ballot_exclusive_scan(sub_group_ballot(1)) == (uint)lane);
   atomic_add(&out[3], sub_group_clustered_reduce_min(id, 4) == (id & ~3));
}
