/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Two units have blocks of the same name, and one of them comes from a library
 * that has been saved as a binary.
 */

#include "test.h"

#define UNIT(name, value)                                                                          \
   "static void later(global int *out)\n"                                                          \
   "{\n"                                                                                           \
   "   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),\n"            \
   "                  ^{ *out = " value "; });\n"                                                  \
   "}\n"                                                                                           \
   "void " name "(global int *out) { later(out); }\n"

static const char *const library_source = UNIT("theirs", "11");
static const char *const main_source =
   UNIT("ours", "22") "void theirs(global int *out);\n"
                      "kernel void both(global int *out) { theirs(out); ours(out + 1); }\n";

static cl_program
compile(struct test *t, const char *source)
{
   cl_program unit = test_source(t, source);

   CHECK_CL(clCompileProgram(unit, 0, NULL, "-cl-std=CL2.0", 0, NULL, NULL, NULL, NULL));
   return unit;
}

static cl_program
link_units(struct test *t, const char *options, cl_uint count, const cl_program *units)
{
   cl_int error;
   cl_program linked =
      clLinkProgram(t->context, 0, NULL, options, count, units, NULL, NULL, &error);

   CHECK_CL(error);
   return linked;
}

int
main(void)
{
   struct test t = test_open();
   cl_command_queue queue = test_device_queue(&t, 16384, true);
   cl_program theirs = compile(&t, library_source), ours = compile(&t, main_source);
   cl_program library = link_units(&t, "-create-library", 1, &theirs);
   cl_program saved = test_reload(&t, library);
   cl_program program = link_units(&t, NULL, 2, (cl_program[]){ours, saved});
   cl_mem out = test_buffer(&t, 2 * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "both", out);

   test_run(&t, kernel, 1, 1);
   CHECK_EQ(test_read_int(&t, out, 0), 11);
   CHECK_EQ(test_read_int(&t, out, 1), 22);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   TEST_RELEASE(clReleaseProgram, theirs, ours, library, saved, program);
   CHECK_CL(clReleaseCommandQueue(queue));
   test_close(&t);
   return test_pass();
}
