/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns some units of a batch into a dispatch. One work-item does all of this. */

#pragma once

#include "marks.h"

#include DEVENQ_EMIT_HEADER

/* A dispatch with no more waves than this can relay, at the cost of one atomic for each wave. */
#define MAX_RELAY_WAVES 256

/* How many units a hardware group of this bucket runs. */
static inline uint
units_per_group(global struct devenq_tree *tree, uint bucket)
{
   return is_packed(bucket) ? block_wave_size(tree) : 1;
}

/* Tells a slot's kernel that it is to run the batch's next units, and returns the launch for that.
 */
static DEVENQ_INLINE struct devenq_launch
assign_units(global struct devenq_tree *tree, uint slot, struct devenq_batch batch, uint num_units)
{
   global struct devenq_dispatch *dispatch = &devenq_setup(tree)->dispatches[slot];
   struct devenq_children children = children_of(tree, batch.span);
   enum devenq_lookup lookup = DEVENQ_LOOKUP_SEARCH;

   if (!batch.span.is_sorted && batch.span.count == batch.span.num_units) {
      lookup = DEVENQ_LOOKUP_EACH;
      children.first_B += (uint)batch.num_launched * children.stride_B;
   } else if (!batch.span.is_sorted && batch.span.count == 1) {
      lookup = DEVENQ_LOOKUP_ONLY;
      children.stride_B = 0;
   }

   dispatch->hidden = devenq_setup(tree)->hidden;
   dispatch->wraps = devenq_setup(tree)->store.wraps;
   dispatch->children = children;
   dispatch->num_skipped = batch.num_launched;
   dispatch->num_units = num_units;
   dispatch->lookup = lookup;

   if (!is_packed(batch.bucket)) {
      return (struct devenq_launch){.kernel_index = DEVENQ_KERNEL_OF(batch.bucket),
                                    .shape = DEVENQ_SHAPE_OF(batch.bucket),
                                    .local_B = batch.local_B,
                                    .num_groups = num_units};
   }

   const uint wave_size = block_wave_size(tree);
   return (struct devenq_launch){
      .kernel_index = DEVENQ_TASK_KERNEL,
      .shape = wave_size > DEVENQ_SHAPE_LANES(0),
      .num_groups = (num_units + wave_size - 1) >> __builtin_ctz(wave_size),
   };
}

/* Writes the rest of a slot's arguments, and its packets. */
static DEVENQ_INLINE void
write_launch(global struct devenq_tree *tree, uint slot, struct devenq_launch launch,
             ulong start_ticks)
{
   global struct devenq_dispatch *dispatch = &devenq_setup(tree)->dispatches[slot];
   const uint cutoff_ticks = DEVENQ_CUTOFF_MS * devenq_setup(tree)->clock_kHz;

   /* The waves of a group agree on whether it is late through a word of local memory. */
   if (DEVENQ_HAS_TIMEOUT && launch.num_groups > 1 &&
       DEVENQ_SHAPE_LANES(launch.shape) > block_wave_size(tree)) {
      launch.flags |= DEVENQ_MUST_AGREE;
      launch.local_B = devenq_max(launch.local_B, (uint)sizeof(uint));
   }

   dispatch->start_ticks = start_ticks;
   dispatch->plain_ticks =
      launch.flags & (DEVENQ_MUST_AGREE | DEVENQ_IS_RELAUNCH) ? 0 : cutoff_ticks;
   dispatch->cutoff_ticks = cutoff_ticks;
   dispatch->slot = slot;
   dispatch->launch = launch;
   emit_launch(tree, slot, launch);
}

/* Only the own kernel of a block that can enqueue has the code for a relay. A trace has a record of
 * each round, which a relay does not write.
 */
static DEVENQ_INLINE bool
can_relay(global struct devenq_tree *tree, struct devenq_launch launch)
{
   return devenq_block_info(tree, launch.kernel_index)->traits & DEVENQ_BLOCK_SPAWNS &&
          launch.num_groups <= MAX_RELAY_WAVES * block_wave_size(tree) / DEVENQ_SHAPE_LANES(0) >>
             launch.shape &&
          !(devenq_setup(tree)->switches & DEVENQ_NO_RELAY) && !devenq_setup(tree)->trace_capacity;
}

static inline uint
next_relay_slot(uint slot)
{
   return slot + 1 == DEVENQ_RELAY_SLOTS ? 0 : slot + 1;
}

/* Ends a round whose dispatch relays. The next slot leads to the scheduler unless the last wave
 * puts a launch there, so the tree goes on whether that wave declines, traps or is killed.
 */
static DEVENQ_INLINE void
end_with_relay(global struct devenq_tree *tree, uint slot)
{
   emit_end(tree, slot, DEVENQ_EXIT_RELAY + next_relay_slot(slot));
   emit_nothing(tree, next_relay_slot(slot));
   emit_end(tree, next_relay_slot(slot), DEVENQ_EXIT_SCHEDULER);
}
