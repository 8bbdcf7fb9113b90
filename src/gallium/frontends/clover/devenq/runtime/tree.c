/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Device queues, and the host's side of a launch that has descendants. */

#include "tree.h"

#include "util/ralloc.h"
#include "util/u_debug.h"
#include "util/u_inlines.h"
#include "util/u_memory.h"

#include "amd/devlib/abi/arguments.h"

#include "failures.h"
#include "trace.h"
#include "watcher.h"

struct devenq_device_queue {
   struct pipe_reference reference;
   struct devenq_device *dev;
   struct pipe_device_queue *memory;
   uint64_t handle; /* never used twice, so a kernel that kept one cannot reach a later queue */
   struct devenq_watched_code *watched_scheduler; /* or NULL */
};

DEBUG_GET_ONCE_OPTION(safe_mode, "DEVENQ_SAFE_MODE", NULL)

/* Returns false if that takes the probe, and it could not be run. A later call then tries again. */
static bool
choose_mode(struct devenq_device *dev, bool *in_safe_mode)
{
   const char *choice = debug_get_option_safe_mode();

   /* Only a value that is plainly yes or no is a choice. */
   *in_safe_mode = debug_parse_bool_option(choice, false);
   if (*in_safe_mode == debug_parse_bool_option(choice, true))
      return true;

   simple_mtx_lock(&dev->lock);
   if (dev->loop == PIPE_LOOP_UNKNOWN)
      dev->loop = dev->driver->probe_loop(dev->screen);
   const enum pipe_loop_verdict verdict = dev->loop;
   simple_mtx_unlock(&dev->lock);

   *in_safe_mode = verdict != PIPE_LOOP_WORKS;
   return verdict != PIPE_LOOP_UNKNOWN;
}

struct devenq_device_queue *
devenq_device_queue_create(struct devenq_device *dev, unsigned size_B)
{
   static uint64_t last_handle;
   struct devenq_device_queue *queue = CALLOC_STRUCT(devenq_device_queue);

   if (!queue || !(queue->memory = dev->driver->create_queue(dev->screen, size_B))) {
      FREE(queue);
      return NULL;
   }

   pipe_reference_init(&queue->reference, 1);
   queue->dev = dev;
   queue->handle = p_atomic_inc_return(&last_handle);
   queue->watched_scheduler = devenq_watch_code(dev, dev->driver->get_scheduler(queue->memory),
                                                (struct devenq_watched_upload){0});
   return queue;
}

void
devenq_device_queue_release(struct devenq_device_queue *queue)
{
   if (p_atomic_dec_zero(&queue->reference.count)) {
      devenq_unwatch_code(queue->watched_scheduler);
      queue->dev->driver->destroy_queue(queue->memory);
      FREE(queue);
   }
}

const char *
devenq_safe_mode_warning(const struct devenq_entry *entry)
{
   if (!(entry->kernel->hidden & BITFIELD_BIT(DEVENQ_HIDDEN_TREE)))
      return NULL;

   switch (entry->code->dev->loop) {
   case PIPE_LOOP_STALE:
      return "Device enqueue uses the slower safe mode, as the GPU ran stale commands in the probe "
             "of its loop";
   case PIPE_LOOP_HUNG:
      return "Device enqueue uses the slower safe mode, as the probe of the GPU's loop did not end";
   default:
      return NULL;
   }
}

uint64_t
devenq_device_queue_handle(const struct devenq_device_queue *queue, const struct devenq_device *dev)
{
   return queue->dev == dev ? queue->handle : 0;
}

static bool
add_queue(struct devenq_host_tree *tree, struct devenq_device_queue *queue)
{
   for (unsigned i = 0; i < tree->num_queues; i++) {
      if (tree->queues[i] == queue)
         return true;
   }
   if (tree->num_queues == ARRAY_SIZE(tree->queues))
      return false;

   p_atomic_inc(&queue->reference.count);
   tree->queues[tree->num_queues++] = queue;
   return true;
}

/* Refused enqueues and traces are noted in a tree, and a tree's memory comes from a queue. So a
 * launch without one gets the device's spare queue, whose handle no kernel is ever given.
 */
static bool
add_spare_queue(struct devenq_host_tree *tree, struct devenq_device *dev)
{
   if (!p_atomic_read(&dev->spare_queue)) {
      struct devenq_device_queue *queue = devenq_device_queue_create(dev, 1);
      if (!queue)
         return false;

      /* Another thread may have made one meanwhile. */
      if (p_atomic_cmpxchg_ptr(&dev->spare_queue, NULL, queue))
         devenq_device_queue_release(queue);
   }
   return add_queue(tree, p_atomic_read(&dev->spare_queue));
}

cl_int
devenq_tree_init(struct devenq_host_tree *tree, const struct devenq_launch_info *info)
{
   const struct devenq_code *code = info->entry->code;

   tree->name = info->entry->kernel->name;
   if (info->default_queue) {
      add_queue(tree, info->default_queue);
      tree->default_handle = info->default_queue->handle;
   }

   for (unsigned i = 0; i < info->entry->kernel->num_args; i++) {
      if (info->args[i].kind == DEVENQ_ARGUMENT_QUEUE && !add_queue(tree, info->args[i].queue))
         return CL_OUT_OF_RESOURCES;
   }

   if (!tree->num_queues && !add_spare_queue(tree, code->dev))
      return CL_OUT_OF_RESOURCES;

   if (!choose_mode(code->dev, &tree->in_safe_mode))
      return CL_OUT_OF_RESOURCES;

   if (devenq_is_tracing() && !(tree->trace = devenq_trace_create(tree->name, code)))
      return CL_OUT_OF_RESOURCES;
   return CL_SUCCESS;
}

bool
devenq_tree_begin(struct devenq_host_tree *tree, const struct devenq_code *code,
                  struct pipe_context *ctx, uint64_t *hidden)
{
   struct pipe_device_queue *queues[DEVENQ_MAX_QUEUES];
   uint64_t handles[DEVENQ_MAX_QUEUES];

   for (unsigned i = 0; i < tree->num_queues; i++) {
      queues[i] = tree->queues[i]->memory;
      handles[i] = tree->queues[i]->handle;
   }

   const struct pipe_launch_tree_info info = {
      .program = code->native,
      .payload_B = code->program->payload_B,
      .uses_events = code->program->uses_events,
      .traced = tree->trace,
      .in_safe_mode = tree->in_safe_mode,
      .no_in_place = devenq_debug(DEVENQ_DEBUG_NO_IN_PLACE),
      .no_deferral = devenq_debug(DEVENQ_DEBUG_NO_DEFERRAL),
      .no_relay = devenq_debug(DEVENQ_DEBUG_NO_RELAY),
      .no_growth = devenq_debug(DEVENQ_DEBUG_NO_GROWTH),
      .queues = queues,
      .queue_handles = handles,
      .num_queues = tree->num_queues,
      .default_handle = tree->default_handle,
      .inherited = {hidden[DEVENQ_HIDDEN_PRINTF_BUFFER], hidden[DEVENQ_HIDDEN_GLOBALS]},
   };

   tree->driver = code->dev->driver->create_tree(ctx, &info, &hidden[DEVENQ_HIDDEN_TREE]);
   return tree->driver;
}

cl_int
devenq_tree_retire(struct devenq_host_tree *tree, struct devenq_host_queue *queue)
{
   const struct pipe_launch_tree_result result = queue->dev->driver->get_tree_result(tree->driver);

   if (tree->trace)
      devenq_trace_add(tree->trace, &result);

   /* Then nothing can be said of what followed it in the submission, either. */
   if (result.state == PIPE_LAUNCH_TREE_LOST) {
      queue->is_lost = true;
      devenq_notify(queue, "Kernel '%s' failed: the GPU did not run it to the end", tree->name);
      return CL_OUT_OF_RESOURCES;
   }

   if (result.state == PIPE_LAUNCH_TREE_YIELDED)
      return DEVENQ_AGAIN;

   if (result.handled.count) {
      devenq_notify(queue,
                    "Under kernel '%s', %u enqueue(s) failed for lack of room, the first at line "
                    "%u with %s",
                    tree->name, result.handled.count, result.handled.line,
                    devenq_failure_reason(result.handled.status));
   }

   if (result.ignored.count) {
      devenq_notify(queue,
                    "Kernel '%s' failed: it ignored the status of %u refused enqueue(s), the first "
                    "at line %u with %s",
                    tree->name, result.ignored.count, result.ignored.line,
                    devenq_failure_reason(result.ignored.status));
      return CL_OUT_OF_RESOURCES;
   }

   if (result.state == PIPE_LAUNCH_TREE_OVERFLOW) {
      devenq_notify(queue,
                    "Kernel '%s' failed: its descendants had more work-groups ready at once than "
                    "can be counted",
                    tree->name);
      return CL_OUT_OF_RESOURCES;
   }

   if (result.error < 0) {
      devenq_notify(queue,
                    "Kernel '%s' failed: an enqueued command waited for an event that ended with "
                    "status %d",
                    tree->name, result.error);
      return result.error;
   }

   if (result.num_stuck) {
      devenq_notify(queue,
                    "Kernel '%s' failed: %u enqueued command(s) could never run, as nothing was "
                    "left to complete the events that they waited for, such as a user event that "
                    "was never set",
                    tree->name, result.num_stuck);
      return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
   }

   return CL_COMPLETE;
}

void
devenq_tree_salvage(struct devenq_host_tree *tree, const struct devenq_device *dev)
{
   if (tree->trace) {
      const struct pipe_launch_tree_result result = dev->driver->get_tree_result(tree->driver);
      devenq_trace_add(tree->trace, &result);
   }
}

void
devenq_tree_end(struct devenq_host_tree *tree, const struct devenq_device *dev)
{
   if (tree->driver)
      dev->driver->destroy_tree(tree->driver);
   tree->driver = NULL;
}

void
devenq_tree_finish(struct devenq_host_tree *tree, const struct devenq_device *dev)
{
   devenq_tree_end(tree, dev);
   for (unsigned i = 0; i < tree->num_queues; i++)
      devenq_device_queue_release(tree->queues[i]);
   ralloc_free(tree->trace);
}
