/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Whatever ends the compiler, the application gets a log, and its next build works. */

#include <signal.h>

#include "test.h"

/* Returns the log. */
static char *
build_in_vain(struct test *t, const char *source, const char *options)
{
   cl_program program = test_source(t, source);
   cl_build_status status;

   CHECK_EQ(clBuildProgram(program, 0, NULL, options, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
   CHECK_CL(clGetProgramBuildInfo(program, t->device, CL_PROGRAM_BUILD_STATUS, sizeof(status),
                                  &status, NULL));
   CHECK_EQ(status, CL_BUILD_ERROR);

   char *log = test_build_log(t, program);
   CHECK_CL(clReleaseProgram(program));
   return log;
}

static void
check_fails(struct test *t, const char *source, const char *logged)
{
   char *log = build_in_vain(t, source, "");

   if (!strstr(log, logged))
      test_fail("the log of\n%s\ndoes not say '%s':\n%s", source, logged, log);
   free(log);
}

/* With a limit of the compiler's, which a sanitizer's run has set already. */
static void
check_fails_with(struct test *t, const char *variable, const char *value, const char *source,
                 const char *logged)
{
   if (getenv(variable))
      return;

   setenv(variable, value, true);
   check_fails(t, source, logged);
   unsetenv(variable);
}

static void
check_works(struct test *t)
{
   cl_program program = test_build(t,
                                   "kernel void k(global int *out) { *out = __LINE__ + 6; }\n"
                                   "// With __TIME__ in it, this is not from the cache.",
                                   "");
   cl_mem out = test_buffer(t, sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "k", out);

   test_run(t, kernel, 1, 1);
   CHECK_EQ(test_read_int(t, out, 0), 7);
   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

static void
check_too_many_blocks(struct test *t)
{
   char *log = build_in_vain(t,
                             "#define ONE enqueue_kernel(q, 0, range, ^{});\n"
                             "#define TEN ONE ONE ONE ONE ONE ONE ONE ONE ONE ONE\n"
                             "#define MANY TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN\n"
                             "kernel void k(queue_t q) { ndrange_t range = ndrange_1D(1);\n"
                             "MANY\nMANY\nMANY\nMANY\nMANY\nMANY\nMANY\nMANY\n}",
                             "-cl-std=CL2.0");

   CHECK(
      !strcmp(log, "input.cl:10: error: the program enqueues more blocks than the limit of 512\n"));
   free(log);
}

/* Each macro expands to eight of the one before. */
#define EXPLOSION(first)                                                                           \
   "#define A " first "\n#define B A A A A A A A A\n#define C B B B B B B B B\n"                   \
   "#define D C C C C C C C C\n#define E D D D D D D D D\n#define F E E E E E E E E\n"             \
   "#define G F F F F F F F F\n#define H G G G G G G G G\n#define I H H H H H H H H\n"             \
   "#define J I I I I I I I I\n#define K J J J J J J J J\n#define L K K K K K K K K\n"

int
main(void)
{
   struct test t = test_open();

   check_fails(&t, "#pragma clang __debug crash\n", "error: the compiler stopped");
   check_fails(&t, "#pragma clang __debug llvm_fatal_error\n", "LLVM ERROR");
   check_fails(&t, EXPLOSION("~") "constant int too_deep = I 1;", "error: the compiler stopped");
   check_fails(&t, "kernel void k(void) { __asm volatile(\"no_such_instruction\"); }", "error");
   check_fails(&t, "#include \"/dev/zero\"\n", "error");
   check_fails_with(&t, "DEVENQ_BUILD_SECONDS", "1", EXPLOSION("") "L L L L L L L L",
                    "DEVENQ_BUILD_SECONDS");
   check_fails_with(&t, "DEVENQ_BUILD_MIB", "64", EXPLOSION("1,") "constant int a[] = {L};",
                    "DEVENQ_BUILD_MIB");
   check_too_many_blocks(&t);
   check_works(&t);

   /* The system then reaps the compiler before the driver can. */
   signal(SIGCHLD, SIG_IGN);
   check_fails(&t, "#pragma clang __debug crash\n", "error: the compiler stopped");
   check_works(&t);

   test_close(&t);
   return test_pass();
}
