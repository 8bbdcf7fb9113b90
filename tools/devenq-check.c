/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Tries the driver on a GPU, and prints a report. Each step is a process of its own with a time
 * limit, and the first to fail is the last.
 *
 * The report also goes to a file as it grows, so that it survives if the machine does not.
 */

#include <err.h>
#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "check.h"

#define TIME_LIMIT_S 20
#define DEFAULT_PATH "devenq-check.txt"

static const char usage[] =
   "usage: devenq-check [--report FILE]\n"
   "\n"
   "Tries the driver on the first GPU that has device enqueue, and prints a report.\n"
   "Save your work first: a failure may reset the GPU. The exit status is 0 if every\n"
   "step passed.\n"
   "\n"
   "  --report FILE  add each line to FILE at once (default " DEFAULT_PATH ")\n"
   "  -h, --help     show this text\n";

/* The report so far, and its file or -1. */
static FILE *report;
static int report_fd;

static void __attribute__((format(printf, 1, 2)))
add(const char *format, ...)
{
   va_list args;

   va_start(args, format);
   vfprintf(report, format, args);
   va_end(args);

   if (report_fd >= 0) {
      va_start(args, format);
      if (vdprintf(report_fd, format, args) < 0)
         warn("cannot write to the report's file");
      va_end(args);
      fsync(report_fd);
   }
}

/* Adds what a step prints to the report. Returns false if it has not ended in time. */
static bool
take_output(int fd)
{
   const time_t deadline = time(NULL) + TIME_LIMIT_S;
   struct pollfd output = {.fd = fd, .events = POLLIN};
   char text[1024];

   for (time_t left_s; (left_s = deadline - time(NULL)) > 0;) {
      if (poll(&output, 1, left_s * 1000) > 0) {
         const int length = read(fd, text, sizeof(text));
         if (length <= 0)
            return true;
         add("%.*s", length, text);
      }
   }
   return false;
}

/* A child that is stuck in the kernel driver may not die, so it is not waited for. */
static bool
run_in_child(const struct step *step)
{
   int output[2], status;
   const pid_t child = pipe2(output, O_CLOEXEC) ? -1 : fork();

   if (child < 0)
      err(1, "cannot start a step");
   if (!child) {
      dup2(output[1], STDOUT_FILENO);
      dup2(output[1], STDERR_FILENO);
      setvbuf(stdout, NULL, _IONBF, 0);
      if (step->setting)
         putenv((char *)step->setting);
      step->run(step);
      exit(0);
   }

   close(output[1]);
   const bool ended = take_output(output[0]);
   close(output[0]);
   if (!ended) {
      add("FAILED: no result after %d seconds\n", TIME_LIMIT_S);
      kill(child, SIGKILL);
      return false;
   }

   waitpid(child, &status, 0);
   if (WIFSIGNALED(status))
      add("FAILED: %s\n", strsignal(WTERMSIG(status)));
   return status == 0;
}

static bool
run_steps(void)
{
   if (!run_in_child(&(struct step){.run = describe_system}))
      return false;

   for (const struct step *step = steps; step->name; step++) {
      add("%-38s", step->name);
      fprintf(stderr, "Trying %s\n", step->name);
      if (!run_in_child(step))
         return false;
   }

   add("\nAll steps passed.\n");
   return true;
}

/* Returns the file that was asked for, or NULL. */
static const char *
parse_options(int argc, char **argv)
{
   static const struct option options[] = {
      {"report", required_argument, NULL, 'r'},
      {"help", no_argument, NULL, 'h'},
      {0},
   };
   const char *path = NULL;
   int option;

   while ((option = getopt_long(argc, argv, "h", options, NULL)) == 'r')
      path = optarg;

   if (option != -1 || optind < argc) {
      fputs(usage, option == 'h' ? stdout : stderr);
      exit(option == 'h' ? 0 : 2);
   }
   return path;
}

int
main(int argc, char **argv)
{
   const char *path = parse_options(argc, argv);
   char *text;
   size_t text_B;

   /* What a run that hung left in the file stays there. */
   report_fd = open(path ? path : DEFAULT_PATH, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
   if (report_fd < 0 && path)
      err(2, "%s", path);
   if (report_fd < 0)
      warn("a hang will leave no record in " DEFAULT_PATH);

   report = open_memstream(&text, &text_B);
   if (!report)
      err(1, "cannot keep the report");

   unsetenv("DEVENQ_SAFE_MODE");
   add("```\n");
   const bool passed = run_steps();
   add("```\n");

   fclose(report);
   fputs("\nThis is the block to paste into a bug report:\n\n", stderr);
   fputs(text, stdout);
   free(text);
   return !passed;
}
