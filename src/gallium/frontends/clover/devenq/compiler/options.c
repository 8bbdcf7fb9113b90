/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns OpenCL's build options into clang's. */

#include "options.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "util/ralloc.h"

#include "amd/devlib/abi/program.h"
#include "amd_options.h"
#include "clang.h"

static const struct language {
   const char *name, *clang_name;
   unsigned version; /* of the OpenCL C that it is, or builds on */
   bool is_cplusplus;
} languages[] = {
   {"CL1.0", "CL1.1", 110, false}, /* which only adds to 1.0, and is what Clover has always given */
   {"CL1.1", "CL1.1", 110, false},        {"CL1.2", "CL1.2", 120, false},
   {"CL2.0", "CL2.0", 200, false},        {"CL3.0", "CL3.0", 300, false},
   {"CLC++", "CLC++1.0", 200, true},      {"CLC++1.0", "CLC++1.0", 200, true},
   {"CLC++2021", "CLC++2021", 300, true},
};

static const char *const fixed_args[] = {
   "-fdeclare-opencl-builtins", /* must be first, as run_clang() may leave it out */
   "-finclude-default-header",
   "-fno-builtin",
   "-internal-isystem",
   DEVENQ_CLANG_INCLUDE_DIR,
   "-include",
   DEVENQ_PRELUDE_PATH,
   "-I",
   DEVENQ_HEADER_DIR,
   "-disable-llvm-passes",
   "-disable-llvm-verifier",            /* the lowering has clearer errors for what is too large */
   "-debug-info-kind=line-tables-only", /* for error messages, traps and -g */
   "-fdebug-compilation-dir=.",         /* the IR is saved in binaries */
   "-ferror-limit",
   "100",
   "-fno-threadsafe-statics",
   "-fc++-static-destructors=none",
   "-D__OPENCL_VERSION__=300",

   /* Programs do read variables that they never set, and LLVM may then drop the test that guards an
    * access. Nearly all of these stores are optimised away; those to larger ones often would not
    * be.
    */
   "-ftrivial-auto-var-init=zero",
   "-ftrivial-auto-var-init-max-size=16",

   /* Clang 19 did not have these warnings, so they must not fail a program that uses -Werror. */
   "-Wno-error=default-const-init-unsafe",
   "-Wno-error=undef-true",
};

/* Programs rely on these being warnings, as they were in clang 19. Later versions make them errors.
 */
static const char *const lenient_args[] = {
   "-Wno-error=extraneous-template-head",
   "-Wno-error=incompatible-pointer-types",
   "-Wno-error=parentheses",
};

const char *
devenq_triple(const struct devenq_build_target *target)
{
   return strchr(target->ir_target, '-') + 1;
}

const char *
devenq_processor(void *mem_ctx, const struct devenq_build_target *target)
{
   return ralloc_strndup(mem_ctx, target->ir_target, strcspn(target->ir_target, "-"));
}

static void
add(struct util_dynarray *args, const char *arg)
{
   util_dynarray_append(args, const char *, arg);
}

static void
add_extensions(struct util_dynarray *args, const char *extensions, const struct language *language)
{
   char *enabled = ralloc_strdup(args->mem_ctx, "-cl-ext=-all"), *rest;

   for (char *name = strtok_r(ralloc_strdup(args->mem_ctx, extensions), " ", &rest); name;
        name = strtok_r(NULL, " ", &rest)) {
      const bool is_feature = !strncmp(name, "__", 2);
      if (language->version < 200 && (is_feature || strstr(name, "_float_atomics")))
         continue;

      /* Clang defines the macros of only those that it knows, and declares built-ins by the macros.
       */
      ralloc_asprintf_append(&enabled, ",+%s", name);
      add(args, ralloc_asprintf(args->mem_ctx, "-D%s=1", name));
   }

   /* Stock Clover lets OpenCL C 1.x use this, though no device reports it. */
   if (language->version < 200)
      ralloc_strcat(&enabled, ",+cl_clang_storage_class_specifiers");
   add(args, enabled);
   add(args, "-D__IMAGE_SUPPORT__=1");
}

static void
add_own_args(struct util_dynarray *args, const struct devenq_build_target *target,
             const struct language *language)
{
   for (unsigned i = 0; i < ARRAY_SIZE(fixed_args); i++)
      add(args, fixed_args[i]);

   add(args, "-triple");
   add(args, devenq_triple(target));
   add(args, "-target-cpu");
   add(args, devenq_processor(args->mem_ctx, target));
   add(args, ralloc_asprintf(args->mem_ctx, "-cl-std=%s", language->clang_name));
   add(args, ralloc_asprintf(args->mem_ctx, "-DCL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE=%u",
                             DEVENQ_MAX_GLOBAL_VARIABLE_B));

   /* Programs choose code by these, which clang 19 defined. */
   add(args, ralloc_asprintf(args->mem_ctx, "-D__AMDGCN_WAVEFRONT_SIZE=%u", target->wave_size));
   add(args, ralloc_asprintf(args->mem_ctx, "-D__AMDGCN_WAVEFRONT_SIZE__=%u", target->wave_size));

   /* A report or a profile quotes the source. */
   if (target->watch)
      add(args, "-gembed-source");

   add(args, language->is_cplusplus ? "-xclcpp" : "-xcl");
   if (language->is_cplusplus)
      add(args, "-fblocks"); /* for enqueue_kernel */
   add_extensions(args, target->extensions, language);
}

static void
ignore(struct devenq_options *options, const char *word)
{
   ralloc_asprintf_append(&options->notes, "note: AMD's option '%s' has no effect here\n", word);
}

static LLVMFastMathFlags
fast_math_of(const char *word)
{
   const LLVMFastMathFlags finite = LLVMFastMathNoNaNs | LLVMFastMathNoInfs;

   return !strcmp(word, "-cl-fast-relaxed-math")           ? LLVMFastMathAll
          : !strcmp(word, "-cl-unsafe-math-optimizations") ? LLVMFastMathAll & ~finite
          : !strcmp(word, "-cl-finite-math-only")          ? finite
          : !strcmp(word, "-cl-no-signed-zeros")           ? LLVMFastMathNoSignedZeros
          : !strcmp(word, "-cl-mad-enable")                ? LLVMFastMathAllowContract
                                                           : LLVMFastMathNone;
}

static void
parse_flag(struct devenq_options *options, struct util_dynarray *args, const char *word)
{
   options->optimize &= strcmp(word, "-cl-opt-disable") != 0 && strcmp(word, "-O0") != 0;
   options->uniform |= !strcmp(word, "-cl-uniform-work-group-size");
   options->exact_division |= !strcmp(word, "-cl-fp32-correctly-rounded-divide-sqrt");
   options->flush_denormals |= !strcmp(word, "-cl-denorms-are-zero");
   options->fast_math |= fast_math_of(word);

   /* With this option alone, clang would still fuse a product and a sum only within an expression.
    */
   if (!strcmp(word, "-cl-mad-enable"))
      add(args, "-ffp-contract=fast-honor-pragmas");

   if (!strcmp(word, "-g"))
      options->debug = true;
   else if (!strcmp(word, "-create-library"))
      options->create_library = true;
   else if (!strcmp(word, "-cl-no-signed-zeroes")) /* as OpenCL 1.2 spells it for the linker */
      add(args, "-cl-no-signed-zeros");
   else if (!strcmp(word, "-cl-denorms-are-zero"))
      add(args, "-fdenormal-fp-math-f32=preserve-sign");
   else if (!strcmp(word, "-mno-image-support"))
      add(args, "-U__IMAGE_SUPPORT__");
   else if (devenq_is_amd_hint(word))
      ignore(options, word);
   else if (strcmp(word, "-enable-link-options") != 0 && strcmp(word, "-cl-no-subgroup-ifp") != 0)
      add(args, word);
}

/* AMD's -Wf,A,B gives A and B to the front end, which here gets every option anyway. */
static const char **
add_word(const char **next, char *word)
{
   char *rest;

   if (strncmp(word, "-Wf,", strlen("-Wf,")) != 0) {
      *next = word;
      return next + 1;
   }

   strtok_r(word, ",", &rest);
   while ((*next = strtok_r(NULL, ",", &rest)))
      next++;
   return next;
}

/* Splits the options at white space, as a shell would, and ends the list with NULL. Unlike in a
 * shell, a backslash escapes only a quote or white space. Before anything else it stays, because
 * it is then part of a string in a macro, or of a path.
 */
static const char **
split_words(void *mem_ctx, const char *text)
{
   const char **words = rzalloc_array(mem_ctx, const char *, strlen(text) / 2 + 2), **next = words;
   char *out = ralloc_size(mem_ctx, strlen(text) + 1), *word = out, quote = '\0';

   for (;; text++) {
      if (!*text || (!quote && isspace((unsigned char)*text))) {
         if (out > word) {
            *out++ = '\0';
            next = add_word(next, word);
            word = out;
         }
         if (!*text)
            return words;
      } else if (*text == '\\' && text[1]) {
         text++;
         if (*text != '"' && *text != '\'' && !isspace((unsigned char)*text))
            *out++ = '\\';
         *out++ = *text;
      } else if (*text == quote) {
         quote = '\0';
      } else if (!quote && (*text == '"' || *text == '\'')) {
         quote = *text;
      } else {
         *out++ = *text;
      }
   }
}

static const struct language *
find_language(const char *name)
{
   for (unsigned i = 0; i < ARRAY_SIZE(languages); i++) {
      if (!strcasecmp(name, languages[i].name))
         return &languages[i];
   }
   fprintf(stderr,
           "error: -cl-std=%s is not supported; use CL1.1, CL1.2, CL2.0, CL3.0, CLC++ or "
           "CLC++2021\n",
           name);
   return NULL;
}

enum devenq_status
devenq_parse_options(void *mem_ctx, const struct devenq_request *request,
                     struct devenq_options *options)
{
   const char *language_name = "CL1.2";
   bool has_werror = false;
   struct util_dynarray args;

   *options = (struct devenq_options){.optimize = true, .notes = ralloc_strdup(mem_ctx, "")};
   util_dynarray_init(&args, mem_ctx);

   for (const char **words = split_words(mem_ctx, request->options); *words; words++) {
      const char *word = *words;
      const bool takes_next = !strcmp(word, "-D") || !strcmp(word, "-U") || !strcmp(word, "-I");

      if (takes_next && words[1]) {
         add(&args, word);
         add(&args, *++words);
      } else if (!strcmp(word, "-o") && words[1]) {
         ignore(options, word);
         words++;
      } else if (!strcmp(word, "-x") && words[1] && !strcmp(words[1], "clc")) {
         words++;
      } else if (!strcmp(word, "-x") && words[1] && !strcmp(words[1], "clc++")) {
         language_name = "CLC++";
         words++;
      } else if (takes_next || word[0] != '-') {
         fprintf(stderr, "error: '%s' is not a complete build option\n", word);
         return DEVENQ_BAD_OPTIONS;
      } else if (!strncmp(word, "-cl-std=", strlen("-cl-std="))) {
         language_name = word + strlen("-cl-std=");
      } else {
         has_werror |= !strcmp(word, "-Werror");
         parse_flag(options, &args, word);
      }
   }

   if (options->create_library && request->steps & DEVENQ_COMPILE) {
      fputs("error: -create-library is an option of the linker alone\n", stderr);
      return DEVENQ_BAD_OPTIONS;
   }

   const struct language *language = find_language(language_name);
   if (!language)
      return DEVENQ_BUILD_FAILED;

   util_dynarray_init(&options->clang_args, mem_ctx);
   add_own_args(&options->clang_args, &request->target, language);
   for (unsigned i = 0; !has_werror && i < ARRAY_SIZE(lenient_args); i++)
      add(&options->clang_args, lenient_args[i]);
   util_dynarray_append_dynarray(&options->clang_args, &args);
   add(&options->clang_args, DEVENQ_SOURCE_PATH);

   return devenq_clang_accepts(options->clang_args.data,
                               util_dynarray_num_elements(&options->clang_args, const char *))
             ? DEVENQ_BUILT
             : DEVENQ_BAD_OPTIONS;
}
