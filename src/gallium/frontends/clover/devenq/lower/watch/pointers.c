/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds what each pointer is derived from, so that an access which leaves one array is found even
 * if it lands in the next.
 */

#include "watch.h"

/* Among the roots of a pointer, one that is null or unset does not count. */
#define NO_VARIABLE UINT32_MAX

/* A root is what a pointer is an offset from. A choice between pointers has several. */
static bool
is_choice(LLVMValueRef pointer)
{
   return LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer);
}

static LLVMValueRef
strip(LLVMValueRef pointer)
{
   while (devenq_has_opcode(pointer, LLVMGetElementPtr) ||
          devenq_has_opcode(pointer, LLVMAddrSpaceCast) || LLVMIsAFreezeInst(pointer))
      pointer = LLVMGetOperand(pointer, 0);
   return pointer;
}

static unsigned
variable_of_parameter(struct devenq_checks *c, LLVMValueRef param)
{
   const unsigned first = devenq_routine_at(&c->l->program->notes, c->routine)->first_arg;
   unsigned index = 0;

   while (LLVMGetParam(c->function, index) != param)
      index++;

   /* A block's literal and a struct that the host passes are filled in by us. */
   if ((c->is_block && !index) ||
       LLVMGetEnumAttributeAtIndex(c->function, index + 1, devenq_attribute_kind("byref")))
      return DEVENQ_OWN_MEMORY;
   return first + index - c->is_block;
}

static unsigned
variable_of_root(struct devenq_checks *c, LLVMValueRef root)
{
   struct devenq_lowering *l = c->l;

   if (LLVMIsAAllocaInst(root))
      return devenq_add_variable(l, root, DEVENQ_PRIVATE_VARIABLE, devenq_alloca_size(l, root), 0);
   if (LLVMIsAArgument(root))
      return variable_of_parameter(c, root);
   if (LLVMIsAGlobalVariable(root) && devenq_space_of(root) == DEVENQ_AS_LOCAL) {
      return devenq_add_variable(l, root, DEVENQ_LOCAL_VARIABLE,
                                 LLVMABISizeOfType(l->layout, LLVMGlobalGetValueType(root)), 0);
   }
   if (devenq_calls(root, DEVENQ_MARK_VARIABLE))
      return devenq_imm_operand(root, 1);
   if (LLVMIsNull(root) || LLVMIsUndef(root) || devenq_calls(root, DEVENQ_MARK_UNSET))
      return NO_VARIABLE;

   /* The program's own variables have all moved to a buffer, so any other is the library's. */
   return LLVMIsAGlobalVariable(root) || devenq_calls(root, "__devenq_") ||
                devenq_calls(root, "llvm.amdgcn.")
             ? DEVENQ_OWN_MEMORY
             : DEVENQ_ANY_VARIABLE;
}

struct origin {
   unsigned variable;
   LLVMValueRef root; /* if there is just one variable */
};

static const struct origin *origin_of(struct devenq_checks *c, LLVMValueRef pointer);

static void
gather_roots(struct devenq_checks *c, LLVMValueRef pointer, struct set *seen, struct origin *all)
{
   bool was_seen;

   pointer = strip(pointer);
   _mesa_set_search_or_add(seen, pointer, &was_seen);
   if (was_seen)
      return;

   if (is_choice(pointer)) {
      for (int i = LLVMIsASelectInst(pointer) ? 1 : 0; i < LLVMGetNumOperands(pointer); i++)
         gather_roots(c, LLVMGetOperand(pointer, i), seen, all);
      return;
   }

   const struct origin *one = origin_of(c, pointer);
   if (all->variable == NO_VARIABLE || one->variable == DEVENQ_OWN_MEMORY)
      *all = *one;
   else if (one->variable != NO_VARIABLE && all->variable != DEVENQ_OWN_MEMORY)
      all->variable = DEVENQ_ANY_VARIABLE;
}

static const struct origin *
origin_of(struct devenq_checks *c, LLVMValueRef pointer)
{
   pointer = strip(pointer);

   const struct hash_entry *known = _mesa_hash_table_search(c->variables, pointer);
   if (known)
      return known->data;

   struct origin *origin = ralloc(c->variables, struct origin);
   *origin = (struct origin){NO_VARIABLE, pointer};
   if (is_choice(pointer)) {
      struct set *seen = _mesa_pointer_set_create(c->variables);
      gather_roots(c, pointer, seen, origin);
      ralloc_free(seen);
   } else {
      origin->variable = variable_of_root(c, pointer);
   }
   _mesa_hash_table_insert(c->variables, pointer, origin);
   return origin;
}

unsigned
devenq_variable_of(struct devenq_checks *c, LLVMValueRef pointer)
{
   const unsigned variable = origin_of(c, pointer)->variable;
   return variable == NO_VARIABLE ? DEVENQ_ANY_VARIABLE : variable;
}

bool
devenq_may_be_narrow(struct devenq_checks *c, LLVMValueRef pointer)
{
   const unsigned variable = devenq_variable_of(c, pointer);
   const enum devenq_address_space space =
      devenq_space_of(variable == DEVENQ_ANY_VARIABLE ? pointer : origin_of(c, pointer)->root);

   return variable != DEVENQ_OWN_MEMORY && (devenq_is_narrow(space) || space == DEVENQ_AS_GENERIC);
}

LLVMValueRef
devenq_build_address(struct devenq_checks *c, LLVMValueRef pointer)
{
   struct devenq_lowering *l = c->l;
   const enum devenq_address_space space = devenq_space_of(pointer);
   const uint64_t tag = space == DEVENQ_AS_LOCAL     ? DEVENQ_LOCAL_TAG
                        : space == DEVENQ_AS_PRIVATE ? DEVENQ_PRIVATE_TAG
                                                     : 0;
   LLVMValueRef bits = LLVMBuildPtrToInt(l->builder, pointer, l->i64, "");

   return tag ? LLVMBuildOr(l->builder, bits, LLVMConstInt(l->i64, tag << 32, false), "") : bits;
}

static LLVMValueRef build_base(struct devenq_checks *c, LLVMValueRef pointer);

/* The base follows the same choices as the pointer. */
static LLVMValueRef
build_base_of_choice(struct devenq_checks *c, LLVMValueRef choice)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef zero = LLVMConstNull(l->i64), base;

   LLVMPositionBuilderBefore(l->builder, choice);
   if (LLVMIsASelectInst(choice)) {
      /* The freeze keeps the builder from folding what is still to get its operands. */
      base = LLVMBuildSelect(l->builder, LLVMGetOperand(choice, 0),
                             LLVMBuildFreeze(l->builder, zero, ""), zero, "");
   } else {
      base = LLVMBuildPhi(l->builder, l->i64, "");
   }
   _mesa_hash_table_insert(c->bases, choice, base);

   for (int i = 1; LLVMIsASelectInst(choice) && i < 3; i++) {
      LLVMPositionBuilderBefore(l->builder, base);
      LLVMSetOperand(base, i, build_base(c, LLVMGetOperand(choice, i)));
   }
   for (unsigned i = 0; LLVMIsAPHINode(choice) && i < LLVMCountIncoming(choice); i++) {
      LLVMBasicBlockRef from = LLVMGetIncomingBlock(choice, i);
      LLVMValueRef incoming = NULL;

      /* Two edges from one block must bring the same value. */
      for (unsigned j = 0; j < i; j++)
         incoming =
            LLVMGetIncomingBlock(base, j) == from ? LLVMGetIncomingValue(base, j) : incoming;

      LLVMPositionBuilderBefore(l->builder, LLVMGetBasicBlockTerminator(from));
      incoming = incoming ? incoming : build_base(c, LLVMGetIncomingValue(choice, i));
      LLVMAddIncoming(base, &incoming, &from, 1);
   }
   return base;
}

/* This may move the builder. */
static LLVMValueRef
build_base(struct devenq_checks *c, LLVMValueRef pointer)
{
   pointer = strip(pointer);
   if (devenq_variable_of(c, pointer) > DEVENQ_OWN_MEMORY)
      return devenq_build_address(c, origin_of(c, pointer)->root);
   if (!is_choice(pointer))
      return devenq_build_address(c, pointer);

   const struct hash_entry *known = _mesa_hash_table_search(c->bases, pointer);
   return known ? known->data : build_base_of_choice(c, pointer);
}

unsigned
devenq_add_pointer(struct devenq_checks *c, struct devenq_note *note, LLVMValueRef pointer,
                   unsigned offset_B)
{
   struct devenq_lowering *l = c->l;

   /* This holds the builder's place. */
   LLVMValueRef address = LLVMBuildFreeze(l->builder, devenq_build_address(c, pointer), "");
   LLVMValueRef next = LLVMGetNextInstruction(address);
   LLVMValueRef base = build_base(c, pointer);

   LLVMPositionBuilderBefore(l->builder, next);
   devenq_add_operand(c, note, base);
   devenq_add_operand(c, note,
                      LLVMBuildAdd(l->builder, address, LLVMConstInt(l->i64, offset_B, false), ""));
   return devenq_variable_of(c, pointer);
}

/* Whether an access may reach a variable through a pointer that cannot be traced back to it. */
static bool
escapes(struct devenq_checks *c, LLVMValueRef pointer, struct set *seen)
{
   bool was_seen;

   _mesa_set_search_or_add(seen, pointer, &was_seen);
   if (was_seen)
      return false;
   if (devenq_variable_of(c, pointer) == DEVENQ_ANY_VARIABLE)
      return true;

   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (LLVMIsAStoreInst(user)                           ? use == LLVMGetOperandUse(user, 0)
          : LLVMIsALoadInst(user) || LLVMIsAICmpInst(user) ? false
          : devenq_is_pointer(user)                        ? escapes(c, user, seen)
                                                           : !LLVMIsACallInst(user))
         return true;
   }
   return false;
}

static void
declare(struct devenq_checks *c, LLVMValueRef root, unsigned variable)
{
   struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_DECLARE, 0);

   note.site.variable = variable;
   devenq_add_operand(c, &note, devenq_build_address(c, root));
   devenq_end_note(c, &note, NULL, 0);
}

static bool
must_declare(struct devenq_checks *c, LLVMValueRef root)
{
   struct set *seen = _mesa_pointer_set_create(c->variables);
   const bool result = escapes(c, root, seen);

   ralloc_free(seen);
   return result;
}

/* Variables whose lives do not overlap may share memory, and an address would then be in two. */
static void
keep_alive(LLVMValueRef alloca)
{
   for (LLVMUseRef use = LLVMGetFirstUse(alloca), next; use; use = next) {
      next = LLVMGetNextUse(use);
      if (devenq_calls(LLVMGetUser(use), "llvm.lifetime."))
         LLVMSetOperand(LLVMGetUser(use), 0, LLVMGetPoison(LLVMTypeOf(alloca)));
   }
}

static LLVMValueRef
list_local(struct devenq_lowering *l, LLVMValueRef constant, void *roots)
{
   if (LLVMIsAGlobalVariable(constant) && devenq_space_of(constant) == DEVENQ_AS_LOCAL)
      util_dynarray_append(roots, LLVMValueRef, constant);
   return NULL;
}

void
devenq_declare_variables(struct devenq_checks *c, const struct util_dynarray *instrs,
                         unsigned captures_B)
{
   struct devenq_lowering *l = c->l;
   struct util_dynarray roots;

   util_dynarray_init(&roots, c->variables);
   devenq_rewrite_constants(l, c->function, list_local, &roots);

   util_dynarray_foreach (instrs, LLVMValueRef, instr) {
      if (LLVMIsAAllocaInst(*instr) && must_declare(c, *instr)) {
         util_dynarray_append(&roots, LLVMValueRef, *instr);
         keep_alive(*instr);
      }
   }
   for (LLVMValueRef param = LLVMGetFirstParam(c->function); param;
        param = LLVMGetNextParam(param)) {
      if (devenq_is_pointer(param) && devenq_space_of(param) == DEVENQ_AS_LOCAL)
         util_dynarray_append(&roots, LLVMValueRef, param);
   }

   devenq_go_before(c);
   util_dynarray_foreach (&roots, LLVMValueRef, root)
      declare(c, *root, devenq_variable_of(c, *root));

   if (c->is_block && must_declare(c, LLVMGetFirstParam(c->function))) {
      declare(c, LLVMGetFirstParam(c->function),
              devenq_add_variable(l, NULL, DEVENQ_PRIVATE_VARIABLE,
                                  DEVENQ_LITERAL_HEADER_B + captures_B, 0));
   }
}
