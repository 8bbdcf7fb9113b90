/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Has each kernel that may take long read the clock before it does anything, so that a launch from
 * the host can leave its later work to another job (devlib/abi/slice.h).
 *
 * The check would be a large part of a small kernel without loops. Such a kernel goes without, and
 * the host limits how many of its waves one job has. This pass follows the optimiser, so that it
 * sees what is left of a kernel, and so that the check does not change how the rest is optimised.
 */

#include "loops.h"
#include "lowering.h"

#define CHECK_WAVE  "__devenq_check_wave"
#define CHECK_GROUP "__devenq_check_group"

/* The check takes about 10 instructions, which is 5% of this many. */
#define MAX_UNCHECKED_INSTRUCTIONS 192

/* About what the back end makes of a division. */
#define DIVISION_INSTRUCTIONS 16

/* A guess for a loop of the library's, such as one that retries a compare-and-swap. */
#define LIBRARY_LAPS 8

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
   const char *name = devenq_callee(instr) ? devenq_name(devenq_callee(instr)) : "";

   if (LLVMIsALoadInst(instr))
      return LLVMGetVolatile(instr) || LLVMGetOrdering(instr) != LLVMAtomicOrderingNotAtomic;
   return LLVMGetFirstUse(instr) &&
          (LLVMIsAAtomicRMWInst(instr) || LLVMIsAAtomicCmpXchgInst(instr) || strstr(name, "atom") ||
           strstr(name, "_pipe"));
}

static bool
is_endless(const struct devenq_loop *loop)
{
   return loop && (loop->max_laps == UINT64_MAX || is_endless(loop->outer));
}

/* This comes before the library is linked, whose loops never wait for another work-item. */
void
devenq_describe_loops(struct devenq_lowering *l)
{
   struct devenq_kernel *kernel = l->program->kernels;

   util_dynarray_foreach (&l->kernels, struct devenq_body, body) {
      const bool has_unknown_cycles = !devenq_is_reducible(body->function);
      unsigned num_nodes;
      struct devenq_node *nodes = devenq_find_loops(l->mem_ctx, body->function, &num_nodes);

      for (unsigned i = 0; i < num_nodes; i++) {
         if (!nodes[i].loop && !has_unknown_cycles)
            continue;

         body->has_loops = true;
         for (LLVMValueRef instr = LLVMGetFirstInstruction(nodes[i].block); instr;
              instr = LLVMGetNextInstruction(instr)) {
            if (can_poll(instr)) {
               kernel->may_wait = true;
               body->may_wait_for_ever |= has_unknown_cycles || is_endless(nodes[i].loop);
            }
         }
      }
      ralloc_free(nodes);
      kernel++;
   }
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
describe_time(struct devenq_lowering *l, LLVMValueRef function, const struct devenq_body *body,
              struct devenq_kernel *kernel)
{
   unsigned num_nodes;
   struct devenq_node *nodes = devenq_find_loops(l->mem_ctx, function, &num_nodes);
   double total = devenq_is_reducible(function) ? 0 : UNBOUNDED;
   bool is_guess = false, has_tied_waves = body->may_wait_for_ever;

   for (unsigned i = 0; i < num_nodes; i++) {
      double passes = 1;

      for (const struct devenq_loop *loop = nodes[i].loop; loop; loop = loop->outer) {
         const uint64_t laps =
            body->has_loops ? loop->max_laps : MIN2(loop->max_laps, LIBRARY_LAPS);

         is_guess |= laps < loop->max_laps;
         passes = MIN2(passes * ((double)laps + 1), UNBOUNDED);
      }

      for (LLVMValueRef instr = LLVMGetFirstInstruction(nodes[i].block); instr;
           instr = LLVMGetNextInstruction(instr)) {
         total += passes * count_instructions(instr);
         has_tied_waves |= ties_waves(instr);
      }
   }
   ralloc_free(nodes);

   kernel->max_instructions = total < UNBOUNDED ? total : 0;
   if (is_guess || total > MAX_UNCHECKED_INSTRUCTIONS)
      kernel->check = has_tied_waves ? DEVENQ_CHECK_GROUP : DEVENQ_CHECK_WAVE;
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

   static const char *const promises[] = {"memory", "nosync", "willreturn"};
   for (unsigned i = 0; i < ARRAY_SIZE(promises); i++)
      LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                     devenq_attribute_kind(promises[i]));
}

static void
build_check(struct devenq_lowering *l, LLVMValueRef function, const char *helper)
{
   LLVMValueRef first = LLVMGetFirstInstruction(devenq_skip_early_exits(l, function));

   while (LLVMIsAPHINode(first))
      first = LLVMGetNextInstruction(first);
   LLVMPositionBuilderBefore(l->builder, first);
   LLVMValueRef call = devenq_build_call(l, helper, l->void_type, NULL, 0);

   /* A variable has a fixed place on the stack only if it is made in the first block, and inlining
    * the call may end that block.
    */
   LLVMPositionBuilderBefore(l->builder, call);
   for (LLVMValueRef instr = call, next; instr; instr = next) {
      next = LLVMGetNextInstruction(instr);
      if (LLVMIsAAllocaInst(instr)) {
         LLVMInstructionRemoveFromParent(instr);
         LLVMInsertIntoBuilder(l->builder, instr);
      }
   }
   forget_deductions(l, function);
}

void
devenq_check_clock(struct devenq_lowering *l)
{
   bool has_checks = false;

   for (unsigned i = 0; l->target->has_timeout && i < l->program->num_kernels; i++) {
      struct devenq_kernel *kernel = &l->program->kernels[i];
      LLVMValueRef function = LLVMGetNamedFunction(l->module, kernel->name);

      describe_time(l, function, util_dynarray_element(&l->kernels, struct devenq_body, i), kernel);
      if (kernel->check != DEVENQ_CHECK_NONE) {
         build_check(l, function, kernel->check == DEVENQ_CHECK_WAVE ? CHECK_WAVE : CHECK_GROUP);
         has_checks = true;
      }
   }
   if (!has_checks)
      return;

   devenq_link_core(l);
   devenq_describe_clock(l);

   static const char *const helpers[] = {CHECK_WAVE, CHECK_GROUP};
   for (unsigned i = 0; i < ARRAY_SIZE(helpers); i++) {
      LLVMValueRef helper = LLVMGetNamedFunction(l->module, helpers[i]);
      if (helper)
         devenq_add_attribute(l, helper, "alwaysinline");
   }
   devenq_run_llvm(l, "always-inline");
}
