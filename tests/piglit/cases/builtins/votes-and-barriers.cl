/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A vote hears one dissenter in the last, partial sub-group. A barrier makes
 * what was written before it visible, also to a work-item that has the old value cached.
 */

//! also unoptimised

//! launch votes 150 150
//! expect 0 x150 : 255
//! clear
//! launch pass_around 200 200 7
//! expect 0 : 7..199 0..6
//! expect 200 x200 : 1

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void
votes(global int *out)
{
   const int last = get_local_id(0) == 149 ? -8 : 0;
   const int last_lane = get_sub_group_local_id() == get_sub_group_size() - 1 ? 256 : 0;

   out[get_local_id(0)] = !!work_group_any(last) | !work_group_any(0) << 1 |
                          !work_group_all(!last) << 2 | !!work_group_all(2) << 3 |
                          !!sub_group_any(last_lane) << 4 | !sub_group_any(0) << 5 |
                          !sub_group_all(!last_lane) << 6 | !!sub_group_all(2) << 7;
}

kernel void
pass_around(global int *out, int rounds)
{
   local int shared[200];
   const int id = get_local_id(0), next = (id + 1) % 200;
   int value = id;

   for (int i = 0; i < rounds; i++) {
      if (i % 2) {
         shared[id] = value;
         barrier(CLK_LOCAL_MEM_FENCE);
         value = shared[next];
      } else {
         out[400 + id] = value;
         work_group_barrier(CLK_GLOBAL_MEM_FENCE, memory_scope_device);
         value = out[400 + next];
      }
      work_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
   }
   out[id] = value;

   const int mirror = id + get_sub_group_size() - 1 - 2 * get_sub_group_local_id();
   shared[id] = -id;
   sub_group_barrier(CLK_LOCAL_MEM_FENCE);
   out[200 + id] = shared[mirror] == -mirror;
}
