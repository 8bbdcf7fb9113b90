/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the workarounds in the IR share. */

#pragma once

#include <stdbool.h>
#include <stddef.h>

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

/* The first pass after those that rewrite arithmetic and addresses in the IR. */
#define DEVENQ_AFTER_REWRITES "amdgpu-unify-divergent-exit-nodes"

#define devenq_ir_foreach_block(block, function)                                                   \
   for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;                         \
        block = LLVMGetNextBasicBlock(block))

/* The body may erase the instruction, and does not see those that it inserts before it. */
#define devenq_ir_foreach_instr(instr, block)                                                      \
   for (LLVMValueRef instr = LLVMGetFirstInstruction(block), instr##_next;                         \
        instr && (instr##_next = LLVMGetNextInstruction(instr), true); instr = instr##_next)

static inline bool
devenq_ir_is_vector(LLVMValueRef value)
{
   return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

/* The type of a scalar, or of a vector's elements. */
static inline LLVMTypeRef
devenq_ir_element_type(LLVMValueRef value)
{
   return devenq_ir_is_vector(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

static inline LLVMContextRef
devenq_ir_context(LLVMValueRef value)
{
   return LLVMGetTypeContext(LLVMTypeOf(value));
}

static inline LLVMValueRef
devenq_ir_imm(LLVMBuilderRef b, unsigned number)
{
   return LLVMConstInt(LLVMInt32TypeInContext(LLVMGetBuilderContext(b)), number, false);
}

/* The bits of a scalar, or of one of a vector's elements. */
unsigned devenq_ir_width_of(LLVMBuilderRef b, LLVMValueRef value);

bool devenq_ir_calls(LLVMValueRef value, const char *intrinsic);

/* An intrinsic that is overloaded must be so on the type of its first argument alone. */
LLVMValueRef devenq_ir_build_intrinsic(LLVMBuilderRef b, const char *name, LLVMValueRef *args,
                                       unsigned num_args);

LLVMValueRef devenq_ir_build_copy(LLVMBuilderRef b, LLVMValueRef instr);
void devenq_ir_replace(LLVMValueRef instr, LLVMValueRef value);

/* Gives one function other target features, such as "+a,-b", on top of those that it has. */
void devenq_change_features(LLVMTargetMachineRef machine, LLVMValueRef function,
                            const char *features);

/* Returns the same number or vector, in a form that no fold can see through up to the end of
 * instruction selection. The result is as uniform as the value, and usually takes no instruction.
 */
LLVMValueRef devenq_ir_hide(LLVMBuilderRef b, LLVMValueRef value);

/* The builder must be at the instruction. The second of these erases it. */
void devenq_ir_hide_operand(LLVMBuilderRef b, LLVMValueRef instr, unsigned index);
void devenq_ir_hide_result(LLVMBuilderRef b, LLVMValueRef instr);
