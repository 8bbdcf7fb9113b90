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

/* Tries the move on the module, with the calls inlined that an optimiser would. */
static bool
moves_arrays_to_local(struct devenq_lowering *l)
{
   bool has_arrays = false;

   devenq_foreach_function (function, l->module) {
      if (LLVMIsDeclaration(function))
         continue;

      has_arrays |= !!LLVMIsAAllocaInst(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
      if (LLVMGetFunctionCallConv(function) != l->target->kernel_convention)
         LLVMSetLinkage(function, LLVMInternalLinkage);
   }
   if (!has_arrays)
      return false;

   devenq_run_llvm(l, "cgscc(inline),function(sroa,early-cse)");
   LLVMValueRef last = LLVMGetLastGlobal(l->module);
   devenq_run_llvm(l, "function(amdgpu-promote-alloca)");
   return LLVMGetLastGlobal(l->module) != last;
}

/* libclc's fences and barriers wait on counters as GFX6 has them. On GFX10 the one
 * for global memory, which is 0, misses the stores and the second vector cache. GFX11
 * has the fields in other places.
 */
static bool
has_wrong_fences(struct devenq_lowering *l)
{
   char *cpu = LLVMGetTargetMachineCPU(l->options->target);
   const bool is_gfx10 = devenq_has_prefix(cpu, "gfx10"),
              is_gfx11 = devenq_has_prefix(cpu, "gfx11");
   LLVMDisposeMessage(cpu);

   struct util_dynarray calls = devenq_calls_of(l, "llvm.amdgcn.s.waitcnt");
   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      if (is_gfx11 || (is_gfx10 && LLVMIsNull(LLVMGetOperand(*call, 0))))
         return true;
   }
   return false;
}

static bool
amdgcn_miscompiles(struct devenq_lowering *l)
{
   return has_wrong_fences(l) || moves_arrays_to_local(l);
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
   .miscompiles = amdgcn_miscompiles,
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
