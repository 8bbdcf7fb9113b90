/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Launch trees without events. Each work-item of a child adds 1 to an int. */

#define WIDTH 64

#define SPAWN(items, block)                                                                        \
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(items, WIDTH), block)

/* The children's work, for the host to launch. */
kernel void
plain(global int *data)
{
   data[get_global_id(0)]++;
}

kernel void
fan_out(global int *data)
{
   global int *row = data + get_global_id(0) * WIDTH;

   SPAWN(WIDTH, ^{ row[get_local_id(0)]++; });
}

/* Child n has from starts[n] to starts[n + 1]. */
kernel void
uneven(global int *data, global const uint *starts)
{
   const uint start = starts[get_global_id(0)], end = starts[get_global_id(0) + 1];

   SPAWN(end - start, ^{ data[start + get_global_id(0)]++; });
}

void
visit_node(global int *data, uint node, uint num_nodes)
{
   const uint id = get_local_id(0), child = 2 * node + 1 + id;

   data[node * WIDTH + id]++;
   if (id < 2 && child < num_nodes)
      SPAWN(WIDTH, ^{ visit_node(data, child, num_nodes); });
}

kernel void
tree(global int *data, uint num_nodes)
{
   visit_node(data, 0, num_nodes);
}

void
visit_link(global int *data, uint left)
{
   data[get_local_id(0)]++;
   if (get_local_id(0) == 0 && left > 1) {
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(WIDTH, WIDTH),
                     ^{ visit_link(data, left - 1); });
   }
}

kernel void
chain(global int *data, uint num_links)
{
   visit_link(data, num_links);
}

/* Each step has 16 groups that work together through local memory, and enqueues the next. */
void
enqueue_step(global int *data, uint left)
{
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2048, 128), ^{
      data[get_global_id(0)] = work_group_reduce_max(data[get_global_id(0)]) + 1;
      if (get_global_id(0) == 0 && left > 1)
         enqueue_step(data, left - 1);
   });
}

kernel void
solver(global int *data, uint num_steps)
{
   enqueue_step(data, num_steps);
}
