/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The part of a tree that kernels write. The scheduler reads it between rounds, and resets it. */

#pragma once

#include "dispatch.h"
#include "report.h"

/* A wave adds to one of these to claim places for all its lanes at once. */
struct devenq_counters {
   /* The top of the open stack, as a rank. */
   uint64_t top;

   /* Only the group that runs rounds in place uses these two. The first has a bit for each class
    * of tasks on the open stack, and the second says that the stack has other commands too.
    */
   uint32_t tasks;
   uint32_t has_others;

   /* Claims on the two pools of devenq_offer. */
   uint32_t num_parked, num_events;

   /* The length of devenq_store::changes. */
   uint32_t num_changes;

   /* More units were ready at once than a rank can count. */
   uint32_t has_overflowed;
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_counters, 32);

/* What kernels say of the commands that they put on a stack, so that the scheduler need not read
 * those. It clears a stack's marks when it empties the stack.
 */
struct devenq_stack_mark {
   uint32_t is_present;

   /* The most that one group of any such command has. A group of one row leaves `rows` alone, and
    * a block without local arguments leaves `local_B` alone.
    */
   uint32_t rows, local_B;
};

/* Each bucket has one of these. */
struct devenq_bucket_marks {
   struct devenq_stack_mark of_stack[2];
};

struct devenq_claims {
   struct devenq_counters counters;

   /* A stack of freed user events: a tag above the top's index + 1. */
   uint64_t dead_events;

   struct devenq_refusals refusals;

   /* How many waves of a relay's dispatch have ended. */
   uint32_t num_ended;

   /* Whether any group of the round started too late to run, and how many of each dispatch did. */
   uint32_t was_cut;
   uint32_t num_postponed[DEVENQ_ROUND_DISPATCHES];
};
