/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The math options hold for the unit that was compiled with them, from source or from SPIR-V, and
 * for no other that it is linked with.
 */

#include <math.h>

#include "test.h"

/* The arguments come from the buffer, and the results replace them. */
static const char source[] = "kernel void NAME(global float *v) {\n"
                             "   v[0] = sin(v[0]);\n"
                             "   v[1] = cbrt(v[1]);\n"
                             "   v[2] = sqrt((float2)v[2]).y;\n"
                             "   v[3] = pow(v[3], v[3]);\n"
                             "#ifndef __FAST_RELAXED_MATH__\n"
                             "   v[4] = atan2(v[4], v[4]);\n"
                             "#endif\n"
                             "}\n";

/* The hardware's sine is 0 for so large an angle, as it rounds that to whole turns. */
#define ANGLE 0x1p40f
#define SINE  (-0.40570501f)

static cl_program
compile(struct test *t, const char *name, const char *options, bool is_spirv)
{
   char text[sizeof(source) + 64];
   snprintf(text, sizeof(text), "#define NAME %s\n%s", name, source);

   /* The module is made without the options, so that only the driver can apply them. */
   cl_program unit = is_spirv ? test_spirv(t, text, "-O2") : test_source(t, text);
   CHECK_CL(clCompileProgram(unit, 0, NULL, options, 0, NULL, NULL, NULL, NULL));
   return unit;
}

static void
check_kernel(struct test *t, cl_program program, const char *name, bool is_relaxed)
{
   float v[] = {ANGLE, 0x1p-141f, 6.25f, 0, INFINITY};
   cl_mem buffer = clCreateBuffer(t->context, CL_MEM_COPY_HOST_PTR, sizeof(v), v, NULL);
   cl_kernel kernel = TEST_KERNEL(program, name, buffer);

   test_run(t, kernel, 1, 1);
   CHECK_CL(clEnqueueReadBuffer(t->queue, buffer, CL_TRUE, 0, sizeof(v), v, 0, NULL, NULL));
   CHECK(fabsf(v[0] - (is_relaxed ? 0 : SINE)) < 1e-6f);
   CHECK(is_relaxed ? v[1] == 0 : fabsf(v[1] * 0x1p47f - 1) < 1e-6f);
   CHECK(v[2] == 2.5f && v[3] == 1);
   CHECK(is_relaxed || v[4] == (float)M_PI_4);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(buffer));
}

static void
check_units(struct test *t, bool is_spirv)
{
   const cl_program units[] = {
      compile(t, "relaxed", "-cl-fast-relaxed-math -cl-denorms-are-zero", is_spirv),
      compile(t, "strict", "", is_spirv),
   };
   cl_int error;
   cl_program program = clLinkProgram(t->context, 0, NULL, "", 2, units, NULL, NULL, &error);

   CHECK_CL(error);
   check_kernel(t, program, "relaxed", true);
   check_kernel(t, program, "strict", false);
   TEST_RELEASE(clReleaseProgram, units[0], units[1], program);
}

/* An overload that is not a built-in must not be taken for the one of its name. */
static void
check_other_overload(struct test *t)
{
   cl_program program = test_source(t, "float __attribute__((overloadable)) sin(float, int);\n"
                                       "kernel void k(global float *v) { *v = sin(*v, 1); }\n");
   CHECK_EQ(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);

   char *log = test_build_log(t, program);
   CHECK(strstr(log, "undefined function '_Z3sinfi'"));
   free(log);
   CHECK_CL(clReleaseProgram(program));
}

int
main(void)
{
   struct test t = test_open();

   check_units(&t, false);
   check_units(&t, true);
   check_other_overload(&t);
   test_close(&t);
   return test_pass();
}
