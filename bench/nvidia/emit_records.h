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

static uint
block_wave_size(global struct devenq_tree *tree)
{
   return devenq_wave_size();
}

static void
emit_dispatch(global struct devenq_tree *tree, uint index, uint kernel_index, uint shape,
              uint local_B, uint num_groups)
{
   /* The resident kernel has no local memory to give to children, only to the task kernel. */
   if (local_B && kernel_index != DEVENQ_TASK_KERNEL)
      __builtin_trap();

   records_of(tree)->list[index] = (struct devenq_record){kernel_index, shape, num_groups};
}

static void
emit_end(global struct devenq_tree *tree, uint num_dispatches, enum devenq_state state)
{
   records_of(tree)->count = num_dispatches;
   records_of(tree)->again = state == DEVENQ_STATE_RUNNING;
}
