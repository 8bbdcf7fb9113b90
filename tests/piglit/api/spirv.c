/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Programs from SPIR-V: constants, linking with source, layouts, and modules that are refused.
 * The profile also runs every case from SPIR-V.
 */

#include "test.h"

#define OPTIONS "-cl-std=CL2.0 -O0"

/* Runs the program's kernel `run`, and releases the program. */
static void
check_results(struct test *t, cl_program program, const cl_int *expected, unsigned count)
{
   cl_mem out = test_buffer(t, count * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "run", out);

   test_run(t, kernel, 1, 1);
   for (unsigned i = 0; i < count; i++)
      CHECK_EQ(test_read_int(t, out, i), expected[i]);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

static cl_program
built(struct test *t, cl_program program)
{
   if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
      test_fail("the build failed:\n%s", test_build_log(t, program));
   return program;
}

static void
check_constants(struct test *t)
{
   cl_program program = test_spirv(
      t,
      "#define DECLARE(T) T __attribute__((overloadable)) __spirv_SpecConstant(int, T);\n"
      "DECLARE(int) DECLARE(bool) DECLARE(double)\n"
      "kernel void run(global int *out)\n"
      "{\n"
      "   out[0] = __spirv_SpecConstant(1, 10);\n"
      "   out[1] = __spirv_SpecConstant(2, 20);\n"
      "   out[2] = __spirv_SpecConstant(7, (bool)0);\n"
      "   out[3] = __spirv_SpecConstant(8, 1.5) * 2;\n"
      "}\n",
      OPTIONS);
   cl_program source = test_source(t, "kernel void run(void) {}");

   CHECK_CL(clRetainProgram(program));
   check_results(t, built(t, program), (cl_int[]){10, 20, 0, 3}, 4);

   CHECK_CL(clSetProgramSpecializationConstant(program, 2, sizeof(cl_int), &(cl_int){-4}));
   CHECK_CL(clSetProgramSpecializationConstant(program, 7, 1, &(cl_uchar){1}));
   CHECK_CL(clSetProgramSpecializationConstant(program, 8, sizeof(double), &(double){3.5}));
   CHECK_EQ(clSetProgramSpecializationConstant(program, 3, 4, &(cl_int){0}), CL_INVALID_SPEC_ID);
   CHECK_EQ(clSetProgramSpecializationConstant(program, 1, 2, &(cl_int){0}), CL_INVALID_VALUE);
   CHECK_EQ(clSetProgramSpecializationConstant(program, 1, 4, NULL), CL_INVALID_VALUE);
   CHECK_EQ(clSetProgramSpecializationConstant(source, 1, 4, &(cl_int){0}), CL_INVALID_PROGRAM);

   check_results(t, built(t, test_reload(t, built(t, program))), (cl_int[]){10, -4, 1, 7}, 4);
   TEST_RELEASE(clReleaseProgram, program, source);
}

static void
check_linking(struct test *t)
{
   static const char *const sources[] = {
      "int helper(private int *own, local int *shared, queue_t queue, global int *out);\n"
      "extern global int counter;\n"
      "kernel void run(global int *out)\n"
      "{\n"
      "   local int shared;\n"
      "   int own = 3;\n"
      "   shared = 40;\n"
      "   out[0] = helper(&own, &shared, get_default_queue(), out) + counter;\n"
      "}\n",
      "global int counter = 500;\n"
      "int helper(private int *own, local int *shared, queue_t queue, global int *out)\n"
      "{\n"
      "   enqueue_kernel(queue, 0, ndrange_1D(1), ^{ out[1] = counter + 1; });\n"
      "   return *own + *shared;\n"
      "}\n",
   };

   /* A bit for each unit says that it comes from SPIR-V. */
   for (unsigned kinds = 1; kinds < 4; kinds++) {
      cl_program units[2];
      cl_int error;

      for (unsigned i = 0; i < 2; i++) {
         units[i] =
            kinds >> i & 1 ? test_spirv(t, sources[i], OPTIONS) : test_source(t, sources[i]);
         CHECK_CL(clCompileProgram(units[i], 0, NULL, "-cl-std=CL2.0", 0, NULL, NULL, NULL, NULL));
      }
      cl_program program = clLinkProgram(t->context, 0, NULL, NULL, 2, units, NULL, NULL, &error);
      CHECK_CL(error);
      check_results(t, program, (cl_int[]){543, 501}, 2);
      TEST_RELEASE(clReleaseProgram, units[0], units[1]);
   }
}

/* Private and local pointers have 8 bytes in a module. A block may come from another compiler
 * than clang, which the second pass imitates by its name.
 */
static void
check_layouts(struct test *t)
{
   size_t size_B, saved_B;
   char *module =
      test_make_spirv("struct mixed { private int *own; local int *shared; int last; };\n"
                      "int sum(struct mixed m) { return *m.own + *m.shared + m.last++; }\n"
                      "kernel void run(global int *out)\n"
                      "{\n"
                      "   local int shared;\n"
                      "   int own = 1;\n"
                      "   struct mixed m[2] = {{0}, {&own, &shared, 300}};\n"
                      "   shared = 20;\n"
                      "   out[0] = sum(m[out[0] + 1]) + m[1].last;\n"
                      "   out[1] = ((private int *)m)[sizeof(m[0]) / 4 + 4];\n"
                      "   const struct mixed captured = m[0];\n"
                      "   const int seven = 7;\n"
                      "   enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ out[2] = seven "
                      "+ captured.last; });\n"
                      "}\n",
                      OPTIONS, &size_B);

   for (unsigned pass = 0; pass < 2; pass++) {
      cl_program program = clCreateProgramWithIL(t->context, module, size_B, NULL);

      CHECK_CL(clGetProgramInfo(program, CL_PROGRAM_IL, 0, NULL, &saved_B));
      CHECK_EQ(saved_B, size_B);
      CHECK_EQ(TEST_INFO(clGetProgramInfo, program, CL_PROGRAM_SOURCE, char), '\0');
      CHECK_EQ(TEST_INFO(clGetProgramInfo, built(t, program), CL_PROGRAM_NUM_KERNELS, size_t), 1);
      check_results(t, program, (cl_int[]){621, 300, 7}, 3);

      for (char *name; (name = memmem(module, size_B, "block_invoke", strlen("block_invoke")));)
         *name = 'c';
   }
   free(module);
}

/* From C++, the translator leaves the built-ins as functions to import. */
static void
check_imported_built_ins(struct test *t)
{
   cl_program program = test_spirv(t,
                                   "template <typename T> T twice(T x) { return x + x; }\n"
                                   "kernel void run(global int *out)\n"
                                   "{\n"
                                   "   float whole;\n"
                                   "   out[0] = twice(get_global_size(0));\n"
                                   "   out[1] = 4 * fract(twice(1.25f), &whole) + whole;\n"
                                   "   atomic_fetch_add((global atomic_int *)out + 2, 9);\n"
                                   "}\n",
                                   "-cl-std=CLC++ -O0");

   check_results(t, built(t, program), (cl_int[]){2, 4, 9}, 3);
}

static void
check_unusable(struct test *t, cl_program program, const char *reason)
{
   CHECK_EQ(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_BUILD_PROGRAM_FAILURE);

   char *log = test_build_log(t, program);
   if (!strstr(log, reason))
      test_fail("the log does not say \"%s\":\n%s", reason, log);
   free(log);
   CHECK_CL(clReleaseProgram(program));
}

static void
check_invalid(struct test *t, const void *module, size_t size_B, const char *reason)
{
   cl_int error;

   CHECK(!clCreateProgramWithIL(t->context, module, size_B, &error));
   CHECK_EQ(error, CL_INVALID_VALUE);
   CHECK(test_was_notified(reason));
}

#define OP(words, opcode) ((words) << 16 | (opcode))
#define HEADER            0x07230203, 0x00010000, 0, 1, 0
#define CAPABILITY(name)  OP(2, 17), name
#define MEMORY_MODEL(...) OP(3, 14), __VA_ARGS__

enum {
   SHADER = 1,
   ADDRESSES = 4,
   LINKAGE = 5,
   KERNEL = 6,
   IMAGE_MIPMAP = 15
};
enum {
   LOGICAL = 0,
   PHYSICAL32 = 1,
   PHYSICAL64 = 2,
   GLSL450 = 1,
   OPENCL = 2
};

#define MODULE(t, ...)                                                                             \
   clCreateProgramWithIL((t)->context, (cl_uint[]){HEADER, CAPABILITY(LINKAGE), __VA_ARGS__},      \
                         sizeof((cl_uint[]){HEADER, CAPABILITY(LINKAGE), __VA_ARGS__}), NULL)

static void
check_refusals(struct test *t)
{
   size_t size_B;
   cl_uint *module =
      test_make_spirv("kernel void run(global int *out) { *out = 1; }", OPTIONS, &size_B);

   check_invalid(t, module, size_B - 1, "in the middle of a word");
   check_invalid(t, module, size_B - 4, "Missing OpFunctionEnd");
   check_invalid(t, "kernel void run() {}", 20, "magic number");
   check_invalid(t, NULL, 0, "");
   module[1] = 0x00010500;
   check_invalid(t, module, size_B, "version 1.5");
   free(module);

   check_unusable(t, MODULE(t, CAPABILITY(SHADER), MEMORY_MODEL(LOGICAL, GLSL450)), "Vulkan");
   check_unusable(
      t, MODULE(t, CAPABILITY(ADDRESSES), CAPABILITY(KERNEL), MEMORY_MODEL(PHYSICAL32, OPENCL)),
      "Physical64");
   check_unusable(
      t,
      MODULE(t, CAPABILITY(ADDRESSES), CAPABILITY(IMAGE_MIPMAP), MEMORY_MODEL(PHYSICAL64, OPENCL)),
      "ImageMipmap");
   check_unusable(
      t,
      test_spirv(t, "int absent(void); kernel void run(global int *out) { *out = absent(); }",
                 OPTIONS),
      "undefined function 'absent'");
}

int
main(void)
{
   struct test t = test_open();
   cl_command_queue queue = test_device_queue(&t, 16384, true);

   check_constants(&t);
   check_linking(&t);
   check_layouts(&t);
   check_imported_built_ins(&t);
   check_refusals(&t);

   CHECK_CL(clReleaseCommandQueue(queue));
   test_close(&t);
   return test_pass();
}
