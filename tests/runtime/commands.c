/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Uses the runtime as a frontend other than Clover would: from C, on a screen of its own. */

#include <stdio.h>
#include <stdlib.h>

#include "pipe-loader/pipe_loader.h"
#include "pipe/p_screen.h"

#include "gallium/frontends/clover/devenq/runtime/runtime.h"

#define WORDS 16

#define CHECK(condition)                                                                           \
   ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

/* The frontend's objects. */
static int buffer_references = 1;
static bool context_is_released;

static void
retain_buffer(void *object)
{
   p_atomic_inc(&buffer_references);
}

static bool
release_buffer(void *object)
{
   return p_atomic_dec_zero(&buffer_references);
}

static void
notify(void *object, const char *message)
{
   fprintf(stderr, "%s\n", message);
   exit(1);
}

static void
release_context(void *object)
{
   context_is_released = true;
}

/* Returns the command. */
static struct devenq_command *
enqueue(struct devenq_host_queue *queue, struct devenq_command *command, unsigned flags,
        struct devenq_command *after)
{
   CHECK(command && devenq_enqueue(queue, command, flags, &after, after != NULL) == CL_SUCCESS);
   return command;
}

static void
expect_end(struct devenq_command *command, cl_int status)
{
   CHECK(devenq_command_wait(command) == status);
   devenq_command_release(command);
}

static struct devenq_command *
fill(struct devenq_buffer *buffer, unsigned first, unsigned count, uint32_t value)
{
   return devenq_fill(buffer, first * sizeof(value), count * sizeof(value), &value, sizeof(value));
}

static void
check_commands(struct devenq_host_queue *queue, struct devenq_buffer *buffer)
{
   uint32_t words[WORDS];
   const struct devenq_place host = {.host = words}, device = {.buffer = buffer};
   const size_t region[] = {sizeof(words), 1, 1};
   struct devenq_command *gate = devenq_user_event(), *doomed = devenq_user_event();

   /* The second fill overtakes the first, the third never runs, and the read waits for all. */
   struct devenq_command *late = enqueue(queue, fill(buffer, 4, 4, 1), 0, gate);
   expect_end(enqueue(queue, fill(buffer, 0, WORDS, 2), 0, NULL), CL_COMPLETE);
   struct devenq_command *never = enqueue(queue, fill(buffer, 0, WORDS, 3), 0, doomed);
   struct devenq_command *read =
      enqueue(queue, devenq_copy(&host, &device, region), DEVENQ_AFTER_ALL | DEVENQ_PROFILED, NULL);

   CHECK(devenq_command_status(late) == CL_QUEUED && p_atomic_read(&buffer_references) == 4);
   CHECK(devenq_user_event_end(doomed, -1) && !devenq_user_event_end(doomed, CL_COMPLETE));
   expect_end(never, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
   CHECK(devenq_command_status(read) == CL_QUEUED);

   CHECK(devenq_user_event_end(gate, CL_COMPLETE) && devenq_command_wait(read) == CL_COMPLETE);
   for (unsigned i = 0; i < WORDS; i++)
      CHECK(words[i] == (i >= 4 && i < 8 ? 1 : 2));
   CHECK(p_atomic_read(&buffer_references) == 1);

   cl_ulong start, end;
   CHECK(devenq_command_time(read, CL_PROFILING_COMMAND_START, &start));
   CHECK(devenq_command_time(read, CL_PROFILING_COMMAND_END, &end) && start <= end);
   CHECK(!devenq_command_time(late, CL_PROFILING_COMMAND_END, &end));

   expect_end(read, CL_COMPLETE);
   expect_end(late, CL_COMPLETE);
   expect_end(gate, CL_COMPLETE);
   expect_end(doomed, -1);
}

int
main(void)
{
   struct pipe_loader_device *loaded;

   CHECK(pipe_loader_probe(&loaded, 1, false) >= 1);
   struct pipe_screen *screen = pipe_loader_create_screen(loaded, false);
   CHECK(screen && screen->device_enqueue);

   const struct devenq_queue_owner context = {.notify = notify, .release = release_context};
   const struct devenq_buffer_owner owner = {.retain = retain_buffer, .release = release_buffer};
   struct devenq_device *dev = devenq_device_create(screen);
   struct devenq_host_queue *queue = dev ? devenq_host_queue_create(dev, &context) : NULL;
   struct devenq_buffer *buffer = devenq_buffer_create(&owner, 0, WORDS * sizeof(uint32_t), NULL);

   CHECK(queue && buffer);
   check_commands(queue, buffer);

   devenq_buffer_destroy(buffer);
   devenq_host_queue_release(queue);
   CHECK(context_is_released);
   devenq_device_destroy(dev);
   screen->destroy(screen);
   pipe_loader_release(&loaded, 1);
   return 0;
}
