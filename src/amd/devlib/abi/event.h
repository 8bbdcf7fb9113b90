/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device-side events. */

#pragma once

#include "types.h"

/* The kernel that creates an event writes all of it. Then: */
struct devenq_event {
   uint64_t handle;    /* whoever frees it changes this, so that stale handles differ */
   int32_t refs;       /* kernels: retain_event and release_event */
   uint32_t dropped;   /* kernel: refs has reached zero */
   uint32_t tracked;   /* kernel: a command has it or waits for it, so the scheduler frees it */
   uint32_t is_user;   /* nobody */
   int32_t status;     /* a kernel if it is a user event, else the scheduler */
   uint32_t next_dead; /* kernel: the next in devenq_tree::dead_events */

   /* Scheduler. The holds are one for the program's references, one for an
    * incomplete command, and one for each wait list.
    */
   uint32_t holds;
   uint32_t pending;      /* the unfinished commands and events that have it as their scope */
   uint32_t outer;        /* the scope that it counts in itself */
   uint32_t first_waiter; /* a wrap */
   int32_t error;         /* from anything in its scope */
   uint32_t pad;
   uint64_t start_ticks, end_ticks, complete_ticks;

   DEVENQ_PTR(uint64_t) profile; /* kernel: where to put the times on completion */
};
DEVENQ_ASSERT_SIZE(devenq_event, 88);
DEVENQ_ASSERT_OFFSET(devenq_event, holds, 32);
DEVENQ_ASSERT_OFFSET(devenq_event, profile, 80);

/* In the list of changed events: it was dropped, as opposed to set. */
#define DEVENQ_CHANGE_DROPPED (1u << 31)
