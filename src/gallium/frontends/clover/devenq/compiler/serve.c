/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "serve.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/os_misc.h"
#include "util/u_debug.h"

#define DEFAULT_SECONDS 600
#define DEFAULT_MIB     8192

/* Clang recurses for each term of a sum, and generated programs have long ones. */
#define STACK_B (64 << 20)

/* An allocation that fails ends in an abort or a null pointer, and leaves errno as evidence. */
static void
report_limit(int number)
{
   const int error = errno; /* NOLINT(bugprone-signal-handler): POSIX allows this */
   const char *message =
      number == SIGXCPU ? "error: the build needs more CPU time than DEVENQ_BUILD_SECONDS allows\n"
      : error == ENOMEM ? "error: the build needs more memory than DEVENQ_BUILD_MIB allows\n"
                        : NULL;

   if (message && write(STDERR_FILENO, message, strlen(message)) > 0)
      _exit(EXIT_FAILURE);
   signal(number, SIG_DFL);
   raise(number);
}

static void
set_limit(int resource, rlim_t value, bool may_raise)
{
   struct rlimit limit;

   if (!getrlimit(resource, &limit)) {
      limit.rlim_cur = MIN2(value, may_raise ? limit.rlim_max : limit.rlim_cur);
      setrlimit(resource, &limit);
   }
}

static void
set_limits(void)
{
   /* Leave the system enough that it does not end the application for want of memory. */
   uint64_t physical_B = UINT64_MAX;
   os_get_total_physical_memory(&physical_B);

   const int64_t seconds = debug_get_num_option("DEVENQ_BUILD_SECONDS", DEFAULT_SECONDS);
   const int64_t mib =
      debug_get_num_option("DEVENQ_BUILD_MIB", MIN2(DEFAULT_MIB, physical_B / 2 >> 20));

   signal(SIGXCPU, report_limit);
   signal(SIGABRT, report_limit);
   signal(SIGSEGV, report_limit);
   if (seconds > 0)
      set_limit(RLIMIT_CPU, seconds, false);
   if (mib > 0) {
      set_limit(RLIMIT_DATA, MIN2(mib, INT32_MAX) << 20, false);
      set_limit(RLIMIT_FSIZE, MIN2(mib, INT32_MAX) << 20, false); /* the log is in memory too */
   }
   set_limit(RLIMIT_STACK, STACK_B, true);
   set_limit(RLIMIT_CORE, 0, false);
   prctl(PR_SET_PDEATHSIG, SIGKILL);
}

void
devenq_begin_serving(void *mem_ctx, struct devenq_request *request, struct devenq_reply *reply)
{
   set_limits();
   if (!devenq_request_read(mem_ctx, devenq_read_fd(mem_ctx, STDIN_FILENO, SIZE_MAX), request)) {
      fprintf(stderr,
              "error: %s takes requests only from the OpenCL driver that it was built with\n",
              program_invocation_short_name);
      _exit(EXIT_FAILURE);
   }

   *reply = (struct devenq_reply){.result = {.log = "", .ir = "", .assembly = ""}};
   util_dynarray_init(&reply->dependencies, mem_ctx);
}

void
devenq_end_serving(const struct devenq_reply *reply)
{
   struct blob message;

   blob_init(&message);
   devenq_reply_write(&message, reply);
   _exit(devenq_write_fd(STDIN_FILENO, &message) ? EXIT_SUCCESS : EXIT_FAILURE);
}
