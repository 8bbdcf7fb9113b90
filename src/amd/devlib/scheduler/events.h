/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scheduler's work on events: it admits new commands, retires those that ran,
 * and follows the completions that this causes until no more commands unblock.
 *
 * A command's event is a scope. It counts the command, the descendants without
 * events, and the events of the nearest descendants that have one. No wrap has
 * to outlive its own kernel, and a chain without events has nothing to unwind.
 *
 * An event's status is set in one step and its waiters are walked in the next.
 * So a command that finds an event incomplete can always still join its list.
 */

#pragma once

#include "scheduler.h"

/* Siblings share a scope. The first lane acts for all that have its scope, and
 * the others each for themselves. Returns how many this lane acts for.
 */
static uint
count_siblings(uint scope)
{
   devenq_gather();

   const ulong lanes = devenq_ballot(scope != DEVENQ_NONE);
   if (!lanes)
      return 0;

   const uint leader = devenq_first_lane(lanes);
   const bool is_sibling = scope == devenq_read_lane(scope, leader);
   const uint count = __builtin_popcountl(devenq_ballot(is_sibling));

   if (is_sibling)
      return devenq_lane() == leader ? count : 0;
   return scope != DEVENQ_NONE;
}

static void
fire(struct round *r, uint event)
{
   setup(r)->fired[devenq_take_number(&r->counters->num_fired, true)] = event;
}

static void
drop_hold(struct round *r, uint index)
{
   global struct devenq_event *event = &setup(r)->events[index];

   if (devenq_fetch_add(&event->holds, -1) == 1) {
      devenq_event_invalidate(event);
      setup(r)->free_events[devenq_take_number(&r->counters->pools[EVENT_POOL].num_free, true)] =
         index;
   }
}

static void
leave_scope(struct round *r, uint scope, int status)
{
   global struct devenq_event *event = &setup(r)->events[scope];

   if (status < 0 && scope != DEVENQ_NONE)
      devenq_store(&event->error, status);

   /* Release: pairs with the acquire of the last lane to leave, which reads `error`. */
   devenq_fence(__ATOMIC_RELEASE, memory_scope_work_group);
   const uint count = count_siblings(scope);

   if (count && devenq_fetch_add(&event->pending, -count) == count) {
      devenq_fence(__ATOMIC_ACQUIRE, memory_scope_work_group);
      devenq_store(&event->status, devenq_load(&event->error));
      fire(r, scope);
   }
}

static void
mark_time(struct round *r, global struct devenq_wrap *wrap, bool is_start)
{
   if (wrap->owns_scope) {
      global struct devenq_event *event = &setup(r)->events[wrap->scope];
      event->start_ticks = is_start ? r->now_ticks : event->start_ticks;
      event->end_ticks = r->now_ticks;
   }
}

static void
finish(struct round *r, uint index, int status)
{
   if (status < 0)
      setup(r)->report->error = status;

   leave_scope(r, devenq_wrap(r->tree, index)->scope, status);
   free_wrap(r, index);
}

/* Takes a command through its wait list until it blocks, fails or is ready. */
static void
advance(struct round *r, global const struct devenq_entry *entry, uint passed)
{
   const uint own = entry->wrap;
   global struct devenq_wrap *wrap = devenq_wrap(r->tree, own);
   global struct devenq_waits *waits = devenq_waits(r->tree, own);
   const uint num_waits = wrap->num_waits;
   int status = CL_COMPLETE;

   for (; passed < num_waits; passed++) {
      const uint index = waits->events[passed];
      global struct devenq_event *event = &setup(r)->events[index];

      if (status == CL_COMPLETE)
         status = devenq_load(&event->status);

      if (status > CL_COMPLETE) {
         waits->entry = *entry;
         waits->num_passed = passed;
         waits->next_waiter = devenq_exchange(&event->first_waiter, own);
         return;
      }
      drop_hold(r, index);
   }

   mark_time(r, wrap, true);
   if (status < 0 || entry->bucket == (ushort)DEVENQ_NONE)
      finish(r, own, status);
   else
      setup(r)->ready[devenq_take_number(&r->counters->num_ready, true)] = *entry;
}

static void
admit(struct round *r, uint index)
{
   global struct devenq_wrap *wrap = devenq_wrap(r->tree, index);
   global struct devenq_event *events = setup(r)->events;

   const uint scope = wrap->owns_scope ? events[wrap->scope].outer : wrap->scope;
   const uint count = count_siblings(scope);
   if (count)
      devenq_fetch_add(&events[scope].pending, count);

   for (uint i = 0; i < wrap->num_waits; i++)
      devenq_fetch_add(&events[devenq_waits(r->tree, index)->events[i]].holds, 1);
}

static void
complete(struct round *r, uint index)
{
   global struct devenq_event *event = &setup(r)->events[index];
   const bool is_command = !event->is_user;

   uint waiter = devenq_exchange(&event->first_waiter, DEVENQ_NONE);
   while (waiter != DEVENQ_NONE) {
      global struct devenq_waits *waits = devenq_waits(r->tree, waiter);
      waiter = waits->next_waiter;
      advance(r, &waits->entry, waits->num_passed);
   }

   if (is_command) {
      event->complete_ticks = r->now_ticks;
      if (event->profile)
         devenq_event_write_profile(r->tree, event, event->profile);

      leave_scope(r, event->outer, devenq_load(&event->status));
      drop_hold(r, index);
   }
}

/* Pushes the commands that become ready on devenq_tree::ready. */
static void
process_events(struct round *r, uint num_running, uint num_changed)
{
   /* Count the children in before their parents are counted out. */
   foreach_queue (r, queue) {
      const struct list list = submitted_to(r, queue);
      foreach_in_lanes (r, i, list.count)
         admit(r, list.entries[i].wrap);
   }
   step_barrier(r);

   foreach_queue (r, queue) {
      const struct list list = submitted_to(r, queue);
      foreach_in_lanes (r, i, list.count)
         advance(r, &list.entries[i], 0);
   }

   foreach_in_lanes (r, i, num_running) {
      mark_time(r, devenq_wrap(r->tree, running_wrap(r, i)), false);
      finish(r, running_wrap(r, i), CL_COMPLETE);
   }

   foreach_in_lanes (r, i, num_changed) {
      const uint change = setup(r)->changed[i];
      if (change & DEVENQ_CHANGE_DROPPED)
         drop_hold(r, change & ~DEVENQ_CHANGE_DROPPED);
      else
         fire(r, change);
   }

   for (uint done = 0;;) {
      step_barrier(r);
      const uint count = r->counters->num_fired - done;
      if (!count)
         break;
      step_barrier(r);

      foreach_in_lanes (r, i, count)
         complete(r, setup(r)->fired[done + i]);
      done += count;
   }
}
