/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes a round's records, which is the scheduler's target layer on NVIDIA's GPUs. */

#pragma once

#include "records.h"
#include "scheduler/scheduler.h"

static inline global struct devenq_record *
records_of(global struct devenq_tree *tree)
{
   constant struct devenq_pm4_chain *slots = &devenq_setup(tree)->pm4.to_launch;

   return (global struct devenq_record *)((ulong)slots->address_hi << 32 | slots->address_lo);
}

static inline uint
block_wave_size(global struct devenq_tree *tree)
{
   return devenq_wave_size();
}

static inline void
emit_launch(global struct devenq_tree *tree, uint slot, struct devenq_launch launch)
{
   /* There is no local memory to give to children, only to the task kernel. */
   if (launch.local_B && launch.kernel_index != DEVENQ_TASK_KERNEL)
      __builtin_trap();

   records_of(tree)[slot] = (struct devenq_record){launch.kernel_index, launch.shape,
                                                   launch.num_groups, DEVENQ_NEXT_RECORD};
}

static inline void
emit_nothing(global struct devenq_tree *tree, uint slot)
{
   records_of(tree)[slot].num_groups = 0;
}

static inline void
emit_end(global struct devenq_tree *tree, uint slot, enum devenq_exit exit)
{
   records_of(tree)[slot].exit = exit;
}
