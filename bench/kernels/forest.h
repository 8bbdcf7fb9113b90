/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The shape of a random forest of launches. This header is both C and OpenCL C. */

#pragma once

#define FOREST_NODES   (1u << 17)
#define FOREST_FAN_OUT 4

struct forest {
   unsigned seed, num_roots, num_nodes;
};

enum forest_order {
   FOREST_BY_EVENT,      /* each child waits for the event of the one before it, */
   FOREST_BY_MARKER,     /* or for a marker behind that event, */
   FOREST_BY_USER_EVENT, /* or for that event and a user event that the child before it sets */
   FOREST_NUM_ORDERS,
};

static inline unsigned
forest_random(struct forest f, unsigned node, unsigned question, unsigned range)
{
   unsigned x = (node * 8 + question) * 0x9e3779b1u + f.seed * 0x85ebca6bu;

   x = (x ^ x >> 16) * 0x7feb352du;
   x = (x ^ x >> 15) * 0x846ca68bu;
   return (x ^ x >> 16) % range;
}

/* Returns 0 if the node has no such child. */
static inline unsigned
forest_child(struct forest f, unsigned node, unsigned which)
{
   const unsigned child = f.num_roots + node * FOREST_FAN_OUT + which;
   return child < f.num_nodes && forest_random(f, child, 0, 4) ? child : 0;
}

static inline unsigned
forest_items(struct forest f, unsigned node)
{
   return 1 + forest_random(f, node, 1, forest_random(f, node, 2, 4) ? 64 : 600);
}

/* Returns a forest_order, or more if the node's children run in any order. */
static inline unsigned
forest_order(struct forest f, unsigned node)
{
   return forest_random(f, node, 3, 12 * FOREST_NUM_ORDERS);
}
