/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The workloads. Each checks its result, and prints its cost for each run. */

#pragma once

#include <stdlib.h>

#include "device.h"

/* The work-items of a child's group. */
#define WIDTH 64

/* `size` counts children, nodes, links or markers. The queue holds `commands`,
 * or `size` if that is 0.
 */
void run_plain(unsigned size, unsigned unused);
void run_fan_out(unsigned size, unsigned commands);
void run_uneven(unsigned size, unsigned commands);
void run_tree(unsigned size, unsigned commands);
void run_chain(unsigned size, unsigned commands);
void run_host_chain(unsigned size, unsigned unused);
void run_event_chain(unsigned size, unsigned commands);
void run_nested_chain(unsigned size, unsigned commands);
void run_markers(unsigned size, unsigned unused);

void run_search(unsigned num_vertices, unsigned seed);
void run_demo(unsigned width, unsigned max_dwell);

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
