/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Learns what kinds of command a stack has from its marks, without reading any of them. */

#pragma once

#include "scheduler.h"

struct kinds {
   /* The commands need more than one dispatch. If not, they are all in this bucket. */
   bool is_mixed;
   uint bucket;
   uint local_B;

   /* Whether all are packed, and whether all could run in place. */
   bool are_packed, are_tasks;

   /* A bit for each class among the tasks. */
   uint tasks;

   /* The most that any unit needs. */
   struct devenq_need need;
};

static inline bool
is_packed(uint bucket)
{
   return bucket <= DEVENQ_SHARED_BUCKET;
}

/* Tasks that have proved quick share a dispatch. Others have one for each class, which keeps slow
 * lanes together and lets them be timed.
 */
static inline uint
dispatch_bucket(uint bucket, uint quick_tasks)
{
   return bucket < DEVENQ_TASK_CLASSES && quick_tasks >> bucket & 1 ? DEVENQ_SHARED_BUCKET : bucket;
}

/* The bit of the class that a bucket's commands have as tasks, or 0 if they are none or are mixed.
 */
static DEVENQ_INLINE uint
classes_of(global struct devenq_tree *tree, uint bucket)
{
   if (bucket < DEVENQ_TASK_CLASSES)
      return 1u << bucket;

   const uint traits = devenq_block_info(tree, DEVENQ_KERNEL_OF(bucket))->traits;
   return traits & DEVENQ_BLOCK_IS_TASK
             ? 1u << (traits >> DEVENQ_BLOCK_TASK_SHIFT) % DEVENQ_TASK_CLASSES
             : 0;
}

/* Of one work-item of any of these classes. It may be the one of its row that enqueues. */
static DEVENQ_INLINE struct devenq_need
need_of_tasks(global struct devenq_tree *tree, uint tasks)
{
   struct devenq_need need = {0};

#pragma nounroll
   for (; tasks; tasks &= tasks - 1) {
      const struct devenq_bound bound = devenq_setup(tree)->task_bounds[__builtin_ctz(tasks)];
      need = devenq_need_either(need, devenq_need_of(bound, 1, 1));
   }
   return need;
}

/* Of one group of a bucket that is not packed. */
static DEVENQ_INLINE struct devenq_need
need_of_group(global struct devenq_tree *tree, uint bucket, struct devenq_stack_mark mark)
{
   return devenq_need_of(devenq_block_info(tree, DEVENQ_KERNEL_OF(bucket))->bound,
                         DEVENQ_SHAPE_LANES(DEVENQ_SHAPE_OF(bucket)), devenq_max(mark.rows, 1u));
}

static DEVENQ_INLINE uint
local_size_of(global struct devenq_tree *tree, uint bucket, struct devenq_stack_mark mark)
{
   return devenq_max(mark.local_B, devenq_block_info(tree, DEVENQ_KERNEL_OF(bucket))->local_B);
}

static inline global struct devenq_stack_mark *
mark_of(global struct devenq_tree *tree, uint stack, uint bucket)
{
   return &devenq_setup(tree)->marks[bucket].of_stack[stack];
}

static inline uint
count_buckets(global struct devenq_tree *tree)
{
   return DEVENQ_NUM_BUCKETS(devenq_setup(tree)->num_blocks);
}

/* A whole wave does this, and all its lanes get the answer. The stack must not be empty. If some of
 * its commands have run since it last was, the answer may cover kinds that are no longer there.
 */
static DEVENQ_INLINE struct kinds
read_marks(global struct devenq_tree *tree, uint stack, uint quick_tasks)
{
   struct kinds kinds = {.bucket = DEVENQ_NONE, .are_packed = true, .are_tasks = true};

#pragma nounroll
   for (uint base = 0; base < count_buckets(tree); base += devenq_wave_size()) {
      const uint own = base + devenq_lane();
      const struct devenq_stack_mark own_mark =
         own < count_buckets(tree) ? *mark_of(tree, stack, own) : (struct devenq_stack_mark){0};

#pragma nounroll
      for (ulong left = devenq_ballot(own_mark.is_present); left; left &= left - 1) {
         const uint lane = devenq_first_lane(left), bucket = base + lane;

         kinds.is_mixed |=
            kinds.bucket != DEVENQ_NONE && kinds.bucket != dispatch_bucket(bucket, quick_tasks);
         kinds.bucket = dispatch_bucket(bucket, quick_tasks);

         if (bucket < DEVENQ_TASK_CLASSES) {
            kinds.tasks |= 1u << bucket;
            kinds.need = devenq_need_either(kinds.need, need_of_tasks(tree, 1u << bucket));
            continue;
         }

         const struct devenq_stack_mark mark = {true, devenq_read_lane(own_mark.rows, lane),
                                                devenq_read_lane(own_mark.local_B, lane)};
         const uint traits = devenq_block_info(tree, DEVENQ_KERNEL_OF(bucket))->traits;

         kinds.are_packed = false;
         kinds.are_tasks &= !!(traits & DEVENQ_BLOCK_IN_PLACE);
         kinds.tasks |= classes_of(tree, bucket);
         kinds.local_B = local_size_of(tree, bucket, mark);
         kinds.need = devenq_need_either(kinds.need, need_of_group(tree, bucket, mark));
      }
   }
   return kinds;
}

/* A whole wave does this. */
static DEVENQ_INLINE void
clear_marks(global struct devenq_tree *tree, uint stack)
{
#pragma nounroll
   for (uint bucket = devenq_lane(); bucket < count_buckets(tree); bucket += devenq_wave_size())
      *mark_of(tree, stack, bucket) = (struct devenq_stack_mark){0};
}
