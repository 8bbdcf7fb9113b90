/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A relay: the last wave of a small dispatch to end plans and launches the next round itself. A
 * step of an iterative solver then takes one dispatch and one wait for idle, where the scheduler's
 * own kernel would make that two of each.
 *
 * It launches only simple rounds. If the next is not one, the command processor goes on to the
 * scheduler.
 *
 * The command processor may not yet have read the end of the slot that launched this dispatch. The
 * relay writes the next slot, and readies the one after that, so it takes turns at three.
 */

#include "simple.h"

/* Every wave calls this once, with all its lanes. If some were postponed, none is the last. */
static DEVENQ_INLINE bool
is_last_wave(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch)
{
   const uint num_waves = dispatch->launch.num_groups *
                          (DEVENQ_SHAPE_LANES(dispatch->launch.shape) / devenq_wave_size());
   global uint *num_ended = &dispatch->hidden.tree->claims.num_ended;
   uint before = 0;

   /* Without this fence and the next, the last wave could miss the others' marks and claims. */
   own_wave_barrier();
   devenq_fence(__ATOMIC_RELEASE, memory_scope_device);
   if (devenq_lane() == 0)
      before = devenq_lone_add(num_ended, 1);
   if (devenq_read_lane(before, 0) + 1 != num_waves)
      return false;

   devenq_fence(__ATOMIC_ACQUIRE, memory_scope_device);
   return true;
}

/* The own kernel of a block that can enqueue ends with this. */
void
__devenq_relay(DEVENQ_ARGUMENTS struct devenq_dispatch *dispatch)
{
   if (__builtin_expect(dispatch->launch.flags & DEVENQ_RELAYS, false) && is_last_wave(dispatch))
      launch_simple_round(dispatch->hidden.tree, next_relay_slot(dispatch->slot));
}
