/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The IR helpers that the passes share. */

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "lowering.h"

#define MAX_ERRORS 20

static const char *
position_of(struct devenq_lowering *l, LLVMValueRef where)
{
   const unsigned line = where ? LLVMGetDebugLocLine(where) : 0;
   if (!line)
      return "";

   unsigned length;
   const char *file = LLVMGetDebugLocFilename(where, &length);
   return ralloc_asprintf(l->mem_ctx, "%.*s:%u: ", (int)length, file, line);
}

void
devenq_error(struct devenq_lowering *l, LLVMValueRef where, const char *format, ...)
{
   char *message = ralloc_asprintf(l->mem_ctx, "%serror: ", position_of(l, where));
   va_list args;

   va_start(args, format);
   ralloc_vasprintf_append(&message, format, args);
   va_end(args);
   ralloc_strcat(&message, "\n");

   /* Each inlined copy of a function has the same mistake. */
   if (!strstr(l->log, message) && l->num_errors++ < MAX_ERRORS)
      ralloc_strcat(&l->log, message);
}

void
devenq_run_llvm(struct devenq_lowering *l, const char *pipeline)
{
   LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
   LLVMErrorRef error = LLVMRunPasses(l->module, pipeline, l->options->target, options);
   LLVMDisposePassBuilderOptions(options);

   if (error) {
      char *message = LLVMGetErrorMessage(error);
      devenq_error(l, NULL, "%s", message);
      LLVMDisposeErrorMessage(message);
   }
}

void
devenq_run_llvm_on(struct devenq_lowering *l, LLVMValueRef function, const char *pipeline)
{
   LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();

   LLVMCantFail(LLVMRunPassesOnFunction(function, pipeline, l->options->target, options));
   LLVMDisposePassBuilderOptions(options);
}

unsigned
devenq_attribute_kind(const char *name)
{
   return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

void
devenq_add_attribute(struct devenq_lowering *l, LLVMValueRef function, const char *name)
{
   LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                           LLVMCreateEnumAttribute(l->context, devenq_attribute_kind(name), 0));
}

const char *
devenq_attribute(LLVMValueRef function, const char *name)
{
   LLVMAttributeRef attribute =
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, name, strlen(name));
   if (!attribute)
      return NULL;

   unsigned length;
   const char *value = LLVMGetStringAttributeValue(attribute, &length);
   return length ? value : "";
}

LLVMValueRef
devenq_metadata(struct devenq_lowering *l, LLVMValueRef function, const char *kind, unsigned index)
{
   const unsigned id = LLVMGetMDKindIDInContext(l->context, kind, strlen(kind));
   LLVMValueRef operand = NULL;
   size_t count;
   LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);

   for (unsigned i = 0; i < count; i++) {
      LLVMValueRef node =
         LLVMMetadataAsValue(l->context, LLVMValueMetadataEntriesGetMetadata(entries, i));
      if (LLVMValueMetadataEntriesGetKind(entries, i) == id &&
          index < LLVMGetMDNodeNumOperands(node))
         operand = LLVMGetOperand(node, index);
   }

   LLVMDisposeValueMetadataEntries(entries);
   return operand;
}

void
devenq_inline_all(struct devenq_lowering *l)
{
   const unsigned noinline = devenq_attribute_kind("noinline");

   devenq_foreach_function (function, l->module) {
      if (LLVMIsDeclaration(function) || devenq_is_outlined(function))
         continue;

      LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, noinline);
      LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                     devenq_attribute_kind("optnone"));
      devenq_add_attribute(l, function, "alwaysinline");

      for (LLVMUseRef use = LLVMGetFirstUse(function); use; use = LLVMGetNextUse(use)) {
         if (LLVMIsACallInst(LLVMGetUser(use)))
            LLVMRemoveCallSiteEnumAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, noinline);
      }
   }

   devenq_run_llvm(l, "always-inline");
}

LLVMValueRef
devenq_build_call(struct devenq_lowering *l, const char *name, LLVMTypeRef result,
                  const LLVMValueRef *args, unsigned num_args)
{
   LLVMTypeRef *types = ralloc_array(l->mem_ctx, LLVMTypeRef, num_args);
   for (unsigned i = 0; i < num_args; i++)
      types[i] = LLVMTypeOf(args[i]);
   LLVMTypeRef type = LLVMFunctionType(result, types, num_args, false);

   LLVMValueRef function = LLVMGetNamedFunction(l->module, name);
   if (!function) {
      function = LLVMAddFunction(l->module, name, type);
      devenq_add_attribute(l, function, "convergent");
      devenq_add_attribute(l, function, "nounwind");
   }

   return LLVMBuildCall2(l->builder, type, function, (LLVMValueRef *)args, num_args, "");
}

LLVMValueRef
devenq_build_intrinsic(struct devenq_lowering *l, const char *name, LLVMTypeRef *types,
                       unsigned num_types, LLVMValueRef value)
{
   LLVMValueRef function = LLVMGetIntrinsicDeclaration(
      l->module, LLVMLookupIntrinsicID(name, strlen(name)), types, num_types);

   return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function, &value, 1, "");
}

LLVMValueRef
devenq_callee(LLVMValueRef instr)
{
   return LLVMIsACallInst(instr) ? LLVMIsAFunction(LLVMGetCalledValue(instr)) : NULL;
}

struct util_dynarray
devenq_calls_of(struct devenq_lowering *l, const char *name)
{
   struct util_dynarray calls;
   util_dynarray_init(&calls, l->mem_ctx);

   LLVMValueRef function = LLVMGetNamedFunction(l->module, name);
   for (LLVMUseRef use = function ? LLVMGetFirstUse(function) : NULL; use;
        use = LLVMGetNextUse(use)) {
      if (devenq_callee(LLVMGetUser(use)) == function)
         util_dynarray_append(&calls, LLVMValueRef, LLVMGetUser(use));
   }
   return calls;
}

struct util_dynarray
devenq_instructions_of(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs;
   util_dynarray_init(&instrs, l->mem_ctx);

   for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
        block = LLVMGetNextBasicBlock(block)) {
      for (LLVMValueRef instr = LLVMGetFirstInstruction(block); instr;
           instr = LLVMGetNextInstruction(instr))
         util_dynarray_append(&instrs, LLVMValueRef, instr);
   }
   return instrs;
}

void
devenq_replace_instr(LLVMValueRef instr, LLVMValueRef value)
{
   LLVMReplaceAllUsesWith(instr, value);
   LLVMInstructionEraseFromParent(instr);
}

static bool
is_deduced(LLVMAttributeRef attribute)
{
   unsigned length;
   return !LLVMIsStringAttribute(attribute) ||
          devenq_has_prefix(LLVMGetStringAttributeKind(attribute, &length), "amdgpu-no-");
}

void
devenq_copy_attributes(struct devenq_lowering *l, LLVMValueRef to, LLVMValueRef from,
                       LLVMAttributeIndex index)
{
   const unsigned count = LLVMGetAttributeCountAtIndex(from, index);
   LLVMAttributeRef *attributes = ralloc_array(l->mem_ctx, LLVMAttributeRef, count);
   LLVMGetAttributesAtIndex(from, index, attributes);

   for (unsigned i = 0; i < count; i++) {
      if (index != (LLVMAttributeIndex)LLVMAttributeFunctionIndex || !is_deduced(attributes[i]))
         LLVMAddAttributeAtIndex(to, index, attributes[i]);
   }
}

void
devenq_move_metadata(LLVMValueRef to, LLVMValueRef from)
{
   LLVMMetadataRef subprogram = LLVMGetSubprogram(from);
   LLVMSetSubprogram(from, NULL);

   size_t count;
   LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);

   for (unsigned i = 0; i < count; i++) {
      LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, i),
                            LLVMValueMetadataEntriesGetMetadata(entries, i));
   }
   LLVMDisposeValueMetadataEntries(entries);
   LLVMGlobalClearMetadata(from);
   LLVMSetSubprogram(from, subprogram);
}

LLVMValueRef
devenq_strip_casts(LLVMValueRef pointer)
{
   while (devenq_has_opcode(pointer, LLVMAddrSpaceCast))
      pointer = LLVMGetOperand(pointer, 0);
   return pointer;
}

LLVMValueRef
devenq_object_of(LLVMValueRef pointer)
{
   while (LLVMIsAGetElementPtrInst(pointer = devenq_strip_casts(pointer)))
      pointer = LLVMGetOperand(pointer, 0);
   return pointer;
}

bool
devenq_only_computes(LLVMValueRef instr)
{
   switch (LLVMGetInstructionOpcode(instr)) {
   case LLVMFNeg:
   case LLVMICmp:
   case LLVMFCmp:
   case LLVMSelect:
   case LLVMPHI:
   case LLVMFreeze:
   case LLVMGetElementPtr:
   case LLVMExtractElement:
   case LLVMInsertElement:
   case LLVMShuffleVector:
   case LLVMExtractValue:
   case LLVMInsertValue:
      return true;
   default:
      return LLVMIsABinaryOperator(instr) || LLVMIsACastInst(instr);
   }
}

bool
devenq_only_reads(LLVMUseRef use)
{
   LLVMValueRef user = LLVMGetUser(use);

   if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user))
      return devenq_is_only_read(user);
   return LLVMIsALoadInst(user) || devenq_calls(user, "llvm.lifetime.") ||
          (LLVMIsAMemCpyInst(user) && use == LLVMGetOperandUse(user, 1));
}

bool
devenq_is_only_read(LLVMValueRef pointer)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      if (!devenq_only_reads(use))
         return false;
   }
   return true;
}

LLVMValueRef
devenq_build_offset(struct devenq_lowering *l, LLVMValueRef pointer, unsigned offset_B)
{
   LLVMValueRef offset = devenq_imm(l, offset_B);
   return LLVMBuildInBoundsGEP2(l->builder, l->i8, pointer, &offset, 1, "");
}
