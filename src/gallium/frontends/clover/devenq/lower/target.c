/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The back ends. The driver uses AMDGPU; NVPTX is for the benchmarks. */

#include <llvm-c/Support.h>

#include "util/bitscan.h"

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

/* When LLVM moves an array to registers, it remembers each index and then replaces the
 * array's loads. In `a[a[i]]` the index is such a load, and is used after it has been freed
 * (GEPToVectorIndex in AMDGPUPromoteAlloca.cpp). An instruction in between is not replaced.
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

static void
prepare_optimiser(struct devenq_lowering *l)
{
   /* One pass drops the votes and broadcasts of values that it takes to be uniform. It has the back
    * end's mistakes about local ids, and runs before describe_group() and amd/codegen avoid them.
    */
   const char *const options[] = {"devenq", "-amdgpu-enable-uniform-intrinsic-combine=false"};
   LLVMParseCommandLineOptions(ARRAY_SIZE(options), options, NULL);

   promote_arrays(l);
}

static void
describe_group(struct devenq_lowering *l, LLVMValueRef kernel)
{
   static const char name[] = "reqd_work_group_size";
   unsigned sizes[3];
   LLVMMetadataRef operands[3];

   /* The back end takes both a kernel's share of the registers and the range of its local ids from
    * one attribute, which says the base size. This metadata overrides it for the ids alone, and
    * nothing else reads it so late. A kernel with few registers can then run in larger groups.
    */
   for (unsigned i = 0; i < 3; i++) {
      LLVMValueRef required = devenq_metadata(l, kernel, name, i);
      sizes[i] = required ? LLVMConstIntGetZExtValue(required) : DEVENQ_MAX_GROUP_SIZE;
   }

   /* If a row's length is a power of two, the back end takes waves to start where rows do, and so
    * to have one row or whole ones (AMDGPUSubtarget::hasWavefrontsEvenlySplittingXDim). But the
    * length is only a limit: even with a required size, a group at the edge of a range is narrower.
    */
   if (sizes[1] * sizes[2] > 1 && util_is_power_of_two_nonzero(sizes[0]))
      sizes[0] |= 1;

   for (unsigned i = 0; i < 3; i++)
      operands[i] = LLVMValueAsMetadata(devenq_imm(l, sizes[i]));
   LLVMGlobalSetMetadata(kernel, LLVMGetMDKindIDInContext(l->context, name, strlen(name)),
                         LLVMMDNodeInContext2(l->context, operands, 3));
}

static void
finish_amdgcn(struct devenq_lowering *l)
{
   promote_arrays(l);

   /* Without the attributor, a kernel asks for inputs that the driver never sets. */
   devenq_run_llvm(l, "function(early-cse,simplifycfg,adce),amdgpu-attributor");

   devenq_foreach_function (function, l->module) {
      if (LLVMIsDeclaration(function))
         continue;

      /* Only AMD's runtime has these, and asking for one moves the registers that follow it. The
       * attributor asks for the queue on behalf of a trap, which needs it only with a handler.
       */
      LLVMAddTargetDependentFunctionAttr(function, "amdgpu-no-dispatch-id", "");
      LLVMAddTargetDependentFunctionAttr(function, "amdgpu-no-queue-ptr", "");

      if (LLVMGetFunctionCallConv(function) == LLVMAMDGPUKERNELCallConv)
         describe_group(l, function);
   }
}

static const struct devenq_target amdgcn = {
   .kernel_convention = LLVMAMDGPUKERNELCallConv,
   .private_space = DEVENQ_AS_PRIVATE,
   .dispatch_space = DEVENQ_AS_CONSTANT,
   .has_timeout = true,
   .has_calls = true,
   .before_optimiser = prepare_optimiser,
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
