/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <llvm-c/Core.h>

#include "util/u_dynarray.h"

#include "compiler.h"

/* The options of a build, a compile or a link. */
struct devenq_options {
   struct util_dynarray clang_args; /* of const char *: our own, and then the application's */
   char *notes;                     /* for the log, about options that were ignored */
   bool debug;
   bool optimize;
   bool uniform;
   bool exact_division; /* and square root */
   bool flush_denormals;
   LLVMFastMathFlags fast_math; /* what the options allow; clang works this out for itself */
   bool create_library;
};

/* Prints the reason unless it returns DEVENQ_BUILT. */
enum devenq_status devenq_parse_options(void *mem_ctx, const struct devenq_request *request,
                                        struct devenq_options *options);

/* The parts of devenq_build_target::ir_target. */
const char *devenq_processor(void *mem_ctx, const struct devenq_build_target *target);
const char *devenq_triple(const struct devenq_build_target *target);
