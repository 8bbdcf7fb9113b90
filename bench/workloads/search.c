/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of kernels/search.cl. */

#include <string.h>

#include "workloads.h"

#define MAX_DEGREE       4096
#define MAX_HEAVY_GROUPS 1024
#define TAIL_REACH       512
#define MAX_SIDE         16384

#define GRAPH_ARGS(s)                                                                              \
   ARG((s)->first_edge), ARG((s)->edges), ARG((s)->levels), ARG((s)->found), ARG((s)->counts)

struct graph
random_graph(unsigned num_vertices, uint64_t random)
{
   if (!num_vertices)
      fail("a graph needs a vertex");

   struct graph g = {num_vertices, allocate(num_vertices + 1, sizeof(uint32_t)), NULL};

   for (unsigned i = 0; i < num_vertices; i++)
      g.first_edge[i + 1] =
         g.first_edge[i] + 1 + MAX_DEGREE / (1 + next_random(&random) % MAX_DEGREE);

   g.edges = allocate(g.first_edge[num_vertices], sizeof(uint32_t));
   for (unsigned i = 0; i < g.first_edge[num_vertices]; i++)
      g.edges[i] = next_random(&random) % num_vertices;
   return g;
}

/* The last quarter of a random graph's vertices become a tail. Its edges lead only to vertices
 * nearby, and so do those of the vertices just before it, so a search crosses it in small levels.
 */
static struct graph
tailed_graph(unsigned num_vertices, uint64_t random)
{
   if (num_vertices < 8 * TAIL_REACH)
      fail("a graph with a tail needs %d vertices", 8 * TAIL_REACH);

   const struct graph g = random_graph(num_vertices, random);
   const unsigned tail = num_vertices - num_vertices / 4;

   for (unsigned i = 0; i < num_vertices; i++) {
      for (unsigned edge = g.first_edge[i]; edge < g.first_edge[i + 1]; edge++) {
         const unsigned nearby = i - TAIL_REACH + g.edges[edge] % (2 * TAIL_REACH);

         if (i + TAIL_REACH < tail)
            g.edges[edge] %= tail;
         else
            g.edges[edge] = nearby < num_vertices ? nearby : i;
      }
   }
   return g;
}

struct graph
grid_graph(unsigned side)
{
   if (side < 2 || side > MAX_SIDE)
      fail("a grid's side is from 2 to %d", MAX_SIDE);

   const unsigned num_vertices = side * side;
   struct graph g = {num_vertices, allocate(num_vertices + 1, sizeof(uint32_t)),
                     allocate(4 * num_vertices, sizeof(uint32_t))};

   for (unsigned i = 0, end = 0; i < num_vertices; g.first_edge[++i] = end) {
      if (i >= side)
         g.edges[end++] = i - side;
      if (i % side)
         g.edges[end++] = i - 1;
      if ((i + 1) % side)
         g.edges[end++] = i + 1;
      if (i + side < num_vertices)
         g.edges[end++] = i + side;
   }
   return g;
}

static int *
search_on_cpu(const struct graph *g)
{
   int *levels = allocate(g->num_vertices, sizeof(int));
   uint32_t *found = allocate(g->num_vertices, sizeof(uint32_t));

   memset(levels + 1, 0xff, (g->num_vertices - 1) * sizeof(int));
   for (unsigned i = 0, end = 1; i < end; i++) {
      for (unsigned edge = g->first_edge[found[i]]; edge < g->first_edge[found[i] + 1]; edge++) {
         if (levels[g->edges[edge]] < 0) {
            levels[g->edges[edge]] = levels[found[i]] + 1;
            found[end++] = g->edges[edge];
         }
      }
   }
   free(found);
   return levels;
}

/* Two launches and one read for each level. */
static void
search_from_host(const struct search *s)
{
   uint32_t begin = 0, counts[2] = {1, 0};

   for (int level = 1; begin < counts[0]; level++) {
      const uint32_t end = counts[0], count = end - begin;

      device_launch("expand_light", RANGE((count + WIDTH - 1) / WIDTH * WIDTH, WIDTH),
                    ARGUMENTS(GRAPH_ARGS(s), ARG(s->heavy), ARG(begin), ARG(end), ARG(level)));
      device_launch("expand_heavy",
                    RANGE((count < MAX_HEAVY_GROUPS ? count : MAX_HEAVY_GROUPS) * 256, 256),
                    ARGUMENTS(GRAPH_ARGS(s), ARG(s->heavy), ARG(counts[1]), ARG(level)));
      device_read(s->counts, counts, sizeof(counts));
      begin = end;
   }
}

static void
search_by_children(const struct search *s)
{
   device_launch("search", RANGE(1, 1), ARGUMENTS(GRAPH_ARGS(s)));
}

void
measure_search(struct graph g, void (*search)(const struct search *))
{
   const unsigned num_vertices = g.num_vertices;
   const size_t array_B = num_vertices * sizeof(int);
   const size_t edges_B = g.first_edge[num_vertices] * sizeof(uint32_t);
   int *expected = search_on_cpu(&g), *levels = allocate(1, array_B);

   device_open("search", num_vertices / 16 + 16);
   const struct search s = {
      .first_edge = device_buffer(array_B + sizeof(int)),
      .edges = device_buffer(edges_B),
      .levels = device_buffer(array_B),
      .found = device_buffer(array_B),
      .counts = device_buffer(2 * sizeof(int)),
      .heavy = device_buffer(array_B),
   };
   device_write(s.first_edge, g.first_edge, array_B + sizeof(int));
   device_write(s.edges, g.edges, edges_B);

   for (unsigned run = 0; run < 2 * device_runs; run++) {
      const bool from_host = run % 2;

      /* Vertex 0 has been found, on level 0. */
      device_fill(s.levels, 0xff, array_B);
      device_fill(s.levels, 0, sizeof(int));
      device_fill(s.found, 0, array_B);
      device_write(s.counts, (const int[]){1, 0}, 2 * sizeof(int));

      device_begin();
      if (from_host)
         search_from_host(&s);
      else
         search(&s);
      device_end(from_host ? "host" : "device");

      device_read(s.levels, levels, array_B);
      if (memcmp(levels, expected, array_B) != 0)
         fail("the levels differ from the CPU's");
   }

   free(levels);
   free(expected);
   free(g.edges);
   free(g.first_edge);
}

void
run_search(unsigned num_vertices, unsigned seed)
{
   measure_search(random_graph(num_vertices, seed), search_by_children);
}

void
run_grid_search(unsigned side, unsigned unused)
{
   measure_search(grid_graph(side), search_by_children);
}

void
run_tail_search(unsigned num_vertices, unsigned seed)
{
   measure_search(tailed_graph(num_vertices, seed), search_by_children);
}
