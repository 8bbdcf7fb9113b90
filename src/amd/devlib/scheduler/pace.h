/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How many groups a round may have. The kernel driver resets the GPU if a job takes
 * two seconds, and a round cannot be interrupted.
 *
 * Nothing is known of a bucket at first, so its first round has one group of it: a
 * probe. After that, the window grows to as many groups as the measured rate allows.
 * That is a guess, since later groups may take far longer than earlier ones, so the
 * groups also check a cutoff themselves (enqueue/postpone.cl).
 */

#pragma once

#include "in_place.h"

#define ROUND_MS     16
#define CUTOFF_MS    32
#define MAX_ROUND_MS 1400

/* A round of less than this share of its time has left the GPU all but idle, so the
 * rate that it shows is multiplied.
 */
#define IDLE_SHARE  512
#define IDLE_FACTOR 32

/* One work-item does this, before anything else in a round. */
static void
measure_round(struct round *r)
{
   global struct devenq_pace *pace = &r->tree->pace;
   if (!pace->num_groups || pace->was_cut)
      return;

   const float ticks = (uint)devenq_min(r->now_ticks - pace->launch_ticks, (ulong)INT_MAX) + 1;
   uint window = pace->window, round_ticks = pace->round_ticks;

   if (pace->was_probe) {
      /* Long groups get twice the time of one, or they would never run side by side. */
      const float ticks_per_ms = r->tree->clock_kHz;
      round_ticks =
         devenq_min(devenq_max(2 * ticks, ROUND_MS * ticks_per_ms), MAX_ROUND_MS * ticks_per_ms);
      pace->round_ticks = round_ticks;
      window = 1;

      if (ticks < quick_ticks(r->tree))
         pace->quick_tasks |= pace->probed_tasks;
   }

   /* Only a probe or a cutoff shrinks the window: fewer groups need not take less time. */
   const float share = devenq_divide(round_ticks, ticks);
   const float fitting =
      (pace->was_probe ? 1 : pace->num_groups) * share * (share > IDLE_SHARE ? IDLE_FACTOR : 1);

   pace->window = devenq_max(window, (uint)devenq_min(fitting + 0.5f, (float)DEVENQ_ROUND_GROUPS));
   pace->num_groups = 0;
}

/* Returns true only the first time that it is asked about a bucket. The tasks in the shared
 * bucket have been timed already, but the window may not have been set yet.
 */
static bool
needs_probe(global struct devenq_pace *pace, uint bucket)
{
   const uint bit = 1u << bucket % 32;
   if (pace->seen[bucket / 32] & bit || (bucket == DEVENQ_SHARED_BUCKET && pace->window))
      return false;

   pace->seen[bucket / 32] |= bit;
   return true;
}
