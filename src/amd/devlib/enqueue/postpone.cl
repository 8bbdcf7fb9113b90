/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The groups' side of the bound on a round's time. The scheduler can only guess how
 * long groups will take, so each one looks at the clock before it starts, and leaves
 * itself to the next round if this one has run too long.
 */

#include "abi/tree.h"
#include "builtins/hidden.h"
#include "builtins/wave.h"

/* In a group's number: it is not to run. */
#define POSTPONED (1u << 31)

/* Returns the group's number within its dispatch, which is negative if it is not to run. */
int
__devenq_start_group(DEVENQ_CONSTANT struct devenq_dispatch *dispatch)
{
   const uint id = devenq_hw_group_id().x;

#if DEVENQ_HAS_TIMEOUT
   const uint ticks = (uint)devenq_clock() - dispatch->start_ticks;

   if (__builtin_expect(ticks >= dispatch->plain_ticks, false)) {
      /* The first group always runs, so that every round gets somewhere. */
      bool is_late = id && ticks >= dispatch->cutoff_ticks;
      if (id && DEVENQ_SHAPE_LANES(DEVENQ_SHAPE_OF(dispatch->bucket)) > devenq_wave_size())
         is_late = devenq_group_agree(is_late);

      uint number = id;
      if (dispatch->is_relaunch) {
         DEVENQ_CONSTANT uint *lists =
            (DEVENQ_CONSTANT uint *)(ulong)dispatch->hidden.tree->postponed;
         number = lists[(dispatch->list ^ DEVENQ_ROUND_GROUPS) + id];
      }
      return is_late ? number | POSTPONED : number;
   }
#endif
   return id;
}

/* This comes after the block's code, as a store before it would keep the back end
 * from using scalar loads there.
 */
void
__devenq_end_group(DEVENQ_CONSTANT struct devenq_dispatch *dispatch, int number)
{
   if (__builtin_expect(number < 0, false) && devenq_hw_local_id().x == 0) {
      global struct devenq_tree *tree = dispatch->hidden.tree;
      global struct devenq_dispatch *own = (global struct devenq_dispatch *)(ulong)dispatch;

      tree->postponed[dispatch->list + devenq_fetch_add(&own->num_postponed, 1)] =
         number & ~POSTPONED;
      devenq_store(&tree->pace.was_cut, true);
   }
}

static bool
is_first_group(void)
{
   const uint3 id = __devenq_item()->group_id;
   return DEVENQ_HAS_TIMEOUT && !(id.x | id.y | id.z);
}

/* The root is in the same job as the first rounds, so its time counts too. */
ulong
__devenq_start_root(void)
{
   return is_first_group() ? devenq_clock() : 0;
}

void
__devenq_end_root(ulong start_ticks)
{
   if (is_first_group() && __devenq_tree())
      __devenq_tree()->root_ticks = start_ticks;
}
