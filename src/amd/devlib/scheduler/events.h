/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scheduler's work on events. It admits the commands that were parked, takes in what kernels
 * have reported, and follows the completions that this causes until no more commands get ready.
 *
 * A command's event is a scope. It counts the command, the descendants without events, and the
 * events of the nearest descendants that have one. No wrap has to outlive its own kernel, and a
 * chain without events has nothing to unwind.
 *
 * An event's status is set in one step and its waiters are walked in the next. So a command that
 * finds an event incomplete can always still join its list.
 */

#pragma once

#include "scheduler.h"

static inline global struct devenq_event *
event_at(struct crew crew, uint index)
{
   return &devenq_setup(crew.tree)->store.events[index];
}

static DEVENQ_INLINE void
fire(struct crew crew, uint index)
{
   devenq_setup(crew.tree)->store.fired[devenq_local_atomic(add, &crew.desk->num_fired, 1)] = index;
}

static DEVENQ_INLINE void
drop_holds(struct crew crew, uint index, uint count)
{
   global struct devenq_event *event = event_at(crew, index);

   /* The handle changes only when the last hold has gone, so it need not wait for the atomic. */
   const ulong handle = event->handle;

   if (devenq_lone_add(&event->holds, -count) == count) {
      const uint top = devenq_local_atomic(add, &crew.desk->board.offer.events.num_free, 1);

      devenq_event_invalidate(event, handle);
      devenq_setup(crew.tree)->store.free_events[top] = index;
   }
}

/* Takes one command or event out of a scope, and completes the scope if that was the last. */
static DEVENQ_INLINE void
leave_scope(struct crew crew, uint scope, int status)
{
   global struct devenq_event *event = event_at(crew, scope);
   if (scope == DEVENQ_NO_SCOPE)
      return;

   /* Without this fence and the next, the last lane to leave could miss another's failure. */
   if (status < 0) {
      devenq_store(&event->error, status);
      devenq_fence(__ATOMIC_RELEASE, memory_scope_work_group);
   }

   const int change = devenq_merge_changes(scope, -1);
   if (change && devenq_lone_add(&event->pending, change) == (uint)-change) {
      devenq_fence(__ATOMIC_ACQUIRE, memory_scope_work_group);
      devenq_store(&event->status, devenq_load_in_group((global uint *)&event->error));
      fire(crew, scope);
   }
}

/* Four loads at a time are under way together. A short last turn copies some words twice. */
static DEVENQ_INLINE void
copy_all_but_entry(global uint4 *to, global const uint4 *from, uint size_B)
{
   const uint last = size_B / sizeof(uint4) - 1;

#pragma nounroll
   for (uint start = 1; start <= last; start += 4) {
      const uint i = devenq_min(start, last - 3);
      const uint4 a = from[i], b = from[i + 1], c = from[i + 2], d = from[i + 3];

      to[i] = a;
      to[i + 1] = b;
      to[i + 2] = c;
      to[i + 3] = d;
   }
}

/* Puts a command that was parked on the open stack, just as if a kernel had enqueued it now. */
static DEVENQ_INLINE void
release(struct crew crew, global const struct devenq_wrap *wrap)
{
   const struct devenq_view view = {crew.tree, &crew.desk->board, true, crew.is_in_place};
   const struct devenq_command command = {
      .num_units = wrap->entry.num_units,
      .bucket = wrap->entry.bucket,
      .task = wrap->task,
      .in_place_items = wrap->in_place_items,
      .rows = wrap->sizes.local_size[1] * wrap->sizes.local_size[2],
      .local_B = wrap->local_B,
   };
   global struct devenq_wrap *to =
      devenq_wrap(crew.tree, devenq_push(view, command, true).offset_B);

   copy_all_but_entry((global uint4 *)to, (global const uint4 *)wrap,
                      devenq_setup(crew.tree)->wrap_B);
}

/* Ends a marker, or a command that is never to run because an event that it waited for failed. */
static DEVENQ_INLINE void
finish_unrun(struct crew crew, uint scope, int status)
{
   if (status < 0)
      devenq_setup(crew.tree)->report->error = status;

   if (scope & DEVENQ_OWN_SCOPE) {
      global struct devenq_event *event = event_at(crew, scope & ~DEVENQ_OWN_SCOPE);
      event->start_ticks = event->end_ticks = crew.desk->now_ticks;
   }
   leave_scope(crew, scope & ~DEVENQ_OWN_SCOPE, status);
}

/* Takes a parked command through its wait list until it must wait, has failed or is ready. The
 * status is that of the events which it has passed.
 */
static DEVENQ_INLINE void
advance(struct crew crew, uint offset_B, uint num_passed, int status)
{
   global struct devenq_waits *waits = devenq_waits(crew.tree, offset_B);
   const uint num_events = waits->num_events, is_marker = waits->is_marker;

#pragma nounroll
   for (; num_passed < num_events; num_passed++) {
      const uint index = waits->events[num_passed];

      if (status == CL_COMPLETE)
         status = devenq_load_in_group((global uint *)&event_at(crew, index)->status);

      if (status > CL_COMPLETE) {
         waits->num_passed = num_passed;
         waits->next_waiter = devenq_exchange(&event_at(crew, index)->first_waiter, offset_B);
         return;
      }
      drop_holds(crew, index, 1);
   }

   global const struct devenq_wrap *wrap = devenq_wrap(crew.tree, offset_B);
   if (status < 0 || is_marker)
      finish_unrun(crew, wrap->scope, status);
   else
      release(crew, wrap);

   const uint top = devenq_local_atomic(add, &crew.desk->board.offer.parked.num_free, 1);
   devenq_setup(crew.tree)->store.free_parked[top] = offset_B;
}

static DEVENQ_INLINE void
hold_events(struct crew crew, uint offset_B)
{
   global const struct devenq_waits *waits = devenq_waits(crew.tree, offset_B);

#pragma nounroll
   for (uint i = 0; i < waits->num_events; i++)
      devenq_fetch_add(&event_at(crew, waits->events[i])->holds, 1);
}

static DEVENQ_INLINE void
take_change(struct crew crew, uint change)
{
   const uint index = change & DEVENQ_CHANGE_EVENT, kind = change & ~DEVENQ_CHANGE_EVENT;

   if (kind == DEVENQ_CHANGE_RAN) {
      event_at(crew, index)->start_ticks = crew.desk->plan_ticks;
      event_at(crew, index)->end_ticks = crew.desk->now_ticks;
   }

   if (kind == DEVENQ_CHANGE_SET)
      fire(crew, index);
   else if (kind == DEVENQ_CHANGE_DROPPED)
      drop_holds(crew, index, 1);
   else
      leave_scope(crew, index, CL_COMPLETE);
}

static DEVENQ_INLINE void
complete(struct crew crew, uint index)
{
   global struct devenq_event *event = event_at(crew, index);
   const bool is_user = event->handle & DEVENQ_HANDLE_IS_USER;
   const uint outer = event->outer;
   const int status = event->status;
   global ulong *profile = event->profile;

   /* The event had its status before the last barrier, so nobody is joining this list. */
   uint waiter = event->first_waiter, num_holds = !is_user;
#pragma nounroll
   while (waiter != DEVENQ_NONE) {
      global const struct devenq_waits *waits = devenq_waits(crew.tree, waiter);
      const uint offset_B = waiter;

      waiter = waits->next_waiter;
      advance(crew, offset_B, waits->num_passed + 1, status);
      num_holds++;
   }

   if (!is_user) {
      event->complete_ticks = crew.desk->now_ticks;
      if (profile)
         devenq_event_write_profile(crew.tree, event, profile);
      leave_scope(crew, outer, status);
   }

   /* These are the holds of its waiters, and that of its own command. */
   if (num_holds)
      drop_holds(crew, index, num_holds);
}

/* Takes the claims off a pool's stack of free ones, so that others can be pushed on it. */
static DEVENQ_INLINE void
settle_pool(local struct devenq_pool *pool, uint num_claimed)
{
   const uint num_reused = devenq_min(num_claimed, pool->num_free);

   pool->num_free -= num_reused;
   pool->num_used += num_claimed - num_reused;
}

/* How many lanes settle_events() could use, which is 0 if it has nothing to do. */
static DEVENQ_INLINE uint
count_event_work(local const struct devenq_board *board)
{
   local const struct devenq_counters *counters = &board->counters;

   return devenq_uniform(
      devenq_max(devenq_max(counters->num_parked, counters->num_events), counters->num_changes));
}

/* Only once a plan has run whole is it known which scopes are empty. The first lane may read the
 * board as soon as this returns, and the others after a barrier.
 */
static DEVENQ_INLINE void
settle_events(struct crew crew)
{
   constant struct devenq_setup *setup = devenq_setup(crew.tree);
   local struct devenq_board *board = &crew.desk->board;
   /* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see what other waves put in local memory. */
   const uint num_parked = board->counters.num_parked;
   const uint num_changes =
      devenq_min(board->counters.num_changes, DEVENQ_CHANGES_PER_EVENT * setup->store.num_events);

   if (crew.id == 0) {
      settle_pool(&board->offer.parked, num_parked);
      settle_pool(&board->offer.events, board->counters.num_events);
      crew.desk->num_fired = 0;
   }
   foreach_in_lanes (crew, i, num_parked)
      hold_events(crew, setup->store.new_parked[i]);

   /* Without this, an event could lose its last hold before a new wait list had added its own. */
   crew_barrier(crew);

   foreach_in_lanes (crew, i, num_parked)
      advance(crew, setup->store.new_parked[i], 0, CL_COMPLETE);
   foreach_in_lanes (crew, i, num_changes)
      take_change(crew, setup->store.changes[i]);

#pragma nounroll
   for (uint done = 0;;) {
      /* Without this, a command could join an event's waiters after they had been walked. */
      crew_barrier(crew);
      const uint count = devenq_uniform(crew.desk->num_fired) - done;
      if (!count)
         break;

      /* Without this, a slow wave could read a count that the next step had already raised. */
      crew_barrier(crew);
      foreach_in_lanes (crew, i, count)
         complete(crew, setup->store.fired[done + i]);
      done += count;
   }

   if (crew.id == 0)
      board->counters.num_parked = board->counters.num_events = board->counters.num_changes = 0;
}
