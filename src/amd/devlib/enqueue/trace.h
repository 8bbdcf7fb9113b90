/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Appending to a tree's trace, for kernels and the scheduler alike. */

#pragma once

#include "abi/tree.h"
#include "builtins/wave.h"

/* Returns the record's id, or 0 if there is no trace or it is full. */
static inline uint
devenq_trace(global struct devenq_tree *tree, struct devenq_trace_record record)
{
   if (!tree || !tree->trace_capacity)
      return 0;

   const uint position = devenq_take_number(&tree->report->num_records, true);
   if (position >= tree->trace_capacity)
      return 0;

   ((global struct devenq_trace_record *)(tree->report + 1))[position] = record;
   return tree->report->first_id + position;
}
