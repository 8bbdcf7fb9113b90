/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Follows unset values through the program's arithmetic. Reading or copying one is no mistake, so
 * each value that may be unset gets a shadow, which is looked at only where the value decides
 * something. Where a rule is in doubt, it takes the result to be set, as a false alarm costs a user
 * more than a miss.
 *
 * A shadow of NULL stands for a value that is always set.
 */

#include "watch.h"

bool
devenq_has_shadow(struct devenq_lowering *l, LLVMTypeRef type)
{
   LLVMTypeRef element = devenq_element_type(type);
   const LLVMTypeKind kind = LLVMGetTypeKind(element);

   return kind == LLVMIntegerTypeKind
             ? LLVMGetIntTypeWidth(element) <= 64
             : kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind ||
                  kind == LLVMDoubleTypeKind || kind == LLVMPointerTypeKind;
}

static LLVMTypeRef
shadow_type(struct devenq_lowering *l, LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMVectorTypeKind
             ? LLVMVectorType(l->i32, LLVMGetVectorSize(type))
             : l->i32;
}

LLVMValueRef
devenq_shadow_of(struct devenq_checks *c, LLVMValueRef value)
{
   const struct hash_entry *entry = _mesa_hash_table_search(c->shadows, value);
   return entry ? entry->data : NULL;
}

static LLVMValueRef
shadow_or_zero(struct devenq_checks *c, LLVMValueRef value)
{
   return devenq_shadow_of(c, value) ?: LLVMConstNull(shadow_type(c->l, LLVMTypeOf(value)));
}

static LLVMValueRef
operand_shadow(struct devenq_checks *c, unsigned index)
{
   return shadow_or_zero(c, LLVMGetOperand(c->instr, index));
}

LLVMValueRef
devenq_element_shadow(struct devenq_checks *c, LLVMValueRef value, unsigned index)
{
   return devenq_build_element(c->l, shadow_or_zero(c, value), index);
}

void
devenq_set_shadow(struct devenq_checks *c, LLVMValueRef shadow)
{
   LLVMSetOperand(devenq_shadow_of(c, c->instr), 0, shadow);
}

/* Whether a call's result is worked out from the same elements of its own work-item's arguments. */
static bool
computes(struct devenq_lowering *l, LLVMValueRef call)
{
   const char *name = devenq_called_name(l, call);

   /* These are the math functions, of which some also store a second result. */
   if (devenq_starts_as_one_of(name, "__devenq_usual_ __devenq_relaxed_ __devenq_exact_ "))
      return true;
   if (!*name || strstr(name, "shuffle") || strstr(name, "broadcast") ||
       devenq_starts_as_one_of(name, "__ llvm.amdgcn. cross bitselect "))
      return false;
   for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
      if (devenq_is_pointer(LLVMGetOperand(call, i)))
         return false;
   }
   return true;
}

static bool
is_source(struct devenq_checks *c, LLVMValueRef instr)
{
   return LLVMIsALoadInst(instr) || LLVMIsAAtomicRMWInst(instr)
             ? devenq_may_be_narrow(c, LLVMGetOperand(instr, 0))
             : devenq_calls(instr, DEVENQ_MARK_UNSET);
}

/* The shadow is a placeholder for now, so the instructions can be visited in any order. */
static void
add_shadow(struct devenq_checks *c, LLVMValueRef instr, struct util_dynarray *pending)
{
   struct devenq_lowering *l = c->l;

   if (!devenq_has_shadow(l, LLVMTypeOf(instr)) || devenq_shadow_of(c, instr))
      return;

   LLVMTypeRef type = shadow_type(l, LLVMTypeOf(instr));
   LLVMPositionBuilderBefore(l->builder,
                             LLVMIsAPHINode(instr) ? instr : LLVMGetNextInstruction(instr));
   _mesa_hash_table_insert(c->shadows, instr,
                           LLVMIsAPHINode(instr)
                              ? LLVMBuildPhi(l->builder, type, "")
                              : LLVMBuildFreeze(l->builder, LLVMConstNull(type), ""));
   util_dynarray_append(pending, LLVMValueRef, instr);
}

void
devenq_find_shadows(struct devenq_checks *c, const struct util_dynarray *instrs)
{
   struct util_dynarray pending;

   util_dynarray_init(&pending, c->shadows);
   util_dynarray_foreach (instrs, LLVMValueRef, instr) {
      if (is_source(c, *instr))
         add_shadow(c, *instr, &pending);
   }

   while (pending.size) {
      LLVMValueRef value = util_dynarray_pop(&pending, LLVMValueRef);

      for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
         LLVMValueRef user = LLVMGetUser(use);

         if (LLVMIsACallInst(user) ? computes(c->l, user) : devenq_only_computes(user))
            add_shadow(c, user, &pending);
      }
   }
}

static LLVMValueRef
splat(struct devenq_lowering *l, LLVMTypeRef type, LLVMValueRef element)
{
   LLVMValueRef result = LLVMConstNull(type);

   for (unsigned i = 0; i < devenq_width_of(type); i++)
      result = devenq_build_with_element(l, result, element, i);
   return result;
}

static LLVMValueRef
build_with_imm(struct devenq_lowering *l, LLVMOpcode opcode, LLVMValueRef shadow, uint32_t imm)
{
   return LLVMBuildBinOp(l->builder, opcode, shadow,
                         splat(l, LLVMTypeOf(shadow), devenq_imm(l, imm)), "");
}

/* One origin has to do for both, and taking the larger shadow is one instruction. */
static LLVMValueRef
build_either(struct devenq_lowering *l, LLVMValueRef a, LLVMValueRef b)
{
   if (LLVMIsNull(a) || LLVMIsNull(b))
      return LLVMIsNull(a) ? b : a;
   return LLVMBuildSelect(l->builder, LLVMBuildICmp(l->builder, LLVMIntUGT, a, b, ""), a, b, "");
}

static LLVMValueRef
build_unless(struct devenq_lowering *l, LLVMValueRef is_set, LLVMValueRef shadow)
{
   return LLVMBuildSelect(l->builder, is_set, LLVMConstNull(LLVMTypeOf(shadow)), shadow, "");
}

/* Keeps a shadow's origin, and gives it other unset bytes. */
static LLVMValueRef
build_with_bytes(struct devenq_lowering *l, LLVMValueRef shadow, LLVMValueRef bytes)
{
   return build_unless(
      l, LLVMBuildIsNull(l->builder, bytes, ""),
      LLVMBuildOr(l->builder, build_with_imm(l, LLVMAnd, shadow, ~DEVENQ_UNSET_BYTES), bytes, ""));
}

static LLVMValueRef
build_only_bytes(struct devenq_lowering *l, LLVMValueRef shadow, unsigned bytes)
{
   return build_with_bytes(l, shadow, build_with_imm(l, LLVMAnd, shadow, bytes));
}

/* If any byte of an element is unset, all are. */
static LLVMValueRef
build_spread(struct devenq_lowering *l, LLVMValueRef shadow)
{
   return build_unless(l, LLVMBuildIsNull(l->builder, shadow, ""),
                       build_with_imm(l, LLVMOr, shadow, DEVENQ_UNSET_BYTES));
}

static LLVMValueRef
build_any(struct devenq_lowering *l, LLVMValueRef shadow, unsigned count)
{
   LLVMValueRef any = devenq_imm(l, 0);

   for (unsigned i = 0; i < MIN2(count, devenq_width_of(LLVMTypeOf(shadow))); i++)
      any = build_either(l, any, devenq_build_element(l, shadow, i));
   return any;
}

static LLVMValueRef
build_fitted(struct devenq_lowering *l, LLVMValueRef shadow, LLVMTypeRef type)
{
   return LLVMTypeOf(shadow) == type ? shadow : splat(l, type, build_any(l, shadow, UINT32_MAX));
}

/* The rule for most instructions: an element is unset if that of any operand is. */
static LLVMValueRef
build_of_operands(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   LLVMTypeRef type = shadow_type(l, LLVMTypeOf(c->instr));
   LLVMValueRef result = LLVMConstNull(type);

   for (int i = 0; i < LLVMGetNumOperands(c->instr); i++) {
      LLVMValueRef operand = LLVMGetOperand(c->instr, i), shadow = devenq_shadow_of(c, operand);
      if (!shadow)
         continue;

      if (devenq_element_size(l, LLVMTypeOf(operand)) !=
          devenq_element_size(l, LLVMTypeOf(c->instr)))
         shadow = build_spread(l, shadow);
      result = build_either(l, result, build_fitted(l, shadow, type));
   }
   return result;
}

static unsigned
all_bytes(struct devenq_lowering *l, LLVMValueRef value)
{
   return BITFIELD_MASK(devenq_element_size(l, LLVMTypeOf(value)));
}

/* An operand's shadow, unless the other operand hides it: by being zero in an AND or a product, or
 * all ones in an OR. A constant can do so for single bytes, as when LLVM sets a part of a union.
 */
static LLVMValueRef
build_unhidden(struct devenq_checks *c, unsigned index, LLVMOpcode opcode)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef shadow = operand_shadow(c, index), other = LLVMGetOperand(c->instr, !index);
   LLVMValueRef hider =
      opcode == LLVMOr ? LLVMConstAllOnes(LLVMTypeOf(other)) : LLVMConstNull(LLVMTypeOf(other));

   if (LLVMIsNull(shadow))
      return shadow;

   if (opcode != LLVMMul && LLVMIsAConstantInt(other)) {
      const uint64_t shown = LLVMConstIntGetZExtValue(other) ^ LLVMConstIntGetZExtValue(hider);
      unsigned bytes = 0;

      for (unsigned i = 0; i < sizeof(shown); i++)
         bytes |= (uint8_t)(shown >> 8 * i) ? BITFIELD_BIT(i) : 0;
      return build_only_bytes(l, shadow, bytes);
   }

   LLVMValueRef hides = LLVMBuildICmp(l->builder, LLVMIntEQ, other, hider, "");
   LLVMValueRef is_set = LLVMBuildIsNull(l->builder, operand_shadow(c, !index), "");
   return build_unless(l, LLVMBuildAnd(l->builder, hides, is_set, ""), shadow);
}

static LLVMValueRef
build_of_masking(struct devenq_checks *c, LLVMOpcode opcode)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef a = build_unhidden(c, 0, opcode), b = build_unhidden(c, 1, opcode);

   if (opcode != LLVMOr || LLVMIsNull(a) || LLVMIsNull(b))
      return build_either(l, a, b);
   return LLVMBuildOr(
      l->builder, build_either(l, a, b),
      build_with_imm(l, LLVMAnd, LLVMBuildOr(l->builder, a, b, ""), DEVENQ_UNSET_BYTES), "");
}

static LLVMValueRef
build_of_shift(struct devenq_checks *c, LLVMOpcode opcode)
{
   struct devenq_lowering *l = c->l;
   const unsigned all = all_bytes(l, c->instr);

   /* Without the count, only a value that is wholly unset is sure to stay so. */
   LLVMValueRef shadow = operand_shadow(c, 0), bytes = build_with_imm(l, LLVMAnd, shadow, all);
   if (!LLVMIsAConstantInt(LLVMGetOperand(c->instr, 1))) {
      LLVMValueRef is_partly_set = LLVMBuildICmp(
         l->builder, LLVMIntNE, bytes, splat(l, LLVMTypeOf(bytes), devenq_imm(l, all)), "");
      return build_either(l, build_unless(l, is_partly_set, shadow), operand_shadow(c, 1));
   }

   bytes = build_with_imm(l, opcode == LLVMShl ? LLVMShl : LLVMLShr, bytes,
                          devenq_imm_operand(c->instr, 1) % 64 / 8);
   return build_with_bytes(l, shadow, build_with_imm(l, LLVMAnd, bytes, all));
}

static LLVMValueRef
build_of_bit_cast(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   LLVMTypeRef from = LLVMTypeOf(LLVMGetOperand(c->instr, 0)), to = LLVMTypeOf(c->instr);
   const unsigned from_B = devenq_element_size(l, from), to_B = devenq_element_size(l, to);
   LLVMValueRef result = LLVMConstNull(shadow_type(l, to));

   if (devenq_width_of(from) == devenq_width_of(to))
      return operand_shadow(c, 0);

   /* The elements of a vector of bools are not bytes. */
   if (from_B * devenq_width_of(from) != to_B * devenq_width_of(to))
      return result;

   for (unsigned i = 0; i < devenq_width_of(to); i++) {
      LLVMValueRef origin = devenq_imm(l, 0), bytes = origin;

      for (unsigned j = i * to_B / from_B; j * from_B < (i + 1) * to_B; j++) {
         LLVMValueRef part = devenq_build_element(l, operand_shadow(c, 0), j);
         LLVMValueRef moved = build_with_imm(l, LLVMAnd, part, BITFIELD_MASK(from_B));
         const int shift = j * from_B - i * to_B;

         moved = build_with_imm(l, shift < 0 ? LLVMLShr : LLVMShl, moved, abs(shift));
         bytes = LLVMBuildOr(l->builder, bytes, moved, "");
         origin = build_either(l, origin, part);
      }
      bytes = build_with_imm(l, LLVMAnd, bytes, BITFIELD_MASK(to_B));
      result = devenq_build_with_element(l, result, build_with_bytes(l, origin, bytes), i);
   }
   return result;
}

static LLVMValueRef
build_of_shuffle(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   const int width = devenq_width_of(LLVMTypeOf(LLVMGetOperand(c->instr, 0)));
   LLVMValueRef result = LLVMConstNull(shadow_type(l, LLVMTypeOf(c->instr)));

   for (unsigned i = 0; i < LLVMGetNumMaskElements(c->instr); i++) {
      const int from = LLVMGetMaskValue(c->instr, i);

      if (from >= 0) {
         result = devenq_build_with_element(
            l, result, devenq_build_element(l, operand_shadow(c, from / width), from % width), i);
      }
   }
   return result;
}

/* The operands are the selector, and those that it picks when it is true and when it is false. */
static LLVMValueRef
build_of_choice(struct devenq_checks *c, LLVMValueRef condition, const unsigned operands[3])
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef chosen = LLVMBuildSelect(l->builder, condition, operand_shadow(c, operands[1]),
                                         operand_shadow(c, operands[2]), "");

   return build_either(
      l, chosen,
      build_fitted(l, build_spread(l, operand_shadow(c, operands[0])), LLVMTypeOf(chosen)));
}

static LLVMValueRef
build_of_call(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;

   if (devenq_calls(c->instr, DEVENQ_MARK_UNSET)) {
      return splat(l, shadow_type(l, LLVMTypeOf(c->instr)),
                   devenq_imm(l, devenq_imm_operand(c->instr, 0) << DEVENQ_ORIGIN_SHIFT |
                                    DEVENQ_UNSET_BYTES));
   }
   if (strcmp(devenq_called_name(l, c->instr), "select") != 0)
      return build_of_operands(c);

   /* The built-in goes by the top bit of each element of a vector. */
   LLVMValueRef selector = LLVMGetOperand(c->instr, 2);
   const LLVMIntPredicate test = devenq_width_of(LLVMTypeOf(selector)) > 1 ? LLVMIntSLT : LLVMIntNE;
   return build_of_choice(
      c, LLVMBuildICmp(l->builder, test, selector, LLVMConstNull(LLVMTypeOf(selector)), ""),
      (unsigned[]){2, 1, 0});
}

static LLVMValueRef
build_shadow(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef instr = c->instr;
   const LLVMOpcode opcode = LLVMGetInstructionOpcode(instr);

   switch (opcode) {
   case LLVMAnd:
   case LLVMOr:
   case LLVMMul:
      return build_of_masking(c, opcode);
   case LLVMShl:
   case LLVMLShr:
   case LLVMAShr:
      return build_of_shift(c, opcode);
   case LLVMTrunc:
   case LLVMZExt:
      return build_only_bytes(l, operand_shadow(c, 0),
                              all_bytes(l, instr) & all_bytes(l, LLVMGetOperand(instr, 0)));
   case LLVMBitCast:
      return build_of_bit_cast(c);
   case LLVMSelect:
      return build_of_choice(c, LLVMGetOperand(instr, 0), (unsigned[]){0, 1, 2});
   case LLVMExtractElement:
      return LLVMBuildExtractElement(l->builder, operand_shadow(c, 0), LLVMGetOperand(instr, 1),
                                     "");
   case LLVMInsertElement:
      return LLVMBuildInsertElement(l->builder, operand_shadow(c, 0), operand_shadow(c, 1),
                                    LLVMGetOperand(instr, 2), "");
   case LLVMShuffleVector:
      return build_of_shuffle(c);
   case LLVMCall:
      return build_of_call(c);
   default:
      return build_of_operands(c);
   }
}

void
devenq_propagate(struct devenq_checks *c)
{
   LLVMValueRef shadow = devenq_shadow_of(c, c->instr);

   if (shadow && !LLVMIsAPHINode(shadow)) {
      devenq_go_before(c);
      devenq_set_shadow(c, build_shadow(c));
   }
   for (unsigned i = 0; shadow && LLVMIsAPHINode(shadow) && i < LLVMCountIncoming(c->instr); i++) {
      LLVMValueRef incoming = operand_shadow(c, i);
      LLVMBasicBlockRef from = LLVMGetIncomingBlock(c->instr, i);

      LLVMAddIncoming(shadow, &incoming, &from, 1);
   }
}

void
devenq_note_use(struct devenq_checks *c, LLVMValueRef value, unsigned count, enum devenq_use use)
{
   LLVMValueRef shadow = devenq_shadow_of(c, value);
   if (!shadow)
      return;

   struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_USE, use);
   devenq_go_before(c);
   devenq_add_operand(c, &note, build_any(c->l, shadow, count));
   devenq_end_note(c, &note, NULL, 0);
}
