/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The back ends. The driver uses AMDGPU; NVPTX is for the benchmarks. */

#include "lowering.h"

/* The back end would move private arrays to local memory, and find each work-item's
 * share from group sizes that it takes to be at the start of the kernel arguments.
 * One feature controls both that and their move to registers, so do that first.
 */
static void
keep_arrays_private(struct devenq_lowering *l)
{
   char *features = LLVMGetTargetMachineFeatureString(l->options->target);

   devenq_run_llvm(l, "function(amdgpu-promote-alloca-to-vector)");
   devenq_foreach_function (function, l->module) {
      if (!LLVMIsDeclaration(function)) {
         LLVMAddTargetDependentFunctionAttr(
            function, "target-features",
            ralloc_asprintf(l->mem_ctx, "%s,-promote-alloca", features));
      }
   }
   LLVMDisposeMessage(features);
}

static void
finish_amdgcn(struct devenq_lowering *l)
{
   keep_arrays_private(l);

   /* Without the attributor, a kernel asks for inputs that the driver never sets. */
   devenq_run_llvm(l, "function(early-cse,simplifycfg,adce),amdgpu-attributor");
}

static const struct devenq_target amdgcn = {
   .kernel_convention = LLVMAMDGPUKERNELCallConv,
   .private_space = DEVENQ_AS_PRIVATE,
   .dispatch_space = DEVENQ_AS_CONSTANT,
   .enqueue_marker = "_Z14enqueue_marker9ocl_queuejPU3AS0K12ocl_clkeventPU3AS0S0_",
   .finish = finish_amdgcn,
};

static const struct devenq_target nvptx = {
   .kernel_convention = LLVMSPIRKERNELCallConv,
   .private_space = DEVENQ_AS_GENERIC,
   .dispatch_space = DEVENQ_AS_GENERIC,
   .has_generic_pointers = true,
   .enqueue_marker = "_Z14enqueue_marker9ocl_queuejPK12ocl_clkeventPS0_",
};

const struct devenq_target *
devenq_target_of(LLVMTargetMachineRef machine)
{
   const char *name = LLVMGetTargetName(LLVMGetTargetMachineTarget(machine));
   return devenq_has_prefix(name, "nvptx") ? &nvptx : &amdgcn;
}
