/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "c11/threads.h"
#include "util/u_atomic.h"

static thread_local struct {
   void (*handle)(void *data, const char *message);
   void *data;
} handler;

/* Not a flag, which the child of a fork would inherit. */
static pid_t failed_process;

void
sim_log(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   flockfile(stderr);
   fputs("amdgpu-sim: ", stderr);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   funlockfile(stderr);
   va_end(args);
}

void
sim_set_fault_handler(void (*handle)(void *data, const char *message), void *data)
{
   handler.handle = handle;
   handler.data = data;
}

void
sim_fault(const char *format, ...)
{
   char message[512];
   va_list args;
   va_start(args, format);
   vsnprintf(message, sizeof(message), format, args);
   va_end(args);

   handler.handle(handler.data, message);
   abort();
}

void
sim_defer_abort(void)
{
   p_atomic_set(&failed_process, getpid());
}

void
sim_abort_if_deferred(void)
{
   if (p_atomic_read(&failed_process) == getpid()) {
      fflush(NULL);
      abort();
   }
}

void *
sim_check_alloc(void *allocation)
{
   if (!allocation) {
      sim_log("error: out of host memory");
      abort();
   }
   return allocation;
}
