/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of kernels/forest.cl and kernels/both_ends.cl. */

#include <inttypes.h>
#include <stdio.h>

#include "kernels/forest.h"
#include "workloads.h"

/* As in both_ends.cl. */
#define BATCH 3

struct outcome {
   struct forest f;
   uint32_t *visits, *times;
   uint64_t num_launches;
};

/* Checks a node that had to wait until `earliest`, and clears the visits of its
 * subtree. Returns the time that follows that subtree.
 */
static uint32_t
check_node(struct outcome *o, unsigned node, uint32_t earliest)
{
   const unsigned items = forest_items(o->f, node);
   const bool in_order = forest_order(o->f, node) < FOREST_NUM_ORDERS;

   if (o->visits[node] != items * (items + 1) / 2)
      fail("seed %u: the work-items of node %u did not each run once", o->f.seed, node);
   if (o->times[node] < earliest)
      fail("seed %u: node %u ran too early", o->f.seed, node);
   o->visits[node] = 0;
   o->num_launches++;

   uint32_t end = o->times[node] + 1;
   for (unsigned which = 0; which < FOREST_FAN_OUT; which++) {
      const unsigned child = forest_child(o->f, node, which);
      const uint32_t after = child ? check_node(o, child, in_order ? end : o->times[node] + 1) : 0;

      end = after > end ? after : end;
   }
   return end;
}

void
run_forest(unsigned num_nodes, unsigned num_seeds)
{
   if (num_nodes < 64 || num_nodes > FOREST_NODES || !num_seeds)
      fail("a forest needs from 64 to %u nodes, and a number of seeds", FOREST_NODES);

   const size_t array_B = num_nodes * sizeof(uint32_t);
   struct outcome o = {.visits = allocate(1, array_B), .times = allocate(1, array_B)};

   device_open("forest", num_nodes);
   device_memory visits = device_buffer(array_B), times = device_buffer(array_B);
   device_memory tokens = device_buffer(array_B), clock = device_buffer(sizeof(uint32_t));

   for (unsigned seed = 1; seed <= num_seeds; seed++) {
      o.f = (struct forest){seed, 1 + (num_nodes / 64 >> seed % 12), num_nodes};

      device_fill(visits, 0, array_B);
      device_fill(tokens, 0xff, array_B);
      device_fill(clock, 0, sizeof(uint32_t));
      device_launch("plant", RANGE(o.f.num_roots, 1),
                    ARGUMENTS(ARG(o.f), ARG(visits), ARG(times), ARG(tokens), ARG(clock)));
      device_read(visits, o.visits, array_B);
      device_read(times, o.times, array_B);

      for (unsigned root = 0; root < o.f.num_roots; root++)
         check_node(&o, root, 0);
      for (unsigned node = 0; node < num_nodes; node++) {
         if (o.visits[node])
            fail("seed %u: node %u ran, and nothing enqueued it", seed, node);
      }
   }

   printf("{\"label\": \"checked\", \"launches\": %" PRIu64 "}\n", o.num_launches);
   free(o.visits);
   free(o.times);
}

static void
use_both_ends(unsigned num_packets, unsigned num_pairs, unsigned num_ways)
{
   if (!num_pairs || num_pairs > 1024)
      fail("both ends need from 1 to 1024 pairs of work-groups");

   /* A multiple of 32, so that the bitmap has whole words. */
   const uint32_t stride = num_pairs * WIDTH * BATCH;
   const uint32_t total = (num_packets + stride - 1) / stride * stride;

   /* The pipe is often full and often empty, and its capacity is no power of two. */
   device_open("both_ends", 1);
   device_memory pipe = device_pipe(2 * sizeof(uint32_t), 2 * stride + 1);
   device_memory seen = device_buffer(total / 8), counts = device_buffer(2 * sizeof(uint32_t));
   uint32_t results[2];

   device_fill(seen, 0, total / 8);
   device_fill(counts, 0, sizeof(results));
   device_begin();
   device_launch(
      "both_ends", RANGE(2 * num_pairs * WIDTH, WIDTH),
      ARGUMENTS(ARG(pipe), ARG(pipe), ARG(total), ARG(num_ways), ARG(seen), ARG(counts)));
   device_end("all");

   device_read(counts, results, sizeof(results));
   if (results[0] != total || results[1])
      fail("%u of %u packets were read, and %u were torn or copies", results[0], total, results[1]);
   expect_all(seen, total / 32, -1);
   printf("{\"label\": \"checked\", \"packets\": %u}\n", total);
}

void
run_both_ends(unsigned num_packets, unsigned num_pairs)
{
   use_both_ends(num_packets, num_pairs, 1);
}

void
run_both_ends_mixed(unsigned num_packets, unsigned num_pairs)
{
   use_both_ends(num_packets, num_pairs, 3);
}
