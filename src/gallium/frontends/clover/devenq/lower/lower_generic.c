/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The hardware's generic pointers need apertures and flat-scratch registers
 * that the driver does not set up. So those that LLVM could not infer away get
 * a format of our own, and each access through one branches on its tag:
 *
 *    global    the address itself
 *    local     DEVENQ_LOCAL_TAG << 32 | offset
 *    private   DEVENQ_PRIVATE_TAG << 32 | offset
 *    null      0
 *
 * The top 16 bits of a global address are all equal, so it never has a tag.
 */

#include "util/bitscan.h"
#include "util/set.h"

#include "lowering.h"

/* Of memcpy, with its callee. */
#define MAX_OPERANDS 5

/* An instruction that reads or writes memory through generic pointers. */
struct access {
   LLVMValueRef instr;
   unsigned num_operands;
   LLVMValueRef operands[MAX_OPERANDS];
   unsigned spaces[MAX_OPERANDS]; /* where each such pointer may point, else 0 */
};

static LLVMValueRef
tag_of(struct devenq_lowering *l, enum devenq_address_space space, unsigned shift)
{
   const uint64_t tag = space == DEVENQ_AS_LOCAL ? DEVENQ_LOCAL_TAG : DEVENQ_PRIVATE_TAG;
   return LLVMConstInt(shift ? l->i64 : l->i32, tag << shift, false);
}

static LLVMValueRef
build_has_tag(struct devenq_lowering *l, LLVMValueRef pointer, enum devenq_address_space space)
{
   LLVMBuilderRef b = l->builder;
   LLVMValueRef bits = LLVMBuildPtrToInt(b, pointer, l->i64, "");
   LLVMValueRef high = LLVMBuildLShr(b, bits, LLVMConstInt(l->i64, 32, false), "");
   return LLVMBuildICmp(b, LLVMIntEQ, LLVMBuildTrunc(b, high, l->i32, ""), tag_of(l, space, 0), "");
}

static LLVMValueRef
build_cast(struct devenq_lowering *l, LLVMValueRef pointer, LLVMTypeRef type)
{
   LLVMBuilderRef b = l->builder;
   LLVMValueRef bits = LLVMBuildPtrToInt(b, pointer, l->i64, "");
   LLVMValueRef narrow_null = LLVMConstInt(l->i64, DEVENQ_NARROW_NULL, false);

   if (devenq_is_narrow(devenq_space_of(pointer))) {
      bits = LLVMBuildSelect(b, LLVMBuildICmp(b, LLVMIntEQ, bits, narrow_null, ""),
                             LLVMConstNull(l->i64),
                             LLVMBuildOr(b, bits, tag_of(l, devenq_space_of(pointer), 32), ""), "");
   }
   if (devenq_is_narrow(LLVMGetPointerAddressSpace(type)))
      bits = LLVMBuildSelect(b, LLVMBuildIsNull(b, bits, ""), narrow_null, bits, "");
   return LLVMBuildIntToPtr(b, bits, type, "");
}

/* The other casts change no bits, or are how LLVM spells a narrow null pointer. */
static bool
is_narrow_cast(LLVMValueRef value)
{
   if (!devenq_has_opcode(value, LLVMAddrSpaceCast))
      return false;

   LLVMValueRef source = LLVMGetOperand(value, 0);
   return devenq_is_narrow(devenq_space_of(source)) ||
          (devenq_is_narrow(devenq_space_of(value)) && !LLVMIsNull(source));
}

static LLVMValueRef
lower_constant_cast(struct devenq_lowering *l, LLVMValueRef constant, void *data)
{
   if (!is_narrow_cast(constant) || devenq_is_narrow(devenq_space_of(constant)))
      return NULL;

   /* The freeze keeps the builder from folding the cast back into a constant. */
   LLVMValueRef source = LLVMBuildFreeze(l->builder, LLVMGetOperand(constant, 0), "");
   return LLVMBuildAddrSpaceCast(l->builder, source, LLVMTypeOf(constant), "");
}

static unsigned
space_bit(LLVMValueRef pointer)
{
   const unsigned space = devenq_space_of(pointer);
   return BITFIELD_BIT(devenq_is_narrow(space) ? space : DEVENQ_AS_GLOBAL);
}

/* The spaces that a pointer may be in. One that cannot be traced may be in `any`. */
static unsigned
trace(LLVMValueRef pointer, unsigned any, struct set *seen)
{
   bool was_seen;
   _mesa_set_search_or_add(seen, pointer, &was_seen);
   if (was_seen || LLVMIsNull(pointer) || LLVMIsUndef(pointer))
      return 0;

   if (devenq_space_of(pointer) != DEVENQ_AS_GENERIC)
      return space_bit(pointer);
   if (devenq_has_opcode(pointer, LLVMAddrSpaceCast))
      return space_bit(LLVMGetOperand(pointer, 0));
   if (devenq_has_opcode(pointer, LLVMGetElementPtr))
      return trace(LLVMGetOperand(pointer, 0), any, seen);
   if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer))
      return any;

   unsigned spaces = 0;
   for (int i = LLVMIsASelectInst(pointer) ? 1 : 0; i < LLVMGetNumOperands(pointer); i++)
      spaces |= trace(LLVMGetOperand(pointer, i), any, seen);
   return spaces;
}

unsigned
devenq_spaces_of(struct devenq_lowering *l, LLVMValueRef pointer, unsigned any)
{
   struct set *seen = _mesa_pointer_set_create(l->mem_ctx);
   const unsigned spaces = trace(pointer, any, seen);
   ralloc_free(seen);
   return spaces ? spaces : BITFIELD_BIT(DEVENQ_AS_GLOBAL);
}

/* The operands that an instruction may use as addresses. */
static unsigned
address_operands(LLVMValueRef instr)
{
   if (LLVMIsALoadInst(instr) || LLVMIsAAtomicRMWInst(instr) || LLVMIsAAtomicCmpXchgInst(instr))
      return BITFIELD_BIT(0);
   if (LLVMIsAStoreInst(instr))
      return BITFIELD_BIT(1);
   return LLVMIsAMemIntrinsic(instr) ? BITFIELD_MASK(2) : 0;
}

static bool
is_generic_pointer(LLVMValueRef value)
{
   return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind &&
          devenq_space_of(value) == DEVENQ_AS_GENERIC;
}

/* A memory intrinsic has a declaration for each choice of pointer and size types. */
static LLVMValueRef
build_mem_intrinsic(struct devenq_lowering *l, struct access *a)
{
   LLVMTypeRef types[3];
   unsigned num_types = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(types); i++) {
      if (i != 1 || !LLVMIsAMemSetInst(a->instr))
         types[num_types++] = LLVMTypeOf(a->operands[i]);
   }

   LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
      l->module, LLVMGetIntrinsicID(devenq_callee(a->instr)), types, num_types);
   LLVMValueRef call = LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(callee), callee,
                                      a->operands, LLVMCountParams(callee), "");

   for (unsigned param = 1; param <= 2; param++) {
      LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(
         a->instr, param, LLVMGetEnumAttributeKindForName("align", strlen("align")));
      if (alignment)
         LLVMAddCallSiteAttribute(call, param, alignment);
   }
   return call;
}

static void
build_access_and_return(struct devenq_lowering *l, struct access *a)
{
   LLVMValueRef copy;

   if (LLVMIsAMemIntrinsic(a->instr)) {
      copy = build_mem_intrinsic(l, a);
   } else {
      copy = LLVMInstructionClone(a->instr);
      for (unsigned i = 0; i < a->num_operands; i++)
         LLVMSetOperand(copy, i, a->operands[i]);
      LLVMInsertIntoBuilder(l->builder, copy);
   }

   if (LLVMTypeOf(copy) == l->void_type)
      LLVMBuildRetVoid(l->builder);
   else
      LLVMBuildRet(l->builder, copy);
}

/* Branches on the tag of each pointer from operand `index` on. */
static void
build_branches(struct devenq_lowering *l, LLVMValueRef function, struct access a, unsigned index)
{
   while (index < a.num_operands && !a.spaces[index])
      index++;
   if (index == a.num_operands) {
      build_access_and_return(l, &a);
      return;
   }

   /* Global has the lowest number and no tag, so it is what remains. */
   LLVMValueRef pointer = a.operands[index];
   for (unsigned left = a.spaces[index]; left;) {
      const unsigned space = util_last_bit(left) - 1;
      LLVMBasicBlockRef otherwise = NULL;

      left &= ~BITFIELD_BIT(space);
      if (left) {
         LLVMBasicBlockRef then = LLVMAppendBasicBlockInContext(l->context, function, "");
         otherwise = LLVMAppendBasicBlockInContext(l->context, function, "");
         LLVMBuildCondBr(l->builder, build_has_tag(l, pointer, space), then, otherwise);
         LLVMPositionBuilderAtEnd(l->builder, then);
      }

      a.operands[index] =
         LLVMBuildIntToPtr(l->builder, LLVMBuildPtrToInt(l->builder, pointer, l->i64, ""),
                           devenq_pointer_type(l, space), "");
      build_branches(l, function, a, index + 1);
      if (otherwise)
         LLVMPositionBuilderAtEnd(l->builder, otherwise);
   }
}

/* The C API cannot split a block, so the branches go in a function for the inliner. */
static void
lower_access(struct devenq_lowering *l, struct access a)
{
   LLVMValueRef args[MAX_OPERANDS];
   LLVMTypeRef types[MAX_OPERANDS];
   unsigned num_args = 0;

   for (unsigned i = 0; i < a.num_operands; i++) {
      a.operands[i] = LLVMGetOperand(a.instr, i);
      if (!LLVMIsAConstant(a.operands[i])) {
         args[num_args] = a.operands[i];
         types[num_args++] = LLVMTypeOf(a.operands[i]);
      }
   }

   LLVMTypeRef type = LLVMFunctionType(LLVMTypeOf(a.instr), types, num_args, false);
   LLVMValueRef function = LLVMAddFunction(l->module, "generic.access", type);
   LLVMSetLinkage(function, LLVMInternalLinkage);
   devenq_add_attribute(l, function, "alwaysinline");

   for (unsigned i = 0, param = 0; i < a.num_operands; i++) {
      if (!LLVMIsAConstant(a.operands[i]))
         a.operands[i] = LLVMGetParam(function, param++);
   }
   LLVMPositionBuilderAtEnd(l->builder, LLVMAppendBasicBlockInContext(l->context, function, ""));
   build_branches(l, function, a, 0);

   LLVMPositionBuilderBefore(l->builder, a.instr);
   devenq_replace_instr(a.instr, LLVMBuildCall2(l->builder, type, function, args, num_args, ""));
}

static void
lower_accesses(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs = devenq_instructions_of(l, function);

   /* A narrow pointer does not outlive its kernel, so only this kernel's casts can make one. An
    * outlined function may be given any of its callers'.
    */
   unsigned any = BITFIELD_BIT(DEVENQ_AS_GLOBAL);
   if (devenq_is_outlined(function))
      any |= BITFIELD_BIT(DEVENQ_AS_LOCAL) | BITFIELD_BIT(DEVENQ_AS_PRIVATE);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (LLVMIsAAddrSpaceCastInst(*instr))
         any |= space_bit(LLVMGetOperand(*instr, 0));
   }

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      struct access a = {.instr = *instr, .num_operands = LLVMGetNumOperands(*instr)};

      u_foreach_bit (i, address_operands(*instr)) {
         if (is_generic_pointer(LLVMGetOperand(*instr, i)))
            a.spaces[i] = devenq_spaces_of(l, LLVMGetOperand(*instr, i), any);
      }
      if (a.spaces[0] || a.spaces[1])
         lower_access(l, a);
   }
}

static void
lower_casts(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs = devenq_instructions_of(l, function);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (is_narrow_cast(*instr)) {
         LLVMPositionBuilderBefore(l->builder, *instr);
         devenq_replace_instr(*instr, build_cast(l, LLVMGetOperand(*instr, 0), LLVMTypeOf(*instr)));
      }
   }
}

static void
lower_queries(struct devenq_lowering *l, const char *intrinsic, enum devenq_address_space space)
{
   struct util_dynarray calls = devenq_calls_of(l, intrinsic);

   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      LLVMPositionBuilderBefore(l->builder, *call);
      devenq_replace_instr(*call, build_has_tag(l, LLVMGetOperand(*call, 0), space));
   }
}

void
devenq_lower_generic(struct devenq_lowering *l)
{
   if (l->target->has_generic_pointers)
      return;

   LLVMValueRef last = LLVMGetLastFunction(l->module);

   devenq_foreach_function (function, l->module) {
      if (LLVMGetFunctionCallConv(function) != l->target->kernel_convention &&
          !devenq_is_outlined(function))
         continue;

      devenq_rewrite_constants(l, function, lower_constant_cast, NULL);
      lower_accesses(l, function);
      lower_casts(l, function);
   }
   lower_queries(l, "llvm.amdgcn.is.shared", DEVENQ_AS_LOCAL);
   lower_queries(l, "llvm.amdgcn.is.private", DEVENQ_AS_PRIVATE);

   if (LLVMGetLastFunction(l->module) != last)
      devenq_run_llvm(l, "always-inline");
}
