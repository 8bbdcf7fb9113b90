/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sorts a plan whose commands need more than one dispatch. Only such plans have their commands
 * read.
 *
 * It is a counting sort: add up each bucket, give each its part of a table, and rank the commands
 * within their parts.
 */

#pragma once

#include "marks.h"

static inline global struct devenq_entry *
entry_in_stack(global struct devenq_tree *tree, uint stack, uint place)
{
   return &devenq_wrap(tree, offset_in_stack(tree, stack, place))->entry;
}

/* Adds each lane's command to the total of its bucket, and returns the total from before that. */
static DEVENQ_INLINE ulong
take_rank(local ulong *totals, bool has_command, uint bucket, uint num_units)
{
   ulong rank = 0;

#pragma nounroll
   for (ulong left = devenq_ballot(has_command); left;) {
      const uint chosen = devenq_read_lane(bucket, devenq_first_lane(left));
      const bool is_member = has_command && bucket == chosen;
      const struct devenq_shares shares = devenq_share_rank(is_member, num_units);
      const ulong old =
         shares.is_leader ? devenq_local_atomic(add, &totals[bucket], shares.total) : 0;
      const ulong first = devenq_read_lane64(old, shares.leader);

      rank = is_member ? first + shares.before : rank;
      left &= ~devenq_ballot(is_member);
   }
   return rank;
}

/* The first wave makes a batch of each bucket that has commands, and returns how many there are.
 * It leaves each total as the rank that the bucket's first command is to have.
 */
static DEVENQ_INLINE uint
place_buckets(struct crew crew, local ulong *totals, uint stack, uint shared_tasks)
{
   constant struct devenq_setup *setup = devenq_setup(crew.tree);
   uint num_batches = 0, num_placed = 0;

#pragma nounroll
   for (uint base = 0; base < count_buckets(crew.tree); base += devenq_wave_size()) {
      const uint own = base + devenq_lane();
      const ulong own_total = own < count_buckets(crew.tree) ? totals[own] : 0;

#pragma nounroll
      for (ulong left = devenq_ballot(own_total); left; left &= left - 1) {
         const uint lane = devenq_first_lane(left), bucket = base + lane;
         const ulong total = devenq_read_lane64(own_total, lane);
         const uint count = DEVENQ_RANK_COMMANDS(total);
         struct devenq_batch batch = {
            .span = {0, DEVENQ_RANK_UNITS(total), stack, num_placed, count, .is_sorted = true},
            .bucket = bucket,
         };

         if (is_packed(bucket)) {
            batch.need = need_of_tasks(crew.tree, bucket == DEVENQ_SHARED_BUCKET ? shared_tasks
                                                                                 : 1u << bucket);
         } else {
            const struct devenq_stack_mark mark = *mark_of(crew.tree, stack, bucket);

            batch.need = need_of_group(crew.tree, bucket, mark);
            batch.local_B = local_size_of(crew.tree, bucket, mark);
         }

         if (own == bucket) {
            setup->batches[num_batches] = batch;
            totals[bucket] = DEVENQ_RANK(0, num_placed);
         }
         num_batches++;
         num_placed += count;
      }
   }
   return num_batches;
}

/* Returns the number of batches, in the first wave. `tasks` has the classes of the stack's tasks.
 */
static DEVENQ_INLINE uint
sort_commands(struct crew crew, local ulong *totals, struct devenq_span s, uint tasks,
              uint quick_tasks)
{
   uint num_batches = 0;

   foreach_in_lanes (crew, bucket, count_buckets(crew.tree))
      totals[bucket] = 0;

#pragma nounroll
   for (uint pass = 0; pass < 2; pass++) {
      /* Without this, a wave could add to a total before it had been cleared or placed. */
      crew_barrier(crew);

      foreach_in_waves (crew, i, s.count) {
         const uint place = s.first + devenq_min(i, s.count - 1);
         global struct devenq_entry *entry = entry_in_stack(crew.tree, s.stack, place);
         const ulong rank = take_rank(
            totals, i < s.count, dispatch_bucket(entry->bucket, quick_tasks), entry->num_units);

         if (pass && i < s.count) {
            entry->first_unit = DEVENQ_RANK_UNITS(rank);
            devenq_setup(crew.tree)->store.sorted[DEVENQ_RANK_COMMANDS(rank)] = place;
         }
      }

      /* Without this, the buckets could be placed before every command had been counted. */
      if (!pass)
         crew_barrier(crew);
      if (!pass && crew.id < devenq_wave_size())
         num_batches = place_buckets(crew, totals, s.stack, tasks & quick_tasks);
   }
   return num_batches;
}
