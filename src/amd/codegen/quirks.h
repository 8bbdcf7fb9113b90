/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The workarounds, each of which is one change to the back end's list of passes. In their
 * comments, a number such as #106920 is the pull request of github.com/llvm/llvm-project that
 * fixes the fault. Where we know of no fix, the comment names LLVM's function.
 */

#pragma once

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
    * does, and sees each instruction once. A quirk that has no fix removes the pass.
    */
   const char *pass;

   void (*fix_ir)(LLVMBuilderRef b, LLVMValueRef instr);
   void (*fix_machine)(struct devenq_machine_instr *instr);
};

/* Each ends with a quirk that names no pass. */
extern const struct devenq_quirk devenq_ir_quirks[], devenq_machine_quirks[];

/* Turns off the target's features that lead to wrong code. */
void devenq_avoid_features(LLVMTargetMachineRef machine, LLVMModuleRef module);

#ifdef __cplusplus
}
#endif
