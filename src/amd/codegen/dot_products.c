/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes v_dot4 instructions in place of the selector. Its own search walks through operations that
 * are not additions (#198412), takes wider values for bytes, and drops the top of a 64-bit sum.
 * This one takes only the four products of one word's bytes with another's, in a sum of 32 bits.
 */

#include <string.h>

#include "util/u_dynarray.h"

#include "ir.h"
#include "quirks.h"

/* How far apart in a sum the products of one instruction may be. This keeps the search linear. */
#define WINDOW 32

/* A byte of an int or of a vector of chars, extended to 32 bits. `source` is NULL for other values.
 */
struct byte {
   LLVMValueRef source;
   unsigned index;
   bool is_signed;
};

/* A term of a sum. It is a product of two bytes if both factors have a source. */
struct term {
   LLVMValueRef value; /* NULL once an instruction has taken the term */
   struct byte factors[2];
};

/* The second operand if the value has that opcode and that operand is a constant, or else -1. */
static int64_t
constant_of(LLVMValueRef value, LLVMOpcode opcode)
{
   return LLVMGetInstructionOpcode(value) == opcode && LLVMIsAConstantInt(LLVMGetOperand(value, 1))
             ? LLVMConstIntGetSExtValue(LLVMGetOperand(value, 1))
             : -1;
}

static bool
has_width(LLVMValueRef value, unsigned width)
{
   return devenq_ir_element_type(value) == LLVMIntTypeInContext(devenq_ir_context(value), width);
}

/* The byte that ends up lowest in a value. */
static struct byte
lowest_byte(LLVMValueRef value, bool is_signed)
{
   const int64_t element = constant_of(value, LLVMExtractElement);
   if (element >= 0 && has_width(value, 8))
      return (struct byte){LLVMGetOperand(value, 0), element, is_signed};

   if (LLVMIsATruncInst(value))
      value = LLVMGetOperand(value, 0);
   if (!has_width(value, 32))
      return (struct byte){0};

   const int64_t shift = MAX2(constant_of(value, LLVMLShr), constant_of(value, LLVMAShr));
   if (shift == 8 || shift == 16 || shift == 24)
      return (struct byte){LLVMGetOperand(value, 0), shift / 8, is_signed};
   return (struct byte){value, 0, is_signed};
}

static bool
extends_bytes(LLVMValueRef value)
{
   return (LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)) &&
          has_width(LLVMGetOperand(value, 0), 8);
}

static struct byte
as_byte(LLVMValueRef value)
{
   if (!LLVMIsAInstruction(value) || !LLVMGetNumOperands(value))
      return (struct byte){0};

   LLVMValueRef first = LLVMGetOperand(value, 0);
   const int64_t element = constant_of(value, LLVMExtractElement);

   if (element >= 0 && extends_bytes(first))
      return (struct byte){LLVMGetOperand(first, 0), element, LLVMIsASExtInst(first) != NULL};
   if (extends_bytes(value))
      return lowest_byte(first, LLVMIsASExtInst(value) != NULL);
   if (constant_of(value, LLVMAnd) == 0xff)
      return lowest_byte(first, false);
   if (constant_of(value, LLVMLShr) == 24)
      return (struct byte){first, 3, false};
   if (constant_of(value, LLVMAShr) != 24)
      return (struct byte){0};

   const int64_t shift = constant_of(first, LLVMShl);
   if (shift == 8 || shift == 16 || shift == 24)
      return (struct byte){LLVMGetOperand(first, 0), 3 - shift / 8, true};
   return (struct byte){first, 3, true};
}

/* By now a narrow product is an intrinsic, unless it is uniform and so for the scalar unit. */
static bool
is_narrow_product(LLVMValueRef value)
{
   return devenq_ir_calls(value, "llvm.amdgcn.mul.u24") ||
          devenq_ir_calls(value, "llvm.amdgcn.mul.i24");
}

static bool
is_of_whole_words(struct byte byte)
{
   return byte.source && (!devenq_ir_is_vector(byte.source) ||
                          LLVMGetVectorSize(LLVMTypeOf(byte.source)) % 4 == 0);
}

static struct term
as_term(LLVMValueRef value)
{
   if (is_narrow_product(value)) {
      const struct byte x = as_byte(LLVMGetOperand(value, 0));
      const struct byte y = as_byte(LLVMGetOperand(value, 1));
      const bool is_signed = devenq_ir_calls(value, "llvm.amdgcn.mul.i24");

      if (is_of_whole_words(x) && is_of_whole_words(y) && x.index % 4 == y.index % 4 &&
          x.is_signed == is_signed && y.is_signed == is_signed)
         return (struct term){value, {x, y}};
   }
   return (struct term){.value = value};
}

static bool
share_word(struct byte a, struct byte b)
{
   return a.source == b.source && a.index / 4 == b.index / 4 && a.is_signed == b.is_signed;
}

/* Finds a term for each byte of the words that the first term multiplies. */
static bool
find_four(struct term *terms, unsigned count, struct term *four[4])
{
   const struct byte *wanted = terms[0].factors;
   if (!wanted[0].source)
      return false;

   memset(four, 0, 4 * sizeof(*four));
   for (struct term *term = terms; term < terms + MIN2(count, WINDOW); term++) {
      const struct byte *factors = term->factors;

      if (term->value &&
          ((share_word(factors[0], wanted[0]) && share_word(factors[1], wanted[1])) ||
           (share_word(factors[0], wanted[1]) && share_word(factors[1], wanted[0]))) &&
          !four[factors[0].index % 4])
         four[factors[0].index % 4] = term;
   }
   return four[0] && four[1] && four[2] && four[3];
}

static LLVMValueRef
build_word(LLVMBuilderRef b, struct byte byte)
{
   if (!devenq_ir_is_vector(byte.source))
      return byte.source;

   LLVMTypeRef words = LLVMVectorType(LLVMInt32TypeInContext(LLVMGetBuilderContext(b)),
                                      LLVMGetVectorSize(LLVMTypeOf(byte.source)) / 4);
   return LLVMBuildExtractElement(b, LLVMBuildBitCast(b, byte.source, words, ""),
                                  devenq_ir_imm(b, byte.index / 4), "");
}

static bool
is_sum(LLVMValueRef value)
{
   return LLVMGetInstructionOpcode(value) == LLVMAdd && !devenq_ir_is_vector(value) &&
          has_width(value, 32);
}

/* Whether the value is a sum that only a larger one in the same block uses. */
static bool
is_partial_sum(LLVMValueRef value)
{
   LLVMUseRef use = is_sum(value) ? LLVMGetFirstUse(value) : NULL;

   return use && !LLVMGetNextUse(use) && is_sum(LLVMGetUser(use)) &&
          LLVMGetInstructionParent(LLVMGetUser(use)) == LLVMGetInstructionParent(value);
}

static struct util_dynarray
terms_of(LLVMValueRef sum)
{
   struct util_dynarray terms, pending;
   util_dynarray_init(&terms, NULL);
   util_dynarray_init(&pending, NULL);
   util_dynarray_append(&pending, LLVMValueRef, sum);

   while (pending.size) {
      LLVMValueRef add = util_dynarray_pop(&pending, LLVMValueRef);

      for (unsigned i = 0; i < 2; i++) {
         LLVMValueRef operand = LLVMGetOperand(add, i);
         if (is_partial_sum(operand))
            util_dynarray_append(&pending, LLVMValueRef, operand);
         else
            util_dynarray_append(&terms, struct term, as_term(operand));
      }
   }
   util_dynarray_fini(&pending);
   return terms;
}

static void
rewrite_sum(LLVMBuilderRef b, LLVMValueRef sum)
{
   struct util_dynarray terms = terms_of(sum), dots;
   util_dynarray_init(&dots, NULL);

   unsigned left = util_dynarray_num_elements(&terms, struct term);
   util_dynarray_foreach (&terms, struct term, term) {
      struct term *four[4];

      if (term->value && find_four(term, left, four)) {
         util_dynarray_append(&dots, struct term, *term);
         for (unsigned i = 0; i < 4; i++)
            four[i]->value = NULL;
      }
      left--;
   }

   if (dots.size) {
      LLVMValueRef total = devenq_ir_imm(b, 0);
      LLVMPositionBuilderBefore(b, sum);

      util_dynarray_foreach_reverse (&terms, struct term, term) {
         if (term->value)
            total = LLVMBuildAdd(b, term->value, total, "");
      }
      util_dynarray_foreach_reverse (&dots, struct term, dot) {
         LLVMValueRef no_clamp = LLVMConstNull(LLVMInt1TypeInContext(LLVMGetBuilderContext(b)));
         LLVMValueRef x = build_word(b, dot->factors[0]), y = build_word(b, dot->factors[1]);

         total = devenq_ir_build_intrinsic(
            b, dot->factors[0].is_signed ? "llvm.amdgcn.sdot4" : "llvm.amdgcn.udot4",
            (LLVMValueRef[]){x, y, total, no_clamp}, 4);
      }
      devenq_ir_replace(sum, total);
   }
   util_dynarray_fini(&terms);
   util_dynarray_fini(&dots);
}

/* The selector's search runs only if the target has both the signed and the unsigned instructions,
 * so a function gives up the kind that it does not use. One that uses both hides its products.
 */
static void
stop_search(LLVMTargetMachineRef machine, LLVMBuilderRef b, LLVMValueRef function)
{
   bool uses_unsigned = false, uses_signed = false;

   devenq_ir_foreach_block(block, function)
   {
      devenq_ir_foreach_instr(instr, block)
      {
         uses_unsigned |= devenq_ir_calls(instr, "llvm.amdgcn.udot4") ||
                          devenq_ir_calls(instr, "llvm.amdgcn.udot8");
         uses_signed |= devenq_ir_calls(instr, "llvm.amdgcn.sdot4") ||
                        devenq_ir_calls(instr, "llvm.amdgcn.sdot8") ||
                        devenq_ir_calls(instr, "llvm.amdgcn.sudot4") ||
                        devenq_ir_calls(instr, "llvm.amdgcn.sudot8");
      }
   }

   if (!uses_unsigned || !uses_signed) {
      devenq_change_features(machine, function,
                             uses_unsigned ? "-dot1-insts,-dot8-insts" : "-dot7-insts");
      return;
   }

   devenq_ir_foreach_block(block, function)
   {
      devenq_ir_foreach_instr(instr, block)
      {
         if (LLVMGetInstructionOpcode(instr) == LLVMMul || is_narrow_product(instr)) {
            LLVMPositionBuilderBefore(b, instr);
            devenq_ir_hide_result(b, instr);
         }
      }
   }
}

static void
make_dot_products(LLVMTargetMachineRef machine, LLVMBuilderRef b, LLVMValueRef function)
{
   /* Each of our chips that has the unsigned instruction has a signed one too. */
   if (!devenq_has_feature(machine, "+dot7-insts"))
      return;

   devenq_ir_foreach_block(block, function)
   {
      devenq_ir_foreach_instr(instr, block)
      {
         if (is_sum(instr) && !is_partial_sum(instr))
            rewrite_sum(b, instr);
      }
   }
   stop_search(machine, b, function);
}

/* The optimiser may have made the products one vector, which the back end has put together again
 * from narrow ones. LLVM would sum it with shuffles, among which the terms are hard to find.
 */
static void
split_vector_sum(LLVMBuilderRef b, LLVMValueRef instr)
{
   if (!devenq_ir_calls(instr, "llvm.vector.reduce.add"))
      return;

   LLVMValueRef vector = LLVMGetOperand(instr, 0), total = NULL;
   if (!LLVMIsAInsertElementInst(vector) || !is_narrow_product(LLVMGetOperand(vector, 1)))
      return;

   for (unsigned i = 0; i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++) {
      LLVMValueRef term = LLVMBuildExtractElement(b, vector, devenq_ir_imm(b, i), "");
      total = total ? LLVMBuildAdd(b, total, term, "") : term;
   }
   devenq_ir_replace(instr, total);
}

const struct devenq_quirk devenq_dot_quirks[] = {
   {9, 12, "expand-reductions", .fix_ir = split_vector_sum},
   {9, 12, DEVENQ_AFTER_REWRITES, .fix_function = make_dot_products},
   {0},
};
