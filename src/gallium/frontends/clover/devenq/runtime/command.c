/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Commands as a graph: what each waits for, its status, and who is told when that changes. */

#include "command.h"

#include "util/os_time.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "buffer.h"

void *
devenq_command_create(const struct devenq_command_kind *kind, size_t size_B, unsigned max_buffers)
{
   size_B = align64(size_B, sizeof(void *));

   struct devenq_command *command = CALLOC(1, size_B + max_buffers * sizeof(void *));
   if (!command)
      return NULL;

   command->kind = kind;
   command->buffers = (struct devenq_buffer **)((char *)command + size_B);
   command->status = CL_QUEUED;
   pipe_reference_init(&command->reference, 1);
   list_inithead(&command->callbacks);
   list_inithead(&command->followers);
   list_inithead(&command->dependants);
   util_queue_fence_init(&command->ended);
   util_queue_fence_reset(&command->ended);
   return command;
}

struct devenq_command *
devenq_marker(void)
{
   static const struct devenq_command_kind marker = {0};
   return devenq_command_create(&marker, sizeof(struct devenq_command), 0);
}

void
devenq_command_hold(struct devenq_command *command, struct devenq_buffer *buffer)
{
   buffer->owner.retain(buffer->owner.object);
   command->buffers[command->num_buffers++] = buffer;
}

static void
destroy_owner(void *data, cl_int status)
{
   const struct devenq_buffer *buffer = data;
   buffer->owner.destroy(buffer->owner.object);
}

/* Destroying a buffer calls the application's destructor callbacks. */
static void
release_buffer(struct devenq_host_queue *queue, struct devenq_buffer *buffer)
{
   if (!buffer->owner.release(buffer->owner.object))
      return;

   struct devenq_callback *callback = queue ? CALLOC_STRUCT(devenq_callback) : NULL;
   if (!callback) {
      destroy_owner(buffer, CL_COMPLETE);
      return;
   }

   struct list_head one;
   list_inithead(&one);
   *callback = (struct devenq_callback){.call = destroy_owner, .data = buffer};
   list_add(&callback->link, &one);

   mtx_lock(&devenq_lock);
   devenq_post_callbacks(queue, &one);
   mtx_unlock(&devenq_lock);
}

void
devenq_command_finish(struct devenq_command *command)
{
   if (command->kind->finish)
      command->kind->finish(command);

   for (unsigned i = 0; i < command->num_buffers; i++)
      release_buffer(command->queue, command->buffers[i]);

   for (unsigned i = 0; i < command->num_waits; i++) {
      if (command->waits[i].listed)
         devenq_command_release(command->waits[i].listed);
   }
   FREE(command->waits);
}

void
devenq_command_release(struct devenq_command *command)
{
   if (!p_atomic_dec_zero(&command->reference.count))
      return;

   /* A queue holds its commands until it has finished them. */
   if (!command->queue)
      devenq_command_finish(command);

   list_for_each_entry_safe (struct devenq_callback, callback, &command->callbacks, link)
      FREE(callback);
   if (command->status > CL_COMPLETE)
      util_queue_fence_signal(&command->ended);
   util_queue_fence_destroy(&command->ended);
   FREE(command);
}

static void
append_to_ready(struct devenq_command *command)
{
   struct devenq_host_queue *queue = command->queue;

   list_del(&command->link);
   list_addtail(&command->link, &queue->ready);
   if (queue->barrier == command)
      queue->barrier = NULL;
}

/* The end of the ready list serves as the work list, as a chain may be of any length. */
static void
make_ready(struct devenq_command *first)
{
   append_to_ready(first);

   list_for_each_entry_from(struct devenq_command, command, &first->link, &first->queue->ready,
                            link)
   {
      list_for_each_entry (struct devenq_wait, wait, &command->followers, link) {
         if (!--wait->waiter->num_blockers)
            append_to_ready(wait->waiter);
      }
      list_inithead(&command->followers);
   }
}

/* Returns the callbacks that are now due, in `due`. */
static void
set_status(struct devenq_command *command, cl_int status, struct list_head *due)
{
   p_atomic_set(&command->status, status);
   list_inithead(due);

   for (cl_int reached = CL_SUBMITTED; reached >= MAX2(status, CL_COMPLETE); reached--) {
      list_for_each_entry_safe (struct devenq_callback, callback, &command->callbacks, link) {
         if (callback->status == reached) {
            callback->status = status < 0 ? status : reached;
            list_del(&callback->link);
            list_addtail(&callback->link, due);
         }
      }
   }

   if (status > CL_COMPLETE)
      return;

   list_for_each_entry (struct devenq_wait, wait, &command->dependants, link) {
      if (!--wait->waiter->num_blockers) {
         make_ready(wait->waiter);
         devenq_start_by(wait->waiter->queue, 0);
      }
   }
   list_inithead(&command->dependants);
   util_queue_fence_signal(&command->ended);
}

void
devenq_command_advance(struct devenq_command *command, cl_int status)
{
   struct list_head due;

   /* A command that is recorded a second time does not go back. */
   if (status >= command->status)
      return;

   command->queue->num_commands -= status <= CL_COMPLETE;
   set_status(command, status, &due);
   devenq_post_callbacks(command->queue, &due);
}

/* A command of the same queue need only be ready, since it is then sure to run first. */
static void
add_wait(struct devenq_command *command, struct devenq_command *other, bool is_listed)
{
   struct devenq_wait *wait = &command->waits[command->num_waits++];

   *wait = (struct devenq_wait){.waiter = command, .listed = is_listed ? other : NULL};
   if (is_listed)
      p_atomic_inc(&other->reference.count);

   if (other->status <= CL_COMPLETE || (other->queue == command->queue && !other->num_blockers))
      return;

   command->num_blockers++;
   if (other->queue == command->queue) {
      list_addtail(&wait->link, &other->followers);
   } else {
      list_addtail(&wait->link, &other->dependants);
      if (other->queue)
         devenq_start_by(other->queue, 0);
   }
}

/* Counts the earlier commands that a new one must be told to wait for. If `command` is given,
 * it is told.
 */
static unsigned
follow_queue(struct devenq_host_queue *queue, unsigned flags, struct devenq_command *command)
{
   unsigned count = 0;

   if (!(flags & DEVENQ_AFTER_ALL)) {
      if (queue->barrier && command)
         add_wait(command, queue->barrier, false);
      return queue->barrier != NULL;
   }

   list_for_each_entry_rev(struct devenq_command, earlier, &queue->blocked, link)
   {
      count++;
      if (command)
         add_wait(command, earlier, false);
      if (earlier->flags & DEVENQ_AFTER_ALL)
         break;
   }
   return count;
}

cl_int
devenq_enqueue(struct devenq_host_queue *queue, struct devenq_command *command, unsigned flags,
               struct devenq_command *const *wait_list, unsigned num_waits)
{
   if (devenq_has_forked())
      return CL_OUT_OF_RESOURCES;
   if (flags & DEVENQ_PROFILED)
      command->times[0] = queue->dev->screen->get_timestamp(queue->dev->screen);

   mtx_lock(&devenq_lock);
   const size_t count = (size_t)num_waits + follow_queue(queue, flags, NULL);
   if (count && !(command->waits = CALLOC(count, sizeof(*command->waits)))) {
      mtx_unlock(&devenq_lock);
      return CL_OUT_OF_HOST_MEMORY;
   }

   p_atomic_inc(&command->reference.count);
   command->queue = queue;
   command->flags = flags;
   queue->num_commands++;

   follow_queue(queue, flags, command);
   for (unsigned i = 0; i < num_waits; i++)
      add_wait(command, wait_list[i], true);

   if (command->num_blockers) {
      list_addtail(&command->link, &queue->blocked);
      if (flags & DEVENQ_BARRIER)
         queue->barrier = command;
   } else {
      const bool is_first = list_is_empty(&queue->ready);

      list_addtail(&command->link, &queue->ready);
      if (is_first)
         devenq_start_by(queue, os_time_get_nano() + DEVENQ_LINGER_NS);
   }
   mtx_unlock(&devenq_lock);
   return CL_SUCCESS;
}

struct devenq_command *
devenq_user_event(void)
{
   struct devenq_command *event = devenq_marker();

   devenq_init_process();
   if (event)
      event->status = CL_SUBMITTED;
   return event;
}

bool
devenq_user_event_end(struct devenq_command *event, cl_int status)
{
   struct list_head due;

   mtx_lock(&devenq_lock);
   const bool was_open = event->status > CL_COMPLETE;
   if (was_open) {
      devenq_resume_workers();
      set_status(event, status, &due);
   }
   mtx_unlock(&devenq_lock);

   if (was_open)
      devenq_run_callbacks(&due);
   return was_open;
}

cl_int
devenq_command_status(const struct devenq_command *command)
{
   return p_atomic_read(&command->status);
}

cl_int
devenq_command_wait(struct devenq_command *command)
{
   mtx_lock(&devenq_lock);
   const bool needs_worker = command->status > CL_COMPLETE && command->queue;
   if (needs_worker && !devenq_has_forked()) {
      devenq_resume_workers();
      devenq_hasten(command);
   }
   mtx_unlock(&devenq_lock);

   if (needs_worker && devenq_has_forked())
      return CL_OUT_OF_RESOURCES;

   util_queue_fence_wait(&command->ended);
   return devenq_command_status(command);
}

bool
devenq_command_time(const struct devenq_command *command, cl_profiling_info name, cl_ulong *ns)
{
   if (devenq_command_status(command) != CL_COMPLETE || !(command->flags & DEVENQ_PROFILED) ||
       command->lacks_times)
      return false;

   *ns = command->times[name - CL_PROFILING_COMMAND_QUEUED];
   return true;
}

bool
devenq_command_on_status(struct devenq_command *command, cl_int status,
                         void (*call)(void *data, cl_int status), void *data)
{
   struct devenq_callback *callback = MALLOC_STRUCT(devenq_callback);
   if (!callback)
      return false;

   *callback = (struct devenq_callback){.status = status, .call = call, .data = data};

   mtx_lock(&devenq_lock);
   const cl_int current = command->status;
   if (current > status)
      list_addtail(&callback->link, &command->callbacks);
   mtx_unlock(&devenq_lock);

   if (current <= status) {
      FREE(callback);
      call(data, current < 0 ? current : status);
   }
   return true;
}
