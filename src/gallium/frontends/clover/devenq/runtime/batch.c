/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* One submission: which commands go into it, and what becomes of them when it has run. */

#include "util/os_time.h"

#include "slices.h"
#include "svm.h"

/* Returns false if memory is short. */
static bool
record_time(struct pipe_context *ctx, struct pipe_query **query)
{
   if (!*query)
      *query = ctx->create_query(ctx, PIPE_QUERY_TIMESTAMP, 0);
   return *query && ctx->end_query(ctx, *query);
}

/* Frees the query. Returns 0 unless it was recorded and `has_run`. */
static uint64_t
take_time(struct pipe_context *ctx, struct pipe_query **query, bool has_run)
{
   union pipe_query_result result;

   if (!*query)
      return 0;

   const bool is_known = has_run && ctx->get_query_result(ctx, *query, true, &result);
   ctx->destroy_query(ctx, *query);
   *query = NULL;
   return is_known ? result.u64 : 0;
}

void
devenq_record_stamp(struct devenq_command *command, enum devenq_stamp stamp)
{
   if (command->flags & DEVENQ_PROFILED)
      command->lacks_times |= !record_time(command->queue->ctx, &command->stamps[stamp]);
}

/* What a command's wait list says, as far as the worker can tell before recording it. */
enum verdict {
   MAY_RUN,
   MUST_FAIL,
   MUST_WAIT,
};

static enum verdict
check_wait_list(const struct devenq_command *command)
{
   enum verdict verdict = MAY_RUN;

   for (unsigned i = 0; i < command->num_waits; i++) {
      const struct devenq_command *other = command->waits[i].listed;
      const cl_int status = other ? devenq_command_status(other) : CL_COMPLETE;

      /* One that has not ended is ahead in this queue, so its fields are this worker's. */
      if (status < 0 || (status > CL_COMPLETE && other->error))
         return MUST_FAIL;
      if (status > CL_COMPLETE && other->may_fail)
         verdict = MUST_WAIT;
   }
   return verdict;
}

/* Timing a batch costs a little, and only helps where commands queue up. One launch and the
 * read or the marker that waits for it are not that.
 */
static bool
is_worth_timing(const struct devenq_host_queue *queue)
{
   const struct list_head *second = queue->pending.next->next;
   return second != &queue->pending && second->next != &queue->pending;
}

/* Returns false if the command must be left for a later batch. */
static bool
record(struct devenq_batch *batch, struct devenq_command *command)
{
   struct devenq_host_queue *queue = batch->queue;
   const struct devenq_command_kind *kind = command->kind;
   const enum verdict verdict = check_wait_list(command);

   if (!command->error && verdict == MUST_FAIL)
      command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
   if (!command->error && queue->is_lost)
      command->error = CL_OUT_OF_RESOURCES;
   if (command->error)
      return true;

   if (verdict == MUST_WAIT || batch->is_full || (kind->fits && !kind->fits(command, batch)))
      return false;

   if (!kind->record && !(command->flags & DEVENQ_PROFILED))
      return true;
   if (batch->has_work && !queue->dev->driver->has_room(queue->ctx))
      return false;
   if (!devenq_svm_before_command(command, batch))
      return false;
   if (command->error)
      return true;

   if (!batch->has_work && (command->wants_timing || is_worth_timing(queue)) &&
       !record_time(queue->ctx, &batch->begin))
      take_time(queue->ctx, &batch->begin, false);

   command->follows_work = batch->has_work;
   batch->has_work = true;
   if (!command->is_resumed)
      devenq_record_stamp(command, DEVENQ_STAMP_START);
   if (kind->record)
      command->error = kind->record(command, batch);
   devenq_record_stamp(command, DEVENQ_STAMP_COMPLETE);
   return true;
}

static void
mark_submitted(struct devenq_batch *batch)
{
   struct pipe_screen *screen = batch->queue->dev->screen;
   uint64_t now = 0;

   list_for_each_entry (struct devenq_command, command, &batch->commands, link) {
      if (command->flags & DEVENQ_PROFILED && !command->times[1]) {
         now = now ? now : screen->get_timestamp(screen);
         command->times[1] = now;
      }
   }

   mtx_lock(&devenq_lock);
   list_for_each_entry (struct devenq_command, command, &batch->commands, link) {
      if (!command->error)
         devenq_command_advance(command, CL_SUBMITTED);
   }
   mtx_unlock(&devenq_lock);
}

bool
devenq_batch_submit(struct devenq_batch *batch, struct devenq_host_queue *queue,
                    const struct devenq_batch *running)
{
   struct pipe_context *ctx = queue->ctx;

   *batch = (struct devenq_batch){
      .queue = queue,
      .follows_host_write = running && running->writes_host,
      .follows_fine_write = running && running->writes_fine,
   };
   list_inithead(&batch->commands);

   list_for_each_entry_safe (struct devenq_command, command, &queue->pending, link) {
      if (!record(batch, command))
         break;

      list_del(&command->link);
      list_addtail(&command->link, &batch->commands);
   }
   if (list_is_empty(&batch->commands))
      return false;

   if (batch->begin && batch->expected_ns && !record_time(ctx, &batch->end))
      take_time(ctx, &batch->end, false);

   mark_submitted(batch);
   if (batch->has_work) {
      ctx->flush(ctx, &batch->fence, PIPE_FLUSH_ASYNC);
      queue->is_lost |= !batch->fence;
   }
   batch->submitted_at = os_time_get_nano();
   return true;
}

/* Returns the command at which the GPU stopped, or NULL. */
static struct devenq_command *
find_stop(struct devenq_batch *batch)
{
   list_for_each_entry (struct devenq_command, command, &batch->commands, link) {
      if (devenq_stopped_at(command))
         return command;
   }
   return NULL;
}

/* Returns the batch's time over what was expected of the launches that ran, or 0 if that is
 * unknown. */
static double
take_slowness(struct devenq_batch *batch, const struct devenq_command *stop)
{
   struct devenq_host_queue *queue = batch->queue;
   const uint64_t begin = take_time(queue->ctx, &batch->begin, batch->end && !queue->is_lost);
   const uint64_t end = take_time(queue->ctx, &batch->end, !queue->is_lost);
   uint64_t expected_ns = 0;

   list_for_each_entry (struct devenq_command, command, &batch->commands, link) {
      if (command != stop || !devenq_was_skipped(stop))
         expected_ns += command->expected_ns;
      if (command == stop)
         break;
   }
   return begin && end >= begin && expected_ns ? (double)(end - begin + 1) / expected_ns : 0;
}

static void
take_stamps(struct devenq_command *command)
{
   cl_ulong *times = &command->times[2];

   for (unsigned i = 0; i < DEVENQ_NUM_STAMPS; i++)
      times[i] = take_time(command->queue->ctx, &command->stamps[i], !command->error);

   if (!times[DEVENQ_STAMP_END])
      times[DEVENQ_STAMP_END] = times[DEVENQ_STAMP_COMPLETE];
}

/* Puts commands that the GPU has skipped back in front of the pending ones. */
static void
put_back(struct devenq_batch *batch)
{
   list_for_each_entry (struct devenq_command, command, &batch->commands, link) {
      if (command->kind->rewind)
         command->kind->rewind(command);
   }
   list_splice(&batch->commands, &batch->queue->pending);
}

static void
end_commands(struct list_head *commands)
{
   mtx_lock(&devenq_lock);
   list_for_each_entry (struct devenq_command, command, commands, link)
      devenq_command_advance(command, command->error);
   mtx_unlock(&devenq_lock);

   list_for_each_entry_safe (struct devenq_command, command, commands, link)
      devenq_command_release(command);
}

static void
check_fence(struct devenq_batch *batch)
{
   struct devenq_host_queue *queue = batch->queue;
   struct pipe_screen *screen = queue->dev->screen;

   if (batch->fence && !queue->is_lost && queue->dev->driver->fence_failed(screen, batch->fence)) {
      queue->is_lost = true;
      devenq_notify(queue, "The GPU was reset, or refused a submission. The commands of this "
                           "queue fail from now on, and a new queue will work.");
   }
   screen->fence_reference(screen, &batch->fence, NULL);
}

/* The GPU passes over all of a batch that is behind a stop, so the wait for it is short. */
static void
take_back(struct devenq_batch *batch)
{
   struct devenq_host_queue *queue = batch->queue;
   struct pipe_screen *screen = queue->dev->screen;

   queue->is_lost |=
      batch->fence && !screen->fence_finish(screen, NULL, batch->fence, OS_TIMEOUT_INFINITE);
   check_fence(batch);
   take_time(queue->ctx, &batch->begin, false);
   take_time(queue->ctx, &batch->end, false);
   put_back(batch);
}

/* Returns whether the command has more to do. */
static bool
retire(struct devenq_command *command, double slowness)
{
   if (!command->error && command->queue->is_lost) {
      command->error = CL_OUT_OF_RESOURCES;
      if (command->kind->salvage)
         command->kind->salvage(command);
   }

   /* One in its wait list may have failed after this was recorded. */
   if (!command->error && check_wait_list(command) == MUST_FAIL)
      command->error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

   if (command->error || !command->kind->retire)
      return false;

   const cl_int status = command->kind->retire(command, slowness);
   if (status != DEVENQ_AGAIN)
      command->error = status;
   return status == DEVENQ_AGAIN;
}

bool
devenq_batch_retire(struct devenq_batch *batch, struct devenq_batch *behind)
{
   struct devenq_host_queue *queue = batch->queue;
   struct devenq_command *unfinished = NULL;
   struct list_head ended;

   check_fence(batch);

   const struct devenq_command *stop = queue->is_lost ? NULL : find_stop(batch);
   const double slowness = take_slowness(batch, stop);

   list_inithead(&ended);
   list_for_each_entry_safe (struct devenq_command, command, &batch->commands, link) {
      if (command == stop && devenq_was_skipped(stop))
         break;

      list_del(&command->link);
      if (retire(command, slowness)) {
         unfinished = command;
         break;
      }

      if (!command->error)
         command->error = devenq_svm_after_command(command);

      take_stamps(command);
      devenq_command_finish(command);
      list_addtail(&command->link, &ended);
      if (command == stop)
         break;
   }

   /* Each of these goes in front of the last. */
   if (stop && behind)
      take_back(behind);
   put_back(batch);
   if (unfinished) {
      unfinished->is_resumed = true;
      list_add(&unfinished->link, &queue->pending);
   }

   if (stop)
      devenq_restart(queue);
   end_commands(&ended);
   return stop;
}
