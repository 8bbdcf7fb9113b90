/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Has each kernel that may take long read the clock before it starts, so that a launch from the
 * host can leave its later work to another job (devlib/abi/slice.h).
 *
 * The check would be a large part of a small kernel without loops. Such a kernel goes without, and
 * the host limits how many of its waves one job has. This pass follows the optimiser, so that it
 * sees what is left of a kernel, and so that the check does not change how the rest is optimised.
 */

#include "loops.h"
#include "lowering.h"

#define ADMIT_WAVE  "__devenq_admit_wave"
#define ADMIT_GROUP "__devenq_admit_group"
#define LEAVE_SLICE "__devenq_leave_slice"

/* The check takes 8 instructions, which is about 4% of this many. */
#define MAX_UNCHECKED_INSTRUCTIONS 192

/* About what the back end makes of a division. */
#define DIVISION_INSTRUCTIONS 16

#define UNBOUNDED ((double)UINT32_MAX)

/* Roughly how many machine instructions one execution of it takes. */
static double
count_instructions(LLVMValueRef instr)
{
   LLVMTypeRef type = LLVMTypeOf(instr);
   const unsigned width = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;

   /* The back end makes a loop of a long copy or fill. */
   if (LLVMIsAMemIntrinsic(instr)) {
      LLVMValueRef size_B = LLVMGetOperand(instr, 2);
      return LLVMIsAConstantInt(size_B) ? (double)LLVMConstIntGetZExtValue(size_B) : UNBOUNDED;
   }

   /* Assembly, or a function that stayed a call, may have any loop in it. */
   if (LLVMIsACallInst(instr) && !LLVMIsAIntrinsicInst(instr)) {
      LLVMValueRef assembly = LLVMIsAInlineAsm(LLVMGetCalledValue(instr));
      size_t length = 1;

      if (assembly)
         LLVMGetInlineAsmAsmString(assembly, &length);
      return length ? UNBOUNDED : 0;
   }

   switch (LLVMGetInstructionOpcode(instr)) {
   case LLVMUDiv:
   case LLVMSDiv:
   case LLVMURem:
   case LLVMSRem:
   case LLVMFDiv:
   case LLVMFRem:
      return DIVISION_INSTRUCTIONS * width;
   default:
      return LLVMIsABinaryOperator(instr) ? width : 1;
   }
}

/* Whether it can learn what other work-items are doing meanwhile. */
static bool
can_poll(LLVMValueRef instr)
{
   if (LLVMIsALoadInst(instr))
      return LLVMGetVolatile(instr) || LLVMGetOrdering(instr) != LLVMAtomicOrderingNotAtomic;
   return (LLVMIsAAtomicRMWInst(instr) || LLVMIsAAtomicCmpXchgInst(instr)) &&
          LLVMGetFirstUse(instr);
}

/* Whether it works only if all the waves of its group run together. */
static bool
ties_waves(LLVMValueRef instr)
{
   for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
      LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(instr, i));
      if (LLVMGetTypeKind(type) == LLVMPointerTypeKind &&
          LLVMGetPointerAddressSpace(type) == DEVENQ_AS_LOCAL)
         return true;
   }
   return devenq_calls(instr, "llvm.amdgcn.s.barrier") ||
          (LLVMIsACallInst(instr) && !LLVMIsAIntrinsicInst(instr) && count_instructions(instr));
}

/* Fills in what the host must know of the kernel's time, and which check it gets. */
static void
describe_time(struct devenq_lowering *l, LLVMValueRef function, struct devenq_kernel *kernel)
{
   const bool has_unknown_cycles = !devenq_is_reducible(function);
   unsigned num_nodes;
   struct devenq_node *nodes = devenq_find_loops(l->mem_ctx, function, &num_nodes);
   double total = has_unknown_cycles ? UNBOUNDED : 0;
   bool has_tied_waves = false;

   for (unsigned i = 0; i < num_nodes; i++) {
      double passes = 1;
      for (const struct devenq_loop *loop = nodes[i].loop; loop; loop = loop->outer)
         passes = MIN2(passes * ((double)loop->max_laps + 1), UNBOUNDED);

      for (LLVMValueRef instr = LLVMGetFirstInstruction(nodes[i].block); instr;
           instr = LLVMGetNextInstruction(instr)) {
         total += passes * count_instructions(instr);
         has_tied_waves |= ties_waves(instr);
         kernel->may_wait |= (nodes[i].loop || has_unknown_cycles) && can_poll(instr);
      }
   }
   ralloc_free(nodes);

   kernel->max_instructions = total < UNBOUNDED ? total : 0;
   if (total > MAX_UNCHECKED_INSTRUCTIONS)
      kernel->check = has_tied_waves || kernel->may_wait ? DEVENQ_CHECK_GROUP : DEVENQ_CHECK_WAVE;
}

/* The optimiser has noted which inputs and which memory the kernel does without. */
static void
forget_deductions(struct devenq_lowering *l, LLVMValueRef function)
{
   const unsigned count = LLVMGetAttributeCountAtIndex(function, LLVMAttributeFunctionIndex);
   LLVMAttributeRef *attributes = ralloc_array(l->mem_ctx, LLVMAttributeRef, count);

   LLVMGetAttributesAtIndex(function, LLVMAttributeFunctionIndex, attributes);
   for (unsigned i = 0; i < count; i++) {
      unsigned length;
      const char *name = LLVMIsStringAttribute(attributes[i])
                            ? LLVMGetStringAttributeKind(attributes[i], &length)
                            : "";

      if (devenq_has_prefix(name, "amdgpu-no-"))
         LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, length);
   }

   LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                  devenq_attribute_kind("memory"));
   LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                  devenq_attribute_kind("nosync"));
}

static void
build_check(struct devenq_lowering *l, LLVMValueRef function, const char *admit)
{
   LLVMBasicBlockRef body = LLVMGetEntryBasicBlock(function);
   LLVMBasicBlockRef check = LLVMInsertBasicBlockInContext(l->context, body, "check");
   LLVMBasicBlockRef leave = LLVMAppendBasicBlockInContext(l->context, function, "leave");

   /* A variable has a fixed place on the stack only if it is made in the first block. */
   LLVMPositionBuilderAtEnd(l->builder, check);
   for (LLVMValueRef instr = LLVMGetFirstInstruction(body), next; instr; instr = next) {
      next = LLVMGetNextInstruction(instr);
      if (LLVMIsAAllocaInst(instr)) {
         LLVMInstructionRemoveFromParent(instr);
         LLVMInsertIntoBuilder(l->builder, instr);
      }
   }
   LLVMBuildCondBr(l->builder, devenq_build_call(l, admit, l->i1, NULL, 0), body, leave);

   LLVMPositionBuilderAtEnd(l->builder, leave);
   devenq_build_call(l, LEAVE_SLICE, l->void_type, NULL, 0);
   LLVMBuildRetVoid(l->builder);
   forget_deductions(l, function);
}

void
devenq_check_clock(struct devenq_lowering *l)
{
   bool has_checks = false;

   for (unsigned i = 0; l->target->has_timeout && i < l->program->num_kernels; i++) {
      struct devenq_kernel *kernel = &l->program->kernels[i];
      LLVMValueRef function = LLVMGetNamedFunction(l->module, kernel->name);

      describe_time(l, function, kernel);
      if (kernel->check != DEVENQ_CHECK_NONE) {
         build_check(l, function, kernel->check == DEVENQ_CHECK_WAVE ? ADMIT_WAVE : ADMIT_GROUP);
         has_checks = true;
      }
   }
   if (!has_checks)
      return;

   devenq_link_core(l);
   devenq_describe_clock(l);

   static const char *const helpers[] = {ADMIT_WAVE, ADMIT_GROUP, LEAVE_SLICE};
   for (unsigned i = 0; i < ARRAY_SIZE(helpers); i++) {
      LLVMValueRef helper = LLVMGetNamedFunction(l->module, helpers[i]);
      if (helper)
         devenq_add_attribute(l, helper, "alwaysinline");
   }
   devenq_run_llvm(l, "always-inline");
}
