/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Groups of more than 256 work-items, from the host and from the device. */

//! mistakes refused-enqueue
//! also unoptimised

//! queue default 16384
//! launch sums 2048 1024
//! expect 0 : 523776 1572352
//! launch sums 8x16x8 8x16x8
//! expect 0 : 523776
//! clear
//! launch parent 5 1
//! expect 0 : 32896 0 130816 0 131328 0 499500 0 523776 0
//! expect 10 : 0 0 0 0 0 1

void
add_up(global int *out)
{
   const int sum = work_group_reduce_add((int)get_global_linear_id());

   if (get_local_linear_id() == get_local_size(0) * get_local_size(1) * get_local_size(2) - 1)
      out[get_group_id(0)] = sum;
}

kernel void
sums(global int *out)
{
   add_up(out);
}

kernel void
parent(global int *out)
{
   const size_t sizes[] = {257, 512, 513, 1000, 1024}, id = get_global_id(0);

   out[10 + id] = ENQUEUE(ndrange_1D(sizes[id], sizes[id]), ^{ add_up(out + 2 * id); });
   out[15] = ENQUEUE(ndrange_1D(1025, 1025), ^{ out[0] = -1; }) != CLK_SUCCESS;
}
