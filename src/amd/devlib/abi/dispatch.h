/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the scheduler launches in a round. It writes everything here. */

#pragma once

#include "../policy/room.h"
#include "wrap.h"

/* The most that one round launches. The rest waits for the next. */
#define DEVENQ_ROUND_DISPATCHES 64
#define DEVENQ_ROUND_GROUPS     (1u << 17)

/* The size of devenq_setup::postponed. A round reads one half and writes the other. */
#define DEVENQ_NUM_POSTPONED (2 * DEVENQ_ROUND_GROUPS)

/* The scheduler has no scratch, and needs more registers than 1,024 lanes would get. */
#define DEVENQ_SCHEDULER_LANES 512

/* Some commands of one bucket, whose units are numbered in the order of the commands. */
struct devenq_children {
   /* The number of the first unit. */
   uint64_t first_unit;

   /* If this is not null, its nth entry stands for n below. */
   DEVENQ_PTR(uint32_t) table;

   uint32_t count;

   /* Children for each unit, times 2^31. It gives a first guess at which child has a unit. */
   uint32_t slope;

   /* The wrap of child n is at first_B + n * stride_B. */
   uint32_t first_B;
   int32_t stride_B;
};
DEVENQ_ASSERT_SIZE(devenq_children, 32);

/* Some commands of one stack. It has no address or offset, so it still holds if the store moves. */
struct devenq_span {
   uint64_t first_unit, num_units;
   uint32_t stack;

   /* They start at this place in the stack or, if they were sorted, in devenq_store::sorted. */
   uint32_t first, count;
   uint32_t is_sorted;
};

/* The planned commands of one bucket. */
struct devenq_batch {
   struct devenq_span span;
   uint64_t num_launched; /* of its units */
   uint32_t bucket;
   uint32_t local_B;        /* the most that one of their groups needs */
   struct devenq_need need; /* of one unit */

   /* The batch is a whole plan of packed tasks, which one group is to run and go on from. */
   uint32_t runs_in_place;
   uint32_t pad;
};

/* How a lane finds the child that has its unit. */
enum devenq_lookup {
   DEVENQ_LOOKUP_EACH,   /* every child has one unit */
   DEVENQ_LOOKUP_ONLY,   /* there is only one child, and the stride is 0 */
   DEVENQ_LOOKUP_SEARCH, /* see devenq_find_unit() */
};

enum devenq_dispatch_flag {
   /* It is one group of the task kernel, which runs rounds in place. */
   DEVENQ_RUNS_IN_PLACE = 1 << 0,

   /* Its last wave to end may launch the next round. See scheduler/relay.cl. */
   DEVENQ_RELAYS = 1 << 1,

   /* It runs the groups that an earlier round postponed. */
   DEVENQ_IS_RELAUNCH = 1 << 2,

   /* A group has several waves, which must all come to the same view of whether it is late. */
   DEVENQ_MUST_AGREE = 1 << 3,
};

/* What the command processor launches for a dispatch. */
struct devenq_launch {
   uint32_t kernel_index, shape, local_B, num_groups;
   uint32_t flags; /* enum devenq_dispatch_flag */

   /* Where the list of its postponed groups starts, in devenq_setup::postponed. */
   uint32_t list;
};

/* The arguments of a child's kernel. A dispatch never writes its own. */
struct devenq_dispatch {
   struct devenq_hidden hidden;
   struct devenq_children children;
   DEVENQ_PTR(uint8_t) wraps;

   /* Earlier rounds launched this many of the children's units, and this one launches num_units. */
   uint64_t num_skipped;
   uint32_t lookup; /* enum devenq_lookup */
   uint32_t num_units;

   /* A group that starts more than cutoff_ticks after start_ticks does not run. It adds its number
    * to the launch's list, and the next round launches it again. For the first plain_ticks, a group
    * may ignore all of this.
    */
   uint32_t start_ticks, plain_ticks, cutoff_ticks;

   /* Which of the round's command buffers has the launch. */
   uint32_t slot;
   struct devenq_launch launch;
};
DEVENQ_ASSERT_SIZE(devenq_dispatch, 120);
DEVENQ_ASSERT_OFFSET(devenq_dispatch, wraps, 56);

/* A relay takes turns at this many slots. See scheduler/relay.cl. */
#define DEVENQ_RELAY_SLOTS 3

/* The ways to go on from the last slot of a round. */
enum devenq_exit {
   DEVENQ_EXIT_LOOP,      /* wait for the children, and run the scheduler */
   DEVENQ_EXIT_SCHEDULER, /* run it without waiting, as nothing is running */
   DEVENQ_EXIT_YIELD,     /* wait, and end the job */
   DEVENQ_EXIT_DONE,      /* go on with what the host recorded behind the tree */
   DEVENQ_EXIT_RELAY,     /* plus n: wait, and enter slot n */
   DEVENQ_NUM_EXITS = DEVENQ_EXIT_RELAY + DEVENQ_RELAY_SLOTS,
};
