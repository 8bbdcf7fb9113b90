/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Breadth-first search. A work-item follows the edges of a light vertex itself,
 * and leaves a heavy one to others: to a child of just the right size, or, when
 * the host drives, to a second kernel.
 */

#define WIDTH 64
#define HEAVY 32

struct graph {
   global const uint *first_edge, *edges;
   global int *levels; /* of each vertex, or -1 */
   global uint *found; /* the vertices, in the order that they were reached */
   global uint *counts;
};

enum {
   NUM_FOUND,
   NUM_HEAVY
};

#define GRAPH_PARAMS                                                                               \
   global const uint *first_edge, global const uint *edges, global int *levels,                    \
      global uint *found, global uint *counts
#define GRAPH ((struct graph){first_edge, edges, levels, found, counts})

void
follow(struct graph g, uint edge, int level)
{
   const uint vertex = g.edges[edge];

   if (g.levels[vertex] < 0 && atomic_cmpxchg(&g.levels[vertex], -1, level) < 0)
      g.found[atomic_inc(&g.counts[NUM_FOUND])] = vertex;
}

/* Returns false for a heavy vertex. */
bool
follow_if_light(struct graph g, uint vertex, int level)
{
   const uint first = g.first_edge[vertex], end = g.first_edge[vertex + 1];
   if (end - first > HEAVY)
      return false;

   for (uint edge = first; edge < end; edge++)
      follow(g, edge, level);
   return true;
}

void
expand(struct graph g, uint vertex, int level)
{
   if (!follow_if_light(g, vertex, level)) {
      const uint first = g.first_edge[vertex];

      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT,
                     ndrange_1D(g.first_edge[vertex + 1] - first, WIDTH),
                     ^{ follow(g, first + get_global_id(0), level); });
   }
}

/* Expands the vertices that have been found since `begin`, and then does so again. */
void
next_level(struct graph g, uint begin, int level)
{
   const uint end = g.counts[NUM_FOUND];
   clk_event_t expanded;

   if (begin == end)
      return;

   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(end - begin, WIDTH), 0,
                  NULL, &expanded, ^{ expand(g, g.found[begin + get_global_id(0)], level); });
   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &expanded, NULL,
                  ^{ next_level(g, end, level + 1); });
   release_event(expanded);
}

kernel void
search(GRAPH_PARAMS)
{
   next_level(GRAPH, 0, 1);
}

kernel void
expand_light(GRAPH_PARAMS, global uint *heavy, uint begin, uint end, int level)
{
   const uint i = begin + get_global_id(0);

   if (i < end && !follow_if_light(GRAPH, found[i], level))
      heavy[atomic_inc(&counts[NUM_HEAVY])] = found[i];
}

/* The host does not know how many there are, so the groups take turns. */
kernel void
expand_heavy(GRAPH_PARAMS, global const uint *heavy, uint begin, int level)
{
   for (uint i = begin + get_group_id(0); i < counts[NUM_HEAVY]; i += get_num_groups(0)) {
      const uint end = first_edge[heavy[i] + 1];

      for (uint edge = first_edge[heavy[i]] + get_local_id(0); edge < end;
           edge += get_local_size(0))
         follow(GRAPH, edge, level);
   }
}
