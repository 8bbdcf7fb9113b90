/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The search and the demo on CUDA Dynamic Parallelism, with the same children as in
 * kernels/search.cl and examples/mandelbrot.cl. An array stands in for the demo's pipe.
 */

#include <climits>

#include "check.h"
#include "peers.h"

namespace {

constexpr unsigned HEAVY = 32;

struct device_graph {
   const unsigned *first_edge, *edges;
   int *levels;
   unsigned *found, *num_found;
};

__device__ void
follow(const device_graph &g, unsigned edge, int level)
{
   const unsigned vertex = g.edges[edge];

   if (g.levels[vertex] < 0 && atomicCAS(&g.levels[vertex], -1, level) < 0)
      g.found[atomicAdd(g.num_found, 1)] = vertex;
}

__global__ void
follow_all(device_graph g, unsigned first, unsigned end, int level)
{
   const unsigned edge = first + blockIdx.x * WIDTH + threadIdx.x;

   if (edge < end)
      follow(g, edge, level);
}

__device__ unsigned
blocks_for(unsigned num_threads)
{
   return (num_threads + WIDTH - 1) / WIDTH;
}

__global__ void
expand(device_graph g, unsigned begin, unsigned num_found, int level)
{
   const unsigned i = begin + blockIdx.x * WIDTH + threadIdx.x;
   if (i >= num_found)
      return;

   const unsigned first = g.first_edge[g.found[i]], end = g.first_edge[g.found[i] + 1];
   if (end - first > HEAVY) {
      follow_all<<<blocks_for(end - first), WIDTH, 0, cudaStreamFireAndForget>>>(g, first, end,
                                                                                 level);
   } else {
      for (unsigned edge = first; edge < end; edge++)
         follow(g, edge, level);
   }
}

/* A tail launch waits for all of its parent's descendants. */
__global__ void
next_level(device_graph g, unsigned begin, int level)
{
   const unsigned end = *g.num_found;

   if (begin < end) {
      expand<<<blocks_for(end - begin), WIDTH, 0, cudaStreamFireAndForget>>>(g, begin, end, level);
      next_level<<<1, 1, 0, cudaStreamTailLaunch>>>(g, end, level + 1);
   }
}

void
search_by_cdp(const search *s)
{
   const device_graph g = {(unsigned *)s->first_edge, (unsigned *)s->edges, (int *)s->levels,
                           (unsigned *)s->found, (unsigned *)s->counts};

   next_level<<<1, 1>>>(g, 0, 1);
   CHECK(cudaGetLastError());
}

constexpr int MIXED = -1, FRACTION_BITS = 28;

struct tile {
   int x, y, size, dwell;
};

struct tile_list {
   int num_written, num_read;
   tile tiles[];
};
tile_list *finished_tiles;

__device__ int
dwell_at(const view &v, int x, int y)
{
   const int c_re = v.left + x * v.step, c_im = v.top - y * v.step;
   int re = c_re, im = c_im, dwell = 0;

   for (; dwell < v.max_dwell; dwell++) {
      const long re2 = (long)re * re, im2 = (long)im * im;
      if (re2 + im2 > 4L << 2 * FRACTION_BITS)
         break;

      im = ((long)re * im >> (FRACTION_BITS - 1)) + c_im;
      re = ((re2 - im2) >> FRACTION_BITS) + c_re;
   }
   return dwell;
}

__device__ int
border_dwell(const view &v, const tile &t)
{
   static_assert(WIDTH == 2 * 32, "a block is two warps");
   __shared__ int2 bounds[2];
   int least = INT_MAX, most = 0;

   for (int i = threadIdx.x; i < 4 * t.size; i += WIDTH) {
      const int along = i / 4, across = i & 1 ? t.size - 1 : 0;
      const int dwell = dwell_at(v, t.x + (i & 2 ? along : across), t.y + (i & 2 ? across : along));

      least = min(least, dwell);
      most = max(most, dwell);
   }

   bounds[threadIdx.x / 32] = {__reduce_min_sync(~0u, least), __reduce_max_sync(~0u, most)};
   __syncthreads();
   least = min(bounds[0].x, bounds[1].x);
   return least == max(bounds[0].y, bounds[1].y) ? least : MIXED;
}

__global__ void
examine(view v, int x, int y, int size, tile_list *finished)
{
   tile t = {x + (int)blockIdx.x * size, y + (int)blockIdx.y * size, size, MIXED};

   t.dwell = border_dwell(v, t);
   if (threadIdx.x != 0)
      return;

   if (t.dwell == MIXED && size > v.min_tile)
      examine<<<dim3(2, 2), WIDTH, 0, cudaStreamFireAndForget>>>(v, t.x, t.y, size / 2, finished);
   else
      finished->tiles[atomicAdd(&finished->num_written, 1)] = t;
}

__global__ void
paint(view v, tile_list *finished, pixel *image)
{
   __shared__ int next;

   for (;;) {
      if (threadIdx.x == 0)
         next = atomicAdd(&finished->num_read, 1);
      __syncthreads();
      const int number = next;
      __syncthreads();

      if (number >= finished->num_written)
         return;

      const tile t = finished->tiles[number];
      for (int i = threadIdx.x; i < t.size * t.size; i += WIDTH) {
         const int x = t.x + i % t.size, y = t.y + i / t.size;
         const int dwell = t.dwell == MIXED ? dwell_at(v, x, y) : t.dwell;

         image[y * v.width + x] = {(uint16_t)dwell, (uint16_t)t.size};
      }
   }
}

void
draw_by_cdp(const demo *d)
{
   const dim3 first_tiles(d->view.width / FIRST_TILE, d->height / FIRST_TILE);

   CHECK(cudaMemsetAsync(finished_tiles, 0, sizeof(tile_list)));
   examine<<<first_tiles, WIDTH>>>(d->view, 0, 0, FIRST_TILE, finished_tiles);
   paint<<<2 * d->view.width, WIDTH>>>(d->view, finished_tiles, (pixel *)d->image);
   CHECK(cudaGetLastError());
}

} // namespace

void
run_cdp_search(unsigned num_vertices, unsigned seed)
{
   allow_pending_launches(num_vertices / 16);
   measure_search(random_graph(num_vertices, seed), search_by_cdp);
}

void
run_cdp_grid_search(unsigned side, unsigned)
{
   allow_pending_launches(4 * side);
   measure_search(grid_graph(side), search_by_cdp);
}

void
run_cdp_demo(unsigned width, unsigned max_dwell)
{
   const size_t max_tiles = (size_t)(width / MIN_TILE) * (width / MIN_TILE);

   allow_pending_launches(max_tiles / 4);
   finished_tiles = (tile_list *)device_buffer(sizeof(tile_list) + max_tiles * sizeof(tile));
   measure_demo(width, max_dwell, draw_by_cdp);
}
