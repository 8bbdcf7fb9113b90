/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Brings the IR of an older LLVM to the form that our clang writes, which is the only one that the
 * lowering knows. Such IR comes from saved binaries, and from the SPIR-V translator.
 */

#pragma once

#include <llvm-c/Types.h>

#include "compiler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Reads bitcode of any age as a module that can be linked with others. If it cannot, it prints why
 * and returns NULL.
 */
LLVMModuleRef devenq_read_unit(LLVMContextRef context, struct devenq_bytes bitcode);

/* This is a step of devenq_read_unit(). */
void devenq_upgrade_names(LLVMModuleRef unit);

/* Runs once the units are linked, as a kernel and its caller may be of different ages. */
void devenq_upgrade_kernel_calls(LLVMModuleRef program);

#ifdef __cplusplus
}
#endif
