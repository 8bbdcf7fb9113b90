/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What some chips need beyond the code that LLVM gives them. */

#include <string.h>

#include "ir.h"
#include "quirks.h"

static LLVMValueRef
build_dispatch_id(LLVMBuilderRef b, LLVMValueRef function)
{
   static const char name[] = "llvm.amdgcn.dispatch.id", promise[] = "amdgpu-no-dispatch-id";
   LLVMValueRef getter = LLVMGetIntrinsicDeclaration(
      LLVMGetGlobalParent(function), LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);

   LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, promise, strlen(promise));
   return LLVMBuildCall2(b, LLVMGlobalGetValueType(getter), getter, NULL, 0, "");
}

/* GFX12 passes only 16 bits of a group's ids in y and z, and LLVM takes those for the whole. So the
 * driver splits a range that is larger, and passes the ids at which each part starts in the two
 * user SGPRs that AMD's runtime uses for a dispatch's number: that in y in the first, and that in z
 * in the second.
 */
static void
widen_group_id(LLVMBuilderRef b, LLVMValueRef instr)
{
   const bool is_z = devenq_ir_calls(instr, "llvm.amdgcn.workgroup.id.z");

   if ((!is_z && !devenq_ir_calls(instr, "llvm.amdgcn.workgroup.id.y")) || !LLVMGetFirstUse(instr))
      return;

   LLVMValueRef bases = build_dispatch_id(b, LLVMGetBasicBlockParent(LLVMGetInsertBlock(b)));
   LLVMValueRef shift = LLVMConstInt(LLVMTypeOf(bases), is_z ? 32 : 0, false);
   LLVMValueRef base = LLVMBuildTrunc(b, LLVMBuildLShr(b, bases, shift, ""), LLVMTypeOf(instr), "");

   devenq_ir_replace(instr, LLVMBuildAdd(b, base, devenq_ir_build_copy(b, instr), ""));
}

/* GFX11.5 may serve a point sample as a load, which can then overtake another sample to the same
 * registers. ACO waits between them on every such chip (get_vmem_type), but LLVM leaves out
 * gfx1153.
 */
static void
order_point_samples(LLVMTargetMachineRef machine, LLVMBuilderRef b, LLVMValueRef function)
{
   char *processor = LLVMGetTargetMachineCPU(machine);

   if (!strcmp(processor, "gfx1153"))
      devenq_change_features(machine, function, "+point-sample-accel");
   LLVMDisposeMessage(processor);
}

/* On GFX11, LLVM gives 16-bit values half a register each, but keeps uniform ones in whole
 * registers. Some patterns, such as that of copysign, then name a whole register where half of one
 * belongs, and the value is dropped as unused. So each gets a whole one, as on the other chips.
 */
static void
use_whole_registers(LLVMTargetMachineRef machine, LLVMBuilderRef b, LLVMValueRef function)
{
   devenq_change_features(machine, function, "-real-true16");
}

const struct devenq_quirk devenq_chip_quirks[] = {
   {12, 12, DEVENQ_AFTER_REWRITES, .fix_ir = widen_group_id},
   {11, 11, DEVENQ_AFTER_REWRITES, .fix_function = order_point_samples},
   {11, 11, DEVENQ_AFTER_REWRITES, .fix_function = use_whole_registers},
   {0},
};
