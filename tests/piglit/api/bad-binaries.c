/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A binary that is cut short anywhere, has any one bit flipped, or is something else, is refused.
 */

#include "chain.h"

static void
check_refused(struct test *t, const unsigned char *binary, size_t size_B)
{
   cl_int status = CL_SUCCESS, error;

   CHECK(!clCreateProgramWithBinary(t->context, 1, &t->device, &size_B, &binary, &status, &error));
   CHECK_EQ(error, CL_INVALID_BINARY);
   CHECK_EQ(status, CL_INVALID_BINARY);
}

static void
check_flips(struct test *t, cl_program program)
{
   size_t size_B;
   unsigned char *binary = test_binary(program, &size_B);

   for (size_t bit = 0; bit < 8 * size_B; bit++) {
      binary[bit / 8] ^= 1 << bit % 8;
      check_refused(t, binary, size_B);
      binary[bit / 8] ^= 1 << bit % 8;
   }
   free(binary);
   CHECK_CL(clReleaseProgram(program));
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
   check_flips(&t, program);

   cl_program unit = test_source(&t, "int one(void) { return 1; }");
   CHECK_CL(clCompileProgram(unit, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
   check_flips(&t, unit);

   test_close(&t);
   return test_pass();
}
