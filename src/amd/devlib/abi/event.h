/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device-side events. */

#pragma once

#include "types.h"

/* The kernel that creates an event gives every field its first value. */
struct devenq_event {
   /* Whoever frees the event changes this, so that the handles of its last user no longer match. */
   uint64_t handle;

   /* Kernels count the program's references, and note when that count has reached zero. */
   int32_t refs;
   uint32_t dropped;

   /* A kernel sets this once a command has the event or waits for it. The scheduler frees such
    * an event, and the last kernel to release it frees any other.
    */
   uint32_t tracked;

   /* A kernel sets that of a user event, and the scheduler that of any other. */
   int32_t status;

   /* The kernel that frees the event links it into devenq_claims::dead_events with this. */
   uint32_t next_dead;

   /* The scheduler counts what keeps the event alive: one for all the program's references, one
    * while its command is incomplete, and one for each wait list that has it.
    */
   uint32_t holds;

   /* Kernels and the scheduler count the unfinished commands and events that have it as their
    * scope. The event completes when this reaches zero.
    */
   uint32_t pending;

   /* The scope that the event itself counts in. Set at creation and never changed. */
   uint32_t outer;

   /* The scheduler writes these: the first parked wrap that waits for the event, the status of
    * anything in its scope that failed, and its times.
    */
   uint32_t first_waiter;
   int32_t error;
   uint64_t start_ticks, end_ticks, complete_ticks;

   /* A kernel sets this to where the times are to be put when the event completes. */
   DEVENQ_PTR(uint64_t) profile;
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_event, 80);
DEVENQ_ASSERT_OFFSET(devenq_event, start_ticks, 48);

/* What a kernel can tell the scheduler of an event. A change is one of these plus the index. */
enum devenq_change {
   DEVENQ_CHANGE_SET = 0 << 24,     /* it is a user event that has waiters, and now has a status */
   DEVENQ_CHANGE_DROPPED = 1 << 24, /* the program has released it for the last time */
   DEVENQ_CHANGE_RAN = 2 << 24,     /* its own command has run */
   DEVENQ_CHANGE_LEFT = 3 << 24,    /* what may be the last command in its scope has run */
};
#define DEVENQ_CHANGE_EVENT 0xffffffu

/* Between two plans an event has three changes at most, unless work-items use stale handles. */
#define DEVENQ_CHANGES_PER_EVENT 3
