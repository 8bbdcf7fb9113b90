/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Putting commands on the open stack.
 *
 * One addition to the stack's top gives all the lanes of a wave their wraps, and the numbers of
 * their first units. Nothing more is needed to publish them, since nobody reads a stack until the
 * round has ended.
 */

#pragma once

#include "board.h"

/* What the place of a command depends on. The fields are those of its wrap. */
struct devenq_command {
   uint num_units, bucket;
   uint task, in_place_items;
   uint rows, local_B;
};

/* What some lanes of a wave add to a rank together, and how much of it comes before each. */
struct devenq_shares {
   ulong total, before;
   uint leader;
   bool is_leader;
};

/* All the active lanes call this. At least one of them must take part. */
static DEVENQ_INLINE struct devenq_shares
devenq_share_rank(bool takes_part, uint num_units)
{
   const ulong lanes = devenq_ballot(takes_part);
   const uint leader = devenq_first_lane(lanes);
   const uint below = devenq_lanes_below(lanes), count = devenq_count_lanes(lanes);
   struct devenq_shares s = {count, below, leader, takes_part && !below};
   bool are_alike = count == 1;

   if (!are_alike) {
      const uint leader_units = devenq_read_lane(num_units, leader);
      are_alike = !devenq_ballot(takes_part && num_units != leader_units);
   }
   if (are_alike) {
      s.total += DEVENQ_RANK((ulong)num_units * count, 0);
      s.before += DEVENQ_RANK((ulong)num_units * below, 0);
      return s;
   }

   /* A sum that goes bit by bit needs only votes, which work whichever lanes are active. */
   uint left = takes_part ? num_units : 0;
#pragma nounroll
   for (uint shift = DEVENQ_RANK_BITS; devenq_ballot(left); shift++, left >>= 1) {
      const ulong ones = devenq_ballot(left & 1);

      s.total += (ulong)devenq_count_lanes(ones) << shift;
      s.before += (ulong)devenq_lanes_below(ones) << shift;
   }
   return s;
}

static inline void
devenq_raise(global uint *maximum, uint value)
{
   if (devenq_load(maximum) < value)
      __opencl_atomic_fetch_max(devenq_atomic(maximum), value, memory_order_relaxed,
                                memory_scope_device);
}

static DEVENQ_INLINE void
devenq_leave_mark(global struct devenq_tree *tree, uint stack, struct devenq_command command)
{
   global struct devenq_stack_mark *mark =
      &devenq_setup(tree)->marks[command.bucket].of_stack[stack];

   /* Stores to one word from all over the GPU would queue up. A stale 0 only costs one more. */
   if (!devenq_load_in_group(&mark->is_present))
      devenq_store(&mark->is_present, true);
   if (command.rows > 1)
      devenq_raise(&mark->rows, command.rows);
   if (command.local_B)
      devenq_raise(&mark->local_B, command.local_B);
}

/* Commands of one unit each can add no more than this to a rank, so only others need check it. */
#define DEVENQ_RANK_RESERVE DEVENQ_RANK(1u << DEVENQ_RANK_BITS, 0)

struct devenq_wrap_claim {
   bool is_granted;
   uint offset_B;
};

/* Claims a wrap for each active lane, and writes its entry. The stack always has a place for a
 * command that was parked.
 */
static DEVENQ_INLINE struct devenq_wrap_claim
devenq_push(struct devenq_view view, struct devenq_command command, bool was_parked)
{
   /* One group can run any mix of children if each lane takes one work-item. */
   const bool may_stay = view.is_in_place && command.in_place_items;
   if (may_stay) {
      command.bucket = command.task % DEVENQ_TASK_CLASSES;
      command.num_units = command.in_place_items;
   }

   devenq_gather();
   const struct devenq_shares shares = devenq_share_rank(true, command.num_units);
   uint4 words;
   ulong top = 0;

   /* The offer holds still, so it is read while the addition is under way. */
   if (view.uses_copy) {
      words = *(local const uint4 *)&view.copy->offer;
      if (shares.is_leader)
         top = devenq_local_atomic(add, &view.copy->counters.top, shares.total);
   } else {
      words = *(global const uint4 *)&view.tree->offer;
      if (shares.is_leader)
         top = devenq_lone_add(&view.tree->claims.counters.top, shares.total);
   }

   struct devenq_offer offer;
   __builtin_memcpy(&offer, &words, sizeof(words));
   top = devenq_read_lane64(top, shares.leader);

   const ulong rank = top + shares.before;
   const uint place = DEVENQ_RANK_COMMANDS(rank);

   if (command.num_units > 1 && top + shares.total + DEVENQ_RANK_RESERVE < top)
      devenq_set_counter(view, has_overflowed, true);

   /* Every claim that comes after a refused one is refused too, and each takes back only what it
    * added. So the top never falls below the limit again, and is exact once the round has ended.
    */
   if (!was_parked && __builtin_expect(place >= offer.limit, false)) {
      devenq_add_to_counter(view, top, -DEVENQ_RANK(command.num_units, 1));
      return (struct devenq_wrap_claim){false, 0};
   }

   if (may_stay) {
      devenq_local_atomic(or, &view.copy->counters.tasks, 1u << command.bucket);
   } else {
      devenq_leave_mark(view.tree, devenq_stack_of(offer.stride_B), command);
      if (view.is_in_place)
         devenq_set_counter(view, has_others, true);
   }

   const uint offset_B = offer.bottom_B + place * offer.stride_B;
   devenq_wrap(view.tree, offset_B)->entry = (struct devenq_entry){
      DEVENQ_RANK_UNITS(rank), command.num_units, command.bucket, offer.generation};
   return (struct devenq_wrap_claim){true, offset_B};
}
