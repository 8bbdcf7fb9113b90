/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device-side events, as the library and the scheduler both see them. */

#pragma once

#include "pool.h"

/* A handle is the tree's serial number, how often the event has been freed, and its index. */
#define DEVENQ_HANDLE_SERIAL_SHIFT 40
#define DEVENQ_HANDLE_REUSE_MASK   0xffffff0000ul
#define DEVENQ_HANDLE_INDEX_MASK   0xffffu

/* Makes every handle of the event stale. The new value is for its next user. */
static inline void
devenq_event_invalidate(global struct devenq_event *event)
{
   const ulong handle = devenq_load(&event->handle);
   const ulong reuses = (handle + DEVENQ_HANDLE_INDEX_MASK + 1) & DEVENQ_HANDLE_REUSE_MASK;

   devenq_store(&event->handle, (handle & ~DEVENQ_HANDLE_REUSE_MASK) | reuses);
}

static inline ulong
devenq_ticks_to_ns(global struct devenq_tree *tree, ulong ticks)
{
   return ticks * 1000000 / devenq_setup(tree)->clock_kHz;
}

static inline void
devenq_event_write_profile(global struct devenq_tree *tree, global struct devenq_event *event,
                           global ulong *times)
{
   times[0] = devenq_ticks_to_ns(tree, event->end_ticks - event->start_ticks);
   times[1] = devenq_ticks_to_ns(tree, event->complete_ticks - event->start_ticks);
}

/* Returns an event's index, or DEVENQ_NONE if the handle is not a valid one. */
uint __devenq_event_index(clk_event_t handle);

/* Whether __devenq_event_create() stands a chance. */
bool __devenq_event_available(void);

/* Returns CLK_NULL_EVENT if there is none left. */
clk_event_t __devenq_event_create(bool is_user);
