/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A host queue, and the threads that drive it.
 *
 * Only a queue's driver uses its pipe_context, and there is one at a time. It is normally the
 * queue's worker. But a thread that waits for a command has nothing better to do, and if it does
 * the work itself, that saves waking the worker and being woken by it.
 */

#include <stdarg.h>

#include "util/os_time.h"
#include "util/ralloc.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"
#include "util/u_thread.h"

#include "slices.h"

#define NEVER INT64_MAX

/* A driver cannot wait for a fence and for new commands at once, so it takes turns. */
#define MIN_TURN_NS 1000000

void
devenq_start_by(struct devenq_host_queue *queue, int64_t at)
{
   if (at < queue->start_at && !list_is_empty(&queue->ready)) {
      queue->start_at = at;
      if (at < queue->wakes_at)
         u_cnd_monotonic_signal(&queue->wake);
   }
}

void
devenq_flush(struct devenq_host_queue *queue)
{
   if (devenq_has_forked())
      return;

   mtx_lock(&devenq_lock);
   devenq_resume_workers();
   devenq_start_by(queue, 0);
   mtx_unlock(&devenq_lock);
}

void
devenq_notify(struct devenq_host_queue *queue, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   char *message = ralloc_vasprintf(NULL, format, args);
   va_end(args);

   if (message)
      queue->owner.notify(queue->owner.object, message);
   ralloc_free(message);
}

static bool
must_make_calls(const struct devenq_host_queue *queue)
{
   return !queue->has_caller && !list_is_empty(&queue->callbacks);
}

/* The next five are called with the lock, and let go of it while they work or wait. */

static bool
submit_next(struct devenq_host_queue *queue, struct devenq_flight *flight)
{
   const struct devenq_batch *running = flight->count ? &flight->batches[flight->first] : NULL;

   if (flight->count == 2 || (running && running->may_go_on))
      return false;

   if (!list_is_empty(&queue->pending) || queue->start_at <= os_time_get_nano()) {
      list_splicetail(&queue->ready, &queue->pending);
      list_inithead(&queue->ready);
      queue->start_at = NEVER;
   }
   if (list_is_empty(&queue->pending))
      return false;

   devenq_enter_driver();
   const bool submitted =
      devenq_batch_submit(&flight->batches[(flight->first + flight->count) % 2], queue, running);
   devenq_leave_driver();

   flight->count += submitted;
   return submitted;
}

static bool
wait_for_fence(struct devenq_host_queue *queue, const struct devenq_flight *flight)
{
   const struct devenq_batch *batch = &flight->batches[flight->first];
   struct pipe_screen *screen = queue->dev->screen;

   if (!batch->fence)
      return true;

   /* The longer a batch runs, the less it matters how soon the next is behind it. */
   uint64_t timeout = OS_TIMEOUT_INFINITE;
   if (flight->count == 1 && !batch->may_go_on && list_is_empty(&queue->pending))
      timeout = MAX2((os_time_get_nano() - batch->submitted_at) / 4, MIN_TURN_NS);

   mtx_unlock(&devenq_lock);
   const bool signalled = screen->fence_finish(screen, NULL, batch->fence, timeout);
   mtx_lock(&devenq_lock);

   /* A wait without a limit fails only if the device is gone. */
   queue->is_lost |= !signalled && timeout == OS_TIMEOUT_INFINITE;
   return signalled || timeout == OS_TIMEOUT_INFINITE;
}

static void
retire_first(struct devenq_flight *flight)
{
   struct devenq_batch *behind = flight->count == 2 ? &flight->batches[!flight->first] : NULL;

   devenq_enter_driver();
   const bool took_all = devenq_batch_retire(&flight->batches[flight->first], behind);
   devenq_leave_driver();

   flight->first = !flight->first;
   flight->count = took_all ? 0 : flight->count - 1;
}

/* Submits one batch, or waits a while for one. Returns false if there is nothing to do for now. */
static bool
drive(struct devenq_host_queue *queue)
{
   struct devenq_flight *flight = &queue->flight;

   if (flight->count) {
      struct list_head *commands = &flight->batches[flight->first].commands;
      struct devenq_command *oldest = list_first_entry(commands, struct devenq_command, link);

      if (!oldest->error)
         devenq_command_advance(oldest, CL_RUNNING);
   }

   if (submit_next(queue, flight))
      return true;
   if (!flight->count)
      return false;

   if (wait_for_fence(queue, flight)) {
      retire_first(flight);
      queue->was_busy = true;
   }
   return true;
}

/* Just after a batch, more commands are likely. The worker then sleeps only for as long as they
 * would linger, so that they need not wake it to start that clock. While another thread drives,
 * what is ready is that thread's concern.
 */
static void
idle(struct devenq_host_queue *queue)
{
   queue->wakes_at = MIN2(queue->has_driver ? NEVER : queue->start_at,
                          queue->was_busy ? os_time_get_nano() + DEVENQ_LINGER_NS : NEVER);
   queue->was_busy = false;

   if (must_make_calls(queue)) {
      struct list_head due;
      list_replace(&queue->callbacks, &due);
      list_inithead(&queue->callbacks);

      /* A callback may release the queue, which must not then wait for this thread. */
      queue->num_commands++;
      mtx_unlock(&devenq_lock);
      devenq_run_callbacks(&due);
      mtx_lock(&devenq_lock);
      queue->num_commands--;
   } else if (queue->wakes_at == NEVER) {
      u_cnd_monotonic_wait(&queue->wake, &devenq_lock);
   } else {
      const struct timespec until = {
         .tv_sec = queue->wakes_at / ONE_SECOND_IN_NS,
         .tv_nsec = queue->wakes_at % ONE_SECOND_IN_NS,
      };
      u_cnd_monotonic_timedwait(&queue->wake, &devenq_lock, &until);
   }
}

void
devenq_hasten(struct devenq_command *command)
{
   struct devenq_host_queue *queue = command->queue;

   if (queue->has_driver || devenq_is_in_driver()) {
      devenq_start_by(queue, 0);
      return;
   }

   if (!list_is_empty(&queue->ready))
      queue->start_at = 0;

   queue->has_driver = true;
   while (command->status > CL_COMPLETE && drive(queue))
      ;
   queue->has_driver = false;

   /* The worker takes over what is left, unless it will wake in time by itself. */
   if (queue->flight.count || !list_is_empty(&queue->pending) ||
       queue->start_at < queue->wakes_at || queue->is_released || must_make_calls(queue))
      u_cnd_monotonic_signal(&queue->wake);
}

static int
worker_thread(void *data)
{
   struct devenq_host_queue *queue = data;

   u_thread_setname("devenq-queue");
   mtx_lock(&devenq_lock);

   while (!queue->is_released || queue->num_commands || queue->has_driver ||
          must_make_calls(queue)) {
      bool has_worked = false;

      if (!queue->has_driver) {
         queue->has_driver = true;
         has_worked = drive(queue);
         queue->has_driver = false;
      }
      if (!has_worked)
         idle(queue);
   }

   devenq_enter_driver();
   devenq_free_stop(queue);
   queue->ctx->destroy(queue->ctx);
   devenq_leave_driver();
   mtx_unlock(&devenq_lock);

   queue->owner.release(queue->owner.object);
   devenq_host_queue_unref(queue);
   return 0;
}

void
devenq_host_queue_unref(struct devenq_host_queue *queue)
{
   if (p_atomic_dec_zero(&queue->reference.count)) {
      u_cnd_monotonic_destroy(&queue->wake);
      FREE(queue);
   }
}

struct devenq_host_queue *
devenq_host_queue_create(struct devenq_device *dev, const struct devenq_queue_owner *owner)
{
   devenq_init_process();

   struct devenq_host_queue *queue = devenq_has_forked() ? NULL : CALLOC_STRUCT(devenq_host_queue);
   if (!queue)
      return NULL;

   pipe_reference_init(&queue->reference, 2);
   queue->dev = dev;
   queue->owner = *owner;
   queue->start_at = NEVER;
   u_cnd_monotonic_init(&queue->wake);
   list_inithead(&queue->blocked);
   list_inithead(&queue->ready);
   list_inithead(&queue->pending);
   list_inithead(&queue->callbacks);

   queue->ctx = dev->driver->create_context(dev->screen);
   if (queue->ctx)
      dev->driver->allow_overlap(queue->ctx);
   if (queue->ctx && u_thread_create(&queue->worker, worker_thread, queue) == thrd_success)
      return queue;

   if (queue->ctx)
      queue->ctx->destroy(queue->ctx);
   u_cnd_monotonic_destroy(&queue->wake);
   FREE(queue);
   return NULL;
}

void
devenq_host_queue_release(struct devenq_host_queue *queue)
{
   if (devenq_has_forked())
      return;

   mtx_lock(&devenq_lock);
   const bool is_idle = !queue->num_commands;
   queue->is_released = true;
   devenq_resume_workers();
   devenq_start_by(queue, 0);
   u_cnd_monotonic_signal(&queue->wake);
   mtx_unlock(&devenq_lock);

   /* Where that takes no waiting for the GPU, the queue is gone when this returns. */
   if (is_idle)
      thrd_join(queue->worker, NULL);
   else
      thrd_detach(queue->worker);
   devenq_host_queue_unref(queue);
}
