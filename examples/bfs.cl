/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A breadth-first search that the host launches once. Each level enqueues the
 * next, and a vertex with many edges enqueues a kernel with a work-item for each.
 */

#define UNREACHED   (-1)
#define MANY_EDGES  32
#define SEARCH_FLAG CLK_ENQUEUE_FLAGS_WAIT_KERNEL

struct totals {
   int reached;
   int children;
};

struct search {
   global const int *first_edge; /* of each vertex, and then the number of edges */
   global const int *targets;
   global int *distances;
   global int *order; /* the vertices, as they are reached */
   global struct totals *totals;
};

void
reach(struct search s, int vertex, int distance)
{
   if (atomic_cmpxchg(&s.distances[vertex], UNREACHED, distance) == UNREACHED)
      s.order[atomic_inc(&s.totals->reached)] = vertex;
}

bool
launched(struct search s, int status)
{
   if (status == CLK_SUCCESS)
      atomic_inc(&s.totals->children);
   return status == CLK_SUCCESS;
}

void
follow_edges(struct search s, int vertex, int distance)
{
   const int first = s.first_edge[vertex], count = s.first_edge[vertex + 1] - first;
   void (^one_each)(void) = ^{ reach(s, s.targets[first + get_global_id(0)], distance); };

   if (count >= MANY_EDGES &&
       launched(s, enqueue_kernel(get_default_queue(), SEARCH_FLAG, ndrange_1D(count), one_each)))
      return;

   /* There are few, or the queue is full. */
   for (int i = 0; i < count; i++)
      reach(s, s.targets[first + i], distance);
}

/* One work-item starts a level: the vertices from order[begin] on. */
void
start_level(struct search s, int begin, int distance)
{
   const queue_t queue = get_default_queue();
   const int end = s.totals->reached;
   void (^level)(void) = ^{ follow_edges(s, s.order[begin + get_global_id(0)], distance + 1); };
   void (^next)(void) = ^{ start_level(s, end, distance + 1); };
   clk_event_t done;

   if (begin < end && launched(s, enqueue_kernel(queue, SEARCH_FLAG, ndrange_1D(end - begin), 0,
                                                 NULL, &done, level))) {
      launched(s, enqueue_kernel(queue, SEARCH_FLAG, ndrange_1D(1), 1, &done, NULL, next));
      release_event(done);
   }
}

kernel void
search(global const int *first_edge, global const int *targets, global int *distances,
       global int *order, global struct totals *totals, int source)
{
   const struct search s = {first_edge, targets, distances, order, totals};

   reach(s, source, 0);
   start_level(s, 0, 0);
}
