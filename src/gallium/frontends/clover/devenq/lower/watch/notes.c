/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Builds the assembly of a note. */

#include "watch.h"

void
devenq_go_before(struct devenq_checks *c)
{
   LLVMPositionBuilderBefore(c->l->builder, c->instr);
}

void
devenq_go_after(struct devenq_checks *c)
{
   LLVMPositionBuilderBefore(c->l->builder, LLVMGetNextInstruction(c->instr));
}

struct devenq_note
devenq_begin_note(struct devenq_checks *c, enum devenq_note_kind kind, unsigned detail)
{
   return (struct devenq_note){
      .site = {.kind = kind, .place = devenq_place_of(c->l, c->instr), .detail = detail},
      .num_operands = 1, /* The first will be the site's number. */
   };
}

static LLVMValueRef
build_bits(struct devenq_lowering *l, LLVMValueRef value)
{
   LLVMTypeRef type =
      LLVMIntTypeInContext(l->context, LLVMSizeOfTypeInBits(l->layout, LLVMTypeOf(value)));

   return devenq_is_pointer(value) ? LLVMBuildPtrToInt(l->builder, value, type, "")
                                   : LLVMBuildBitCast(l->builder, value, type, "");
}

void
devenq_add_operand(struct devenq_checks *c, struct devenq_note *note, LLVMValueRef value)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef bits = build_bits(l, value);

   assert(note->num_operands + 2 <= ARRAY_SIZE(note->operands));
   note->operands[note->num_operands++] = LLVMBuildIntCast2(l->builder, bits, l->i32, false, "");
   if (LLVMTypeOf(bits) == l->i64) {
      LLVMValueRef high = LLVMBuildLShr(l->builder, bits, LLVMConstInt(l->i64, 32, false), "");
      note->operands[note->num_operands++] = LLVMBuildTrunc(l->builder, high, l->i32, "");
   }
}

void
devenq_add_wide_operand(struct devenq_checks *c, struct devenq_note *note, LLVMValueRef value)
{
   struct devenq_lowering *l = c->l;
   devenq_add_operand(c, note,
                      LLVMBuildZExtOrBitCast(l->builder, build_bits(l, value), l->i64, ""));
}

void
devenq_end_note(struct devenq_checks *c, const struct devenq_note *note, LLVMValueRef *results,
                unsigned num_results)
{
   static const char text[] = "s_ttracedata";
   struct devenq_lowering *l = c->l;
   LLVMValueRef operands[ARRAY_SIZE(note->operands)];
   LLVMTypeRef types[ARRAY_SIZE(note->operands)];
   char *constraints = ralloc_strdup(l->mem_ctx, "");

   memcpy(operands, note->operands, sizeof(operands));
   operands[0] = devenq_imm(l, devenq_add_site(l, note->site));
   for (unsigned i = 0; i < ARRAY_SIZE(types); i++)
      types[i] = l->i32;

   for (unsigned i = 0; i < num_results; i++)
      ralloc_asprintf_append(&constraints, "={v%u},", i);
   for (unsigned i = 0; i < note->num_operands; i++)
      ralloc_asprintf_append(&constraints, "{v%u},", i);

   /* No access may move past a note, or the watcher would see them in another order. */
   ralloc_strcat(&constraints, "~{memory}");

   LLVMTypeRef result = !num_results ? l->void_type
                        : num_results == 1
                           ? l->i32
                           : LLVMStructTypeInContext(l->context, types, num_results, false);
   LLVMTypeRef type = LLVMFunctionType(result, types, note->num_operands, false);
   LLVMValueRef assembly =
      LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), true, false,
                       LLVMInlineAsmDialectATT, false);
   LLVMValueRef call = LLVMBuildCall2(l->builder, type, assembly, operands, note->num_operands, "");

   LLVMAddCallSiteAttribute(
      call, LLVMAttributeFunctionIndex,
      LLVMCreateEnumAttribute(l->context, devenq_attribute_kind("convergent"), 0));
   for (unsigned i = 0; i < num_results; i++)
      results[i] = num_results == 1 ? call : LLVMBuildExtractValue(l->builder, call, i, "");
   ralloc_free(constraints);
}
