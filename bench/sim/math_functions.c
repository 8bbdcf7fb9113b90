/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What one wave executes for one call of a math function. Each way to compute a function is checked
 * against the built-in with its full accuracy.
 */

#include "math_functions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "opencl/opencl.h"

#define ITEMS 64

struct function {
   const char *name;
   bool is_binary;
};

/* Each list starts with an empty name, whose call is just (x), and ends with a null one. */
static const struct function common[] = {
   {"", false},      {"sin", false},   {"cos", false},   {"tan", false},  {"exp", false},
   {"exp2", false},  {"expm1", false}, {"log", false},   {"log2", false}, {"log10", false},
   {"log1p", false}, {"sqrt", false},  {"rsqrt", false}, {"cbrt", false}, {"atan", false},
   {"asin", false},  {"tanh", false},  {"erf", false},   {"rint", false}, {"pow", true},
   {"powr", true},   {"atan2", true},  {"hypot", true},  {"fmod", true},  {"fmin", true},
   {NULL, false},
};
static const struct function with_short_forms[] = {
   {"", false},     {"sin", false},   {"cos", false}, {"tan", false},  {"exp", false},
   {"exp2", false}, {"exp10", false}, {"log", false}, {"log2", false}, {"log10", false},
   {"sqrt", false}, {"rsqrt", false}, {"powr", true}, {NULL, false},
};
static const struct function sums[] = {{"", false}, {"product_then_sum", true}, {NULL, false}};

struct form {
   const char *label, *prefix, *suffix, *options;
};

static const struct form plain = {"plain", "", "", ""};

static void
build(const struct function *functions, const struct form *form, unsigned type_B)
{
   const struct opencl_source *source = opencl_find_source("math");
   char *text, *options;
   size_t size_B;
   FILE *stream = open_memstream(&text, &size_B);

   fprintf(stream, "%s\nKERNEL(run_, x)\n", source->text);
   for (const struct function *f = functions + 1; f->name; f++) {
      if (*form->suffix)
         fprintf(stream, "T %s%s%s(T%s);\n", form->prefix, f->name, form->suffix,
                 f->is_binary ? ", T" : "");
      fprintf(stream, "KERNEL(run_%s, %s%s%s(x%s))\n", f->name, form->prefix, f->name, form->suffix,
              f->is_binary ? ", y" : "");
   }
   fclose(stream);

   if (asprintf(&options, "-DT=%s %s", type_B == 4 ? "float" : "double", form->options) < 0)
      fail("out of memory");
   opencl_build_text("math", text, options);
   free(options);
   free(text);
}

union values {
   float floats[2 * ITEMS];
   double doubles[2 * ITEMS];
};

/* The lanes' arguments are spread from 0 to 4, so a wave takes each branch that ordinary numbers
 * do. The arcsine's end at 1.
 */
static device_memory
make_arguments(const char *name, unsigned type_B)
{
   device_memory buffer = device_buffer(sizeof(union values));
   union values values = {0};

   for (unsigned i = 0; i < 2 * ITEMS; i++) {
      const double value =
         (i * 37 % (2 * ITEMS) + 0.5) / (2 * ITEMS) * (strcmp(name, "asin") ? 4 : 1);

      if (type_B == 4)
         values.floats[i] = value;
      else
         values.doubles[i] = value;
   }
   device_write(buffer, &values, sizeof(values));
   return buffer;
}

static void
measure(const struct function *functions, const struct form *form, unsigned type_B)
{
   static union values expected[ARRAY_SIZE(common)];

   build(functions, form, type_B);
   for (unsigned f = 0; functions[f].name; f++) {
      device_memory in = make_arguments(functions[f].name, type_B);
      device_memory out = device_buffer(sizeof(union values));
      char kernel[32], label[64];
      union values results;

      snprintf(kernel, sizeof(kernel), "run_%s", functions[f].name);
      snprintf(label, sizeof(label), "%s/%s", form->label, functions[f].name);
      device_begin();
      device_launch(kernel, RANGE(ITEMS, ITEMS), ARGUMENTS(ARG(out), ARG(in)));
      device_end(label);
      device_read(out, &results, sizeof(results));

      if (form == &plain)
         expected[f] = results;
      for (unsigned i = 0; i < 2 * ITEMS; i++) {
         const double result = type_B == 4 ? results.floats[i] : results.doubles[i];
         const double right = type_B == 4 ? expected[f].floats[i] : expected[f].doubles[i];

         if (!(fabs(result - right) <= 1e-4 * fabs(right)))
            fail("%s gives %g, and not %g", label, result, right);
      }
   }
}

void
run_math(unsigned type_B, unsigned with_ocml)
{
   /* Each word of the build options starts with a dash, and so the file's name does. */
   const struct form ocml = {"ocml", "__ocml_", type_B == 4 ? "_f32" : "_f64",
                             "-DOCML -mlink-builtin-bitcode -ocml.bc"};

   measure(common, &plain, type_B);
   if (with_ocml)
      measure(common, &ocml, type_B);
}

void
run_short_math(unsigned type_B, unsigned unused)
{
   static const struct form forms[] = {
      {"native", "native_", "", ""},
      {"half", "half_", "", ""},
      {"relaxed", "", "", "-cl-fast-relaxed-math"},
      {"flushed", "", "", "-cl-fast-relaxed-math -cl-denorms-are-zero"},
   };

   measure(with_short_forms, &plain, type_B);
   for (unsigned i = 0; i < ARRAY_SIZE(forms); i++)
      measure(with_short_forms, &forms[i], type_B);

   measure(sums, &plain, type_B);
   measure(sums, &(struct form){"mad", "", "", "-cl-mad-enable"}, type_B);
}
