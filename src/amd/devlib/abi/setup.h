/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The part of a tree that the host writes. It never changes while a job runs, so it is the only
 * part that kernels and the scheduler read as `constant`.
 */

#pragma once

#include "bound.h"
#include "dispatch.h"
#include "event.h"
#include "job.h"
#include "pm4.h"
#include "report.h"

/* What the library and the scheduler must know of a block. */
struct devenq_block_info {
   /* The local memory that its own variables take. */
   uint32_t local_B;

   /* The largest group that its registers allow, rounded down to a power of two. */
   uint32_t max_group_size;

   /* Its DEVENQ_BLOCK_* bits. */
   uint32_t traits;

   /* It covers both the commands and the events that the block can make. */
   struct devenq_bound bound;
};
DEVENQ_ASSERT_SIZE(devenq_block_info, 24);

/* Each of these turns one optimisation off, so that results can be compared without it. */
enum devenq_switch {
   DEVENQ_NO_IN_PLACE = 1 << 0,
   DEVENQ_NO_DEFERRAL = 1 << 1,
   DEVENQ_NO_RELAY = 1 << 2,
};

/* The store is the part of an arena that holds commands and events. When the scheduler
 * asks for more room, the host moves them to a larger store between two jobs.
 */
struct devenq_store {
   /* A wrap is known by its offset from here. The parked wraps come first. */
   DEVENQ_PTR(uint8_t) wraps;

   /* Offsets of parked wraps: a stack of the free ones, and those claimed since the last plan. */
   DEVENQ_PTR(uint32_t) free_parked;
   DEVENQ_PTR(uint32_t) new_parked;

   /* If a plan had to be sorted, this has its commands' places in their stack, bucket by bucket. */
   DEVENQ_PTR(uint32_t) sorted;

   /* One element for each event, except that `changes` has DEVENQ_CHANGES_PER_EVENT. */
   DEVENQ_PTR(struct devenq_event) events;
   DEVENQ_PTR(uint32_t) free_events;
   DEVENQ_PTR(uint32_t) fired;
   DEVENQ_PTR(uint32_t) changes;

   /* The first wrap of each stack. Stack 0 grows upwards, and stack 1 downwards to meet it. */
   uint32_t bottom_B[2];

   /* How many commands it holds, how many it may grow to hold for speed, and how many it may grow
    * to hold so that no enqueue is refused.
    */
   uint32_t capacity, cheap_capacity, max_capacity;

   /* How many events it holds, which is 0 if the program makes none. */
   uint32_t num_events;
};

struct devenq_setup {
   /* This comes first, as the tree's own address is also the scheduler's one argument. */
   struct devenq_hidden hidden;
   uint64_t default_queue;
   struct devenq_store store;

   /* The size of a wrap with its payload. A parked one has a devenq_waits after that. */
   uint32_t wrap_B;

   uint32_t num_queues;
   uint32_t num_blocks; /* with the task kernel */
   uint32_t serial;     /* 24 bits that tell its event handles from an earlier tree's */
   uint32_t switches;   /* enum devenq_switch */
   uint32_t clock_kHz;
   uint32_t trace_capacity; /* in records, or 0 if the tree is not traced */
   uint32_t pad;

   /* The tree yields once its job has run for this long. With 0, each job has one round. */
   uint64_t budget_ticks;
   DEVENQ_PTR(struct devenq_job) job;

   DEVENQ_PTR(struct devenq_report) report;
   DEVENQ_PTR(struct devenq_block_info) blocks;

   /* One element for each bucket. */
   DEVENQ_PTR(struct devenq_bucket_marks) marks;
   DEVENQ_PTR(uint32_t) was_probed;
   DEVENQ_PTR(struct devenq_batch) batches;

   DEVENQ_PTR(struct devenq_dispatch) dispatches; /* DEVENQ_ROUND_DISPATCHES of them */
   DEVENQ_PTR(uint32_t) postponed;                /* DEVENQ_NUM_POSTPONED */

   /* The values that kernels know the tree's queues by. All share the one store. */
   uint64_t queues[DEVENQ_MAX_QUEUES];

   /* For each class, the most that a work-item of any of its tasks can enqueue. */
   struct devenq_bound task_bounds[DEVENQ_TASK_CLASSES];

   struct devenq_pm4 pm4;
};
DEVENQ_ASSERT_OFFSET(devenq_setup, wrap_B, 120);
DEVENQ_ASSERT_OFFSET(devenq_setup, queues, 224);
