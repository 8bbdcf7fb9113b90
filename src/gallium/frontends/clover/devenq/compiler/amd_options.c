/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Programs that see an AMD device add the build options of AMD's runtime. These are the ones that
 * only tune its compilers, choose what its binaries hold, or ask for dumps. ROCm itself accepts
 * them and acts on few: see OPTIONS.def and devprogram.cpp in its rocclr.
 */

#include "amd_options.h"

#include <fnmatch.h>
#include <string.h>

#include "util/macros.h"

/* Each is written -fNAME or -fno-NAME. */
static const char *const switches[] = {
   "alias",       "bin-*",      "debug-call",       "def-res-id",      "disable-avx",
   "enable-dump", "fma-enable", "force-jit",        "force-llvm",      "lib-no-inline",
   "macro-call",  "mad-enable", "multi-level-call", "only-bin-source", "per-pointer-uav",
   "sc-*",        "stack-uav",  "use-jit",          "user-no-inline",  NULL,
};

/* Each is written -mNAME or -mno-NAME. */
static const char *const machine_switches[] = {
   "fast-fma", "fast-fmaf", "image-support", "small-global-objects", NULL,
};

/* Each follows one dash or two, and may have a value after an equals sign. */
static const char *const others[] = {
   "O[45]",
   "SRAE-threshold",
   "W[bh],*",
   "aa",
   "ap-threshold",
   "apt",
   "bfo",
   "binary_is_spirv",
   "buildlog",
   "cl-internal-kernel",
   "code-object-version",
   "dump-flags",
   "dump-prefix",
   "ebb",
   "fdiv2fmul",
   "fe-gen-spirv",
   "force-wave-size-32",
   "force-wgp-mode",
   "frontend",
   "fuse-native",
   "il[cks]th",
   "inline-*-threshold",
   "just-kernel",
   "kernel",
   "kernel-cache*",
   "legacy",
   "licm",
   "liveness",
   "lower-atomics",
   "lower-pipe-builtins",
   "m32",
   "m64",
   "mem2reg",
   "memcombine-max-vec-gen",
   "print-compile-phases",
   "prt-opt-liveness",
   "round-trip-spirv",
   "save-temps",
   "save-temps-all",
   "sc-*",
   "scopt",
   "scras",
   "simplifylibcall",
   "slc",
   "spir-std",
   "sr-threshold",
   "srt",
   "stack-alignment",
   "time",
   "unroll-*",
   "use-debugil",
   "verify-?wspir",
   "waves-opt-kernel-threshold",
   "wgs",
   "wokth",
   "xnack",
   NULL,
};

static bool
is_listed(const char *name, const char *const *patterns)
{
   while (*patterns && fnmatch(*patterns, name, 0))
      patterns++;
   return *patterns;
}

static const char *
skip(const char *text, const char *prefix)
{
   return strncmp(text, prefix, strlen(prefix)) ? text : text + strlen(prefix);
}

bool
devenq_is_amd_hint(const char *word)
{
   char name[64] = "";

   word = skip(skip(word, "-"), "-");
   strncat(name, word, MIN2(strcspn(word, "="), sizeof(name) - 1));

   return is_listed(name, others) ||
          (name[0] == 'f' && is_listed(skip(name + 1, "no-"), switches)) ||
          (name[0] == 'm' && is_listed(skip(name + 1, "no-"), machine_switches));
}
