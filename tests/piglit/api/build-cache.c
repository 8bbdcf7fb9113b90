/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The disk cache gives a program back only while everything that it was built from is
 * the same. Each build here is a process of its own, as a cache is for later runs.
 */

#include <ftw.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

#define SOURCE "#include \"value.h\"\nkernel void k(global int *out) { *out = VALUE + EXTRA; }\n"

enum origin {
   CACHE,
   COMPILER,
   COMPILER_THEN_CACHE, /* the process waits until the result is stored */
   EITHER,
};

static void
write_file(const char *path, const char *text)
{
   FILE *file = fopen(path, "w");

   CHECK(file && fputs(text, file) >= 0);
   CHECK(!fclose(file));
}

static enum origin
build_and_run(const char *source, const char *options, cl_int expected)
{
   struct test t = test_open();
   const long before = test_children_faults();
   cl_program program = test_build(&t, source, options);
   const enum origin origin = test_children_faults() == before ? CACHE : COMPILER;
   cl_mem out = test_buffer(&t, sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "k", out);

   test_run(&t, kernel, 1, 1);
   CHECK_EQ(test_read_int(&t, out, 0), expected);

   char *log = test_build_log(&t, program);
   CHECK(!strstr(source, "#warning") == !strstr(log, "warning: careful"));
   free(log);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return origin;
}

static void
check(const char *source, const char *options, cl_int expected, enum origin origin)
{
   const pid_t pid = fork();
   int status;

   if (!pid) {
      const enum origin found = build_and_run(source, options, expected);
      if (origin != EITHER && (found == CACHE) != (origin == CACHE))
         test_fail("%d came from the %s", expected, found == CACHE ? "cache" : "compiler");

      /* A thread of the cache stores it, in its own time. */
      for (int i = 0; origin == COMPILER_THEN_CACHE && build_and_run(source, options, expected);
           i++)
         CHECK(i < 200 && !usleep(100000));
      exit(EXIT_SUCCESS);
   }
   CHECK(waitpid(pid, &status, 0) == pid && !status);
}

static int
damage(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
   FILE *file = kind == FTW_F && info->st_size > 1000 ? fopen(path, "r+") : NULL;

   if (file) {
      CHECK(!fseek(file, -500, SEEK_END) && fputs("damage", file) >= 0);
      CHECK(!fclose(file));
   }
   return 0;
}

static int
delete_file(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
   return remove(path);
}

int
main(void)
{
   char folder[] = "/tmp/devenq-cache-XXXXXX";
   const char *options = "-I near -I far -DEXTRA=0";

   CHECK(mkdtemp(folder) && !chdir(folder) && !mkdir("near", 0700) && !mkdir("far", 0700));
   setenv("MESA_SHADER_CACHE_DIR", folder, true);
   setenv("MESA_SHADER_CACHE_DISABLE", "false", true);

   write_file("far/value.h", "#define VALUE 1\n");
   check(SOURCE "#warning careful", options, 1, COMPILER_THEN_CACHE);
   check(SOURCE "#warning careful", options, 1, CACHE);

   check(SOURCE, options, 1, COMPILER_THEN_CACHE);
   check(SOURCE, "-I near -I far -DEXTRA=10", 11, COMPILER);

   write_file("far/value.h", "#define VALUE 2\n");
   check(SOURCE, options, 2, COMPILER_THEN_CACHE);
   check(SOURCE, options, 2, CACHE);

   write_file("near/value.h", "#define VALUE 3\n");
   check(SOURCE, options, 3, COMPILER_THEN_CACHE);

   for (int i = 0; i < 2; i++)
      check(SOURCE "constant char built[] = __TIME__;", options, 3, COMPILER);

   CHECK(!nftw(".", damage, 8, FTW_PHYS));
   check(SOURCE, options, 3, EITHER);

   /* No folder can be made under a file, not even by root. */
   setenv("MESA_SHADER_CACHE_DIR", "far/value.h/cache", true);
   check(SOURCE, options, 3, COMPILER);

   CHECK(!nftw(folder, delete_file, 8, FTW_DEPTH | FTW_PHYS));
   return test_pass();
}
