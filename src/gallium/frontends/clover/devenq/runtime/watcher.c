/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "watcher.h"

#include <dlfcn.h>

#include "util/u_call_once.h"

#include "buffer.h"

static const struct devenq_watcher *watcher;

static void
find_watcher(void)
{
   const struct devenq_watcher *(*const get)(void) = dlsym(RTLD_DEFAULT, "devenq_get_watcher");

   watcher = get ? get() : NULL;
}

const struct devenq_watcher *
devenq_watcher(void)
{
   static util_once_flag once = UTIL_ONCE_FLAG_INIT;

   util_call_once(&once, find_watcher);
   return watcher;
}

enum devenq_watch
devenq_wanted_watch(void)
{
   return devenq_watcher() ? watcher->watch : DEVENQ_WATCH_NONE;
}

struct devenq_watched_code *
devenq_watch_code(const struct devenq_device *dev, const struct pipe_native_program *native,
                  struct devenq_watched_upload upload)
{
   if (!devenq_watcher())
      return NULL;

   upload.pci_bus = dev->screen->caps.pci_bus;
   upload.address = dev->driver->get_code_address(native, &upload.size_B);
   return watcher->add_code(&upload);
}

void
devenq_unwatch_code(struct devenq_watched_code *code)
{
   if (code)
      watcher->remove_code(code);
}

struct devenq_watched_arg
devenq_describe_arg(const struct devenq_argument *arg)
{
   if (arg->kind == DEVENQ_ARGUMENT_LOCAL)
      return (struct devenq_watched_arg){.size_B = arg->size_B};
   if (arg->kind != DEVENQ_ARGUMENT_BUFFER || !arg->buffer)
      return (struct devenq_watched_arg){.is_svm = arg->kind == DEVENQ_ARGUMENT_POINTER};

   /* A kernel reaches a pipe or an image only through built-ins, which are not checked. */
   return (struct devenq_watched_arg){
      .address = UINT64_MAX,
      .size_B = arg->buffer->is_pipe || arg->buffer->image ? 0 : arg->buffer->size_B,
      .is_read_only = arg->buffer->is_read_only,
   };
}
