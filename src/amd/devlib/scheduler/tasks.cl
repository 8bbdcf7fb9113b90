/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The body of a program's task kernel, in which each lane runs a work-item of any
 * child whose block needs nothing of its work-group. So small children share waves,
 * and small rounds need no dispatch (in_place.h).
 */

#include "enqueue/child.h"
#include "in_place.h"
#include "record.h"
#include "retire.h"

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see what other waves put in local memory. */

/* After this many rounds in a row that needed no more lanes than this, the other waves end.
 * They would only slow a chain down.
 */
#define NARROW_ROUNDS 8
#define NARROW_LANES  64

/* What the task kernel is built for. */
#define IS_TRACED  (1u << 0)
#define IN_PLACE   (1u << 1)
#define HAS_EVENTS (1u << 2)

#define ALWAYS_INLINE inline __attribute__((always_inline))

/* The lowering defines this as a switch over the tasks. */
void __devenq_run_task(uint task, DEVENQ_CONSTANT void *payload);

/* What a group knows of the round that it is running. */
struct progress {
   struct devenq_children children;
   uint num_items;
   uint num_lanes; /* that have not ended */
   uint num_narrow_rounds;
   uint start_ticks;
};

static ALWAYS_INLINE void
run_item(DEVENQ_CONSTANT struct devenq_dispatch *dispatch, struct devenq_place place,
         bool is_traced, uint dispatch_index)
{
   __private struct devenq_item *item = __devenq_item();
   DEVENQ_CONSTANT struct devenq_wrap *wrap = devenq_enter_wrap(dispatch, place.wrap);
   const uint3 size = load3(wrap->sizes.global_size);
   const uint3 id =
      wrap->offset.work_dim == 1 ? (uint3)(place.index, 0, 0) : devenq_unflatten(place.index, size);

   item->group_id = id / enqueued_size(item);
   item->local_size = size_of_group(item);
   item->local_id = id - item->group_id * enqueued_size(item);
   item->local_linear_id = flatten(item->local_id, item->local_size);

   if (is_traced)
      devenq_trace_start(dispatch_index);
   __devenq_run_task(wrap->task, wrap + 1);
}

/* The first wave does this when a round has run. */
static ALWAYS_INLINE void
look_back(struct round *r, const struct progress *p)
{
   global struct devenq_tree *tree = r->tree;
   const ulong now_ticks = devenq_clock();

   if (r->id == 0) {
      const uint passes = (p->num_items + DEVENQ_IN_PLACE_LANES - 1) / DEVENQ_IN_PLACE_LANES;
      const bool was_quick = (uint)now_ticks - p->start_ticks < passes * quick_ticks(tree);

      tree->pace.quick_tasks =
         (tree->pace.quick_tasks & ~tree->running_tasks) | (was_quick ? tree->running_tasks : 0);
   }
   begin_round(r, now_ticks);

   /* When the time is up, it is for the scheduler's own kernel to yield. */
   if (r->id == 0 && now_ticks >= tree->deadline_ticks)
      local_atomic(max, &r->counters->work, UINT_MAX);
}

/* Returns no work-items if the next round needs dispatches. The scheduler's own kernel then
 * finds its commands on the stack of ready ones.
 */
static ALWAYS_INLINE void
schedule(struct round *r, local struct in_place_memory *memory, uint max_items, bool is_traced)
{
   const struct list ready = retire(r);
   struct survey chosen = {0};
   uint items_per_child = 0;
   bool stays = false;

   if (ready.count && ready.count - devenq_uniform(r->counters->num_deferred) <= 2 * max_items) {
      chosen = choose(r, ready);
      stays = fits_in_place(r, &chosen) && devenq_uniform(chosen.tally.num_items) <= max_items;
      if (stays)
         items_per_child = plan_in_place(r, &chosen);
   }
   end_round(r, ready, ready.count - (stays ? chosen.list.count : 0));

   if (is_traced && r->id < devenq_wave_size())
      first_wave_barrier();

   if (r->id == 0) {
      memory->num_items = stays ? chosen.tally.num_items : 0;
      memory->num_children = chosen.list.count;
      memory->items_per_child = items_per_child;

      if (!stays) {
         r->tree->num_running = r->tree->num_spawners = 0;
      } else {
         note_running(r, &chosen, ready.count);

         /* A deadline in the past makes the tree yield, so that the host empties the trace. */
         if (is_traced && setup(r)->trace_capacity && !trace_round(r, 0))
            r->tree->deadline_ticks = 1;
      }
   }
}

/* Returns whether this wave has another round to take part in. */
static ALWAYS_INLINE bool
next_round(global struct devenq_tree *tree, struct progress *p, uint traits)
{
   local struct in_place_memory *memory = devenq_dynamic_local_memory();
   struct round r = {
      .tree = tree,
      .counters = &memory->counters,
      .id = devenq_hw_local_id().x,
      .num_queues = devenq_setup(tree)->num_queues,
      .has_events = traits & HAS_EVENTS,
   };

   __builtin_assume(r.num_queues);

   /* This pairs each work-item's stores with the loads of the scheduler, and of its children. */
   devenq_partial_barrier(p->num_lanes);
   devenq_forget_memory();
   const uint first_id = devenq_uniform(r.id & -devenq_wave_size());

   if (!first_id)
      look_back(&r, p);
   devenq_partial_barrier(p->num_lanes);

   const uint max_items =
      p->num_lanes == DEVENQ_IN_PLACE_LANES ? DEVENQ_MAX_IN_PLACE_ITEMS : NARROW_LANES;
   const uint work = devenq_uniform(r.counters->work);
   if (work > 2 * DEVENQ_MAX_IN_PLACE_ITEMS)
      return false;

   /* A barrier is for one wave or for all, as the waves that have no work cannot end. */
   r.num_lanes = work > devenq_wave_size() ? p->num_lanes : devenq_wave_size();
   if (first_id < r.num_lanes) {
      r.now_ticks = r.counters->now_ticks;
      schedule(&r, memory, max_items, traits & IS_TRACED);
   }
   devenq_partial_barrier(p->num_lanes);

   p->num_items = devenq_uniform(memory->num_items);
   p->children.count = devenq_uniform(memory->num_children);
   p->children.groups_per_child = devenq_uniform(memory->items_per_child);

   p->num_narrow_rounds = p->num_items <= NARROW_LANES ? p->num_narrow_rounds + 1 : 0;
   if (p->num_narrow_rounds == NARROW_ROUNDS)
      p->num_lanes = NARROW_LANES;
   return p->num_items && first_id < p->num_lanes;
}

static ALWAYS_INLINE void
run_tasks(DEVENQ_CONSTANT struct devenq_dispatch *dispatch, uint group, uint traits)
{
   const bool can_stay = traits & IN_PLACE;
   const bool stays = can_stay && dispatch->bucket == DEVENQ_IN_PLACE_BUCKET;
   const bool is_traced = traits & IS_TRACED;
   uint dispatch_index = is_traced ? devenq_dispatch_index(dispatch) : 0;

   /* In a dispatch of packed children, a group is one wave and a lane has one work-item. */
   const uint first = group * devenq_wave_size() + devenq_hw_local_id().x;
   struct progress p = {
      .children = devenq_children_of(dispatch),
      .num_items = dispatch->num_items,
      .num_lanes = stays ? DEVENQ_IN_PLACE_LANES : dispatch->num_items,
   };

#pragma nounroll
   do {
      if (stays)
         p.start_ticks = devenq_clock();

#pragma nounroll
      for (uint i = first; i < p.num_items; i += p.num_lanes) {
         run_item(dispatch, devenq_find_child(p.children, i, !can_stay), is_traced, dispatch_index);
         if (!can_stay)
            break;
      }
      dispatch_index = -1;
   } while (stays && next_round(__devenq_tree(), &p, traits));
}

/* The lowering picks one, so that a program links no more of the scheduler than it needs. */
#define DEFINE_RUNNER(name, traits)                                                                \
   void __devenq_run_##name(DEVENQ_CONSTANT struct devenq_dispatch *dispatch, uint group,          \
                            uint is_traced)                                                        \
   {                                                                                               \
      run_tasks(dispatch, group, (traits) | (is_traced ? IS_TRACED : 0));                          \
   }

DEFINE_RUNNER(packed, 0)
DEFINE_RUNNER(in_place, IN_PLACE)
DEFINE_RUNNER(in_place_with_events, IN_PLACE | HAS_EVENTS)

/* NOLINTEND(clang-analyzer-core.*) */
