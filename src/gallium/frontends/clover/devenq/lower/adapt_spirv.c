/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes the functions that came from SPIR-V look as clang's do: their kernels, their blocks, and
 * the calls that the translator writes in a way of its own. All their private and local pointers
 * are generic ones by now (compiler/retarget.cpp).
 */

#include <llvm-c/DebugInfo.h>

#include "lowering.h"

/* As kernel_arg_addr_space numbers them. */
#define SPIR_LOCAL   3
#define SPIR_GENERIC 4

/* Clang's values. */
#define ORDER_RELAXED    0
#define SCOPE_WORK_GROUP 1
#define SCOPE_DEVICE     2

static unsigned
spir_space(struct devenq_lowering *l, LLVMValueRef kernel, unsigned param)
{
   LLVMValueRef space = devenq_metadata(l, kernel, "kernel_arg_addr_space", param);
   return space ? LLVMConstIntGetZExtValue(space) : 0;
}

static bool
is_imm(LLVMValueRef value, uint64_t number)
{
   return LLVMIsAConstantInt(value) && LLVMConstIntGetZExtValue(value) == number;
}

/* The type of a struct that a parameter points to and that is passed by value, or NULL. */
static LLVMTypeRef
by_value_type(LLVMValueRef function, unsigned param)
{
   LLVMAttributeRef attribute =
      LLVMGetEnumAttributeAtIndex(function, param + 1, devenq_attribute_kind("byval"));
   return attribute ? LLVMGetTypeAttributeValue(attribute) : NULL;
}

/* Returns a generic pointer to a new variable, and leaves the builder behind it. */
static LLVMValueRef
add_variable(struct devenq_lowering *l, LLVMValueRef function, LLVMTypeRef type)
{
   LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);

   LLVMPositionBuilder(l->builder, entry, LLVMGetFirstInstruction(entry));
   LLVMValueRef variable = LLVMBuildAlloca(l->builder, type, "");
   LLVMSetAlignment(variable, DEVENQ_MAX_TYPE_ALIGN);
   return LLVMBuildPointerCast(l->builder, variable, devenq_pointer_type(l, DEVENQ_AS_GENERIC), "");
}

/* Puts a function in front of a kernel, with its name and with clang's types for the parameters.
 * A block's first parameter points to its literal, which gets a header if it lacks clang's.
 */
static void
wrap_kernel(struct devenq_lowering *l, LLVMValueRef body)
{
   const unsigned count = LLVMCountParams(body);
   const bool is_block = spir_space(l, body, 0) == SPIR_GENERIC;
   const char *name = ralloc_strdup(l->mem_ctx, devenq_name(body));
   LLVMTypeRef *types = ralloc_array(l->mem_ctx, LLVMTypeRef, count);
   LLVMValueRef *args = ralloc_array(l->mem_ctx, LLVMValueRef, count);

   for (unsigned i = 0; i < count; i++) {
      types[i] = spir_space(l, body, i) == SPIR_LOCAL ? devenq_pointer_type(l, DEVENQ_AS_LOCAL)
                 : by_value_type(body, i)             ? by_value_type(body, i)
                                                      : LLVMTypeOf(LLVMGetParam(body, i));
   }

   LLVMSetValueName2(body, "", 0);
   LLVMValueRef kernel =
      LLVMAddFunction(l->module, name, LLVMFunctionType(l->void_type, types, count, false));
   name = ralloc_asprintf(l->mem_ctx, "%s.spirv", name);
   LLVMSetValueName2(body, name, strlen(name));
   LLVMSetLinkage(body, LLVMInternalLinkage);
   devenq_copy_attributes(l, kernel, body, LLVMAttributeFunctionIndex);
   devenq_add_attribute(l, kernel, "convergent");
   LLVMRemoveStringAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, DEVENQ_SPIRV_ATTRIBUTE,
                                    strlen(DEVENQ_SPIRV_ATTRIBUTE));

   devenq_move_metadata(kernel, body);

   LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(l->context, kernel, "");
   for (unsigned i = 0; i < count; i++) {
      args[i] = by_value_type(body, i) ? add_variable(l, kernel, types[i]) : NULL;
      LLVMPositionBuilderAtEnd(l->builder, entry);
      if (args[i]) {
         LLVMBuildStore(l->builder, LLVMGetParam(kernel, i), args[i]);
      } else {
         args[i] = LLVMBuildPointerCast(l->builder, LLVMGetParam(kernel, i),
                                        LLVMTypeOf(LLVMGetParam(body, i)), "");
         devenq_copy_attributes(l, kernel, body, i + 1);
      }
   }

   LLVMPositionBuilderAtEnd(l->builder, entry);
   if (is_block && !strstr(name, "block_invoke"))
      args[0] = devenq_build_offset(l, args[0], DEVENQ_LITERAL_HEADER_B);

   /* Calls of the kernel go on calling the body. Enqueues name it by a cast, if at all. */
   struct util_dynarray calls = devenq_calls_of(l, name);
   LLVMReplaceAllUsesWith(body, kernel);
   util_dynarray_foreach (&calls, LLVMValueRef, call)
      LLVMSetOperand(*call, LLVMGetNumOperands(*call) - 1, body);
   LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(body), body, args, count, "");
   LLVMBuildRetVoid(l->builder);

   if (is_block)
      return;

   uint64_t required = 1;
   for (unsigned i = 0; i < 3; i++) {
      LLVMValueRef size = devenq_metadata(l, kernel, "reqd_work_group_size", i);
      required =
         MIN2(required * (size ? LLVMConstIntGetZExtValue(size) : 1), DEVENQ_MAX_GROUP_SIZE);
   }
   LLVMSetFunctionCallConv(kernel, l->target->kernel_convention);
   LLVMAddTargetDependentFunctionAttr(
      kernel, "amdgpu-flat-work-group-size",
      ralloc_asprintf(l->mem_ctx, "1,%u", MAX2((unsigned)required, DEVENQ_BASE_GROUP_SIZE)));
}

/* The inliner would put its copy of a struct in the generic address space, so this makes it. */
static void
copy_by_value_params(struct devenq_lowering *l, LLVMValueRef function, struct util_dynarray calls)
{
   for (unsigned i = 0; i < LLVMCountParams(function); i++) {
      LLVMTypeRef type = by_value_type(function, i);

      if (type && !LLVMIsDeclaration(function)) {
         LLVMValueRef copy = add_variable(l, function, type);
         LLVMReplaceAllUsesWith(LLVMGetParam(function, i), copy);
         LLVMBuildMemCpy(l->builder, copy, 1, LLVMGetParam(function, i), 1,
                         devenq_imm(l, LLVMABISizeOfType(l->layout, type)));
      }
      LLVMRemoveEnumAttributeAtIndex(function, i + 1, devenq_attribute_kind("byval"));
      util_dynarray_foreach (&calls, LLVMValueRef, call)
         LLVMRemoveCallSiteEnumAttribute(*call, i + 1, devenq_attribute_kind("byval"));
   }
}

static void
replace_call(struct devenq_lowering *l, LLVMValueRef call, const char *name,
             const LLVMValueRef *args, unsigned count)
{
   LLVMPositionBuilderBefore(l->builder, call);
   devenq_replace_instr(call, devenq_build_call(l, name, LLVMTypeOf(call), args, count));
}

/* SPIR-V always has an offset and a local size, and zero stands for none. The lowering can read
 * the short forms of ndrange_1D.
 */
static void
adapt_range(struct devenq_lowering *l, LLVMValueRef call, char dims)
{
   LLVMValueRef range = devenq_strip_casts(LLVMGetOperand(call, 0)),
                offset = LLVMGetOperand(call, 1);
   LLVMValueRef size = LLVMGetOperand(call, 2), local_size = LLVMGetOperand(call, 3);

   if (dims != '1' || !is_imm(offset, 0)) {
      replace_call(l, call, ralloc_asprintf(l->mem_ctx, "__devenq_build_ndrange_%cD", dims),
                   (LLVMValueRef[]){range, offset, size, local_size}, 4);
   } else if (is_imm(local_size, 0)) {
      replace_call(l, call, "_Z10ndrange_1Dm", (LLVMValueRef[]){range, size}, 2);
   } else {
      replace_call(l, call, "_Z10ndrange_1Dmm", (LLVMValueRef[]){range, size, local_size}, 3);
   }
}

/* The translator gives OpenCL 1.x's atomics the scope of a work-group, which would keep a block
 * from being a task. For a relaxed atomic the device's scope costs no more.
 */
static void
adapt_atomic(struct devenq_lowering *l, LLVMValueRef call, const char *name)
{
   const unsigned last = LLVMGetNumArgOperands(call) - 1;
   const unsigned order = last - (strstr(name, "compare_exchange") ? 2 : 1);

   if (last >= 3 && is_imm(LLVMGetOperand(call, last), SCOPE_WORK_GROUP) &&
       is_imm(LLVMGetOperand(call, order), ORDER_RELAXED))
      LLVMSetOperand(call, last, devenq_imm(l, SCOPE_DEVICE));
}

/* Returns the variable that holds the literal, which has clang's header, or NULL. */
static LLVMValueRef
find_literal(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef block, LLVMValueRef param,
             LLVMTypeRef *type)
{
   LLVMValueRef object = devenq_strip_casts(param);

   *type = LLVMIsAAllocaInst(object)       ? LLVMGetAllocatedType(object)
           : LLVMIsAGlobalVariable(object) ? LLVMGlobalGetValueType(object)
           : LLVMIsNull(object)            ? LLVMArrayType2(l->i8, 0)
                                           : NULL;
   if (!*type)
      return NULL;

   const uint64_t size_B = LLVMABISizeOfType(l->layout, *type);
   if (strstr(devenq_name(block), "block_invoke"))
      return size_B >= DEVENQ_LITERAL_HEADER_B ? param : NULL;

   *type = LLVMArrayType2(l->i8, DEVENQ_LITERAL_HEADER_B + size_B);
   LLVMValueRef literal = add_variable(l, devenq_function_of(call), *type);
   LLVMPositionBuilderBefore(l->builder, call);
   LLVMBuildMemCpy(l->builder, devenq_build_offset(l, literal, DEVENQ_LITERAL_HEADER_B), 1, param,
                   1, devenq_imm(l, size_B));
   return literal;
}

/* Clang names a block by a function that takes the literal by value and calls it. */
static LLVMValueRef
add_caller(struct devenq_lowering *l, LLVMValueRef block, LLVMTypeRef literal)
{
   const unsigned count = LLVMCountParams(block);
   LLVMValueRef *args = ralloc_array(l->mem_ctx, LLVMValueRef, count);
   LLVMValueRef caller =
      LLVMAddFunction(l->module, "enqueued", LLVMFunctionType(l->void_type, &literal, 1, false));

   for (unsigned i = 0; i < count; i++)
      args[i] = LLVMGetPoison(LLVMTypeOf(LLVMGetParam(block, i)));

   LLVMSetCurrentDebugLocation2(l->builder, NULL);
   LLVMPositionBuilderAtEnd(l->builder, LLVMAppendBasicBlockInContext(l->context, caller, ""));
   LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(block), block, args, count, "");
   LLVMBuildRetVoid(l->builder);
   return caller;
}

/* An enqueue or a query. The block is operand `at`, and its literal the next. */
static void
adapt_block_user(struct devenq_lowering *l, LLVMValueRef call, unsigned at)
{
   const unsigned count = LLVMGetNumArgOperands(call);
   LLVMValueRef *args = ralloc_array(l->mem_ctx, LLVMValueRef, count);
   LLVMTypeRef type;

   for (unsigned i = 0; i < count; i++)
      args[i] = LLVMGetOperand(call, i);

   LLVMValueRef block = args[at];
   if (!LLVMIsAFunction(block) || !LLVMCountParams(block) ||
       !(args[at + 1] = find_literal(l, call, block, args[at + 1], &type))) {
      devenq_error(l, call, "the parameter of a block must be the address of a variable");
      return;
   }
   args[at] = add_caller(l, block, type);

   if (at >= 3)
      args[2] = devenq_strip_casts(args[2]); /* the range */

   /* Compilers give the local sizes as pointers into an array. The specification has numbers, of
    * which the translator keeps only the first.
    */
   const unsigned num_sizes = count == at + 4 ? LLVMConstIntGetZExtValue(args[at + 2]) : 0;
   const bool has_number =
      num_sizes && LLVMGetTypeKind(LLVMTypeOf(args[at + 3])) == LLVMIntegerTypeKind;
   if (at >= 3 && (num_sizes != LLVMCountParams(block) - 1 || (has_number && num_sizes > 1))) {
      devenq_error(l, call,
                   "an enqueue must give the size of each local argument, and several in an array");
      return;
   }
   if (has_number) {
      LLVMValueRef size = add_variable(l, devenq_function_of(call), l->i64);
      LLVMPositionBuilderBefore(l->builder, call);
      LLVMBuildStore(l->builder, LLVMBuildZExtOrBitCast(l->builder, args[at + 3], l->i64, ""),
                     size);
      args[at + 3] = size;
   }
   replace_call(l, call, devenq_name(devenq_callee(call)), args, count);
}

static void
adapt_call(struct devenq_lowering *l, LLVMValueRef call, const char *name)
{
   if (devenq_has_prefix(name, "_Z10ndrange_") && LLVMGetNumArgOperands(call) == 4)
      adapt_range(l, call, name[strlen("_Z10ndrange_")]);
   else if (strstr(name, "_explicitP"))
      adapt_atomic(l, call, name);
   else if (devenq_has_prefix(name, "__enqueue_kernel_"))
      adapt_block_user(l, call, strstr(name, "_events") ? 6 : 3);
   else if (devenq_has_prefix(name, "__get_pipe_num_packets_") && LLVMGetNumArgOperands(call) == 3)
      replace_call(l, call, "__devenq_pipe_num_packets",
                   (LLVMValueRef[]){LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                                    LLVMGetOperand(call, 2)},
                   3);
   else if (devenq_has_prefix(name, "__get_kernel_"))
      adapt_block_user(l, call, strstr(name, "_ndrange") ? 1 : 0);
}

/* The back end's own remainder is not exact. */
static void
adapt_remainder(struct devenq_lowering *l, LLVMValueRef instr)
{
   LLVMTypeRef type = LLVMTypeOf(instr);
   const bool is_vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
   const LLVMTypeKind kind = LLVMGetTypeKind(is_vector ? LLVMGetElementType(type) : type);
   const char *code = kind == LLVMHalfTypeKind ? "Dh" : kind == LLVMFloatTypeKind ? "f" : "d";

   replace_call(l, instr,
                is_vector
                   ? ralloc_asprintf(l->mem_ctx, "_Z4fmodDv%u_%sS_", LLVMGetVectorSize(type), code)
                   : ralloc_asprintf(l->mem_ctx, "_Z4fmod%s%s", code, code),
                (LLVMValueRef[]){LLVMGetOperand(instr, 0), LLVMGetOperand(instr, 1)}, 2);
}

static void
adapt_function(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray calls = devenq_calls_of(l, devenq_name(function));

   LLVMSetCurrentDebugLocation2(l->builder, NULL);
   copy_by_value_params(l, function, calls);
   LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                  devenq_attribute_kind("optnone"));
   LLVMSetFunctionCallConv(function, LLVMCCallConv);
   devenq_add_attribute(l, function, "convergent");

   struct util_dynarray instrs = devenq_instructions_of(l, function);
   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      LLVMValueRef callee = devenq_callee(*instr);

      if (callee)
         LLVMSetInstructionCallConv(*instr, LLVMCCallConv);
      if (callee && LLVMIsDeclaration(callee))
         adapt_call(l, *instr, devenq_name(callee));
      else if (LLVMGetInstructionOpcode(*instr) == LLVMFRem)
         adapt_remainder(l, *instr);
   }
   util_dynarray_fini(&instrs);
}

void
devenq_adapt_spirv(struct devenq_lowering *l)
{
   bool has_any = false;

   devenq_foreach_function (function, l->module) {
      if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
          !LLVMIsDeclaration(function) && devenq_attribute(function, DEVENQ_SPIRV_ATTRIBUTE))
         wrap_kernel(l, function);
   }
   devenq_foreach_function (function, l->module) {
      if (devenq_attribute(function, DEVENQ_SPIRV_ATTRIBUTE)) {
         adapt_function(l, function);
         has_any = true;
      }
   }

   /* A cast that is left over would hide what else uses a range. */
   if (has_any && !l->log[0])
      devenq_run_llvm(l, "function(dce)");
}
