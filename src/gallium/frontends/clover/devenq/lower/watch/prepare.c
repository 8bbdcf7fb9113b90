/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Readies a program for its checks, before LLVM puts its variables in registers. LLVM would take a
 * read of an unset variable, or an access outside one, as leave to drop the code that makes it.
 */

#include <llvm-c/Support.h>

#include "glue.h"
#include "watch.h"

static LLVMValueRef
build_unset(struct devenq_lowering *l, LLVMTypeRef type, unsigned origin)
{
   char *type_name = LLVMPrintTypeToString(type);
   const char *name = ralloc_asprintf(l->mem_ctx, DEVENQ_MARK_UNSET " %s", type_name);
   LLVMValueRef imm_origin = devenq_imm(l, origin);
   LLVMValueRef call = devenq_build_call(l, name, type, &imm_origin, 1);

   /* With these, LLVM removes the call when the variable is set before it is read. */
   devenq_add_attribute(l, devenq_callee(call), "memory");
   devenq_add_attribute(l, devenq_callee(call), "willreturn");
   LLVMRemoveEnumAttributeAtIndex(devenq_callee(call), LLVMAttributeFunctionIndex,
                                  devenq_attribute_kind("convergent"));
   LLVMDisposeMessage(type_name);
   return call;
}

/* Gives a variable an unset value, just behind the instruction that starts its life. */
static void
mark_unset(struct devenq_lowering *l, LLVMValueRef alloca, LLVMValueRef start)
{
   LLVMTypeRef type = LLVMGetAllocatedType(alloca);
   const unsigned size_B = devenq_alloca_size(l, alloca);
   struct devenq_site site = {.kind = DEVENQ_NOTE_ORIGIN};

   site.place = start == alloca ? 0 : devenq_place_of(l, start);
   site.variable = devenq_add_variable(l, alloca, DEVENQ_PRIVATE_VARIABLE, size_B, 0);
   const unsigned origin = devenq_add_site(l, site);

   LLVMValueRef next = LLVMGetNextInstruction(start);
   while (LLVMIsAAllocaInst(next))
      next = LLVMGetNextInstruction(next);
   LLVMPositionBuilderBefore(l->builder, next);

   if (devenq_has_shadow(l, type) && devenq_imm_operand(alloca, 0) == 1) {
      LLVMSetAlignment(LLVMBuildStore(l->builder, build_unset(l, type, origin), alloca),
                       LLVMGetAlignment(alloca));
   } else if (size_B) {
      LLVMBuildMemSet(l->builder, alloca, build_unset(l, l->i8, origin), devenq_imm(l, size_B),
                      LLVMGetAlignment(alloca));
   }
}

static void
mark_lives(struct devenq_lowering *l, LLVMValueRef alloca)
{
   struct util_dynarray starts;

   util_dynarray_init(&starts, l->mem_ctx);
   for (LLVMUseRef use = LLVMGetFirstUse(alloca); use; use = LLVMGetNextUse(use)) {
      if (devenq_calls(LLVMGetUser(use), "llvm.lifetime.start"))
         util_dynarray_append(&starts, LLVMValueRef, LLVMGetUser(use));
   }
   if (!starts.size)
      mark_unset(l, alloca, alloca);
   util_dynarray_foreach (&starts, LLVMValueRef, start)
      mark_unset(l, alloca, *start);
   util_dynarray_fini(&starts);
}

void
devenq_prepare_checks(struct devenq_lowering *l)
{
   if (!devenq_is_checked(l))
      return;

   /* LLVM would make one store of two that are on different lines, or make a store unconditional.
    */
   const char *const options[] = {"devenq", "-simplifycfg-merge-cond-stores=false",
                                  "-simplifycfg-hoist-cond-stores=false"};
   LLVMParseCommandLineOptions(ARRAY_SIZE(options), options, NULL);

   /* Clang annotates only the stores with which it clears small variables for us. */
   const unsigned annotation =
      LLVMGetMDKindIDInContext(l->context, "annotation", strlen("annotation"));

   devenq_foreach_function (function, l->module) {
      struct util_dynarray instrs = devenq_instructions_of(l, function);

      /* This goes backwards so that a store is split before the load that it takes elements of. */
      util_dynarray_foreach_reverse (&instrs, LLVMValueRef, instr) {
         if ((LLVMIsAStoreInst(*instr) || LLVMIsAMemIntrinsic(*instr)) &&
             LLVMGetMetadata(*instr, annotation))
            LLVMInstructionEraseFromParent(*instr);
         else if (LLVMIsAAllocaInst(*instr) && LLVMIsAConstantInt(LLVMGetOperand(*instr, 0)))
            mark_lives(l, *instr);
         else if (LLVMIsAGetElementPtrInst(*instr))
            devenq_mark_member_index(l, *instr);
         else
            devenq_split_components(l, *instr);
      }
      util_dynarray_fini(&instrs);
   }
   devenq_keep_variables(l);
}

enum devenq_fit
devenq_fit_of(struct devenq_lowering *l, LLVMValueRef pointer, uint64_t size_B)
{
   int64_t offset_B;
   LLVMValueRef object = devenq_strip_constant_offsets(l->layout, pointer, &offset_B);
   uint64_t object_B;

   if (LLVMIsAAllocaInst(object) && LLVMIsAConstantInt(LLVMGetOperand(object, 0)))
      object_B = devenq_alloca_size(l, object);
   else if (LLVMIsAGlobalVariable(object))
      object_B = LLVMABISizeOfType(l->layout, LLVMGlobalGetValueType(object));
   else
      return DEVENQ_MAY_FIT;

   return size_B <= object_B && (uint64_t)offset_B <= object_B - size_B ? DEVENQ_FITS
                                                                        : DEVENQ_OVERRUNS;
}

static void
keep(struct devenq_lowering *l, LLVMValueRef instr, unsigned operand)
{
   LLVMValueRef object = devenq_object_of(LLVMGetOperand(instr, operand));

   if (LLVMIsAAllocaInst(object)) {
      LLVMPositionBuilderBefore(l->builder, instr);
      devenq_build_call(l, DEVENQ_MARK_KEEP, l->void_type, &object, 1);
   }
}

static void
keep_if_overrun(struct devenq_lowering *l, LLVMValueRef instr, unsigned operand, uint64_t size_B)
{
   if (devenq_fit_of(l, LLVMGetOperand(instr, operand), size_B) == DEVENQ_OVERRUNS)
      keep(l, instr, operand);
}

static void
keep_for_bytes(struct devenq_lowering *l, LLVMValueRef instr)
{
   keep_if_overrun(l, instr, 0, devenq_imm_operand(instr, 2));
   if (LLVMIsAMemSetInst(instr))
      return;

   /* A struct may be copied to global memory with its padding or some members unset. LLVM would
    * split that copy into stores, each of which looks like a result.
    */
   if (!devenq_is_narrow(devenq_space_of(devenq_object_of(LLVMGetOperand(instr, 0)))))
      keep(l, instr, 1);
   else
      keep_if_overrun(l, instr, 1, devenq_imm_operand(instr, 2));
}

void
devenq_keep_variables(struct devenq_lowering *l)
{
   if (!devenq_is_checked(l))
      return;

   /* These find the constant indices, and touch no array. */
   devenq_run_llvm(l, "function(mem2reg,infer-address-spaces,early-cse)");

   devenq_foreach_function (function, l->module) {
      struct util_dynarray instrs = devenq_instructions_of(l, function);

      util_dynarray_foreach (&instrs, LLVMValueRef, at) {
         LLVMValueRef instr = *at;

         if (LLVMIsALoadInst(instr)) {
            keep_if_overrun(l, instr, 0, LLVMStoreSizeOfType(l->layout, LLVMTypeOf(instr)));
         } else if (LLVMIsAStoreInst(instr)) {
            keep_if_overrun(l, instr, 1,
                            LLVMStoreSizeOfType(l->layout, LLVMTypeOf(LLVMGetOperand(instr, 0))));
         } else if (LLVMIsAMemIntrinsic(instr) && LLVMIsAConstantInt(LLVMGetOperand(instr, 2))) {
            keep_for_bytes(l, instr);
         }
      }
      util_dynarray_fini(&instrs);
   }
}
