/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A wrap is one queued command: its range, its captures and its events.
 *
 * A command is dealt out in units. A unit is one of its work-groups or, if the command is packed,
 * one of its work-items.
 */

#pragma once

#include "arguments.h"
#include "bucket.h"

/* A rank is a count of units above a count of commands. One atomic addition to a rank therefore
 * gives a new command both its place and the number of its first unit.
 */
#define DEVENQ_RANK_BITS             24
#define DEVENQ_RANK(units, commands) ((uint64_t)(units) << DEVENQ_RANK_BITS | (commands))
#define DEVENQ_RANK_UNITS(rank)      ((rank) >> DEVENQ_RANK_BITS)
#define DEVENQ_RANK_COMMANDS(rank)   ((uint32_t)(rank) & ((1u << DEVENQ_RANK_BITS) - 1))

/* Where a command stands among the others. Whoever puts the command on a stack writes this: the
 * kernel that enqueues it or, if it had to wait for events, the scheduler.
 */
struct devenq_entry {
   /* How many units lie below it. The scheduler renumbers this if it sorts the command. */
   uint64_t first_unit;
   uint32_t num_units;
   uint16_t bucket;

   /* How many ancestors it has had since the scheduler last held nothing back. */
   uint16_t generation;
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_entry, 16);

/* The kernel that enqueues a command writes all of its wrap. The payload follows: the captures,
 * and then a 16-bit offset for each local argument.
 */
struct devenq_wrap {
   struct devenq_entry entry;
   struct devenq_dispatch_sizes sizes;
   struct devenq_dispatch_offset offset;
   uint32_t offset_hi[3];

   /* The event that waits for this command and its descendants, or DEVENQ_NO_SCOPE if only the
    * host does. With DEVENQ_OWN_SCOPE it is the command's own event, and else its parent's scope.
    */
   uint32_t scope;

   /* The block's number among the tasks, if it is one. */
   uint16_t task;

   /* The command's work-items if it could run in place, and 0 if it could not. */
   uint16_t in_place_items;

   /* The local memory that one group needs if the block has local arguments, and else 0. */
   uint32_t local_B;
};
DEVENQ_ASSERT_SIZE(devenq_wrap, 80);
DEVENQ_ASSERT_OFFSET(devenq_wrap, offset, 40);

#define DEVENQ_NO_SCOPE  0xffffffu
#define DEVENQ_OWN_SCOPE (1u << 24)

/* A command with a wait list is parked until its events are complete. This follows its payload. */
struct devenq_waits {
   /* The kernel writes these two and the list. A marker has nothing to run. */
   uint32_t is_marker;
   uint32_t num_events;

   /* The scheduler writes these two. A command waits for one event at a time: it has passed so
    * many of its list, and is chained to the other commands that wait for the next.
    */
   uint32_t num_passed;
   uint32_t next_waiter;

   uint32_t events[DEVENQ_MAX_WAITS];
};
DEVENQ_ASSERT_SIZE(devenq_waits, 272);
