/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Khronos's SPIRV-LLVM-Translator, for C. It trusts its input, so that must be valid. */

#pragma once

#include "util/u_dynarray.h"

#include "compiler/compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Appends bitcode for spir64 that calls OpenCL C 2.0's built-ins, or prints why not. */
bool spirv_to_bitcode(struct devenq_bytes module, struct util_dynarray *bitcode);

#ifdef __cplusplus
}
#endif
