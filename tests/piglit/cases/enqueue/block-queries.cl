/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the kernel queries say of a block is what its children then find. */

//! mistakes refused-enqueue
//! also unoptimised

//! queue default 16384
//! launch parent 5 5
//! expect 0 x5 : 1 1 1 1 1 1

#pragma OPENCL EXTENSION cl_khr_subgroups : enable

kernel void
parent(global int *out)
{
   global int *row = out + 6 * get_global_id(0), *said = out + 100 + 3 * get_global_id(0);
   void (^with_local)(local void *) = ^(local void *p) { row[0] = 0; };
   void (^child)(void) = ^{
      if (get_global_id(0) == 0) {
         row[0] = (int)get_num_sub_groups() == said[0];
         row[1] = (int)get_max_sub_group_size() == said[1];
         row[2] = said[2] % said[1] == 0 || said[1] == (int)get_local_size(0);
      }
   };

   const uint most = get_kernel_work_group_size(child);
   const uint sizes[] = {1, 20, 64, 100, most}, size = sizes[get_global_id(0)];
   const ndrange_t range = ndrange_1D(2 * size, size);

   said[0] = get_kernel_sub_group_count_for_ndrange(range, child);
   said[1] = get_kernel_max_sub_group_size_for_ndrange(range, child);
   said[2] = get_kernel_preferred_work_group_size_multiple(child);

   row[3] = ENQUEUE(range, child) == CLK_SUCCESS;
   row[4] = ENQUEUE(ndrange_1D(most + 1, most + 1), child) != CLK_SUCCESS;
   row[5] = get_kernel_work_group_size(with_local) >= 64 &&
            get_kernel_preferred_work_group_size_multiple(with_local) >= 32;
}
