/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a tree tells the host, in memory that the host can read. */

#pragma once

#include "trace.h"

enum devenq_outcome {
   DEVENQ_RUNNING, /* the host sets this before each job */
   DEVENQ_YIELDED,
   DEVENQ_DONE,
};

/* Some enqueues that were refused. The kernels that made them write this. */
struct devenq_refusal_count {
   uint32_t count;
   uint32_t line;  /* of the first */
   int32_t status; /* likewise, as a CLK_* code */
};

struct devenq_refusals {
   /* The kernel used the status. Only a full queue and a lack of events are counted. */
   struct devenq_refusal_count handled;

   /* The kernel threw the status away, whatever it was. The launch fails. */
   struct devenq_refusal_count ignored;
};

/* The host clears this first. The scheduler writes all that follows, unless it says otherwise. */
struct devenq_report {
   uint32_t outcome;

   /* At a yield: how many commands the store should hold from now on, or 0 if it is large enough.
    */
   uint32_t wanted_capacity;

   /* How many commands each stack has then, which the host must move to the larger store. */
   uint32_t heights[2];

   /* A negative status that ended some command. */
   int32_t error;

   /* The commands that were still waiting when nothing was left to run. */
   uint32_t num_stuck;

   uint32_t has_overflowed; /* see devenq_counters */
   struct devenq_refusals refusals;

   /* If the tree is traced, its records follow. Kernels add to their count too, even past the
    * capacity. The host empties them between jobs, and says which id the next will have.
    */
   uint32_t num_records;
   uint32_t first_id;
} __attribute__((aligned(8)));
