/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Without the cache, each build of a source gives the same binary. Each has a process of its own,
 * whose memory is at other addresses, so a pass that sorts by address would show.
 */

#include "test.h"

#define BUILDS 3

static unsigned char *
build(struct test *t, const char *source, const char *options, size_t *size_B)
{
   cl_program program = test_build(t, source, options);
   unsigned char *binary = test_binary(program, size_B);

   CHECK_CL(clReleaseProgram(program));
   return binary;
}

static void
check(struct test *t, const char *path, const char *options)
{
   char *source = test_read_file(path);
   size_t first_B, again_B;
   unsigned char *first = build(t, source, options, &first_B);

   for (unsigned i = 1; i < BUILDS; i++) {
      unsigned char *again = build(t, source, options, &again_B);

      if (again_B != first_B || memcmp(again, first, first_B) != 0)
         test_fail("build %u of %s differs from the first", i, path);
      free(again);
   }
   free(first);
   free(source);
}

int
main(void)
{
   setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
   struct test t = test_open();

   check(&t, TEST_DIR "/cases/miscompiles/carried-bytes.cl", "-cl-std=CL2.0 -cl-opt-disable");
   check(&t, TEST_DIR "/cases/miscompiles/carried-bytes.cl", "-cl-std=CL2.0");

   test_close(&t);
   return test_pass();
}
