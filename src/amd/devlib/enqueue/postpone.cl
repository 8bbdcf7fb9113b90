/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The groups' side of the bound on a round's time. The scheduler can only guess how long groups
 * will take, so each one looks at the clock before it starts, and leaves itself to the next round
 * if this one has run too long.
 */

#include "board.h"

#if DEVENQ_HAS_TIMEOUT
static _Noreturn void
postpone(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch, uint number)
{
   global struct devenq_tree *tree = dispatch->hidden.tree;

   if (devenq_hw_local_id().x == 0) {
      const uint place = devenq_lone_add(&tree->claims.num_postponed[dispatch->slot], 1);

      devenq_setup(tree)->postponed[dispatch->launch.list + place] = number;
      devenq_store(&tree->claims.was_cut, true);
   }
   devenq_end_wave();
}
#endif

/* Returns the group's number within its dispatch, unless the group is not to run. */
uint
__devenq_start_group(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch)
{
   const uint id = devenq_hw_group_id().x;
   uint number = id;

#if DEVENQ_HAS_TIMEOUT
   const uint ticks = (uint)devenq_clock() - dispatch->start_ticks;

   if (__builtin_expect(ticks >= dispatch->plain_ticks, false)) {
      /* The first group always runs, so that every round gets somewhere. */
      bool is_late = id && ticks >= dispatch->cutoff_ticks;
      if (id && dispatch->launch.flags & DEVENQ_MUST_AGREE)
         is_late = devenq_group_agree(is_late);

      if (dispatch->launch.flags & DEVENQ_IS_RELAUNCH) {
         global const uint *lists = devenq_setup(dispatch->hidden.tree)->postponed;
         number = lists[(dispatch->launch.list ^ DEVENQ_ROUND_GROUPS) + id];
      }
      if (is_late)
         postpone(dispatch, number);
   }
#endif
   return number;
}
