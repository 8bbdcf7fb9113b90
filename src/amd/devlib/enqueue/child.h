/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How a child's work-item finds its wrap, and from that its place in its range.
 *
 * Many children share a dispatch, which is a row of flat groups. In a block's own
 * kernel a hardware group is one of a child's groups. In the task kernel a lane is
 * any work-item of any child, so all that follows differs from lane to lane.
 */

#pragma once

#include "abi/tree.h"
#include "builtins/item.h"
#include "trace.h"

/* Some of the table of running children. The fields are those of a devenq_dispatch. */
struct devenq_children {
   global const ulong *table;
   ulong first_group;
   uint count;
   uint groups_per_child;
};

static inline struct devenq_children
devenq_children_of(DEVENQ_CONSTANT struct devenq_dispatch *dispatch)
{
   return (struct devenq_children){dispatch->children, dispatch->first_group,
                                   dispatch->num_children, dispatch->groups_per_child};
}

struct devenq_place {
   uint wrap;
   uint index; /* of the group within its child */
};

/* The table holds still during a dispatch, unless that runs several rounds in place. */
static inline __attribute__((always_inline)) struct devenq_place
devenq_find_child(struct devenq_children children, uint in_dispatch, bool holds_still)
{
#define ROW(i)                                                                                     \
   (holds_still ? ((DEVENQ_CONSTANT ulong *)(ulong)children.table)[i] : children.table[i])

   const ulong number = children.first_group + in_dispatch;
   uint child = number, index = 0;

   /* A test for 1 and another for 0 would become a switch, which makes slower code. */
   if (__builtin_expect(children.groups_per_child != 1, false)) {
      if ((int)children.groups_per_child > 0) {
         child = (uint)number / children.groups_per_child;
         index = (uint)number % children.groups_per_child;
      } else {
         child = 0;
         for (uint left = children.count; left > 1; left -= left / 2) {
            if (ROW(child + left / 2) >> DEVENQ_RANK_BITS <= number)
               child += left / 2;
         }
         index = number - (ROW(child) >> DEVENQ_RANK_BITS);
      }
   }
   return (struct devenq_place){ROW(child) & DEVENQ_RANK_MASK, index};
#undef ROW
}

/* Sets what the work-items of a child have in common. Nothing writes a wrap while its
 * child runs, so it is read as constant data.
 */
static inline DEVENQ_CONSTANT struct devenq_wrap *
devenq_enter_wrap(DEVENQ_CONSTANT struct devenq_dispatch *dispatch, uint index)
{
   __private struct devenq_item *item = __devenq_item();
   DEVENQ_CONSTANT struct devenq_wrap *wrap =
      (DEVENQ_CONSTANT struct devenq_wrap *)((ulong)dispatch->wraps +
                                             (ulong)index * dispatch->wrap_B);

   item->sizes = &wrap->sizes;
   item->offset = &wrap->offset;
   item->offset_hi = load3(wrap->offset_hi);
   item->scope = wrap->scope;
   item->num_groups = count_groups(item);
   return wrap;
}

static inline uint3
devenq_unflatten(uint flat, uint3 size)
{
   const uint row = flat / size.x;
   return (uint3)(flat % size.x, row % size.y, row / size.y);
}

static inline uint
devenq_dispatch_index(DEVENQ_CONSTANT struct devenq_dispatch *dispatch)
{
   return ((ulong)dispatch - (ulong)__devenq_tree()->dispatches) / sizeof(*dispatch);
}

/* A traced child's first work-item records its start. */
static inline void
devenq_trace_start(uint dispatch_index)
{
   __private struct devenq_item *item = __devenq_item();

   if (item->group_id.x | item->group_id.y | item->group_id.z | item->local_linear_id)
      return;

   const struct devenq_trace_record record = {
      .kind = DEVENQ_TRACE_START,
      .id = item->sizes->trace_id,
      .ticks = devenq_clock(),
      .dispatch = dispatch_index,
   };
   devenq_trace(__devenq_tree(), record);
}
