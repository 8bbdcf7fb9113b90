/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each ndrange function, with partial groups and offsets. Every work-item of a
 * child checks its work-item functions against the range and marks its place.
 */

//! also unoptimised

//! queue default 16384
//! launch parent 9 9
//! expect 0 x300 : 1
//! expect 1000 x300 : 1
//! expect 2000 x300 : 1
//! expect 3000 x300 : 1
//! expect 4000 x300 : 1
//! expect 5000 x300 : 1
//! expect 6000 x300 : 1
//! expect 7000 x300 : 1
//! expect 8000 x300 : 1
//! expect 9000 : 2700

struct range {
   size_t offset[3], size[3], group[3];
};

constant struct range ranges[] = {
   {{5000000000}, {300, 1, 1}, {256, 1, 1}},
   {{7, 11}, {25, 12, 1}, {8, 5, 1}},
   {{1, 2, 3}, {10, 6, 5}, {4, 6, 3}},
};

bool
agrees(struct range r, uint form, uint dim)
{
   const size_t group = form ? r.group[dim] : get_enqueued_local_size(dim);
   const size_t offset = form == 2 ? r.offset[dim] : 0, start = get_group_id(dim) * group;

   return get_global_size(dim) == r.size[dim] && get_global_offset(dim) == offset &&
          get_enqueued_local_size(dim) == group &&
          get_num_groups(dim) == (r.size[dim] + group - 1) / group &&
          get_local_size(dim) == min(group, r.size[dim] - start) &&
          get_local_id(dim) < get_local_size(dim) &&
          get_global_id(dim) == offset + start + get_local_id(dim);
}

kernel void
parent(global int *out)
{
   const uint id = get_global_id(0), dims = id / 3 + 1, form = id % 3;
   const struct range r = ranges[dims - 1];

   /* The translator to SPIR-V takes the dimensions from the type of an array. */
   const size_t offset[] = {r.offset[0], r.offset[1], r.offset[2]};
   const size_t size[] = {r.size[0], r.size[1], r.size[2]};
   const size_t group[] = {r.group[0], r.group[1], r.group[2]};
   const size_t offset2[] = {offset[0], offset[1]}, size2[] = {size[0], size[1]};
   const size_t group2[] = {group[0], group[1]};
   const ndrange_t all[] = {
      ndrange_1D(size[0]), ndrange_1D(size[0], group[0]), ndrange_1D(offset[0], size[0], group[0]),
      ndrange_2D(size2),   ndrange_2D(size2, group2),     ndrange_2D(offset2, size2, group2),
      ndrange_3D(size),    ndrange_3D(size, group),       ndrange_3D(offset, size, group),
   };

   ENQUEUE(all[id], ^{
      atomic_inc(&out[9000]);
      if (get_work_dim() == dims && agrees(r, form, 0) && agrees(r, form, 1) && agrees(r, form, 2))
         atomic_inc(&out[1000 * id + get_global_linear_id()]);
   });
}
