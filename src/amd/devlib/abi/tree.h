/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A launch tree's header, and what it reports to the host. */

#pragma once

#include "dispatch.h"
#include "event.h"
#include "pm4.h"
#include "trace.h"
#include "wrap.h"

enum devenq_state {
   DEVENQ_STATE_RUNNING, /* the host sets this before each submission */
   DEVENQ_STATE_YIELDED,
   DEVENQ_STATE_DONE,
};

/* Some enqueues that were refused. The kernels that made them write this. */
struct devenq_refusal_count {
   uint32_t count;
   uint32_t line;  /* of the first */
   int32_t status; /* likewise, as a CLK_* code */
};

struct devenq_refusals {
   /* The kernel used the status. Only a full queue and a lack of events are counted. */
   struct devenq_refusal_count handled;

   /* The kernel threw the status away, whatever it was. The launch fails. */
   struct devenq_refusal_count ignored;
};

/* What the scheduler tells the host, in memory that the host can read. */
struct devenq_report {
   uint32_t state;
   int32_t error;      /* a negative status that ended some command */
   uint32_t num_stuck; /* commands that were still waiting when nothing was left to run */
   uint32_t overflow;  /* more groups were ready than a rank can count */

   struct devenq_refusals refusals;

   /* If the tree is traced, its records follow. The host empties them between submissions. */
   uint32_t num_records; /* kernels add to it too, also past the capacity */
   uint32_t first_id;    /* host */
};
DEVENQ_ASSERT_SIZE(devenq_report, 48);

/* What an enqueue must know of a block's machine code. */
struct devenq_block_limits {
   uint32_t local_B;        /* that its own variables take */
   uint32_t max_group_size; /* a shape's */
};

/* One host launch and all its descendants. The host writes all of it first, with
 * zero where nothing else is said.
 */
struct devenq_tree {
   struct devenq_hidden hidden;
   uint64_t default_queue;
   uint32_t num_queues;
   uint32_t num_blocks; /* with the task kernel */
   uint32_t wrap_B;
   uint32_t waits_offset_B; /* within a wrap, or 0 if the program has no events */
   uint32_t serial;         /* 24 bits that tell its event handles from an earlier tree's */
   uint32_t clock_kHz;
   uint64_t budget_ticks; /* of one submission; 0 allows one round */

   DEVENQ_PTR(struct devenq_block_limits) blocks;
   DEVENQ_PTR(struct devenq_report) report;

   /* One element for each wrap. */
   DEVENQ_PTR(uint8_t) wraps;
   DEVENQ_PTR(uint32_t) free_wraps;
   DEVENQ_PTR(struct devenq_entry) submitted; /* a queue's nth claim is at wraps.first + n */
   DEVENQ_PTR(struct devenq_entry) ready; /* a stack, with the deferred commands at the bottom */
   DEVENQ_PTR(uint64_t) running;          /* sorted by bucket */

   /* One element for each event, and two in `changed`. */
   DEVENQ_PTR(struct devenq_event) events;
   DEVENQ_PTR(uint32_t) free_events;
   DEVENQ_PTR(uint32_t) changed;
   DEVENQ_PTR(uint32_t) fired;

   DEVENQ_PTR(struct devenq_batch) batches;       /* one for each bucket */
   DEVENQ_PTR(struct devenq_dispatch) dispatches; /* DEVENQ_ROUND_DISPATCHES */
   DEVENQ_PTR(uint32_t) postponed;                /* DEVENQ_NUM_POSTPONED */
   struct devenq_pm4 pm4;

   /* The scheduler keeps these from round to round. */
   uint64_t deadline_ticks; /* 0 at the start of a submission; its later trees inherit it */
   uint32_t next_batch;     /* the first that has groups left to launch */
   uint32_t num_batches;
   uint32_t num_running;
   uint32_t num_spawners;  /* those of the running that can enqueue */
   uint32_t running_tasks; /* a bit for each task among them that could run in place */
   uint32_t num_ready;     /* the height of that stack */
   uint32_t num_deferred;  /* those on it that an earlier round has passed over */
   uint32_t no_in_place;   /* host: every round is to be a dispatch */

   /* Kernels change these. */
   uint64_t root_ticks; /* when the root started, until the scheduler has looked */
   struct devenq_refusals refusals;
   uint32_t num_changed;
   uint32_t pad;
   uint64_t dead_events; /* a stack of freed user events: a tag above the top's index + 1 */
   struct devenq_pool event_pool;
   uint32_t trace_capacity; /* host */
   struct devenq_queue queues[DEVENQ_MAX_QUEUES];

   struct devenq_pace pace;
};
DEVENQ_ASSERT_OFFSET(devenq_tree, blocks, 64);
DEVENQ_ASSERT_OFFSET(devenq_tree, pm4, 176);
DEVENQ_ASSERT_OFFSET(devenq_tree, dead_events, 360);
DEVENQ_ASSERT_OFFSET(devenq_tree, queues, 400);
DEVENQ_ASSERT_OFFSET(devenq_tree, pace, 400 + 40 * DEVENQ_MAX_QUEUES);
