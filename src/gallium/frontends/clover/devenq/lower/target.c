/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The back ends. The driver uses AMDGPU; NVPTX is for the benchmarks. */

#include "lowering.h"

static void
set_features(struct devenq_lowering *l, const char *more)
{
   char *features = LLVMGetTargetMachineFeatureString(l->options->target);
   const char *all = ralloc_asprintf(l->mem_ctx, "%s,%s", features, more);

   devenq_foreach_function (function, l->module) {
      if (!LLVMIsDeclaration(function))
         LLVMAddTargetDependentFunctionAttr(function, "target-features", all);
   }
   LLVMDisposeMessage(features);
}

/* When LLVM 19 moves an array to registers, it remembers each index and then replaces the
 * array's loads. In `a[a[i]]` the index is such a load, and is used after it has been freed
 * (llvm-project#122342). An instruction in between is not replaced.
 */
static void
shield_loaded_indices(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs = devenq_instructions_of(l, function);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (!LLVMIsAGetElementPtrInst(*instr) || devenq_space_of(*instr) != DEVENQ_AS_PRIVATE)
         continue;

      LLVMPositionBuilderBefore(l->builder, *instr);
      for (int i = 1; i < LLVMGetNumOperands(*instr); i++) {
         if (LLVMIsALoadInst(LLVMGetOperand(*instr, i)))
            LLVMSetOperand(*instr, i, LLVMBuildFreeze(l->builder, LLVMGetOperand(*instr, i), ""));
      }
   }
   util_dynarray_fini(&instrs);
}

/* Moves small private arrays to registers, and keeps the optimiser and the back end from moving
 * any more. The back end would move the others to local memory, and find each work-item's share
 * from group sizes that it takes to be at the start of the kernel arguments.
 */
static void
promote_arrays(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module)
      shield_loaded_indices(l, function);

   set_features(l, "+promote-alloca");
   devenq_run_llvm(l, "function(amdgpu-promote-alloca-to-vector)");
   set_features(l, "-promote-alloca");
}

/* The back end takes both a kernel's share of the registers and the range of its local ids from
 * one attribute, which says the base size. This metadata overrides it for the ids alone, and
 * nothing else reads it so late. A kernel with few registers can then run in larger groups.
 *
 * The width is odd because the back end takes ids y and z to be the same across a wave if the
 * width is a multiple of the wave's.
 */
static void
widen_local_ids(struct devenq_lowering *l)
{
   static const char name[] = "reqd_work_group_size";
   LLVMMetadataRef most = LLVMValueAsMetadata(devenq_imm(l, DEVENQ_MAX_GROUP_SIZE));
   LLVMMetadataRef width = LLVMValueAsMetadata(devenq_imm(l, DEVENQ_MAX_GROUP_SIZE + 1));
   LLVMMetadataRef sizes =
      LLVMMDNodeInContext2(l->context, (LLVMMetadataRef[]){width, most, most}, 3);

   devenq_foreach_function (function, l->module) {
      if (LLVMGetFunctionCallConv(function) == LLVMAMDGPUKERNELCallConv &&
          !devenq_metadata(l, function, name, 0))
         LLVMGlobalSetMetadata(function, LLVMGetMDKindIDInContext(l->context, name, strlen(name)),
                               sizes);
   }
}

static void
finish_amdgcn(struct devenq_lowering *l)
{
   promote_arrays(l);

   /* Without the attributor, a kernel asks for inputs that the driver never sets. */
   devenq_run_llvm(l, "function(early-cse,simplifycfg,adce),amdgpu-attributor");
   widen_local_ids(l);
}

static const struct devenq_target amdgcn = {
   .kernel_convention = LLVMAMDGPUKERNELCallConv,
   .private_space = DEVENQ_AS_PRIVATE,
   .dispatch_space = DEVENQ_AS_CONSTANT,
   .has_calls = true,
   .before_optimiser = promote_arrays,
   .finish = finish_amdgcn,
};

static const struct devenq_target nvptx = {
   .kernel_convention = LLVMPTXKernelCallConv,
   .private_space = DEVENQ_AS_GENERIC,
   .dispatch_space = DEVENQ_AS_GENERIC,
   .has_generic_pointers = true,
};

const struct devenq_target *
devenq_target_of(LLVMTargetMachineRef machine)
{
   const char *name = LLVMGetTargetName(LLVMGetTargetMachineTarget(machine));
   return devenq_has_prefix(name, "nvptx") ? &nvptx : &amdgcn;
}
