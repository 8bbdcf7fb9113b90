/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sends the calls of math built-ins to the math part of the device library (amd/devlib/math).
 *
 * That part has only scalar functions, which keeps it quick to read, so vectors are taken apart
 * here. It may have several forms of a function. Units with different options are linked before
 * they are lowered, so the choice goes by what the front end has noted on each call.
 */

#include <stdio.h>
#include <stdlib.h>

#include "lowering.h"

/* That of remquo. */
#define MAX_ARGS 3

/* Returns NULL unless the library has this form of the built-in that is called. */
static LLVMValueRef
find_form(struct devenq_lowering *l, LLVMModuleRef library, LLVMValueRef call, const char *form)
{
   const char *mangled = devenq_name(devenq_callee(call));
   const unsigned bits = LLVMSizeOfTypeInBits(l->layout, devenq_element_type(LLVMTypeOf(call)));
   char name[64];

   snprintf(name, sizeof(name), "__devenq_%s_%.*s_f%u", form,
            (int)MIN2(strtoul(mangled + strlen("_Z"), NULL, 10), sizeof(name)),
            devenq_skip_mangling(mangled), bits);
   return LLVMGetNamedFunction(library, name);
}

static LLVMValueRef
choose_form(struct devenq_lowering *l, LLVMModuleRef library, LLVMValueRef call)
{
   const unsigned error_bound = LLVMGetMDKindIDInContext(l->context, "fpmath", strlen("fpmath"));
   const bool is_relaxed = LLVMGetFastMathFlags(call) & LLVMFastMathApproxFunc;
   LLVMValueRef form = NULL;

   if (LLVMGetNumArgOperands(call) == 2 &&
       LLVMGetOperand(call, 1) == LLVMConstReal(LLVMTypeOf(call), 2))
      form = find_form(l, library, call, "square");
   if (!form && is_relaxed)
      form = find_form(l, library, call, "relaxed");

   /* Clang gives each call of sqrt a bound for its error, unless it must be correctly rounded. */
   if (!form && !is_relaxed && !LLVMGetMetadata(call, error_bound))
      form = find_form(l, library, call, "exact");

   return form ? form : find_form(l, library, call, "usual");
}

/* A program may declare an overload of its own under a built-in's name. */
static bool
fits(LLVMValueRef call, LLVMValueRef form)
{
   if (LLVMGetNumArgOperands(call) != LLVMCountParams(form))
      return false;

   for (unsigned i = 0; i < LLVMCountParams(form); i++) {
      LLVMValueRef arg = LLVMGetOperand(call, i), param = LLVMGetParam(form, i);

      if (devenq_is_pointer(param)
             ? !devenq_is_pointer(arg)
             : devenq_element_type(LLVMTypeOf(arg)) != LLVMTypeOf(param) ||
                  devenq_width_of(LLVMTypeOf(arg)) != devenq_width_of(LLVMTypeOf(call)))
         return false;
   }
   return true;
}

/* The library stores a second result in private memory, while the call's pointer may be to any.
 * Returns a variable of the caller's for one element of it.
 */
static LLVMValueRef
add_second_result(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef form)
{
   const char *name = devenq_name(form);
   const bool is_int = strstr(name, "frexp") || strstr(name, "lgamma_r") || strstr(name, "remquo");
   LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(devenq_function_of(call));

   LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(entry));
   return LLVMBuildAlloca(l->builder, is_int ? l->i32 : devenq_element_type(LLVMTypeOf(call)), "");
}

static void
lower_call(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef form)
{
   const unsigned count = LLVMCountParams(form);
   LLVMTypeRef type = LLVMTypeOf(call);
   LLVMValueRef last = LLVMGetOperand(call, count - 1), result = LLVMGetPoison(type);
   LLVMValueRef second = devenq_is_pointer(last) ? add_second_result(l, call, form) : NULL;

   LLVMPositionBuilderBefore(l->builder, call);
   for (unsigned i = 0; i < devenq_width_of(type); i++) {
      LLVMValueRef args[MAX_ARGS], index = devenq_imm(l, i);

      for (unsigned arg = 0; arg < count; arg++)
         args[arg] = devenq_build_element(l, LLVMGetOperand(call, arg), i);
      if (second)
         args[count - 1] = second;

      LLVMValueRef element =
         devenq_build_call(l, devenq_name(form), devenq_element_type(type), args, count);
      result = devenq_build_with_element(l, result, element, i);

      if (second) {
         LLVMTypeRef stored = LLVMGetAllocatedType(second);
         LLVMBuildStore(l->builder, LLVMBuildLoad2(l->builder, stored, second, ""),
                        LLVMBuildInBoundsGEP2(l->builder, stored, last, &index, 1, ""));
      }
   }
   devenq_replace_instr(call, result);
}

static bool
may_be_math(LLVMValueRef function)
{
   const LLVMTypeKind result =
      LLVMGetTypeKind(devenq_element_type(LLVMGetReturnType(LLVMGlobalGetValueType(function))));

   return LLVMIsDeclaration(function) && *devenq_skip_mangling(devenq_name(function)) &&
          (result == LLVMHalfTypeKind || result == LLVMFloatTypeKind ||
           result == LLVMDoubleTypeKind);
}

bool
devenq_may_call_math(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      if (may_be_math(function))
         return true;
   }
   return false;
}

/* ocml reads its settings from variables that it leaves undefined. */
static void
define_setting(struct devenq_lowering *l, LLVMModuleRef library, const char *name, unsigned value)
{
   LLVMValueRef variable = LLVMGetNamedGlobal(library, name);

   if (variable) {
      LLVMSetInitializer(variable, LLVMConstInt(LLVMGlobalGetValueType(variable), value, false));
      LLVMSetLinkage(variable, LLVMPrivateLinkage);
   }
}

/* ocml writes gfx1030 as 10300. It asks only whether the chip's fused multiply-add of floats is
 * fast, which it is from GFX9 on, and on Carrizo. LLVM knows the chips of GFX8 by their code names.
 */
static unsigned
isa_version(struct devenq_lowering *l)
{
   char *processor = LLVMGetTargetMachineCPU(l->options->target);
   unsigned number;
   const unsigned version = sscanf(processor, "gfx%u", &number) == 1
                               ? number / 100 * 1000 + number / 10 % 10 * 100 + number % 10
                            : !strcmp(processor, "carrizo") ? 8001
                                                            : 8003;

   LLVMDisposeMessage(processor);
   return version;
}

void
devenq_lower_math(struct devenq_lowering *l, LLVMModuleRef library)
{
   const LLVMFastMathFlags finite = LLVMFastMathNoNaNs | LLVMFastMathNoInfs;
   bool all_are_finite = true;

   devenq_foreach_function (function, l->module) {
      if (!may_be_math(function))
         continue;

      struct util_dynarray calls = devenq_calls_of(l, devenq_name(function));
      util_dynarray_foreach (&calls, LLVMValueRef, call) {
         if (LLVMGetCalledFunctionType(*call) != LLVMGlobalGetValueType(function))
            continue;

         LLVMValueRef form = choose_form(l, library, *call);
         if (form && fits(*call, form)) {
            all_are_finite &= (LLVMGetFastMathFlags(*call) & finite) == finite;
            lower_call(l, *call, form);
         }
      }
   }

   /* The first setting would also loosen the functions that call pow, such as tgamma, so the
    * library has relaxed forms of its own. The second holds for all calls, so all must allow it.
    */
   define_setting(l, library, "__oclc_unsafe_math_opt", false);
   define_setting(l, library, "__oclc_finite_only_opt", all_are_finite);
   define_setting(l, library, "__oclc_ISA_version", isa_version(l));
}

/* Each kernel has its own mode for denormals. So in place of ocml's setting for the whole program,
 * this tests whether the smallest float is flushed. The optimiser answers that for each kernel,
 * once the library has been inlined into it. ocml 7 has the same test in place of the setting.
 */
void
devenq_follow_denormal_mode(struct devenq_lowering *l)
{
   LLVMValueRef setting = LLVMGetNamedGlobal(l->module, "__oclc_daz_opt");
   LLVMTypeRef f32 = LLVMFloatTypeInContext(l->context);

   while (setting && LLVMGetFirstUse(setting)) {
      LLVMValueRef load = LLVMGetUser(LLVMGetFirstUse(setting));

      LLVMPositionBuilderBefore(l->builder, load);
      LLVMValueRef kept =
         devenq_build_intrinsic(l, "llvm.canonicalize", &f32, 1, LLVMConstReal(f32, 0x1p-149));
      LLVMValueRef is_flushed =
         LLVMBuildIsNull(l->builder, LLVMBuildBitCast(l->builder, kept, l->i32, ""), "");
      devenq_replace_instr(load, LLVMBuildZExt(l->builder, is_flushed, LLVMTypeOf(load), ""));
   }
}
