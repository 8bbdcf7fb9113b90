/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns the saturating conversions of floating-point values into LLVM's own. libclc 22's give
 * the largest integer for a NaN, which must become 0.
 */

#include "lowering.h"

/* Returns the function's name from after "convert_" if it is such a conversion, or else NULL. */
static const char *
as_saturation(LLVMValueRef function)
{
   const char *name = devenq_skip_mangling(devenq_name(function));
   if (!LLVMIsDeclaration(function) || LLVMCountParams(function) != 1 ||
       !devenq_has_prefix(name, "convert_") || !strstr(name, "_sat"))
      return NULL;

   const LLVMTypeKind from =
      LLVMGetTypeKind(devenq_element_type(LLVMTypeOf(LLVMGetParam(function, 0))));
   const LLVMTypeKind to =
      LLVMGetTypeKind(devenq_element_type(LLVMGetReturnType(LLVMGlobalGetValueType(function))));
   const bool is_real =
      from == LLVMHalfTypeKind || from == LLVMFloatTypeKind || from == LLVMDoubleTypeKind;

   return is_real && to == LLVMIntegerTypeKind ? name + strlen("convert_") : NULL;
}

static void
lower_call(struct devenq_lowering *l, LLVMValueRef call, const char *name)
{
   LLVMValueRef value = LLVMGetOperand(call, 0);
   LLVMTypeRef types[] = {LLVMTypeOf(call), LLVMTypeOf(value)};
   const char *rounding = strstr(name, "_rte")   ? "llvm.rint"
                          : strstr(name, "_rtp") ? "llvm.ceil"
                          : strstr(name, "_rtn") ? "llvm.floor"
                                                 : NULL;

   LLVMPositionBuilderBefore(l->builder, call);
   if (rounding)
      value = devenq_build_intrinsic(l, rounding, &types[1], 1, value);

   const char *conversion = name[0] == 'u' ? "llvm.fptoui.sat" : "llvm.fptosi.sat";
   devenq_replace_instr(call, devenq_build_intrinsic(l, conversion, types, 2, value));
}

void
devenq_lower_saturations(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      const char *name = as_saturation(function);
      if (!name)
         continue;

      struct util_dynarray calls = devenq_calls_of(l, devenq_name(function));
      util_dynarray_foreach (&calls, LLVMValueRef, call)
         lower_call(l, *call, name);
   }
}
