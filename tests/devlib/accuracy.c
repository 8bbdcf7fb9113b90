/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: accuracy [COUNT [NAME]]
 *
 * Holds the math functions to the bounds in "Relative Error as ULPs" of the OpenCL C specification,
 * against the host's long doubles. Each gets COUNT seeded arguments of each type: special values,
 * any bits, and ordinary sizes with every digit random. All are tried again under each build
 * option that changes how they are computed.
 */

#include <float.h>
#include <math.h>

#include "test.h"

typedef long double real;

/* A bound of 0 means correctly rounded, and this that the type has no such function. */
#define NONE (-1)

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
   X("fract(x, &t)", fraction_of(type, x), 0, 0, 0)                                                \
   X("fract(x, &t), t", floorl(x), 0, 0, 0)                                                        \
   X("frexp(x, &k)", frexpl(x, &k), 0, 0, 0)                                                       \
   X("frexp(x, &k), k", (frexpl(x, &k), isfinite(x) ? k : 0), 0, 0, 0)                             \
   X("half_cos(x)", cosl(x), NONE, 8192, NONE)                                                     \
   X("half_divide(x, y)", x / y, NONE, 8192, NONE)                                                 \
   X("half_exp(x)", expl(x), NONE, 8192, NONE)                                                     \
   X("half_exp10(x)", exp10l(x), NONE, 8192, NONE)                                                 \
   X("half_exp2(x)", exp2l(x), NONE, 8192, NONE)                                                   \
   X("half_log(x)", logl(x), NONE, 8192, NONE)                                                     \
   X("half_log10(x)", log10l(x), NONE, 8192, NONE)                                                 \
   X("half_log2(x)", log2l(x), NONE, 8192, NONE)                                                   \
   X("half_powr(x, y)", power_of_positive(x, y), NONE, 8192, NONE)                                 \
   X("half_recip(x)", 1 / x, NONE, 8192, NONE)                                                     \
   X("half_rsqrt(x)", 1 / sqrtl(x), NONE, 8192, NONE)                                              \
   X("half_sin(x)", sinl(x), NONE, 8192, NONE)                                                     \
   X("half_sqrt(x)", sqrtl(x), NONE, 8192, NONE)                                                   \
   X("half_tan(x)", tanl(x), NONE, 8192, NONE)                                                     \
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
   X("pow((T2)x, (T2)2).y", powl(x, 2), 0, 0, 0)                                                   \
   X("pow(x, (T)2)", powl(x, 2), 0, 0, 0)                                                          \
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

/* With -cl-unsafe-math-optimizations these functions of floats have other bounds: the arguments for
 * which there is one, the error in units of the last place, and an absolute error that is allowed
 * too.
 */
#define RELAXED(X)                                                                                 \
   X("x / y", is_moderate(x) && is_moderate(y), 2.5, 0)                                            \
   X("cos(x)", fabs(x) <= M_PI, 0, 0x1p-11)                                                        \
   X("cospi(x)", fabs(x) <= 1, 0, 0x1p-11)                                                         \
   X("exp(x)", true, 3 + floor(fabs(2 * x)), 0)                                                    \
   X("exp10(x)", true, 8192, 0)                                                                    \
   X("exp2(x)", true, 3 + floor(fabs(2 * x)), 0)                                                   \
   X("log(x)", true, 3, x >= 0.5 && x <= 2 ? 0x1p-21 : 0)                                          \
   X("log10(x)", true, 3, x >= 0.5 && x <= 2 ? 0x1p-21 : 0)                                        \
   X("pow(x, y)", x >= 0 || fabs(y) <= 0x1p24, 8192, 0)                                            \
   X("pown(x, n)", true, 8192, 0)                                                                  \
   X("powr(x, y)", true, 8192, 0)                                                                  \
   X("rootn(x, n)", true, 8192, 0)                                                                 \
   X("sin(x)", fabs(x) <= M_PI, 0, 0x1p-11)                                                        \
   X("sincos(x, &t), t", fabs(x) <= M_PI, 0, 0x1p-11)                                              \
   X("sinpi(x)", fabs(x) <= 1, 0, 0x1p-11)                                                         \
   X("tan(x)", fabs(x) <= 1.5, 8192, 0x1p-11)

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

static const struct mode {
   const char *options, *types;
   const char *only; /* a list of the functions to try, if not all */
   bool may_flush, is_finite, is_relaxed, is_exact;
} modes[] = {
   {"", .types = "half float double"},
   {"-cl-denorms-are-zero", "float", .may_flush = true},
   {"-cl-finite-math-only", "half float double", .is_finite = true},
   {"-cl-fast-relaxed-math", "float", .is_finite = true, .is_relaxed = true},
   {"-cl-fp32-correctly-rounded-divide-sqrt", "float", "x / y, sqrt(x)", .is_exact = true},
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
fraction_of(const struct type *type, real x)
{
   if (x == 0 || !isfinite(x))
      return isnan(x) ? x : copysignl(0, x);
   return fminl(x - floorl(x), 1 - ulp_at(type, 0.5));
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

static bool
is_moderate(double x)
{
   return fabs(x) >= 0x1p-62 && fabs(x) <= 0x1p62;
}

/* One function, for one type under one mode. */
struct trial {
   const struct mode *mode;
   const struct type *type;
   unsigned function;
};

static bool
is_within_bound(const struct trial *trial, const struct sample *s, real exact)
{
   const struct function *function = &functions[trial->function];
   const double x = s->x, y = s->y;
   double ulps = trial->mode->is_exact ? 0 : function->ulps[trial->type - types], absolute = 0;

   if (trial->mode->is_relaxed) {
#define RELAX(name, has_bound, relaxed_ulps, relaxed_absolute)                                     \
   if (!strcmp(function->text, name)) {                                                            \
      ulps = (has_bound) ? (relaxed_ulps) : INFINITY;                                              \
      absolute = relaxed_absolute;                                                                 \
   }
      RELAXED(RELAX)

      /* This also leaves the sign of a zero open. */
      if (fabsl(s->result - exact) <= absolute)
         return true;
   }

   /* The reference has 11 digits more than a double, and has been rounded once already. */
   return error_of(trial->type, s->result, exact) <= fmax(ulps, 0.5) + 0x1p-10;
}

static double
flushed(double x)
{
   return fabs(x) < FLT_MIN ? copysign(0, x) : x;
}

static bool
is_allowed(const struct trial *trial, const struct sample *s)
{
   const real exact = reference(trial->type, trial->function, s);
   const char *text = functions[trial->function].text;

   /* The quotient by zero goes with a remainder that is not a number. */
   const bool is_finite = isfinite(s->x) && isfinite(s->y) && isfinite(s->z) &&
                          isfinite(rounded(trial->type, exact)) &&
                          (s->y || !strstr(text, "remquo"));

   if (trial->mode->is_finite && !is_finite)
      return true;
   if (!trial->mode->may_flush && !strstr(text, "half_"))
      return is_within_bound(trial, s, exact);

   /* See "Edge Case Behavior in Flush To Zero Mode". Each bit flushes one of the arguments. */
   for (unsigned bits = 0; bits < 8; bits++) {
      struct sample other = {bits & 1 ? flushed(s->x) : s->x, bits & 2 ? flushed(s->y) : s->y,
                             bits & 4 ? flushed(s->z) : s->z, s->n, s->result};
      const real right = reference(trial->type, trial->function, &other);

      /* Where zero is the result, it stands for any denormal. */
      if (s->result == 0 && right != 0)
         other.result = copysign(fmin(fabsl(right), FLT_MIN - FLT_TRUE_MIN), right);
      if (is_within_bound(trial, &other, right) || (s->result == 0 && right == 0))
         return true;
   }
   return false;
}

static bool
is_wanted(const struct trial *trial, const char *only)
{
   const struct function *function = &functions[trial->function];

   return strstr(function->text, only) && function->ulps[trial->type - types] != NONE &&
          (!trial->mode->only || strstr(trial->mode->only, function->text));
}

static cl_program
build(struct test *t, struct trial trial, const char *only)
{
   char *source;
   size_t size;
   FILE *text = open_memstream(&source, &size);

   fprintf(text, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\ntypedef %s T;\ntypedef %s2 T2;\n",
           trial.type->name, trial.type->name);
   for (trial.function = 0; trial.function < ARRAY_SIZE(functions); trial.function++) {
      if (is_wanted(&trial, only)) {
         fprintf(text,
                 "kernel void f%u(global double *s) { s += 5 * get_global_id(0);"
                 " T x = s[0], y = s[1], z = s[2], t; int n = s[3], k; s[4] = (%s); }\n",
                 trial.function, functions[trial.function].text);
      }
   }
   fclose(text);

   cl_program program = test_build(t, source, trial.mode->options);
   free(source);
   return program;
}

static bool
is_accurate(struct test *t, cl_program program, const struct trial *trial, struct sample *samples,
            size_t count)
{
   char name[16];
   snprintf(name, sizeof(name), "f%u", trial->function);

   const size_t size_B = count * sizeof(*samples);
   cl_mem buffer = clCreateBuffer(t->context, CL_MEM_COPY_HOST_PTR, size_B, samples, NULL);
   cl_kernel kernel = TEST_KERNEL(program, name, buffer);

   test_run(t, kernel, count, 0);
   CHECK_CL(clEnqueueReadBuffer(t->queue, buffer, CL_TRUE, 0, size_B, samples, 0, NULL, NULL));
   clReleaseKernel(kernel);
   clReleaseMemObject(buffer);

   unsigned failures = 0;
   for (const struct sample *s = samples; s < samples + count; s++) {
      if (!is_allowed(trial, s) && failures++ < 3) {
         const real exact = reference(trial->type, trial->function, s);

         printf("%s %s is %a for %a, %a, %a, %g: %.3g ulps from %La %s\n", trial->type->name,
                functions[trial->function].text, s->result, s->x, s->y, s->z, s->n,
                error_of(trial->type, s->result, exact), exact, trial->mode->options);
      }
   }
   if (failures > 3)
      printf("  and %u more\n", failures - 3);
   return !failures;
}

static bool
are_accurate(struct test *t, struct trial trial, const char *only, size_t count)
{
   struct sample *samples = calloc(count, sizeof(*samples));
   bool passed = true;

   for (struct sample *s = samples; s < samples + count; s++) {
      s->x = choose(trial.type);
      s->y = choose(trial.type);
      s->z = choose(trial.type);
      s->n = (int)mrand48() >> (lrand48() % 2 ? 28 : lrand48() % 32);
   }

   cl_program program = build(t, trial, only);
   for (trial.function = 0; trial.function < ARRAY_SIZE(functions); trial.function++)
      passed &= !is_wanted(&trial, only) || is_accurate(t, program, &trial, samples, count);
   clReleaseProgram(program);
   free(samples);
   return passed;
}

int
main(int argc, char **argv)
{
   const size_t count = argc > 1 ? strtoul(argv[1], NULL, 0) : 4096;
   const char *only = argc > 2 ? argv[2] : "";
   const cl_device_fp_config claims = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
   struct test t = test_open();
   bool passed = true;

   CHECK_EQ(TEST_INFO(clGetDeviceInfo, t.device, CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config) &
               claims,
            claims);
   srand48(0);
   for (const struct mode *mode = modes; mode < modes + ARRAY_SIZE(modes); mode++) {
      for (const struct type *type = types; type < types + ARRAY_SIZE(types); type++) {
         if (strstr(mode->types, type->name))
            passed &= are_accurate(&t, (struct trial){mode, type, 0}, only, count);
      }
   }

   test_close(&t);
   CHECK(passed);
   return test_pass();
}
