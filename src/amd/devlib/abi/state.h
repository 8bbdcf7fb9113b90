/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The part of a tree that only the scheduler writes, once the host has given it its first value. */

#pragma once

#include "../policy/pace.h"
#include "../policy/room.h"

/* Hands out events, or wraps to park. Claim n gets the nth from the top of a stack of free ones
 * or, once that is used up, one that has never been handed out. So a new pool needs no memory set
 * up, and a claim is one fetch-add.
 */
struct devenq_pool {
   uint32_t num_free;
   uint32_t num_used; /* how many have ever been handed out */
   uint32_t limit;    /* the first claim to be refused */
};

/* What kernels may claim during a round. */
struct devenq_offer {
   /* The stack that is open to new commands: where its first wrap is, and how far on the next. The
    * stride of stack 1 is negative.
    */
   uint32_t bottom_B;
   int32_t stride_B;

   /* The most commands that it may have. */
   uint32_t limit;

   /* The devenq_entry::generation of the commands that are put on it. */
   uint32_t generation;

   struct devenq_pool parked, events;
} __attribute__((aligned(16)));

/* What the scheduler keeps for itself from one round to the next. */
struct devenq_state {
   /* The top of the stack that is not open, as a rank. The plan's commands lie just above it. */
   uint64_t closed_top;

   /* The plan: when it was made, its commands, and the classes of those that could run in place. */
   uint64_t plan_ticks;
   uint32_t num_planned;
   uint32_t planned_tasks;

   /* The batches before next_batch have been launched whole. */
   uint32_t num_batches, next_batch;

   /* The last round: when it was launched, which slots it took, and how many hardware groups. */
   uint64_t launch_ticks;
   uint32_t first_slot, num_dispatches;
   uint32_t num_groups;

   /* Whether that round is still to be timed, whether it had only the first groups of new buckets,
    * and a bit for each class of tasks that had a dispatch of its own.
    */
   uint32_t needs_timing, was_probe, launched_tasks;

   /* How many of its units could not be counted, and what had been claimed before it. */
   uint32_t num_open_units;
   uint32_t claims_before;

   /* Whether the scheduler's last run ended a job. */
   uint32_t has_yielded;

   /* A bit for each class of tasks that took next to no time when it was last timed. */
   uint32_t quick_tasks;

   struct devenq_pace pace;
   uint32_t claims_lately;  /* see devenq_claims_lately() */
   uint32_t cramped_rounds; /* see devenq_capacity_wanted() */
   uint32_t drains_left;    /* see policy/fairness.h */
};
