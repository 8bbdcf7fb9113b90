/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Starts a program and waits for it. The driver starts devenq-compiler in this way, and
 * that starts devenq-translator.
 *
 * The two talk through files in memory and not through pipes, so a program that
 * dies raises no SIGPIPE in the application. Its standard input holds the request,
 * which it replaces with the reply. All that it prints is the build log.
 */

#include "process.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/anon_file.h"
#include "util/ralloc.h"

#define MAX_LOG_B (16 << 20)

static char compiler_path[PATH_MAX], translator_path[PATH_MAX], libclc_path[PATH_MAX];

/* All are installed beside the driver. This runs when the driver is loaded, because the
 * driver's own path may be relative to a folder that the application leaves later.
 */
__attribute__((constructor)) static void
find_programs(void)
{
   char driver[PATH_MAX];
   Dl_info info;

   if (dladdr(compiler_path, &info) && realpath(info.dli_fname, driver)) {
      const int length = strrchr(driver, '/') - driver;

      snprintf(compiler_path, PATH_MAX, "%.*s/devenq-compiler", length, driver);
      snprintf(translator_path, PATH_MAX, "%.*s/devenq-translator", length, driver);
      snprintf(libclc_path, PATH_MAX, "%.*s/devenq-libclc.bc", length, driver);
   }
}

const char *
devenq_compiler_path(void)
{
   return compiler_path;
}

const char *
devenq_translator_path(void)
{
   return translator_path;
}

const char *
devenq_libclc_path(void)
{
   return libclc_path;
}

/* Libraries that are preloaded into the application, such as profilers, are not meant for us. */
static char **
compiler_environment(void *mem_ctx)
{
   struct util_dynarray variables;

   util_dynarray_init(&variables, mem_ctx);
   for (char **variable = environ; variable && *variable; variable++) {
      if (strncmp(*variable, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
         util_dynarray_append(&variables, char *, *variable);
   }
   util_dynarray_append(&variables, char *, NULL);
   return variables.data;
}

/* Returns 0, or an errno. */
static int
start(void *mem_ctx, char *path, int message_fd, int log_fd, pid_t *pid)
{
   posix_spawn_file_actions_t files;
   posix_spawn_file_actions_init(&files);
   posix_spawn_file_actions_adddup2(&files, message_fd, STDIN_FILENO);
   posix_spawn_file_actions_adddup2(&files, log_fd, STDOUT_FILENO);
   posix_spawn_file_actions_adddup2(&files, log_fd, STDERR_FILENO);
   posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

   /* In a group of its own, it does not get a Ctrl-C that the application may survive. */
   posix_spawnattr_t attributes;
   sigset_t signals;
   posix_spawnattr_init(&attributes);
   posix_spawnattr_setflags(&attributes,
                            POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
   sigemptyset(&signals);
   posix_spawnattr_setsigmask(&attributes, &signals);
   sigfillset(&signals);
   posix_spawnattr_setsigdefault(&attributes, &signals);

   const int error = posix_spawn(pid, path, &files, &attributes, (char *[]){path, NULL},
                                 compiler_environment(mem_ctx));
   posix_spawnattr_destroy(&attributes);
   posix_spawn_file_actions_destroy(&files);
   return error;
}

/* Returns the signal that ended the process, or 0. If the application ignores SIGCHLD
 * or reaps all its children, waitpid() fails, but only once the process has ended.
 */
static int
wait_for(pid_t pid)
{
   int status = 0;

   while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
      continue;
   return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

static struct devenq_reply
failure(const char *log)
{
   return (struct devenq_reply){
      .result = {.status = DEVENQ_BUILD_FAILED, .log = log, .ir = "", .assembly = ""},
   };
}

static struct devenq_reply
collect_reply(void *mem_ctx, const char *name, pid_t pid, int message_fd, int log_fd)
{
   const int signal = wait_for(pid);
   const char *log = devenq_read_fd(mem_ctx, log_fd, MAX_LOG_B).data;
   struct devenq_reply reply;

   if (!devenq_reply_read(mem_ctx, devenq_read_fd(mem_ctx, message_fd, SIZE_MAX), &reply)) {
      return failure(ralloc_asprintf(mem_ctx, "%serror: the %s stopped%s%s\n", log, name,
                                     signal ? ": " : "", signal ? strsignal(signal) : ""));
   }
   reply.result.log = log;
   return reply;
}

static struct devenq_reply
run(void *mem_ctx, char *path, const char *name, const struct devenq_request *request)
{
   struct blob message;
   blob_init(&message);
   devenq_request_write(&message, request);

   const int message_fd = os_create_anonymous_file(0, "devenq-message");
   const int log_fd = os_create_anonymous_file(0, "devenq-log");
   const bool is_sent = message_fd >= 0 && log_fd >= 0 && devenq_write_fd(message_fd, &message);
   pid_t pid = 0;
   const int error = is_sent ? start(mem_ctx, path, message_fd, log_fd, &pid) : errno;
   blob_finish(&message);

   const struct devenq_reply reply =
      is_sent && !error
         ? collect_reply(mem_ctx, name, pid, message_fd, log_fd)
         : failure(ralloc_asprintf(mem_ctx, "error: cannot start %s: %s\n", path, strerror(error)));
   if (message_fd >= 0)
      close(message_fd);
   if (log_fd >= 0)
      close(log_fd);
   return reply;
}

struct devenq_reply
devenq_run_compiler(void *mem_ctx, const struct devenq_request *request)
{
   return run(mem_ctx, compiler_path, "compiler", request);
}

struct devenq_reply
devenq_run_translator(void *mem_ctx, const struct devenq_request *request)
{
   return run(mem_ctx, translator_path, "SPIR-V translator", request);
}
