/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Random launch trees with events. Each node counts its work-items and notes when it ran. */

#include "forest.h"

struct state {
   struct forest f;
   global uint *visits, *times, *tokens, *clock;
};

void visit(struct state s, uint node, uint id);

ndrange_t
range_of(struct forest f, uint node)
{
   const uint items = forest_items(f, node), local_size = forest_random(f, node, 4, 300);
   return local_size && local_size <= 256 ? ndrange_1D(items, local_size) : ndrange_1D(items);
}

void
spawn_in_order(struct state s, uint node, uint order)
{
   const queue_t queue = get_default_queue();
   clk_event_t waits[2];
   uint num_waits = 0;

   for (uint which = 0; which < FOREST_FAN_OUT; which++) {
      const uint child = forest_child(s.f, node, which);
      if (!child)
         continue;

      const clk_event_t gate = order == FOREST_BY_USER_EVENT ? create_user_event() : CLK_NULL_EVENT;
      clk_event_t done;

      if (order == FOREST_BY_USER_EVENT)
         retain_event(gate);
      enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range_of(s.f, child), num_waits,
                     num_waits ? waits : NULL, &done, ^{
                        visit(s, child, get_global_id(0));
                        if (order == FOREST_BY_USER_EVENT && get_global_id(0) == 0) {
                           set_user_event_status(gate, CL_COMPLETE);
                           release_event(gate);
                        }
                     });
      s.tokens[child] = child ^ s.f.seed;

      while (num_waits)
         release_event(waits[--num_waits]);
      if (order == FOREST_BY_USER_EVENT)
         waits[num_waits++] = gate;
      waits[num_waits++] = done;

      if (order == FOREST_BY_MARKER) {
         enqueue_marker(queue, 1, &done, &waits[0]);
         release_event(done);
      }
   }

   while (num_waits)
      release_event(waits[--num_waits]);
}

/* The token is a plain store that follows the enqueue, and the child must see it. */
void
spawn(struct state s, uint child)
{
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, range_of(s.f, child),
                  ^{ visit(s, child, get_global_id(0)); });
   s.tokens[child] = child ^ s.f.seed;
}

void
visit(struct state s, uint node, uint id)
{
   if (s.tokens[node] == (node ^ s.f.seed))
      atomic_add(&s.visits[node], 1 + id);
   if (id == 0)
      s.times[node] = atomic_inc(s.clock);

   const uint order = forest_order(s.f, node), items = forest_items(s.f, node);
   if (order < FOREST_NUM_ORDERS) {
      if (id == items - 1)
         spawn_in_order(s, node, order);
      return;
   }

   for (uint which = id; which < FOREST_FAN_OUT; which += items) {
      if (forest_child(s.f, node, which))
         spawn(s, forest_child(s.f, node, which));
   }
}

kernel void
plant(struct forest f, global uint *visits, global uint *times, global uint *tokens,
      global uint *clock)
{
   spawn((struct state){f, visits, times, tokens, clock}, get_global_id(0));
}
