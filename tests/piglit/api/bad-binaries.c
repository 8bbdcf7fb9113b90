/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A binary that is cut short anywhere, or is something else, is refused. */

#include "chain.h"

static void
check_refused(struct test *t, const unsigned char *binary, size_t size_B)
{
   cl_int status = CL_SUCCESS, error;

   CHECK(!clCreateProgramWithBinary(t->context, 1, &t->device, &size_B, &binary, &status, &error));
   CHECK_EQ(error, CL_INVALID_BINARY);
   CHECK_EQ(status, CL_INVALID_BINARY);
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, chain_source, "-cl-std=CL2.0");
   size_t size_B;
   unsigned char *binary = test_binary(program, &size_B);

   /* Every length near either end, where the metadata is, and a sample between. */
   for (size_t cut_B = 1; cut_B < size_B; cut_B += cut_B < 600 || cut_B + 700 > size_B ? 1 : 97)
      check_refused(&t, binary, cut_B);

   check_refused(&t, (const unsigned char *)chain_source, strlen(chain_source));
   memset(binary, 0xff, size_B);
   check_refused(&t, binary, size_B);

   free(binary);
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
