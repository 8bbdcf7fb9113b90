/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Binaries that earlier drivers saved still load and run. All are for vega10, so
 * every other GPU must refuse the executables as foreign.
 *
 * Those named after a commit were saved by it, from stock.cl as OpenCL C 1.2, from lowered.cl
 * and from calls.cl. Never rebuild a file in binaries/. For a new format version, add one:
 *    devenq-run --sim vega10 api-saved-binaries save executable|object|spirv SOURCE OPTIONS >FILE
 */

//! also DEVENQ_CUT_US=100

#include "test.h"

static void
save(struct test *t, const char *kind, const char *path, const char *options)
{
   char *source = test_read_file(path);
   cl_program program =
      strcmp(kind, "spirv") ? test_source(t, source) : test_spirv(t, source, options);
   size_t size_B;

   if (!strcmp(kind, "object"))
      CHECK_CL(clCompileProgram(program, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
   else
      CHECK_CL(clBuildProgram(program, 0, NULL, options, NULL, NULL));

   unsigned char *binary = test_binary(program, &size_B);
   CHECK_EQ(fwrite(binary, 1, size_B, stdout), size_B);
   free(binary);
   free(source);
}

static cl_program
load(struct test *t, const char *path, cl_int expected)
{
   static unsigned char contents[1 << 16];
   FILE *file = fopen(path, "rb");
   CHECK(file);

   const unsigned char *bytes = contents;
   const size_t size_B = fread(contents, 1, sizeof(contents), file);
   fclose(file);

   cl_int error;
   cl_program program =
      clCreateProgramWithBinary(t->context, 1, &t->device, &size_B, &bytes, NULL, &error);
   CHECK_EQ(error, expected);
   return program;
}

/* Each program's kernel `run` leaves the squares of 0 to 7 in `out`. */
static void
check_runs(struct test *t, cl_program program, size_t size, cl_mem pipe)
{
   cl_mem out = test_buffer(t, 8 * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "run", out, pipe);

   test_run(t, kernel, size, size < 4 ? size : 4);
   for (int i = 0; i < 8; i++)
      CHECK_EQ(test_read_int(t, out, i), i * i);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

static cl_program
built(cl_program program)
{
   CHECK_CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
   return program;
}

static cl_program
compiled(struct test *t, const char *source, const char *options)
{
   cl_program unit = test_source(t, source);

   CHECK_CL(clCompileProgram(unit, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
   return unit;
}

/* Releases the units. */
static void
check_linked(struct test *t, cl_program first, cl_program second)
{
   cl_int error;
   cl_program program =
      clLinkProgram(t->context, 0, NULL, "", 2, (cl_program[]){first, second}, NULL, NULL, &error);

   if (error)
      test_fail("%s", test_build_log(t, program));
   check_runs(t, program, 1, NULL);
   TEST_RELEASE(clReleaseProgram, first, second);
}

/* A saved unit calls a new one, is called by one, or calls another that was saved. */
static void
check_calls(struct test *t)
{
   const char *caller = TEST_DIR "/binaries/fe2ad26-caller.bin";
   const char *callee = TEST_DIR "/binaries/fe2ad26-callee.bin";
   char *source = test_read_file(TEST_DIR "/binaries/calls.cl");

   check_linked(t, load(t, caller, CL_SUCCESS), compiled(t, source, "-cl-std=CL2.0 -DCALLEE"));
   check_linked(t, compiled(t, source, "-cl-std=CL2.0 -DCALLER"), load(t, callee, CL_SUCCESS));
   check_linked(t, load(t, caller, CL_SUCCESS), load(t, callee, CL_SUCCESS));
   check_runs(t, built(load(t, TEST_DIR "/binaries/fe2ad26-whole.bin", CL_SUCCESS)), 1, NULL);
   free(source);
}

/* A block calls into stock Clover's object, where the work-item functions are inlined. */
static void
check_stock_object(struct test *t)
{
   const char *source = "void square(global int *out);\n"
                        "kernel void run(global int *out)\n"
                        "{\n"
                        "   for (int i = 0; i < 8; i += 4)\n"
                        "      enqueue_kernel(get_default_queue(), 0, ndrange_1D(i, 4, 2),\n"
                        "                     ^{ square(out); });\n"
                        "}\n";

   check_linked(t, load(t, TEST_DIR "/binaries/stock-object.bin", CL_SUCCESS),
                compiled(t, source, "-cl-std=CL2.0"));
}

/* A unit with blocks, which is lowered only when it is linked. */
static void
check_object(struct test *t, const char *path, cl_mem pipe)
{
   cl_program unit = load(t, path, CL_SUCCESS);
   cl_int error;

   cl_program program = clLinkProgram(t->context, 0, NULL, "", 1, &unit, NULL, NULL, &error);
   CHECK_CL(error);
   check_runs(t, program, 1, pipe);
   CHECK_CL(clReleaseProgram(unit));
}

/* Stock Clover's code does not read the clock. So the driver starts with a slice of one group, and
 * reads the clock for it between launches.
 */
static void
check_slices(struct test *t)
{
   enum {
      COUNT = 4096,
      LAUNCHES = 20
   };
   static cl_int squares[COUNT];
   cl_program program = built(load(t, TEST_DIR "/binaries/stock.bin", CL_SUCCESS));
   cl_mem out = test_buffer(t, sizeof(squares));
   cl_kernel kernel = TEST_KERNEL(program, "run", out);

   CHECK_CL(clReleaseEvent(test_launch(t->queue, kernel, COUNT / 2, 16)));
   for (size_t i = 1; i <= LAUNCHES; i++)
      CHECK_CL(clReleaseEvent(test_launch(t->queue, kernel, COUNT - 16 * (LAUNCHES - i), 16)));

   test_read(t, out, 0, COUNT, squares);
   for (int i = 0; i < COUNT; i++)
      CHECK_EQ(squares[i], i * i);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

int
main(int argc, char **argv)
{
   struct test t = test_open();
   char name[256];

   if (argc == 5) {
      save(&t, argv[2], argv[3], argv[4]);
      return 0;
   }

   CHECK_CL(clGetDeviceInfo(t.device, CL_DEVICE_NAME, sizeof(name), name, NULL));
   const cl_int expected = strstr(name, "vega10") ? CL_SUCCESS : CL_INVALID_BINARY;
   cl_program plain[] = {
      load(&t, TEST_DIR "/binaries/stock.bin", expected),
      load(&t, TEST_DIR "/binaries/00cbbbe-plain.bin", expected),
      load(&t, TEST_DIR "/binaries/fe2ad26-plain.bin", expected),
   };
   cl_program lowered[] = {
      load(&t, TEST_DIR "/binaries/version1.bin", expected),
      load(&t, TEST_DIR "/binaries/00cbbbe-lowered.bin", expected),
      load(&t, TEST_DIR "/binaries/version2.bin", expected),
      load(&t, TEST_DIR "/binaries/fe2ad26-lowered.bin", expected),
      load(&t, TEST_DIR "/binaries/fe2ad26-spirv.bin", expected),
   };

   if (expected == CL_SUCCESS) {
      cl_command_queue queue = test_device_queue(&t, 16384, true);
      cl_mem pipes[ARRAY_SIZE(lowered) + 1];

      for (unsigned i = 0; i < ARRAY_SIZE(pipes); i++)
         pipes[i] = test_pipe(&t, sizeof(cl_int), 8);
      for (unsigned i = 0; i < ARRAY_SIZE(plain); i++)
         check_runs(&t, built(plain[i]), 8, NULL);
      for (unsigned i = 0; i < ARRAY_SIZE(lowered); i++)
         check_runs(&t, built(lowered[i]), 1, pipes[i]);
      check_object(&t, TEST_DIR "/binaries/00cbbbe-object.bin", pipes[ARRAY_SIZE(lowered)]);
      check_stock_object(&t);
      check_calls(&t);
      check_slices(&t);

      for (unsigned i = 0; i < ARRAY_SIZE(pipes); i++)
         CHECK_CL(clReleaseMemObject(pipes[i]));
      CHECK_CL(clReleaseCommandQueue(queue));
   }

   test_close(&t);
   return test_pass();
}
