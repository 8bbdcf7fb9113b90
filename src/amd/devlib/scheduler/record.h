/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scheduler's records in a trace. */

#pragma once

#include "enqueue/trace.h"
#include "scheduler.h"

static uint
count_commands(global struct devenq_tree *tree)
{
   uint count = 0;

#pragma nounroll
   for (uint i = 0; i < tree->num_queues; i++)
      count += tree->queues[i].wraps.num_used - tree->queues[i].wraps.num_free;
   return count;
}

/* Returns whether the trace has room for another round. */
static bool
trace_round(struct round *r, uint num_dispatches)
{
   const struct devenq_trace_record record = {
      .kind = DEVENQ_TRACE_ROUND,
      .ticks = r->now_ticks,
      .round = {devenq_clock() - r->now_ticks, num_dispatches, count_commands(r->tree)},
   };
   const uint id = devenq_trace(r->tree, record);

   return id && id - r->tree->report->first_id < r->tree->trace_capacity / 4;
}
