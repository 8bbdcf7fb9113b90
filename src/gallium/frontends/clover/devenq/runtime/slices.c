/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "slices.h"

#include "util/u_inlines.h"

#include "pace.h"

/* Work that costs less than this is too short to be worth a gate. */
#define MAX_UNGATED_B (DEVENQ_MAX_MOVED_B / 16)

static bool
is_retry(const struct devenq_progress *progress)
{
   return progress->next < progress->retry_to;
}

uint64_t
devenq_plan_slice(struct devenq_progress *progress, uint64_t max_groups)
{
   const uint64_t last = is_retry(progress) ? progress->retry_to : progress->num_groups;

   if (!is_retry(progress))
      progress->marked = progress->next;
   progress->end = progress->next + MIN2(last - progress->next, max_groups);
   return progress->end - progress->next;
}

/* A slice that others will follow is timed for their sake. And a retry needs the queue's marks,
 * which another launch would clear.
 */
bool
devenq_slice_goes_alone(const struct devenq_progress *progress)
{
   return progress->end < progress->num_groups || is_retry(progress);
}

/* A queue gets its record when it first needs one, and keeps it mapped. */
static bool
create_stop(struct devenq_host_queue *queue)
{
   const unsigned usage = PIPE_MAP_READ_WRITE | PIPE_MAP_UNSYNCHRONIZED | PIPE_MAP_PERSISTENT;

   if (!queue->stop_buffer) {
      queue->stop_buffer = pipe_buffer_create(queue->dev->screen, PIPE_BIND_GLOBAL,
                                              PIPE_USAGE_STAGING, sizeof(struct devenq_stop));
   }
   if (queue->stop_buffer)
      queue->stop = pipe_buffer_map(queue->ctx, queue->stop_buffer, usage, &queue->stop_mapping);
   if (queue->stop)
      queue->stop->serial = 0;
   return queue->stop;
}

void
devenq_free_stop(struct devenq_host_queue *queue)
{
   if (queue->stop)
      pipe_buffer_unmap(queue->ctx, queue->stop_mapping);
   pipe_resource_reference(&queue->stop_buffer, NULL);
}

static bool
begin_check(struct devenq_command *command, struct pipe_clock_check *check)
{
   struct devenq_host_queue *queue = command->queue;

   if (!queue->stop && !create_stop(queue))
      return false;

   if (!command->serial) {
      queue->last_serial = queue->last_serial % UINT32_MAX + 1;
      command->serial = queue->last_serial;
   }

   /* Both limits are later than a batch is meant to end, and so matter only if a guess was wrong. A
    * slice that is not skipped has a good while to start all the groups that the GPU has room for.
    */
   *check = (struct pipe_clock_check){
      .stop = queue->stop_buffer,
      .serial = command->serial,
      .may_be_skipped = command->follows_work,
      .skip_us = devenq_batch_ns() * 5 / 4 / 1000,
      .cut_us = devenq_batch_ns() * 2 / 1000,
   };
   return true;
}

static size_t
mark_of(const struct devenq_progress *progress, uint64_t group)
{
   return (group - progress->marked) * progress->group_waves;
}

bool
devenq_describe_check(struct devenq_command *command, struct devenq_batch *batch,
                      const struct devenq_progress *progress, struct pipe_clock_check *check)
{
   struct devenq_host_queue *queue = command->queue;
   const size_t num_marks = mark_of(progress, progress->end);

   if (!begin_check(command, check))
      return false;

   check->is_retry = is_retry(progress);
   check->first_group = progress->next;
   check->marked_group = progress->marked;

   /* A launch that is running can only write marks which have been cleared for it. */
   if (!check->is_retry && queue->num_clear_marks < num_marks) {
      memset(&queue->stop->marks[queue->num_clear_marks], DEVENQ_MARK_NONE,
             num_marks - queue->num_clear_marks);
      queue->num_clear_marks = num_marks;
   }

   batch->may_be_long = true;
   return true;
}

bool
devenq_end_slice(const struct devenq_command *command, struct devenq_progress *progress)
{
   if (!devenq_stopped_at(command)) {
      progress->next = progress->end;
      return false;
   }

   uint8_t *marks = command->queue->stop->marks;
   const size_t start = mark_of(progress, progress->next), end = mark_of(progress, progress->end);
   size_t first_due = end;

   for (size_t i = end; i-- > start;) {
      marks[i] = marks[i] == DEVENQ_MARK_LATE ? DEVENQ_MARK_DUE : DEVENQ_MARK_NONE;
      first_due = marks[i] ? i : first_due;
   }

   progress->next = progress->marked + first_due / progress->group_waves;
   progress->retry_to = MAX2(progress->retry_to, progress->end);
   return true;
}

bool
devenq_spend(struct devenq_command *command, struct devenq_batch *batch, uint64_t cost_B)
{
   const bool is_unknown = cost_B == DEVENQ_ANY_COST;

   if (!is_unknown) {
      batch->moved_B += cost_B;
      batch->ungated_B += cost_B;
   }

   if (batch->may_be_long && (is_unknown || batch->ungated_B > MAX_UNGATED_B)) {
      struct pipe_clock_check check;

      if (!begin_check(command, &check) ||
          !batch->queue->dev->driver->record_gate(batch->queue->ctx, &check))
         return false;
      batch->ungated_B = 0;
   }

   batch->may_be_long |= is_unknown;
   return true;
}

/* The submission behind the command's may be writing a serial of its own meanwhile. */
bool
devenq_stopped_at(const struct devenq_command *command)
{
   return command->serial && command->serial == p_atomic_read(&command->queue->stop->serial);
}

bool
devenq_was_skipped(const struct devenq_command *command)
{
   return !command->queue->stop->was_cut;
}

void
devenq_restart(struct devenq_host_queue *queue)
{
   if (queue->stop->was_cut)
      queue->num_clear_marks = 0;
   queue->stop->serial = 0;
   queue->dev->driver->restart(queue->ctx);
}
