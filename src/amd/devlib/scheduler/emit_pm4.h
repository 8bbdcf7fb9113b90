/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes a round's command buffers, which is the scheduler's target layer for
 * AMD's command processor. vqueue's si_vqueue_pm4.c draws the whole stream.
 */

#pragma once

#include "scheduler.h"

static ulong
launch_address(global struct devenq_tree *tree, uint index)
{
   return ((ulong)tree->pm4.to_launch.address_hi << 32 | tree->pm4.to_launch.address_lo) +
          index * tree->pm4.launch_B;
}

static global struct devenq_pm4_launch *
launch_buffer(global struct devenq_tree *tree, uint index)
{
   return (global struct devenq_pm4_launch *)launch_address(tree, index);
}

/* The program's, which need not be the scheduler's own. */
static uint
block_wave_size(global struct devenq_tree *tree)
{
   return tree->pm4.templates[0].initiator & DEVENQ_PM4_WAVE32 ? 32 : 64;
}

/* Launches tree->dispatches[index], and goes on to the next command buffer. */
static void
emit_dispatch(global struct devenq_tree *tree, uint index, uint kernel_index, uint shape,
              uint local_B, uint num_groups)
{
   global const struct devenq_pm4_launch *block = &tree->pm4.templates[kernel_index];
   global struct devenq_pm4_launch *launch = launch_buffer(tree, index);
   const uint limits = tree->pm4.limits[shape];
   const uint granules = (local_B + DEVENQ_PM4_LOCAL_GRANULE_B - 1) / DEVENQ_PM4_LOCAL_GRANULE_B;
   const uint rsrc2 = block->rsrc2 | granules << DEVENQ_PM4_LOCAL_SHIFT;
   const ulong args = (ulong)&tree->dispatches[index], next = launch_address(tree, index + 1);

   *launch = *block;
   launch->rsrc2 = rsrc2;
   launch->limits = limits;
   launch->lanes = DEVENQ_SHAPE_LANES(shape);
   launch->args_lo = args;
   launch->args_hi = args >> 32;
   launch->groups[0] = num_groups;
   launch->chain.address_lo = next;
   launch->chain.address_hi = next >> 32;
}

/* Follows the round's dispatches with another round, a yield or what comes after the tree. */
static void
emit_end(global struct devenq_tree *tree, uint num_dispatches, enum devenq_state state)
{
   global struct devenq_pm4_launch *last = launch_buffer(tree, devenq_max(num_dispatches, 1u) - 1);

   if (!num_dispatches)
      last->set_program[0] = tree->pm4.skip_launch;

   last->chain = *(state == DEVENQ_STATE_RUNNING   ? &tree->pm4.to_loop
                   : state == DEVENQ_STATE_YIELDED ? &tree->pm4.to_exit
                                                   : &tree->pm4.to_done);
}
