/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Khronos's SPIRV-LLVM-Translator, for C. It trusts its input, so that must be valid. */

#pragma once

#include <llvm-c/Types.h>

#include "util/u_dynarray.h"

#include "compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Appends a devenq_constant for each of the module's. */
void devenq_list_constants(struct devenq_bytes spirv, struct util_dynarray *constants);

/* Returns IR for spir64 that calls OpenCL C 2.0's built-ins, or prints why not and returns NULL. */
LLVMModuleRef devenq_run_translator(LLVMContextRef context, const struct devenq_request *request);

/* Gives that IR our address spaces. The module must have our data layout already. */
void devenq_retarget(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
