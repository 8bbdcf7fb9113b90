/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* atomic_add for a task, whose lanes probably have the same address. See share_atomics.c. */

#include "hidden.h"
#include "wave.h"

/* `step` is the same in all lanes. The first lane acts for those that have its address. */
int
__devenq_shared_add(global int *word, int step)
{
   devenq_gather();

   const uint first = devenq_first_lane(devenq_ballot(true));
   const bool shares = devenq_is_as_in_lane((ulong)word, first);
   const ulong lanes = devenq_ballot(shares);
   int old = 0;

   devenq_rejoin();
   if (!shares || devenq_lane() == first)
      old = atomic_add(devenq_hide(global, word),
                       shares ? (uint)step * __builtin_popcountl(lanes) : step);
   devenq_rejoin();

   const uint shared = devenq_read_lane(old, first) + (uint)step * devenq_lanes_below(lanes);
   return shares ? shared : old;
}
