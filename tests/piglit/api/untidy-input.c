/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Source text and options as people write them give the same result as tidy ones. */

#include "test.h"

#define BODY(newline)                                                                              \
   "#define SET(value) \\" newline "   out[0] = value" newline                                     \
   "kernel void k(global int *out) // caf\xc3\xa9, caf\xe9" newline "{" newline                    \
   "#if __OPENCL_C_VERSION__ >= 200" newline "   queue_t q = get_default_queue();" newline         \
   "   if (q != 0 && q != CLK_NULL_QUEUE)" newline                                                 \
   "      enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ SET(VALUE); });" newline  \
   "#else" newline "   SET(-(VALUE));" newline "#endif" newline "}"

static const char tidy[] = BODY("\n");

static cl_int
result_of(struct test *t, cl_program program, const char *options)
{
   if (clBuildProgram(program, 0, NULL, options, NULL, NULL))
      test_fail("options '%s': %s", options, test_build_log(t, program));

   cl_mem out = test_buffer(t, sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "k", out);
   test_run(t, kernel, 1, 1);
   const cl_int result = test_read_int(t, out, 0);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   return result;
}

static void
check_refused(struct test *t, const char *options, cl_int error, const char *logged)
{
   cl_program program = test_source(t, tidy);
   CHECK_EQ(clBuildProgram(program, 0, NULL, options, NULL, NULL), error);

   char *log = test_build_log(t, program);
   CHECK(strstr(log, logged));
   free(log);
   CHECK_CL(clReleaseProgram(program));
}

int
main(void)
{
   static const struct {
      const char *options;
      cl_int result;
   } builds[] = {
      {"\t-D VALUE=5\r\n  -cl-std=CL2.0\n", 5},
      {"-cl-std=CL1.2 -DVALUE=\"2 + 3\" -I \"a folder\" -cl-std=cl3.0 -g -O3", 5},
      {"-cl-std=CL2.0 -D'VALUE=(5)' -cl-denorms-are-zero -cl-fast-relaxed-math -cl-no-subgroup-ifp",
       5},
      {"\t-D \"VALUE=2 + 3\"\n-g -cl-denorms-are-zero", -5},
      {"-cl-std=CL1.1 -DVALUE=5 -Werror", -5},
      {"-cl-std=CL1.0 -DVALUE=5 -cl-opt-disable", -5},

      /* A backslash escapes a quote or a space, and otherwise stays. */
      {"-DVALUE=\\\"a\\tb\\\"[1]", -'\t'},
      {"-DVALUE=\"'\\n'\"", -'\n'},
      {"-D'VALUE=sizeof(\"\\\\n\")'", -3},
      {"-DVALUE=2\\ +\\ 3 -I ends\\", -5},
   };
   struct test t = test_open();
   cl_command_queue queue = test_device_queue(&t, 16384, true);

   for (size_t i = 0; i < ARRAY_SIZE(builds); i++)
      CHECK_EQ(result_of(&t, test_source(&t, tidy), builds[i].options), builds[i].result);

   /* As Windows saves it, and with the terminator counted in its length. */
   const char windows[] = "\xef\xbb\xbf" BODY("\r\n"), *text = windows;
   const size_t length = sizeof(windows);
   CHECK_EQ(result_of(&t, clCreateProgramWithSource(t.context, 1, &text, &length, NULL),
                      "-cl-std=CL2.0 -DVALUE=5 -Werror"),
            5);

   check_refused(&t, "-cl-std=CL2.0 -no-such-option", CL_INVALID_BUILD_OPTIONS, "-no-such-option");
   check_refused(&t, "-cl-std=CL2.0 -D", CL_INVALID_BUILD_OPTIONS, "'-D'");
   check_refused(&t, "-cl-std=CL2.2", CL_BUILD_PROGRAM_FAILURE, "CL2.2 is not supported");

   CHECK_CL(clReleaseCommandQueue(queue));
   test_close(&t);
   return test_pass();
}
