/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The local memory of the scheduler's own kernel. */

#pragma once

#include "marks.h"

/* The stack that the next plan is to come from. */
struct choice {
   uint stack;
   ulong top, other_top; /* as ranks */
   struct kinds kinds;

   /* What is free, and the part of it that the plan may promise. */
   uint room, share;

   /* As in struct devenq_turn. */
   uint generation, drains_left;
};

struct workspace {
   struct desk desk;
   struct devenq_state state;
   struct choice choice;
   ulong deadline_ticks;
   uint was_cut; /* see devenq_claims */

   /* The first wave tells the others how much there is to do in the steps that they can share. */
   uint num_event_items, num_to_sort;

   /* A running sum for count_fitting_mixed(). */
   ulong claims_tried;

   /* A rank for each bucket, while commands are sorted. */
   ulong totals[DEVENQ_MAX_BUCKETS];
};

static DEVENQ_INLINE uint
count_parked(local const struct devenq_board *board)
{
   return count_in_use(board->offer.parked, board->counters.num_parked);
}

static DEVENQ_INLINE uint
count_stacked(local const struct workspace *w)
{
   return DEVENQ_RANK_COMMANDS(w->desk.board.counters.top) +
          DEVENQ_RANK_COMMANDS(w->state.closed_top) + w->state.num_planned;
}

static DEVENQ_INLINE uint
room_left(global struct devenq_tree *tree, local const struct workspace *w)
{
   local const struct devenq_board *board = &w->desk.board;

   return count_room(tree, count_stacked(w), count_parked(board),
                     count_in_use(board->offer.events, board->counters.num_events));
}

static DEVENQ_INLINE bool
has_more_to_launch(local const struct workspace *w)
{
   return w->state.next_batch < w->state.num_batches || w->was_cut;
}
