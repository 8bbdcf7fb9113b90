/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A unit that stock Clover's compiler made has libclc's built-ins inlined. Its
 * work-item functions read the hardware's ids, which are not a child's, and its
 * fences do not hold on every generation. This sends both through our library.
 */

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

void
devenq_lower_intrinsics(struct devenq_lowering *l)
{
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
