/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Runs the application's callbacks. Each queue has a thread for its own while any are due, so
 * a slow one holds up neither commands nor another queue's callbacks.
 */

#include "util/u_memory.h"
#include "util/u_thread.h"

#include "command.h"

void
devenq_run_callbacks(struct list_head *callbacks)
{
   list_for_each_entry_safe (struct devenq_callback, callback, callbacks, link) {
      callback->call(callback->data, callback->status);
      FREE(callback);
   }
}

static int
caller_thread(void *data)
{
   struct devenq_host_queue *queue = data;

   u_thread_setname("devenq-callback");
   mtx_lock(&devenq_lock);
   while (!list_is_empty(&queue->callbacks)) {
      struct list_head due;
      list_replace(&queue->callbacks, &due);
      list_inithead(&queue->callbacks);

      mtx_unlock(&devenq_lock);
      devenq_run_callbacks(&due);
      mtx_lock(&devenq_lock);
   }
   queue->has_caller = false;
   mtx_unlock(&devenq_lock);

   devenq_host_queue_unref(queue);
   return 0;
}

void
devenq_post_callbacks(struct devenq_host_queue *queue, struct list_head *callbacks)
{
   thrd_t thread;

   list_splicetail(callbacks, &queue->callbacks);
   if (queue->has_caller || list_is_empty(&queue->callbacks))
      return;

   /* If no thread can be had, the worker makes the calls when it has nothing else to do. */
   if (u_thread_create(&thread, caller_thread, queue) == thrd_success) {
      p_atomic_inc(&queue->reference.count);
      queue->has_caller = true;
      thrd_detach(thread);
   }
}
