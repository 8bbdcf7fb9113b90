/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The workloads. Each checks its result, and prints its cost for each run. */

#pragma once

#include <stdlib.h>

#include "device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The work-items of a child's group. */
#define WIDTH 64

/* `size` counts children, nodes, links, steps or markers. The queue holds `commands`,
 * or `size` if that is 0.
 */
void run_plain(unsigned size, unsigned unused);
void run_fan_out(unsigned size, unsigned commands);
void run_uneven(unsigned size, unsigned commands);
void run_tree(unsigned size, unsigned commands);
void run_chain(unsigned size, unsigned commands);
void run_solver(unsigned size, unsigned commands);
void run_host_chain(unsigned size, unsigned unused);
void run_event_chain(unsigned size, unsigned commands);
void run_nested_chain(unsigned size, unsigned commands);
void run_markers(unsigned size, unsigned unused);

/* Recursions of tasks. The option is how many commands the queue holds, unless it is 0. */
void run_deep_nesting(unsigned num_links, unsigned commands);
void run_fibonacci(unsigned n, unsigned commands);
void run_leaves(unsigned depth, unsigned commands);

/* The tasks have from 1 to `max_items` work-items in turn, or one each if that is 0. */
void run_tasks(unsigned num_tasks, unsigned max_items);

void run_search(unsigned num_vertices, unsigned seed);
void run_grid_search(unsigned side, unsigned unused);
void run_tail_search(unsigned num_vertices, unsigned seed);

struct graph {
   unsigned num_vertices;
   uint32_t *first_edge, *edges;
};

/* Edges lead anywhere. About one vertex in d has a degree over d + 1. */
struct graph random_graph(unsigned num_vertices, uint64_t random);

/* Vertex 0 is a corner of the square, so there are 2 * side - 1 levels. */
struct graph grid_graph(unsigned side);

/* The buffers of kernels/search.cl. */
struct search {
   device_memory first_edge, edges, levels, found, counts, heavy;
};

/* Sets a search that the device drives beside the host's, and frees the graph. */
void measure_search(struct graph g, void (*search)(const struct search *));

void run_demo(unsigned width, unsigned max_dwell);

/* The sides of the demo's largest and smallest tiles. */
#define FIRST_TILE 128
#define MIN_TILE   8

/* These two are as in examples/mandelbrot.cl. */
struct view {
   int32_t left, top, step, width, max_dwell, min_tile;
};

struct pixel {
   uint16_t dwell, tile_size;
};

struct demo {
   struct view view;
   size_t height, image_B;
   device_memory tiles, image, num_split, split;
};

/* Sets a subdivision that the device drives beside the host's. */
void measure_demo(unsigned width, unsigned max_dwell, void (*draw)(const struct demo *));

void run_pipes(unsigned num_packets, unsigned packet_B);

/* One way to reserve, of those in kernels/pipes.cl. The program is open. */
void measure_pipe(const char *way, device_memory pipe, unsigned num_packets, unsigned packet_B);

void run_forest(unsigned num_nodes, unsigned num_seeds);

/* With single packets, or with reservations of several sizes too. */
void run_both_ends(unsigned num_packets, unsigned num_pairs);
void run_both_ends_mixed(unsigned num_packets, unsigned num_pairs);

static inline uint32_t
next_random(uint64_t *state)
{
   *state = *state * 6364136223846793005u + 1442695040888963407u;
   return *state >> 32;
}

#ifdef __cplusplus
}
#endif
