/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The memory of the kernels that stand in for a command processor. This header is both C++ and
 * OpenCL C.
 */

#pragma once

#include "records.h"

#define RESIDENT_LANES 1024

/* The graph has a node for each block's kernel, and one more for the group that runs in place. */
#define GRAPH_MAX_NODES 8
#define GRAPH_LANES     64

/* This lies just before the tree's data, and is copied with the first contents of that. */
struct resident {
   struct devenq_record records[DEVENQ_ROUND_DISPATCHES];
   struct devenq_report report;

   /* Whichever thread block runs the scheduler adds to these. */
   uint64_t num_rounds, scheduler_cycles;

   /* The host writes the handles of the graph's loop and of its nodes. */
   uint64_t condition;
   uint64_t nodes[GRAPH_MAX_NODES];

   /* The blocks that each node was last told to launch, or DEVENQ_NONE at first. */
   uint32_t node_sizes[GRAPH_MAX_NODES];

   /* A struct start, which the scheduler's thread block writes and the others wait for. */
   uint64_t start __attribute__((aligned(128)));

   /* How many of a round's workers have ended. */
   uint32_t num_ended __attribute__((aligned(128)));

   struct devenq_tree tree[] __attribute__((aligned(256)));
};
