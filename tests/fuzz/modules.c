/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: fuzz-modules FIRST COUNT FILE...
 *
 * Compiles the files to SPIR-V, and builds mutations of the modules, numbered from FIRST. Each
 * must be refused when it is created, or build, or fail with an error in its log.
 *
 * Most changes stop in the validator. A word that moves by a little, or that comes from nearby,
 * is often still an operand of the right kind.
 */

#include "test.h"

#define HEADER_WORDS 5

struct module {
   cl_uint *words;
   size_t size_B;
};

/* Returns the mutant's size in bytes. */
static size_t
mutate(cl_uint *words, size_t size_B, unsigned number)
{
   unsigned short random[3] = {number >> 16, number * 40503u, number};
   const size_t count = size_B / sizeof(*words);
   const size_t at = HEADER_WORDS + nrand48(random) % (count - HEADER_WORDS);
   const unsigned choice = nrand48(random);

   switch (nrand48(random) % 16) {
   case 0:
      return at * sizeof(*words) + choice % sizeof(*words);
   case 1:
      words[choice % HEADER_WORDS] ^= 1u << at % 32;
      break;
   case 2:
      words[at] = UINT32_MAX >> choice % 32;
      break;
   case 3:
   case 4:
      words[at] ^= 1u << choice % 32;
      break;
   case 5 ... 9:
      words[at] = words[at - 1 - choice % HEADER_WORDS];
      break;
   default:
      words[at] += choice % 7 - 3;
   }
   return size_B;
}

int
main(int argc, char **argv)
{
   if (argc < 4)
      test_fail("usage: fuzz-modules FIRST COUNT FILE...");

   const unsigned first = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
   char *prelude = test_read_file(TEST_DIR "/cases/prelude.h");
   struct module *modules = calloc(argc, sizeof(*modules));
   unsigned num_modules = 0, valid = 0, built = 0;

   for (int i = 3; i < argc; i++) {
      struct module *module = &modules[num_modules];
      char *text = test_read_file(argv[i]), *source;

      CHECK(asprintf(&source, "%s%s", prelude, text) > 0);
      module->words = test_make_spirv(source, "-cl-std=CL2.0 -O0", &module->size_B);
      num_modules += module->words != NULL;
      free(source);
      free(text);
   }
   CHECK(num_modules);

   setenv("DEVENQ_BUILD_SECONDS", "10", false);
   setenv("DEVENQ_BUILD_MIB", "1024", false);
   setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
   struct test t = test_open();

   /* A context without a callback is not told of each invalid module. */
   struct test quiet = t;
   quiet.context = clCreateContext(NULL, 1, &t.device, NULL, NULL, NULL);

   for (unsigned number = first; number < first + count; number++) {
      const struct module *module = &modules[number % num_modules];
      cl_uint *words = memcpy(malloc(module->size_B), module->words, module->size_B);
      cl_int error;
      cl_program program =
         clCreateProgramWithIL(quiet.context, words, mutate(words, module->size_B, number), &error);

      free(words);
      CHECK_EQ(error, program ? CL_SUCCESS : CL_INVALID_VALUE);
      if (!program)
         continue;

      error = clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
      char *log = test_build_log(&quiet, program);
      if (error && (error != CL_BUILD_PROGRAM_FAILURE || !strstr(log, "error")))
         test_fail("mutant %u gave %d, and this log:\n%s", number, error, log);

      valid++;
      built += !error;
      free(log);
      CHECK_CL(clReleaseProgram(program));
   }

   printf("%u mutants: %u were valid, and %u of those built\n", count, valid, built);
   while (num_modules)
      free(modules[--num_modules].words);
   free(modules);
   free(prelude);
   CHECK_CL(clReleaseContext(quiet.context));
   test_close(&t);
   return test_pass();
}
