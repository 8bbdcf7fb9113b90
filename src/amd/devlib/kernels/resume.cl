/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* In the safe mode a round runs in the job after the one that planned it. This moves the round's
 * start to the present. Otherwise the time between the two jobs would count towards its cutoff, its
 * pace and its events' times.
 */

#include "abi/tree.h"
#include "target/target.h"

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void
devenq_resume(global struct devenq_tree *tree)
{
   global struct devenq_state *state = &tree->state;
   const ulong now_ticks = devenq_clock();

   state->plan_ticks += now_ticks - state->launch_ticks;
   state->launch_ticks = now_ticks;
   for (uint slot = 0; slot < state->num_dispatches; slot++)
      tree->setup.dispatches[slot].start_ticks = now_ticks;
}
