/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: devenq-run --sim GPU sim-test [CASE]
 *
 * Runs every case and judges how it ends, or runs one in this process.
 */

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

static const struct test_case *const tables[] = {
   kernel_cases,      reset_cases, job_cases,   packet_cases, shader_cases,
   instruction_cases, wait_cases,  image_cases, gfx12_cases,
};

static bool
applies(const struct test_case *test)
{
   return gpu.gfx_level >= test->first_level &&
          (!test->last_level || gpu.gfx_level <= test->last_level) &&
          test->ring != (gpu.graphics ? COMPUTE_RING : GRAPHICS_RING);
}

static NORETURN void
run_case(const struct test_case *test)
{
   gpu_open();
   test->function(test->mistake);
   exit(EXIT_SUCCESS);
}

/* Returns the wait status. */
static int
run_in_child(const struct test_case *test, char *output, size_t size)
{
   FILE *log = tmpfile();
   int status;

   CHECK(log);
   fflush(stdout);
   const pid_t child = fork();
   if (!child) {
      setrlimit(RLIMIT_CORE, &(struct rlimit){0});
      dup2(fileno(log), STDERR_FILENO);
      if (!test->option)
         run_case(test);

      /* The simulator reads its options as the process starts. */
      for (char *rest = strdup(test->option); rest;)
         putenv(strsep(&rest, " "));
      execl("/proc/self/exe", "sim-test", test->name, NULL);
      _exit(EXIT_FAILURE);
   }

   CHECK(waitpid(child, &status, 0) == child);
   CHECK(!fseek(log, 0, SEEK_SET));
   output[fread(output, 1, size - 1, log)] = '\0';
   fclose(log);
   return status;
}

static bool
passes(const struct test_case *test)
{
   const char *report =
      gpu.gfx_level >= GFX12 && test->gfx12_report ? test->gfx12_report : test->report;
   char output[8192];
   const int status = run_in_child(test, output, sizeof(output));
   const bool ends_well =
      test->mistake ? WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT : status == 0;

   if (ends_well && (report ? !!strstr(output, report) : !strstr(output, "amdgpu-sim")))
      return true;

   printf("FAIL %s: wait status 0x%x, expected report \"%s\"\n%s", test->name, status,
          report ? report : "", output);
   return false;
}

int
main(int argc, char **argv)
{
   unsigned passed = 0, failed = 0;

   gpu_identify();
   for (unsigned i = 0; i < ARRAY_SIZE(tables); i++) {
      for (const struct test_case *test = tables[i]; test->name; test++) {
         if (argc > 1 && !strcmp(argv[1], test->name))
            run_case(test);
         if (argc == 1 && applies(test))
            ++*(passes(test) ? &passed : &failed);
      }
   }

   printf("%u passed, %u failed\n", passed, failed);
   return failed || !passed ? EXIT_FAILURE : EXIT_SUCCESS;
}
