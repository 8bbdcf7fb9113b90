/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clang, for C. Its messages go to stderr. */

#pragma once

#include <llvm-c/Types.h>

#include "compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The names of the files that clang is given from memory. */
#define DEVENQ_SOURCE_PATH  "input.cl"
#define DEVENQ_PRELUDE_PATH "/devenq/prelude.h"
#define DEVENQ_HEADER_DIR   "/devenq/include/"

struct devenq_clang_input {
   const char *const *args;
   unsigned num_args;
   struct devenq_header source, prelude;
   const struct devenq_header *headers;
   unsigned num_headers;

   /* Called before clang first looks at a path on disk. */
   void (*on_path)(void *data, const char *path);
   void *data;
};

/* What may have kept built-ins from the program. */
struct devenq_hiding {
   bool by_any;      /* it declares a function with the name of one */
   bool by_overload; /* which is meant to stand beside the built-ins */
};

/* Has LLVM abort at once when memory runs out. Its own message would clear errno, by which serve.c
 * knows the cause.
 */
void devenq_abort_when_out_of_memory(void);

bool devenq_clang_accepts(const char *const *args, unsigned num_args);

/* Returns the IR, not yet optimised, or NULL. */
LLVMModuleRef devenq_run_clang(LLVMContextRef context, const struct devenq_clang_input *input,
                               struct devenq_hiding *hiding);

#ifdef __cplusplus
}
#endif
