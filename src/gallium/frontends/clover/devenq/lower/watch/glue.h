/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What these passes need of LLVM that its C API lacks. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <llvm-c/Target.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns what the pointer is a constant number of bytes from, which may be itself. */
LLVMValueRef devenq_strip_constant_offsets(LLVMTargetDataRef layout, LLVMValueRef pointer,
                                           int64_t *offset_B);

/* The name in a function's debug information, or else its own. It does not end with a zero. */
const char *devenq_debug_name(LLVMValueRef function, size_t *length);

/* Has an instruction run only if a condition holds. Its result is otherwise zero. */
void devenq_make_conditional(LLVMValueRef instr, LLVMValueRef condition);

#ifdef __cplusplus
}
#endif
