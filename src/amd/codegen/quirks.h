/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The workarounds, each of which is one change to the back end's list of passes. In their
 * comments, a number such as #189655 is the report or the pull request about the fault, at
 * github.com/llvm/llvm-project. Where we know of none, the comment names LLVM's function.
 */

#pragma once

#include <stdbool.h>

#include <llvm-c/TargetMachine.h>

#ifdef __cplusplus
extern "C" {
#endif

/* An llvm::MachineInstr, which LLVM's C API does not have. */
struct devenq_machine_instr;

struct devenq_quirk {
   /* The major versions of the chips that need it. */
   unsigned first_gfx, last_gfx;

   /* One of LLVM's passes, as llc names it. The quirk's fix runs just before that pass first
    * does. The first two kinds of fix see each instruction once. A quirk that has no fix removes
    * the pass.
    */
   const char *pass;

   void (*fix_ir)(LLVMBuilderRef b, LLVMValueRef instr);
   void (*fix_machine)(struct devenq_machine_instr *instr);
   void (*fix_function)(LLVMTargetMachineRef machine, LLVMBuilderRef b, LLVMValueRef function);
};

/* Each ends with a quirk that names no pass. */
extern const struct devenq_quirk devenq_dot_quirks[], devenq_integer_quirks[],
   devenq_float_quirks[], devenq_memory_quirks[], devenq_branch_quirks[], devenq_chip_quirks[],
   devenq_machine_quirks[];

/* Whether the chip has a feature such as "+dot7-insts". */
bool devenq_has_feature(LLVMTargetMachineRef machine, const char *feature);

#ifdef __cplusplus
}
#endif
