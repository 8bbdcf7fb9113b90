/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the scheduler launches in a round. */

#pragma once

#include "arguments.h"

/* The most that one round launches. The rest waits for the next, so that the
 * loop gets to look at the clock however much is ready.
 */
#define DEVENQ_ROUND_DISPATCHES 64
#define DEVENQ_ROUND_GROUPS     (1u << 18)

#define DEVENQ_SCHEDULER_LANES 1024

/* The ready children of one bucket. The scheduler writes these. */
struct devenq_batch {
   uint32_t bucket;
   uint32_t local_16B;   /* the most that one of them needs */
   uint32_t first_child; /* in the table of running children */
   uint32_t num_children;
   uint64_t num_groups;
   uint32_t groups_per_child; /* or 0 if they differ */
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_batch, 32);

/* A block kernel's arguments, which the scheduler writes. Hardware group 0 is
 * group `first_group`, counted from the start of children[0].
 */
struct devenq_dispatch {
   struct devenq_hidden hidden;
   DEVENQ_PTR(uint64_t) children;
   DEVENQ_PTR(uint8_t) wraps;
   uint64_t first_group;
   uint32_t wrap_B;
   uint32_t num_children;
   uint32_t groups_per_child; /* or 0: search `children` */
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_dispatch, 64);
DEVENQ_ASSERT_OFFSET(devenq_dispatch, children, 24);
DEVENQ_ASSERT_OFFSET(devenq_dispatch, wrap_B, 48);
