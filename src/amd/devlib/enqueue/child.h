/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How a child's work-item finds its wrap, and from that its place in its range.
 *
 * Many children share a dispatch, which is a row of flat groups. In a block's own kernel a hardware
 * group is one of a child's groups. In the task kernel a lane is any work-item of any child, so all
 * that follows differs from lane to lane.
 */

#pragma once

#include "builtins/item.h"
#include "event.h"
#include "trace.h"

struct devenq_place {
   uint child;    /* its number among the children */
   uint offset_B; /* of its wrap */
   uint index;    /* of the unit within the child */
};

static inline uint
devenq_children_in(uint num_units, uint slope)
{
   return (ulong)num_units * slope >> 31;
}

static DEVENQ_INLINE uint
devenq_offset_of_child(struct devenq_children children, uint child)
{
   return children.first_B + (children.table ? children.table[child] : child) * children.stride_B;
}

/* How far a unit lies beyond the first of a child. */
static DEVENQ_INLINE int2
devenq_distance(global const uchar *wraps, uint offset_B, ulong unit)
{
   return as_int2(unit - ((global const struct devenq_entry *)(wraps + offset_B))->first_unit);
}

/* Finds the child that has the nth unit. The first guess is right if all the children have the same
 * size. If it misses, a look twice as far as the miss suggests mostly leaves little to bisect.
 */
static DEVENQ_INLINE struct devenq_place
devenq_find_unit(global const uchar *wraps, struct devenq_children children, ulong n)
{
   const ulong unit = children.first_unit + n;
   const uint guess = devenq_min(devenq_children_in(n, children.slope), children.count - 1);
   const uint offset_B = devenq_offset_of_child(children, guess);
   const int2 miss = devenq_distance(wraps, offset_B, unit);
   struct devenq_place place = {guess, offset_B, miss.x};

   if ((miss.y ? UINT_MAX : place.index) >=
       ((global const struct devenq_entry *)(wraps + offset_B))->num_units) {
      const bool is_below = miss.y < 0;
      uint low = is_below ? 0 : guess + 1, high = is_below ? guess - 1 : children.count - 1;

      const uint reach = devenq_min(
         2 * devenq_children_in(is_below ? -miss.x : miss.x, children.slope) + 1, high - low);
      uint next = is_below ? high - reach : low + reach;

#pragma nounroll
      do {
         const bool is_past =
            devenq_distance(wraps, devenq_offset_of_child(children, next), unit).y < 0;

         low = is_past ? low : next;
         high = is_past ? next - 1 : high;
         next = (low + high + 1) / 2;
      } while (low < high);

      place.child = low;
      place.offset_B = devenq_offset_of_child(children, low);
      place.index = devenq_distance(wraps, place.offset_B, unit).x;
   }
   return place;
}

/* `n` counts from the first unit of the dispatch. It may be the same in all lanes. */
static DEVENQ_INLINE struct devenq_place
devenq_find_child(global const uchar *wraps, struct devenq_children children,
                  enum devenq_lookup lookup, ulong num_skipped, uint n, bool is_uniform)
{
   struct devenq_place place = {
      .offset_B = children.first_B + n * children.stride_B,
      .index = lookup == DEVENQ_LOOKUP_ONLY ? (uint)num_skipped + n : 0,
   };

   /* This keeps that work out of a branch of its own, which would cost more than it saved. */
   if (is_uniform) {
      place.offset_B = devenq_uniform(place.offset_B);
      place.index = devenq_uniform(place.index);
   }

   if (__builtin_expect(lookup == DEVENQ_LOOKUP_SEARCH, false))
      place = devenq_find_unit(wraps, children, num_skipped + n);
   return place;
}

/* Sets what the work-items of a child have in common. It copies all that it needs, so that the
 * loads come before any store of the block's, and can be scalar.
 */
static DEVENQ_INLINE void
devenq_enter_wrap(global const struct devenq_wrap *wrap, bool is_1d)
{
   __private struct devenq_item *item = __devenq_item();

   devenq_copy_range(item, &wrap->sizes, &wrap->offset);
   item->offset_hi = (uint3)(wrap->offset_hi[0], wrap->offset_hi[1], wrap->offset_hi[2]);

   if (is_1d) {
      item->offset.work_dim = 1;
      item->sizes.local_size[1] = item->sizes.local_size[2] = 1;
      item->sizes.global_size[1] = item->sizes.global_size[2] = 1;
      item->offset.offset[1] = item->offset.offset[2] = 0;
      item->offset_hi.yz = 0;
   }
}

/* A command counts in its scope until it has run, and its first work-item sees to that. */
static DEVENQ_INLINE void
devenq_enter_scope(global const struct devenq_wrap *wrap, bool is_first)
{
   __private struct devenq_item *item = __devenq_item();
   const uint scope = __devenq_uses_events() ? wrap->scope : DEVENQ_NO_SCOPE;

   item->scope = scope % DEVENQ_OWN_SCOPE;
   item->owns_scope = scope / DEVENQ_OWN_SCOPE;
   item->num_enqueued = 0;
   item->is_first = is_first;
}

/* A child's work-item does this last. A link of a chain has left its scope and put one child in it,
 * so it has nothing to do here.
 */
static DEVENQ_INLINE void
devenq_leave_scope(void)
{
   __private struct devenq_item *item = __devenq_item();
   const uint scope = item->scope;
   if (item->num_enqueued == item->is_first && !(item->is_first & item->owns_scope))
      return;

   /* The scheduler takes a command out of its own event, as it also has to note the time. */
   const bool has_run = item->is_first && item->owns_scope;
   const int own_change =
      scope == DEVENQ_NO_SCOPE ? 0 : item->num_enqueued - (item->is_first && !item->owns_scope);
   bool must_report = has_run;

   if (own_change) {
      global uint *pending = &devenq_setup(__devenq_tree())->store.events[scope].pending;
      const int change = devenq_merge_changes(scope, own_change);

      /* Other work-items may yet add children, so a count of zero is not the end of the scope. The
       * last command is put back, for the scheduler to take out once the plan has run.
       */
      if (change && devenq_lone_add(pending, change) == (uint)-change) {
         devenq_lone_add(pending, 1);
         must_report = true;
      }
   }

   if (must_report)
      devenq_report_change(scope, has_run ? DEVENQ_CHANGE_RAN : DEVENQ_CHANGE_LEFT);
}

static inline uint3
devenq_unflatten(uint flat, uint3 size)
{
   const uint row = flat / size.x;
   return (uint3)(flat % size.x, row % size.y, row / size.y);
}

/* A traced child's first work-item records its start. */
static inline void
devenq_trace_start(uint dispatch_index)
{
   const struct devenq_trace_record record = {
      .kind = DEVENQ_TRACE_START,
      .id = __devenq_item()->sizes.trace_id,
      .ticks = devenq_clock(),
      .dispatch = dispatch_index,
   };
   devenq_trace(__devenq_tree(), record);
}
