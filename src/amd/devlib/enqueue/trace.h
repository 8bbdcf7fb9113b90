/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Appending to a tree's trace, for kernels and the scheduler alike. */

#pragma once

#include "board.h"

/* Returns the record's id, or 0 if there is no trace or it is full. */
static inline uint
devenq_trace(global struct devenq_tree *tree, struct devenq_trace_record record)
{
   if (!devenq_setup(tree)->trace_capacity)
      return 0;

   global struct devenq_report *report = devenq_setup(tree)->report;
   const uint position = devenq_take_number(&report->num_records, true);
   if (position >= devenq_setup(tree)->trace_capacity)
      return 0;

   ((global struct devenq_trace_record *)(report + 1))[position] = record;
   return report->first_id + position;
}

static inline void
devenq_trace_round(global struct devenq_tree *tree, ulong start_ticks, uint num_dispatches,
                   uint num_commands)
{
   const struct devenq_trace_record record = {
      .kind = DEVENQ_TRACE_ROUND,
      .ticks = start_ticks,
      .round = {devenq_clock() - start_ticks, num_dispatches, num_commands},
   };
   devenq_trace(tree, record);
}

/* A round may both start and enqueue a store's worth of commands. So once the trace is a quarter
 * full, the tree yields, and the host empties it.
 */
static inline bool
devenq_trace_is_filling(global struct devenq_tree *tree)
{
   const uint capacity = devenq_setup(tree)->trace_capacity;

   return capacity && devenq_load(&devenq_setup(tree)->report->num_records) >= capacity / 4;
}
