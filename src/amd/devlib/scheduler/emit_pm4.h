/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes a round's command buffers, which is the scheduler's target layer for AMD's command
 * processor. vqueue's si_vqueue_pm4.c draws the whole stream.
 */

#pragma once

#include "scheduler.h"

static inline ulong
launch_address(global struct devenq_tree *tree, uint slot)
{
   constant struct devenq_pm4 *pm4 = &devenq_setup(tree)->pm4;

   return ((ulong)pm4->to_launch.address_hi << 32 | pm4->to_launch.address_lo) +
          slot * pm4->launch_B;
}

static inline constant struct devenq_pm4_launch *
template_of(global struct devenq_tree *tree, uint kernel_index)
{
   return (constant struct devenq_pm4_launch *)(ulong)devenq_setup(tree)->pm4.templates +
          kernel_index;
}

/* The program's, which need not be the scheduler's own. */
static inline uint
block_wave_size(global struct devenq_tree *tree)
{
   return template_of(tree, 0)->initiator & DEVENQ_PM4_WAVE32 ? 32 : 64;
}

/* Makes a slot launch a kernel, and go on to the next slot. */
static DEVENQ_INLINE void
emit_launch(global struct devenq_tree *tree, uint slot, struct devenq_launch launch)
{
   const uint granules =
      (launch.local_B + DEVENQ_PM4_LOCAL_GRANULE_B - 1) / DEVENQ_PM4_LOCAL_GRANULE_B;
   const ulong args = (ulong)&devenq_setup(tree)->dispatches[slot];
   const ulong next = launch_address(tree, slot + 1);
   struct devenq_pm4_launch packets = *template_of(tree, launch.kernel_index);

   packets.rsrc2 |= granules << DEVENQ_PM4_LOCAL_SHIFT;
   packets.limits = devenq_setup(tree)->pm4.limits[launch.shape];
   packets.lanes = DEVENQ_SHAPE_LANES(launch.shape);
   packets.args_lo = args;
   packets.args_hi = args >> 32;
   packets.groups[0] = launch.num_groups;
   packets.chain.address_lo = next;
   packets.chain.address_hi = next >> 32;
   *(global struct devenq_pm4_launch *)launch_address(tree, slot) = packets;
}

/* Makes a slot launch nothing. */
static DEVENQ_INLINE void
emit_nothing(global struct devenq_tree *tree, uint slot)
{
   ((global struct devenq_pm4_launch *)launch_address(tree, slot))->set_program[0] =
      devenq_setup(tree)->pm4.skip_launch;
}

/* Makes a slot the last of its round. */
static DEVENQ_INLINE void
emit_end(global struct devenq_tree *tree, uint slot, enum devenq_exit exit)
{
   ((global struct devenq_pm4_launch *)launch_address(tree, slot))->chain =
      devenq_setup(tree)->pm4.exits[exit];
}
