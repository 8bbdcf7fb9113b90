/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The watcher's entry points, its options and its output.
 *
 * devenq-run puts the options in DEVENQ_WATCH, and names any file for the output in
 * DEVENQ_WATCH_LOG.
 */

#include "watch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/u_debug.h"

struct devenq_watch_options devenq_watch_options;
simple_mtx_t devenq_watch_lock = SIMPLE_MTX_INITIALIZER;
struct list_head devenq_watched_codes = {&devenq_watched_codes, &devenq_watched_codes};

/* The process that has used the GPU. The child of a fork has its findings too, and must not tell.
 */
static pid_t owner;

static const struct devenq_tool *
chosen_tool(void)
{
   return comma_separated_list_contains(getenv("DEVENQ_WATCH") ?: "", "profile") ? &devenq_profiler
                                                                                 : &devenq_checker;
}

static char *message;
static size_t message_B;

FILE *
devenq_begin_message(void)
{
   return open_memstream(&message, &message_B);
}

void
devenq_end_message(FILE *stream)
{
   const char *path = getenv("DEVENQ_WATCH_LOG");
   const int log = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : dup(STDERR_FILENO);

   fclose(stream);
   if (write(log, message, message_B) != (ssize_t)message_B)
      fprintf(stderr, "devenq-run: cannot write to the log: %s\n%s", strerror(errno), message);
   close(log);
   free(message);
}

static struct devenq_watched_code *
add_code(const struct devenq_watched_upload *upload)
{
   struct devenq_watched_code *code = rzalloc(NULL, struct devenq_watched_code);

   code->pci_bus = upload->pci_bus;
   code->address = upload->address;
   code->size_B = upload->size_B;
   code->is_scheduler = !upload->program;
   code->num_kernels = upload->program ? upload->program->num_kernels : 0;
   for (unsigned i = 0; upload->program && i < DEVENQ_NUM_TABLES; i++) {
      const struct util_dynarray *table = &upload->program->notes.tables[i];

      code->notes.tables[i].data = ralloc_memdup(code, table->data, table->size);
      code->notes.tables[i].size = table->size;
   }

   simple_mtx_lock(&devenq_watch_lock);
   owner = getpid();
   chosen_tool()->add_code(code, upload);
   list_add(&code->link, &devenq_watched_codes);
   simple_mtx_unlock(&devenq_watch_lock);
   return code;
}

static void
remove_code(struct devenq_watched_code *code)
{
   simple_mtx_lock(&devenq_watch_lock);
   code->is_removed = true;
   simple_mtx_unlock(&devenq_watch_lock);
}

/* The runtime calls this once. */
PUBLIC const struct devenq_watcher *
devenq_get_watcher(void)
{
   static struct devenq_watcher hooks;
   const char *options = getenv("DEVENQ_WATCH") ?: "";

   devenq_watch_options.is_json = comma_separated_list_contains(options, "json");
   devenq_watch_options.reports_same_values = comma_separated_list_contains(options, "same-value");

   hooks = chosen_tool()->runtime;
   hooks.add_code = add_code;
   hooks.remove_code = remove_code;
   return &hooks;
}

PUBLIC struct sim_watcher
amdgpu_sim_watcher(void)
{
   return chosen_tool()->simulator;
}

__attribute__((destructor)) static void
finish(void)
{
   if (owner == getpid()) {
      simple_mtx_lock(&devenq_watch_lock);
      chosen_tool()->finish();
      simple_mtx_unlock(&devenq_watch_lock);
   }
}
