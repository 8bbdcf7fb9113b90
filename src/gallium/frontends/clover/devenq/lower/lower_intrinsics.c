/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A unit that stock Clover's compiler made has libclc's built-ins inlined. Its
 * work-item functions read the hardware's ids, which are not a child's, and its
 * fences do not hold on every generation. This sends both through our library, and
 * with them clang's own built-ins, such as __builtin_amdgcn_workitem_id_x().
 */

#include "amd/devlib/abi/arguments.h"
#include "lowering.h"

static const struct {
   const char *intrinsic, *function;
   int dimension; /* or -1 for a function without arguments */
} replacements[] = {
   {"llvm.amdgcn.workitem.id.x", "__devenq_local_id", 0},
   {"llvm.amdgcn.workitem.id.y", "__devenq_local_id", 1},
   {"llvm.amdgcn.workitem.id.z", "__devenq_local_id", 2},
   {"llvm.amdgcn.workgroup.id.x", "__devenq_group_id", 0},
   {"llvm.amdgcn.workgroup.id.y", "__devenq_group_id", 1},
   {"llvm.amdgcn.workgroup.id.z", "__devenq_group_id", 2},
   {"llvm.amdgcn.dispatch.ptr", "__devenq_sizes", -1},
   {"llvm.amdgcn.implicitarg.ptr", "__devenq_offset", -1},
   {"llvm.amdgcn.s.waitcnt", "__devenq_mem_fence", -1},
   {"llvm.amdgcn.s.barrier", "__devenq_barrier", -1},
};

/* __builtin_amdgcn_workgroup_size_x() and its like load 16 bits from this offset on, in the
 * implicit arguments of AMD's runtime. Ours have nothing of 16 bits, and keep the sizes elsewhere.
 */
#define HSA_GROUP_SIZE_OFFSET 12

static void
redirect_group_size(struct devenq_lowering *l, LLVMValueRef address)
{
   if (!LLVMIsAGetElementPtrInst(address) || LLVMGetGEPSourceElementType(address) != l->i8 ||
       !LLVMIsAConstantInt(LLVMGetOperand(address, 1)) || !LLVMGetFirstUse(address))
      return;

   LLVMValueRef load = LLVMIsALoadInst(LLVMGetUser(LLVMGetFirstUse(address)));
   const uint64_t offset_B =
      LLVMConstIntGetZExtValue(LLVMGetOperand(address, 1)) - HSA_GROUP_SIZE_OFFSET;
   if (!load || LLVMTypeOf(load) != LLVMInt16TypeInContext(l->context) ||
       offset_B >= 3 * sizeof(uint16_t))
      return;

   LLVMPositionBuilderBefore(l->builder, address);
   LLVMValueRef sizes = devenq_build_call(l, "__devenq_sizes", LLVMTypeOf(address), NULL, 0);
   LLVMReplaceAllUsesWith(
      address,
      devenq_build_offset(l, sizes, offsetof(struct devenq_dispatch_sizes, local_size) + offset_B));
}

void
devenq_lower_intrinsics(struct devenq_lowering *l)
{
   struct util_dynarray implicit = devenq_calls_of(l, "llvm.amdgcn.implicitarg.ptr");
   util_dynarray_foreach (&implicit, LLVMValueRef, call) {
      for (LLVMUseRef use = LLVMGetFirstUse(*call); use; use = LLVMGetNextUse(use))
         redirect_group_size(l, LLVMGetUser(use));
   }

   for (unsigned i = 0; i < ARRAY_SIZE(replacements); i++) {
      LLVMValueRef dimension = devenq_imm(l, replacements[i].dimension);
      struct util_dynarray calls = devenq_calls_of(l, replacements[i].intrinsic);

      util_dynarray_foreach (&calls, LLVMValueRef, call) {
         LLVMPositionBuilderBefore(l->builder, *call);
         devenq_replace_instr(*call,
                              devenq_build_call(l, replacements[i].function, LLVMTypeOf(*call),
                                                &dimension, replacements[i].dimension >= 0));
      }
   }
}
