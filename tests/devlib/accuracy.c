/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: accuracy [COUNT [NAME]]
 *
 * Holds the math functions to the bounds in "Relative Error as ULPs" of the OpenCL C specification,
 * against the host's long doubles. Each gets COUNT seeded arguments of each type: special values,
 * any bits, and ordinary sizes with every digit random.
 */

#include <float.h>
#include <math.h>

#include "test.h"

typedef long double real;

/* A bound of 0 means correctly rounded. */
#define FUNCTIONS(X)                                                                               \
   X("x / y", x / y, 1, 2.5, 0)                                                                    \
   X("acos(x)", acosl(x), 2, 4, 4)                                                                 \
   X("acosh(x)", acoshl(x), 2, 4, 4)                                                               \
   X("acospi(x)", acosl(x) / M_PIl, 2, 5, 5)                                                       \
   X("asin(x)", asinl(x), 2, 4, 4)                                                                 \
   X("asinh(x)", asinhl(x), 2, 4, 4)                                                               \
   X("asinpi(x)", asinl(x) / M_PIl, 2, 5, 5)                                                       \
   X("atan(x)", atanl(x), 2, 5, 5)                                                                 \
   X("atan2(x, y)", atan2l(x, y), 2, 6, 6)                                                         \
   X("atan2pi(x, y)", atan2l(x, y) / M_PIl, 2, 6, 6)                                               \
   X("atanh(x)", atanhl(x), 2, 5, 5)                                                               \
   X("atanpi(x)", atanl(x) / M_PIl, 2, 5, 5)                                                       \
   X("cbrt(x)", cbrtl(x), 2, 2, 2)                                                                 \
   X("ceil(x)", ceill(x), 0, 0, 0)                                                                 \
   X("copysign(x, y)", copysignl(x, y), 0, 0, 0)                                                   \
   X("cos(x)", cosl(x), 2, 4, 4)                                                                   \
   X("cosh(x)", coshl(x), 2, 4, 4)                                                                 \
   X("cospi(x)", cos_pi(x), 2, 4, 4)                                                               \
   X("erf(x)", erfl(x), 4, 16, 16)                                                                 \
   X("erfc(x)", erfcl(x), 4, 16, 16)                                                               \
   X("exp(x)", expl(x), 2, 3, 3)                                                                   \
   X("exp10(x)", exp10l(x), 2, 3, 3)                                                               \
   X("exp2(x)", exp2l(x), 2, 3, 3)                                                                 \
   X("expm1(x)", expm1l(x), 2, 3, 3)                                                               \
   X("fabs(x)", fabsl(x), 0, 0, 0)                                                                 \
   X("fdim(x, y)", fdiml(x, y), 0, 0, 0)                                                           \
   X("floor(x)", floorl(x), 0, 0, 0)                                                               \
   X("fma(x, y, z)", fmal(x, y, z), 0, 0, 0)                                                       \
   X("fmod(x, y)", fmodl(x, y), 0, 0, 0)                                                           \
   X("frexp(x, &k)", frexpl(x, &k), 0, 0, 0)                                                       \
   X("frexp(x, &k), k", (frexpl(x, &k), isfinite(x) ? k : 0), 0, 0, 0)                             \
   X("hypot(x, y)", hypotl(x, y), 2, 4, 4)                                                         \
   X("isfinite(x) && x ? ilogb(x) : 0", isfinite(x) && x != 0 ? ilogbl(x) : 0, 0, 0, 0)            \
   X("ldexp(x, n)", ldexpl(x, n), 0, 0, 0)                                                         \
   X("log(x)", logl(x), 2, 3, 3)                                                                   \
   X("log10(x)", log10l(x), 2, 3, 3)                                                               \
   X("log1p(x)", log1pl(x), 2, 2, 2)                                                               \
   X("log2(x)", log2l(x), 2, 3, 3)                                                                 \
   X("logb(x)", logbl(x), 0, 0, 0)                                                                 \
   X("modf(x, &t)", modfl(x, &t), 0, 0, 0)                                                         \
   X("modf(x, &t), t", (modfl(x, &t), t), 0, 0, 0)                                                 \
   X("nextafter(x, y)", next_after(type, x, y), 0, 0, 0)                                           \
   X("pow(x, y)", powl(x, y), 4, 16, 16)                                                           \
   X("pown(x, n)", powl(x, n), 4, 16, 16)                                                          \
   X("powr(x, y)", power_of_positive(x, y), 4, 16, 16)                                             \
   X("remainder(x, y)", remainderl(x, y), 0, 0, 0)                                                 \
   X("remquo(x, y, &k)", remainderl(x, y), 0, 0, 0)                                                \
   X("remquo(x, y, &k), k % 8", (k = 0, remquol(x, y, &k), k % 8), 0, 0, 0)                        \
   X("rint(x)", rintl(x), 0, 0, 0)                                                                 \
   X("rootn(x, n)", root(x, n), 4, 16, 16)                                                         \
   X("round(x)", roundl(x), 0, 0, 0)                                                               \
   X("rsqrt(x)", 1 / sqrtl(x), 1, 2, 2)                                                            \
   X("sin(x)", sinl(x), 2, 4, 4)                                                                   \
   X("sincos(x, &t), t", cosl(x), 2, 4, 4)                                                         \
   X("sinh(x)", sinhl(x), 2, 4, 4)                                                                 \
   X("sinpi(x)", sin_pi(x), 2, 4, 4)                                                               \
   X("sqrt(x)", sqrtl(x), 1, 3, 0)                                                                 \
   X("tan(x)", tanl(x), 2, 5, 5)                                                                   \
   X("tanh(x)", tanhl(x), 2, 5, 5)                                                                 \
   X("tanpi(x)", sin_pi(x) / cos_pi(x), 2, 6, 6)                                                   \
   X("tgamma(x)", tgammal(x), 4, 16, 16)                                                           \
   X("trunc(x)", truncl(x), 0, 0, 0)

static const struct function {
   const char *text;
   double ulps[3];
} functions[] = {
#define DESCRIBE(text, reference, ...) {text, {__VA_ARGS__}},
   FUNCTIONS(DESCRIBE)};

static const struct type {
   const char *name;
   int digits, min_exponent, max_exponent; /* as float.h counts them */
} types[] = {
   {"half", 11, -13, 16},
   {"float", FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP},
   {"double", DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP},
};

/* Every type travels as doubles, which hold it exactly. */
struct sample {
   double x, y, z, n, result;
};

static real
ulp_at(const struct type *type, real x)
{
   const int exponent = x != 0 && isfinite(x) ? ilogbl(x) + 1 : type->min_exponent;
   return ldexpl(1, (exponent > type->min_exponent ? exponent : type->min_exponent) - type->digits);
}

static real
rounded(const struct type *type, real x)
{
   x = rintl(x / ulp_at(type, x)) * ulp_at(type, x);
   return fabsl(x) >= ldexpl(1, type->max_exponent) ? x * INFINITY : x;
}

static real
sin_pi(real x)
{
   const real near = remainderl(x, 2),
              folded = fabsl(near) > 0.5 ? copysignl(1, near) - near : near;
   return folded == 0 ? copysignl(0, x) : sinl(folded * M_PIl);
}

static real
cos_pi(real x)
{
   return sinl((0.5 - fabsl(remainderl(x, 2))) * M_PIl);
}

static real
power_of_positive(real x, real y)
{
   return x < 0 || isnan(y * logl(fabsl(x))) ? NAN : powl(fabsl(x), y);
}

static real
root(real x, int n)
{
   if (!n || (x < 0 && n % 2 == 0))
      return NAN;
   return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

static real
next_after(const struct type *type, real x, real y)
{
   if (x == y || isunordered(x, y))
      return isnan(x) ? x : y;

   const real from = isinf(x) ? copysignl(ldexpl(1, type->max_exponent), x) : x;
   const real next = from + copysignl(ulp_at(type, nextafterl(from, y)), y - from);
   return next == 0 ? copysignl(0, x) : next;
}

static real
reference(const struct type *type, unsigned function, const struct sample *sample)
{
   const real x = sample->x, y = sample->y, z = sample->z;
   const int n = sample->n;
   unsigned each = 0;
   real t;
   int k;

#define EVALUATE(text, reference, ...)                                                             \
   if (function == each++)                                                                         \
      return reference;
   FUNCTIONS(EVALUATE)
   return NAN;
}

static real
random_fraction(void)
{
   return drand48() + ldexpl(drand48(), -48);
}

static real
choose(const struct type *type)
{
   const real smallest = ulp_at(type, 0), largest = next_after(type, INFINITY, 0);
   const real special[] = {0, 0.5, 1, 1.5, 2, 2.5, 3, smallest, largest, INFINITY, NAN};
   const int lowest = ilogbl(smallest), kind = lrand48() % 8;
   const real sign = lrand48() % 2 ? 1 : -1, digits = 1 + random_fraction();

   return sign *
          rounded(type, kind == 0   ? special[lrand48() % ARRAY_SIZE(special)]
                        : kind == 1 ? 1 + ldexpl(digits - 1.5, -(lrand48() % type->digits))
                        : kind == 2 ? random_fraction() * type->max_exponent
                        : kind < 5
                           ? ldexpl(digits, lowest + lrand48() % (type->max_exponent - lowest))
                           : ldexpl(digits, lrand48() % 12 - 6));
}

/* The error in units of the last place. A wrong sign of zero, infinity or NaN counts as infinite.
 */
static double
error_of(const struct type *type, real result, real exact)
{
   const real nearest = rounded(type, exact);

   if (isnan(exact) || isnan(result))
      return isnan(exact) && isnan(result) ? 0 : INFINITY;
   if (result == nearest)
      return exact != 0 || !signbit(result) == !signbit(exact) ? 0 : INFINITY;
   if (isinf(result))
      result = copysignl(ldexpl(1, type->max_exponent), result);
   return isinf(exact) ? INFINITY : fabsl(result - exact) / ulp_at(type, exact);
}

static cl_program
build(struct test *t, const struct type *type, const char *only)
{
   char *source;
   size_t size;
   FILE *text = open_memstream(&source, &size);

   fprintf(text, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef %s T;\n", type->name);
   for (unsigned i = 0; i < ARRAY_SIZE(functions); i++) {
      if (strstr(functions[i].text, only)) {
         fprintf(text,
                 "kernel void f%u(global double *s) { s += 5 * get_global_id(0);"
                 " T x = s[0], y = s[1], z = s[2], t; int n = s[3], k; s[4] = (%s); }\n",
                 i, functions[i].text);
      }
   }
   fclose(text);

   cl_program program = test_build(t, source, "");
   free(source);
   return program;
}

static bool
is_accurate(struct test *t, cl_program program, const struct type *type, unsigned function,
            struct sample *samples, size_t count)
{
   char name[16];
   snprintf(name, sizeof(name), "f%u", function);

   const size_t size_B = count * sizeof(*samples);
   cl_mem buffer = clCreateBuffer(t->context, CL_MEM_COPY_HOST_PTR, size_B, samples, NULL);
   cl_kernel kernel = TEST_KERNEL(program, name, buffer);

   test_run(t, kernel, count, 0);
   CHECK_CL(clEnqueueReadBuffer(t->queue, buffer, CL_TRUE, 0, size_B, samples, 0, NULL, NULL));
   clReleaseKernel(kernel);
   clReleaseMemObject(buffer);

   unsigned failures = 0;
   for (const struct sample *s = samples; s < samples + count; s++) {
      const real exact = reference(type, function, s);
      const double error = error_of(type, s->result, exact);

      /* The reference has 11 digits more than a double, and has been rounded once already. */
      if (error > fmax(functions[function].ulps[type - types], 0.5) + 0x1p-10 && failures++ < 3) {
         printf("%s %s is %a for %a, %a, %a, %g: %.3g ulps from %La\n", type->name,
                functions[function].text, s->result, s->x, s->y, s->z, s->n, error, exact);
      }
   }
   if (failures > 3)
      printf("  and %u more\n", failures - 3);
   return !failures;
}

int
main(int argc, char **argv)
{
   const size_t count = argc > 1 ? strtoul(argv[1], NULL, 0) : 4096;
   const char *only = argc > 2 ? argv[2] : "";
   struct sample *samples = calloc(count, sizeof(*samples));
   struct test t = test_open();
   bool passed = true;

   CHECK(TEST_INFO(clGetDeviceInfo, t.device, CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config) &
         CL_FP_DENORM);
   srand48(0);
   for (const struct type *type = types; type < types + ARRAY_SIZE(types); type++) {
      for (struct sample *s = samples; s < samples + count; s++) {
         s->x = choose(type);
         s->y = choose(type);
         s->z = choose(type);
         s->n = (int)mrand48() >> (lrand48() % 2 ? 28 : lrand48() % 32);
      }

      cl_program program = build(&t, type, only);
      for (unsigned i = 0; i < ARRAY_SIZE(functions); i++)
         passed &=
            !strstr(functions[i].text, only) || is_accurate(&t, program, type, i, samples, count);
      clReleaseProgram(program);
   }

   free(samples);
   test_close(&t);
   CHECK(passed);
   return test_pass();
}
