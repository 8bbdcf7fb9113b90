/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes a plan: takes as many commands off the top of a stack as there is room for the children of,
 * and opens the other stack to those children.
 *
 * If the commands are all in one bucket, they are launched where they lie, and this reads only the
 * stack's top and its marks. Their wraps are free again when the next plan is made.
 */

#pragma once

#include "enqueue/child.h"
#include "in_place.h"
#include "policy/fairness.h"
#include "sort.h"
#include "workspace.h"

static DEVENQ_INLINE struct devenq_pile
pile_of(global struct devenq_tree *tree, uint stack, ulong top)
{
   const uint count = DEVENQ_RANK_COMMANDS(top);

   return (struct devenq_pile){count,
                               count ? entry_in_stack(tree, stack, count - 1)->generation : 0};
}

/* The first wave does this. One of the stacks must have a command. */
static DEVENQ_INLINE struct choice
choose_stack(global struct devenq_tree *tree, local const struct workspace *w)
{
   constant struct devenq_setup *setup = devenq_setup(tree);
   const uint open = devenq_stack_of(w->desk.board.offer.stride_B);
   const ulong open_top = w->desk.board.counters.top, closed_top = w->state.closed_top;
   struct choice c = {.stack = open, .top = open_top, .room = room_left(tree, w), .generation = 1};

   /* With nothing held back there is no choice, and all generations are 0. */
   if (devenq_uniform(closed_top || w->desk.board.offer.generation || w->state.drains_left)) {
      const bool has_spare_room =
         4 * c.room >= setup->store.capacity || setup->store.capacity < setup->store.max_capacity;
      const struct devenq_turn turn =
         devenq_next_turn(pile_of(tree, open, open_top), pile_of(tree, !open, closed_top),
                          w->state.drains_left, has_spare_room);

      c.stack = turn.takes_open ? open : !open;
      c.top = turn.takes_open ? open_top : closed_top;
      c.other_top = turn.takes_open ? closed_top : open_top;
      c.generation = turn.generation;
      c.drains_left = turn.drains_left;
   }

   c.share = devenq_share_of(c.room, setup->store.capacity);
   c.kinds = read_marks(tree, devenq_uniform(c.stack), devenq_uniform(w->state.quick_tasks));
   return c;
}

/* How many commands from the top have room, if each unit may claim as much as any. At least one
 * does: the launches see to it that its units take turns if they must.
 */
static DEVENQ_INLINE uint
count_fitting(global struct devenq_tree *tree, local const struct workspace *w)
{
   const ulong top = w->choice.top;
   const uint count = DEVENQ_RANK_COMMANDS(top);
   const uint claims = devenq_unit_claims(w->choice.kinds.need, w->state.claims_lately);

   if (DEVENQ_RANK_UNITS(top) * claims <= w->choice.share || count == 1 ||
       devenq_setup(tree)->switches & DEVENQ_NO_DEFERRAL)
      return count;

   /* The command with the last unit that does not fit stays, and so does all that lies below. */
   const uint fitting = devenq_units_in(w->choice.share, claims);
   const struct devenq_children children = children_of(tree, span_between(w->choice.stack, 0, top));
   const struct devenq_place last = devenq_find_unit(devenq_setup(tree)->store.wraps, children,
                                                     DEVENQ_RANK_UNITS(top) - fitting - 1);

   return devenq_max(count - 1 - last.child, 1u);
}

/* On a mixed stack, a few commands that may claim much would hold back many that claim little. So
 * this goes down from the top and adds up what each really may claim. It tries a crew's worth of
 * commands at a time, and then ever fewer once those do not fit.
 */
static DEVENQ_INLINE uint
count_fitting_mixed(struct crew crew, local struct workspace *w)
{
   const uint count = DEVENQ_RANK_COMMANDS(w->choice.top), stack = w->choice.stack;
   uint num_fitting = 0, room = w->choice.share;
   ulong tried_before = 0;

#pragma nounroll
   for (uint step = crew.num_lanes; step && num_fitting < count;) {
      if (crew.id < step && num_fitting + crew.id < count) {
         const struct devenq_entry entry =
            *entry_in_stack(crew.tree, stack, count - 1 - num_fitting - crew.id);
         const struct devenq_need need =
            is_packed(entry.bucket)
               ? need_of_tasks(crew.tree, 1u << entry.bucket)
               : need_of_group(crew.tree, entry.bucket, *mark_of(crew.tree, stack, entry.bucket));

         devenq_local_atomic(add, &w->claims_tried,
                             (ulong)entry.num_units *
                                devenq_unit_claims(need, w->state.claims_lately));
      }

      /* Without these two, waves could read different sums and leave the loop apart. */
      crew_barrier(crew);
      const ulong claims = w->claims_tried - tried_before;
      crew_barrier(crew);

      tried_before += claims;
      if (devenq_uniform(claims <= room)) {
         num_fitting += step;
         room -= claims;
      } else {
         step /= 2;
      }
   }
   return devenq_min(num_fitting, count);
}

/* The first wave asks this of a plan that holds nothing back. If the plan is to run in place, this
 * packs any commands that are not, and returns their work-items. If not, it returns 0.
 */
static DEVENQ_INLINE uint
pack_for_running_in_place(global struct devenq_tree *tree, local const struct workspace *w)
{
   const struct kinds kinds = w->choice.kinds;
   const uint count = DEVENQ_RANK_COMMANDS(w->choice.top);
   const ulong num_units = DEVENQ_RANK_UNITS(w->choice.top);

   if (devenq_uniform(!kinds.are_tasks || num_units > DEVENQ_MAX_IN_PLACE_ITEMS ||
                      (!kinds.are_packed && count > devenq_wave_size()) ||
                      devenq_setup(tree)->switches & DEVENQ_NO_IN_PLACE))
      return 0;

   const bool is_repacked = !kinds.are_packed && devenq_lane() < count;
   global struct devenq_wrap *wrap =
      devenq_wrap(tree, offset_in_stack(tree, w->choice.stack, is_repacked ? devenq_lane() : 0));
   struct devenq_shares shares = {.total = w->choice.top};
   uint own_items = 0;

   if (devenq_uniform(!kinds.are_packed)) {
      own_items = wrap->in_place_items;
      if (devenq_ballot(is_repacked && !own_items))
         return 0;
      shares = devenq_share_rank(is_repacked, own_items);
   }

   /* The lanes that took no part have no total of their own. */
   const uint num_items = devenq_read_lane(DEVENQ_RANK_UNITS(shares.total), 0);
   const bool is_one_group = num_units == 1;
   const uint claims = devenq_unit_claims(need_of_tasks(tree, kinds.tasks), w->state.claims_lately);
   if (!(is_one_group || suits_one_group(num_items, kinds.tasks, w->state.quick_tasks)) ||
       num_items > most_items_in_place(claims, w->choice.room))
      return 0;

   if (is_repacked) {
      wrap->entry.first_unit = DEVENQ_RANK_UNITS(shares.before);
      wrap->entry.num_units = own_items;
      wrap->entry.bucket = wrap->task % DEVENQ_TASK_CLASSES;
   }
   return num_items;
}

/* One work-item does this. The commands from `cut` up are the plan. */
static DEVENQ_INLINE void
commit_plan(global struct devenq_tree *tree, local struct workspace *w, ulong cut, uint num_batches)
{
   local struct devenq_board *board = &w->desk.board;
   const bool holds_back = cut || w->choice.other_top;

   board->counters.top = w->choice.other_top;
   board->offer.stride_B = stride_of(tree, !w->choice.stack);
   board->offer.generation = holds_back ? w->choice.generation : 0;

   w->state.closed_top = cut;
   w->state.plan_ticks = w->desk.now_ticks;
   w->state.num_planned = DEVENQ_RANK_COMMANDS(w->choice.top - cut);
   w->state.planned_tasks = w->choice.kinds.tasks;
   w->state.num_batches = num_batches;
   w->state.drains_left = holds_back ? w->choice.drains_left : 0;
   w->state.cramped_rounds += cut > 0;
}

/* The crew is the first wave, unless the choice is mixed and has more commands than that. */
static DEVENQ_INLINE void
make_plan(struct crew crew, local struct workspace *w)
{
   global struct devenq_tree *tree = crew.tree;
   /* NOLINTNEXTLINE(clang-analyzer-core.*): it cannot see what other waves put in local memory. */
   const uint stack = devenq_uniform(w->choice.stack);
   const bool is_mixed = devenq_uniform(w->choice.kinds.is_mixed);
   const bool is_first_wave = devenq_uniform(crew.id < devenq_wave_size());
   const uint height = devenq_uniform(DEVENQ_RANK_COMMANDS(w->choice.top));

   uint count = devenq_uniform(count_fitting(tree, w));
   ulong cut = 0;
   if (count < height) {
      if (is_mixed)
         count = devenq_max(count, count_fitting_mixed(crew, w));
      cut = DEVENQ_RANK(entry_in_stack(tree, stack, height - count)->first_unit, height - count);
   }

   /* Only a plan that the first wave makes alone can run in place. */
   const bool may_stay = crew.num_lanes == devenq_wave_size() && count == height &&
                         devenq_uniform(!w->choice.other_top);
   const uint num_staying = devenq_uniform(may_stay ? pack_for_running_in_place(tree, w) : 0);
   uint num_batches = 1;

   if (is_mixed && !num_staying) {
      num_batches = sort_commands(crew, w->totals, span_between(stack, cut, w->choice.top),
                                  w->choice.kinds.tasks, w->state.quick_tasks);
   } else if (crew.id == 0) {
      const ulong top = num_staying ? DEVENQ_RANK(num_staying, count) : w->choice.top;

      devenq_setup(tree)->batches[0] = (struct devenq_batch){
         .span = span_between(stack, cut, top),
         .bucket = num_staying ? DEVENQ_SHARED_BUCKET : w->choice.kinds.bucket,
         .local_B = w->choice.kinds.local_B,
         .need = w->choice.kinds.need,
         .runs_in_place = num_staying > 0,
      };
   }
   if (!is_first_wave)
      return;

   /* Without this, a lane could clear a mark or change the state while another still read it. */
   own_wave_barrier();
   if (count == height)
      clear_marks(tree, stack);
   if (crew.id == 0)
      commit_plan(tree, w, cut, num_batches);
}
