/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How many groups a round may have. The kernel driver resets the GPU if a job takes two seconds,
 * and a round cannot be interrupted.
 *
 * Nothing is known of a bucket at first, so its first round has one group of it: a probe. After
 * that, the window grows to as many groups as the measured rate allows. That is only a guess, since
 * later groups may take far longer than earlier ones, so the groups also check a cutoff themselves
 * (enqueue/postpone.cl).
 */

#pragma once

#include "policy.h"

#define DEVENQ_ROUND_MS     16
#define DEVENQ_CUTOFF_MS    32
#define DEVENQ_MAX_ROUND_MS 1400

/* A task is quick if a lane gets through one of its work-items in this time. */
#define DEVENQ_QUICK_US 40

/* A round of less than this share of its time has left the GPU all but idle, so the rate that it
 * shows is multiplied.
 */
#define DEVENQ_IDLE_SHARE  512
#define DEVENQ_IDLE_FACTOR 32

struct devenq_pace {
   uint32_t window;      /* how many groups the next round may have, or 0 before any probe */
   uint32_t round_ticks; /* how long a round is meant to take */
};

static inline uint32_t
devenq_quick_ticks(uint32_t clock_kHz)
{
   return clock_kHz / (1000 / DEVENQ_QUICK_US);
}

/* The pace after a round in which all of that many groups ran. It never shrinks the window, since
 * fewer groups need not take less time.
 */
static inline struct devenq_pace
devenq_pace_after_round(struct devenq_pace pace, uint32_t num_groups, uint32_t ticks,
                        uint32_t max_window)
{
   const float share = (float)pace.round_ticks / ((float)ticks + 1);
   const float fitting = num_groups * share * (share > DEVENQ_IDLE_SHARE ? DEVENQ_IDLE_FACTOR : 1);

   pace.window = devenq_round_within(fitting + 0.5f, pace.window, max_window);
   return pace;
}

/* The pace after a round of probes, which owes nothing to what was measured before. */
static inline struct devenq_pace
devenq_pace_after_probe(uint32_t ticks, uint32_t clock_kHz, uint32_t max_window)
{
   /* Long groups get twice the time of one, or they would never run side by side. */
   const struct devenq_pace pace = {
      1,
      devenq_round_within(2.0f * ticks, DEVENQ_ROUND_MS * clock_kHz,
                          DEVENQ_MAX_ROUND_MS * clock_kHz),
   };
   return devenq_pace_after_round(pace, 1, ticks, max_window);
}

/* The pace after a round that reached its cutoff. The groups that did start filled the GPU. */
static inline struct devenq_pace
devenq_pace_after_cutoff(struct devenq_pace pace, uint32_t num_started)
{
   pace.window = num_started;
   return pace;
}
