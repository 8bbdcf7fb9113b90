/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device-side events, as the library and the scheduler both see them. */

#pragma once

#include "board.h"

/* A handle is the tree's serial number, how often the event has been freed, whether it is a user
 * event, and its index.
 */
#define DEVENQ_HANDLE_SERIAL_SHIFT 40
#define DEVENQ_HANDLE_REUSE_MASK   0xffff000000ul
#define DEVENQ_HANDLE_REUSE_UNIT   0x1000000ul
#define DEVENQ_HANDLE_IS_USER      0x800000ul
#define DEVENQ_HANDLE_INDEX_MASK   0x7fffffu

/* Makes every handle of the event stale. The new value is for its next user. */
static inline void
devenq_event_invalidate(global struct devenq_event *event, ulong handle)
{
   const ulong reuses = (handle + DEVENQ_HANDLE_REUSE_UNIT) & DEVENQ_HANDLE_REUSE_MASK;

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

/* The lanes of a wave are mostly siblings that have done the same, so the first acts for all that
 * are like it. Returns the amount that this lane is to add.
 */
static inline int
devenq_merge_changes(uint scope, int change)
{
   devenq_gather();

   const ulong active = devenq_ballot(true);
   if (devenq_count_lanes(active) == 1)
      return change;

   const uint leader = devenq_first_lane(active);
   const bool is_alike = devenq_is_as_in_lane((ulong)scope << 32 | (uint)change, leader);
   const ulong lanes = devenq_ballot(is_alike);

   if (!is_alike)
      return change;
   return devenq_lanes_below(lanes) ? 0 : change * devenq_count_lanes(lanes);
}

/* Tells the scheduler, which looks at the list once the plan has run. */
static DEVENQ_INLINE void
devenq_report_change(uint event, enum devenq_change kind)
{
   const struct devenq_view view = devenq_own_view();
   const uint position = devenq_count(view, num_changes);

   if (position < DEVENQ_CHANGES_PER_EVENT * devenq_setup(view.tree)->store.num_events)
      devenq_setup(view.tree)->store.changes[position] = kind | event;
}

static inline uint
devenq_index_of(clk_event_t handle)
{
   return __builtin_astype(handle, ulong) & DEVENQ_HANDLE_INDEX_MASK;
}

static inline bool
devenq_is_user_handle(clk_event_t handle)
{
   return __builtin_astype(handle, ulong) & DEVENQ_HANDLE_IS_USER;
}

/* Returns an event's index, or DEVENQ_NONE if the handle is not a valid one. */
uint __devenq_event_index(clk_event_t handle);

/* Returns CLK_NULL_EVENT if there is none left. */
clk_event_t __devenq_event_create(bool is_user);

/* Frees an event that the scheduler has never heard of. */
void __devenq_event_discard(clk_event_t handle);
