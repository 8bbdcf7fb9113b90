/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the scheduler launches in a round. */

#pragma once

#include "wrap.h"

/* The most that one round launches. The rest waits for the next. */
#define DEVENQ_ROUND_DISPATCHES 64
#define DEVENQ_ROUND_GROUPS     (1u << 17)

/* The size of devenq_tree::postponed. A round reads one half and writes the other. */
#define DEVENQ_NUM_POSTPONED (2 * DEVENQ_ROUND_GROUPS)

/* The scheduler has no scratch. On GFX8 it needs more registers than 1,024 lanes would get. */
#define DEVENQ_GFX8_SCHEDULER_LANES 512
#ifdef __GFX8__
#define DEVENQ_SCHEDULER_LANES DEVENQ_GFX8_SCHEDULER_LANES
#else
#define DEVENQ_SCHEDULER_LANES 1024
#endif

/* The ready children of one bucket. The scheduler writes these. */
struct devenq_batch {
   uint32_t bucket;
   uint32_t local_16B;   /* the most that one of them needs */
   uint32_t first_child; /* in the table of running children */
   uint32_t num_children;
   uint64_t num_groups;
   uint64_t next_group;       /* the first that has not been launched */
   uint32_t groups_per_child; /* or 0 if they differ */
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_batch, 40);

/* The arguments of a child's kernel, which the scheduler writes. Hardware group 0 is
 * group `first_group`, counted from the start of children[0]. In the task kernel, each
 * work-item is a group in this sense.
 */
struct devenq_dispatch {
   struct devenq_hidden hidden;
   DEVENQ_PTR(uint64_t) children;
   DEVENQ_PTR(uint8_t) wraps;
   uint64_t first_group;
   uint32_t wrap_B;
   uint32_t num_children;
   uint32_t groups_per_child; /* or 0: search `children` */
   uint32_t num_items;        /* of the task kernel, in all */

   /* A group that starts more than cutoff_ticks after start_ticks does not run. It adds its
    * number to a list in devenq_tree::postponed, and the next round launches it again. For
    * the first plain_ticks, a group may ignore all of this.
    */
   uint32_t start_ticks;
   uint32_t plain_ticks;
   uint32_t cutoff_ticks;
   uint32_t list;          /* where that list starts */
   uint32_t num_postponed; /* kernels */
   uint32_t is_relaunch;   /* hardware group n is entry n of the list in the other half */

   uint32_t bucket; /* one that has a kernel and a shape */
   uint32_t local_16B;
};
DEVENQ_ASSERT_SIZE(devenq_dispatch, 96);
DEVENQ_ASSERT_OFFSET(devenq_dispatch, children, 24);
DEVENQ_ASSERT_OFFSET(devenq_dispatch, wrap_B, 48);

/* What the scheduler knows of how long groups take. See scheduler/pace.h. */
struct devenq_pace {
   /* The last round that was launched. */
   uint64_t launch_ticks;
   uint32_t num_dispatches;
   uint32_t num_groups;   /* or 0 once the round has been measured */
   uint32_t was_probe;    /* it had only the first groups of new buckets */
   uint32_t probed_tasks; /* a bit for each task among those */
   uint32_t was_cut;      /* kernels: some of its groups were postponed */

   uint32_t window;      /* how many groups the next round may have */
   uint32_t round_ticks; /* how long a round is meant to take */
   uint32_t quick_tasks; /* a bit for each task that took next to no time when last timed */

   /* A bit for each bucket that has had its probe. */
   uint32_t seen[(DEVENQ_MAX_BUCKETS + 63) / 64 * 2];
};
