/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Small tasks, and the same work in one launch. */

#define STEPS 200

void
work(global uint *data, uint id)
{
   uint x = id + 1;

   for (uint step = 0; step < STEPS; step++)
      x = (x ^ x >> 7) * 2654435761u + step;
   data[id] += x;
}

kernel void
flat(global uint *data)
{
   work(data, get_global_id(0));
}

kernel void
single_tasks(global uint *data)
{
   const uint id = get_global_id(0);

   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),
                  ^{ work(data, id); });
}

/* Task n has 1 + n % max_items work-items. */
kernel void
small_tasks(global uint *data, uint max_items)
{
   const uint cycle = get_global_id(0) / max_items, place = get_global_id(0) % max_items;
   const uint first = (cycle * max_items * (max_items + 1) + place * (place + 1)) / 2;

   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1 + place),
                  ^{ work(data, first + get_global_id(0)); });
}
