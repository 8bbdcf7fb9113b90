/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A round of a few tasks runs in place: one group of the task kernel runs it, then does the
 * scheduler's work itself, and goes on for as long as the rounds stay small. That saves two
 * dispatches and two waits for idle on each. tasks.cl has the loop; this says when it is used.
 */

#pragma once

#include "scheduler.h"

/* The group that runs rounds in place has 256 lanes. */
#define IN_PLACE_SHAPE 3

/* What the first lane tells the others about the round to run. */
struct next_round {
   uint first_B;
   int stride_B;
   uint num_children;
   uint num_items; /* or 0 if the group is to end */
} __attribute__((aligned(16)));

/* The local memory of that group. Only its first lane uses what comes after `next`. */
struct in_place_memory {
   struct desk desk;
   struct next_round next;

   /* A round stays without a second look if it has only trusted tasks and no more work-items than
    * this, and the last took less than quick_ticks. See reconsider().
    */
   uint trusted_tasks, max_items, quick_ticks;

   /* The classes of the round that is running. */
   uint running_tasks;

   ulong deadline_ticks;

   /* The classes that are known to be quick. */
   uint quick_tasks;

   /* The classes that have been seen, and the most that a work-item of any of them may claim. */
   uint known_tasks;
   uint claims;
};
DEVENQ_ASSERT_OFFSET(in_place_memory, desk.board, 0);

/* One wave is as fast in place as anywhere. More would have the whole GPU in a dispatch, so their
 * tasks must be known to be quick.
 */
static inline bool
suits_one_group(uint num_items, uint tasks, uint quick_tasks)
{
   return num_items <= devenq_wave_size() || !(tasks & ~quick_tasks);
}

/* The group never holds a command back, so a round must leave half of the room for later ones. */
static inline uint
most_items_in_place(uint claims, uint room)
{
   /* Claiming nothing gives an infinity or a NaN, and either is passed over. */
   return __builtin_fminf(devenq_divide(room, 2.0f * claims), DEVENQ_MAX_IN_PLACE_ITEMS);
}
