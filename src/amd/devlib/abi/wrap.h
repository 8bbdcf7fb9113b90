/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device queues, and the commands in them. */

#pragma once

#include "arguments.h"
#include "bucket.h"

/* Hands out the indices first to first + capacity - 1, of wraps or of events.
 *
 * Kernels only count their claims. Claim n gets the nth index from the top of the
 * free stack or, once that is used up, one that has never been handed out. So a
 * new pool needs no memory set up, and a claim is one fetch-add.
 */
struct devenq_pool {
   uint32_t claimed;  /* kernels add to it, the scheduler clears it */
   uint32_t num_free; /* scheduler */
   uint32_t num_used; /* scheduler: how many have ever been handed out */
   uint32_t capacity; /* host */
   uint32_t first;    /* host: also where its stack starts, in the array of stacks */

   /* Scheduler: how many a spawner claims. See scheduler/room.h. */
   uint32_t likely_claims;
   uint32_t most_claims;
};
DEVENQ_ASSERT_SIZE(devenq_pool, 28);

struct devenq_queue {
   uint64_t handle; /* host: its value as a queue_t */
   struct devenq_pool wraps;
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_queue, 40);
DEVENQ_ASSERT_OFFSET(devenq_queue, wraps, 8);

/* All that the scheduler reads of a command, unless the program has events. The kernel
 * that enqueues the command writes it.
 */
struct devenq_entry {
   uint32_t wrap;
   uint16_t bucket;    /* or all ones for a marker */
   uint16_t local_16B; /* the local memory that a group needs */
   union {
      struct {
         uint32_t groups; /* each work-item of a packed child counts as one */
         uint16_t items;  /* if it can run in place, and else 0 */
         uint8_t task;    /* its block's class, if that is a task */
         uint8_t spawns;  /* whether its block can enqueue */
      };
      uint64_t rank; /* the scheduler, once the child is in a plan */
   };
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_entry, 16);
DEVENQ_ASSERT_OFFSET(devenq_entry, groups, 8);

/* A rank is a count of groups above a count of children, so that one atomic adds
 * to both. In the table of running children, the low bits are the wrap instead.
 */
#define DEVENQ_RANK_BITS 24
#define DEVENQ_RANK_MASK ((1u << DEVENQ_RANK_BITS) - 1)
DEVENQ_ASSERT(DEVENQ_MAX_QUEUE_B / DEVENQ_COMMAND_B * DEVENQ_MAX_QUEUES <= DEVENQ_RANK_MASK,
              "a wrap's index must fit in a rank");

/* One queued command, written by the kernel that enqueues it. Its payload follows:
 * the captures, then a 16-bit offset for each local argument. In a program with
 * events, a devenq_waits comes after that.
 */
struct devenq_wrap {
   struct devenq_dispatch_sizes sizes;
   struct devenq_dispatch_offset offset;
   uint32_t offset_hi[3];

   /* The event that waits for this command and its descendants: its own if it has
    * one, else its parent's scope. DEVENQ_NONE means that only the host does.
    */
   uint32_t scope;
   uint16_t owns_scope;
   uint16_t task; /* its block's number among the tasks, if it is one */
   uint32_t num_waits;
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_wrap, 64);
DEVENQ_ASSERT_OFFSET(devenq_wrap, offset, 24);
DEVENQ_ASSERT_OFFSET(devenq_wrap, scope, 52);

/* A command waits for one event at a time: the first of its list that is not complete. */
struct devenq_waits {
   struct devenq_entry entry;         /* scheduler: kept here until the command is ready */
   uint32_t next_waiter;              /* scheduler: the next wrap behind the same event */
   uint32_t num_passed;               /* scheduler */
   uint16_t events[DEVENQ_MAX_WAITS]; /* kernel */
};
DEVENQ_ASSERT_SIZE(devenq_waits, 160);
DEVENQ_ASSERT_OFFSET(devenq_waits, events, 24);
