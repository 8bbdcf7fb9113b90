/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes a round's dispatch records, which is the scheduler's target layer for
 * the resident kernel.
 */

#pragma once

#include "records.h"
#include "scheduler/scheduler.h"

static global struct devenq_records *
records_of(global struct devenq_tree *tree)
{
   return (global struct devenq_records *)(tree + 1);
}

static void
emit_dispatch(global struct devenq_tree *tree, uint index, uint bucket, uint local_B,
              uint num_groups)
{
   /* The resident kernel has no local memory to give to children. */
   if (local_B)
      __builtin_trap();

   records_of(tree)->list[index] = (struct devenq_record){bucket, num_groups};
}

static void
emit_end(global struct devenq_tree *tree, uint num_dispatches, bool again)
{
   records_of(tree)->count = num_dispatches;
   records_of(tree)->again = again;
}
