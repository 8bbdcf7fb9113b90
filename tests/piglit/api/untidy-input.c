/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Source text and options as people write them give the same result as tidy ones. */

//! mistakes unset-value

#include "test.h"

#define BODY(newline)                                                                              \
   "#define SET(value) \\" newline "   out[0] = value" newline                                     \
   "kernel void k(global int *out) // caf\xc3\xa9, caf\xe9" newline "{" newline                    \
   "#if __OPENCL_C_VERSION__ >= 200" newline "   queue_t q = get_default_queue();" newline         \
   "   if (q != 0 && q != CLK_NULL_QUEUE)" newline                                                 \
   "      enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ SET(VALUE); });" newline  \
   "#else" newline "   SET(-(VALUE));" newline "#endif" newline "}"

static const char tidy[] = BODY("\n");

/* A small variable that was never set reads as zero, so the tests that follow it still hold. */
static const char unset[] = "kernel void k(global int *out)\n"
                            "{\n"
                            "   struct { int index; float2 weights; } never;\n"
                            "   int sometimes;\n"
                            "   if (get_global_id(0))\n"
                            "      sometimes = 7;\n"
                            "   if (never.index < 4 && never.weights.y == 0)\n"
                            "      out[never.index] = sometimes + 1;\n"
                            "}\n";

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
check_log(struct test *t, const char *options, cl_int error, const char *logged)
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

      /* Programs add these when they see an AMD device. */
      {"-DVALUE=5 -Werror -save-temps=here -fno-bin-source -fbin-exe -legacy -O5 -mfast-fma -m64",
       -5},
      {"-DVALUE=5 -x clc -o file --sc-opt-level=2 -Wb,-anything -fuse-native=sin,cos", -5},
      {"-Wf,-DVALUE=5,,-cl-std=CL2.0 -Wf, -code-object-version=4", 5},
      {"-DVALUE=static_cast<int>(5) -x clc++", -5},
   };
   struct test t = test_open();
   cl_command_queue queue = test_device_queue(&t, 16384, true);

   for (size_t i = 0; i < ARRAY_SIZE(builds); i++)
      CHECK_EQ(result_of(&t, test_source(&t, tidy), builds[i].options), builds[i].result);

   CHECK_EQ(result_of(&t, test_source(&t, unset), ""), 1);
   CHECK_EQ(result_of(&t, test_source(&t, unset), "-cl-opt-disable"), 1);

   /* So does a small buffer, even in memory that another has just left. */
   for (unsigned i = 0; i < 3; i++) {
      cl_mem buffer = clCreateBuffer(t.context, 0, 4096, NULL, NULL);

      CHECK_CL(clEnqueueFillBuffer(t.queue, buffer, &(cl_int){7}, 4, 0, 2048, 0, NULL, NULL));
      CHECK_CL(clEnqueueCopyBuffer(t.queue, buffer, buffer, 4092, 0, 4, 0, NULL, NULL));
      CHECK_CL(clEnqueueFillBuffer(t.queue, buffer, &(cl_int){7}, 4, 2048, 2048, 0, NULL, NULL));
      CHECK_EQ(test_read_int(&t, buffer, 0), 0);
      CHECK_CL(clReleaseMemObject(buffer));
   }

   /* As Windows saves it, and with the terminator counted in its length. */
   const char windows[] = "\xef\xbb\xbf" BODY("\r\n"), *text = windows;
   const size_t length = sizeof(windows);
   CHECK_EQ(result_of(&t, clCreateProgramWithSource(t.context, 1, &text, &length, NULL),
                      "-cl-std=CL2.0 -DVALUE=5 -Werror"),
            5);

   check_log(&t, "-cl-std=CL2.0 -no-such-option", CL_INVALID_BUILD_OPTIONS, "-no-such-option");
   check_log(&t, "-fno-bin", CL_INVALID_BUILD_OPTIONS, "-fno-bin");
   check_log(&t, "-x spir -spir-std=1.2", CL_INVALID_BUILD_OPTIONS, "'spir'");
   check_log(&t, "-DVALUE=5 -save-temps", CL_SUCCESS, "note: AMD's option '-save-temps'");
   check_log(&t, "-cl-std=CL2.0 -D", CL_INVALID_BUILD_OPTIONS, "'-D'");
   check_log(&t, "-cl-std=CL2.2", CL_BUILD_PROGRAM_FAILURE, "CL2.2 is not supported");

   CHECK_CL(clReleaseCommandQueue(queue));
   test_close(&t);
   return test_pass();
}
