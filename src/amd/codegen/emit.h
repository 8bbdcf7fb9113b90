/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* LLVM's AMDGPU back end, with workarounds for the code that LLVM 22 gets wrong. */

#pragma once

#include <stdbool.h>

#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Does what LLVMTargetMachineEmitToMemoryBuffer() does, and likewise returns true on failure. */
bool devenq_emit_amdgcn(LLVMTargetMachineRef machine, LLVMModuleRef module,
                        LLVMCodeGenFileType type, char **error, LLVMMemoryBufferRef *code);

#ifdef __cplusplus
}
#endif
