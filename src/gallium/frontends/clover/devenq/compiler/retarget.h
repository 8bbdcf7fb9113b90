/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Gives IR for spir64 our address spaces. The module must have our data layout already. */
void devenq_retarget(LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
