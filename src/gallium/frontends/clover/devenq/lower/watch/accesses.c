/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Puts a note before each access to memory, and lets the access happen only if the watcher agrees.
 */

#include "watch.h"

/* LLVMGetOrdering() does not know a compare-and-swap. */
LLVMAtomicOrdering
devenq_ordering_of(LLVMValueRef instr)
{
   if (LLVMIsAAtomicCmpXchgInst(instr)) {
      const LLVMAtomicOrdering success = LLVMGetCmpXchgSuccessOrdering(instr);
      const LLVMAtomicOrdering failure = LLVMGetCmpXchgFailureOrdering(instr);

      return success == LLVMAtomicOrderingRelease && failure == LLVMAtomicOrderingAcquire
                ? LLVMAtomicOrderingAcquireRelease
                : MAX2(success, failure);
   }
   return LLVMIsAtomic(instr) ? LLVMGetOrdering(instr) : LLVMAtomicOrderingNotAtomic;
}

static enum devenq_reach
reach_of(struct devenq_lowering *l, LLVMValueRef instr)
{
   static const char *const narrow[] = {"workgroup",    "workgroup-one-as",
                                        "wavefront",    "wavefront-one-as",
                                        "singlethread", "singlethread-one-as"};

   if (!LLVMIsAtomic(instr))
      return DEVENQ_REACH_NONE;
   for (unsigned i = 0; i < ARRAY_SIZE(narrow); i++) {
      if (LLVMGetAtomicSyncScopeID(instr) ==
          LLVMGetSyncScopeID(l->context, narrow[i], strlen(narrow[i])))
         return DEVENQ_REACH_GROUP;
   }
   return DEVENQ_REACH_DEVICE;
}

static bool
acquires(LLVMAtomicOrdering ordering)
{
   return ordering >= LLVMAtomicOrderingAcquire && ordering != LLVMAtomicOrderingRelease;
}

static bool
releases(LLVMAtomicOrdering ordering)
{
   return ordering >= LLVMAtomicOrderingRelease;
}

static bool
is_swapped(LLVMValueRef pointer)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (LLVMIsAAtomicCmpXchgInst(user) ||
          (devenq_has_opcode(user, LLVMAddrSpaceCast) && is_swapped(user)))
         return true;
   }
   return false;
}

/* OpenCL C 1.x has no atomic load. Lock-free code uses a volatile one in its place, or a plain one
 * for the first guess of a compare-and-swap.
 */
static bool
stands_for_atomic(LLVMValueRef load)
{
   return LLVMGetVolatile(load) || is_swapped(devenq_strip_casts(LLVMGetOperand(load, 0)));
}

static void
guard(struct devenq_checks *c, LLVMValueRef may_go_ahead)
{
   if (may_go_ahead) {
      util_dynarray_append(&c->guards, LLVMValueRef, c->instr);
      util_dynarray_append(&c->guards, LLVMValueRef, may_go_ahead);
   }
}

static LLVMValueRef
end_range_note(struct devenq_checks *c, const struct devenq_note *note)
{
   LLVMValueRef verdict;

   devenq_end_note(c, note, &verdict, 1);
   return LLVMBuildIsNotNull(c->l->builder, verdict, "");
}

static struct devenq_note
begin_range_note(struct devenq_checks *c, enum devenq_note_kind kind, LLVMValueRef pointer,
                 LLVMValueRef size_B)
{
   struct devenq_note note = devenq_begin_note(c, kind, 0);

   note.site.variable = devenq_add_pointer(c, &note, pointer, 0);
   devenq_add_wide_operand(c, &note, size_B);
   return note;
}

LLVMValueRef
devenq_note_range(struct devenq_checks *c, enum devenq_note_kind kind, LLVMValueRef pointer,
                  LLVMValueRef size_B)
{
   if (devenq_variable_of(c, pointer) == DEVENQ_OWN_MEMORY)
      return NULL;

   const struct devenq_note note = begin_range_note(c, kind, pointer, size_B);
   return end_range_note(c, &note);
}

void
devenq_note_order(struct devenq_checks *c, enum devenq_note_kind kind, LLVMValueRef address,
                  enum devenq_reach reach, bool is_ordered)
{
   struct devenq_note note = devenq_begin_note(c, kind, is_ordered);

   note.site.reach = reach;
   devenq_add_operand(c, &note, address);
   devenq_end_note(c, &note, NULL, 0);
}

void
devenq_note_fence(struct devenq_checks *c, LLVMValueRef order, LLVMValueRef scope)
{
   struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_FENCE, 0);

   devenq_add_operand(c, &note, order);
   devenq_add_operand(c, &note, scope);
   devenq_end_note(c, &note, NULL, 0);
}

/* A load, a store or an atomic. */
struct access {
   enum devenq_note_kind kind;
   LLVMValueRef pointer;
   LLVMValueRef value; /* that it writes, or else the load itself */
   enum devenq_reach reach;
   bool replaces;
};

/* Notes a few elements, and puts the shadows that it reads in `*shadow`, if that is not NULL. */
static LLVMValueRef
note_elements(struct devenq_checks *c, const struct access *a, unsigned first, unsigned count,
              LLVMValueRef *shadow)
{
   struct devenq_lowering *l = c->l;
   struct devenq_note note = devenq_begin_note(c, a->kind, a->replaces);
   LLVMValueRef results[1 + DEVENQ_NOTE_ELEMENTS];

   note.site.reach = a->reach;
   note.site.num_elements = count;
   note.site.element_B = devenq_element_size(l, LLVMTypeOf(a->value));
   note.site.variable = devenq_add_pointer(c, &note, a->pointer, first * note.site.element_B);

   for (unsigned i = 0; a->kind != DEVENQ_NOTE_LOAD && i < count; i++)
      devenq_add_operand(c, &note, devenq_build_element(l, a->value, first + i));
   for (unsigned i = 0; a->kind != DEVENQ_NOTE_LOAD && i < count; i++)
      devenq_add_operand(c, &note, devenq_element_shadow(c, a->value, first + i));

   devenq_end_note(c, &note, results, 1 + (a->kind == DEVENQ_NOTE_STORE ? 0 : count));
   for (unsigned i = 0; *shadow && i < count; i++)
      *shadow = devenq_build_with_element(l, *shadow, results[1 + i], first + i);
   return LLVMBuildIsNotNull(l->builder, results[0], "");
}

static LLVMValueRef
note_value(struct devenq_checks *c, const struct access *a)
{
   struct devenq_lowering *l = c->l;
   LLVMTypeRef type = LLVMTypeOf(a->value);
   const unsigned size_B = LLVMStoreSizeOfType(l->layout, type), width = devenq_width_of(type);
   const unsigned element_B = devenq_element_size(l, type);

   /* A struct that is loaded or stored as one value counts as set. */
   if (!devenq_has_shadow(l, type) || !util_is_power_of_two_nonzero(element_B) ||
       element_B * width != size_B) {
      return devenq_note_range(c,
                               a->kind == DEVENQ_NOTE_LOAD ? DEVENQ_NOTE_READ : DEVENQ_NOTE_WRITE,
                               a->pointer, devenq_imm(l, size_B));
   }

   const unsigned step = MIN2(DEVENQ_NOTE_ELEMENTS, DEVENQ_NOTE_B / element_B);
   LLVMValueRef shadow = devenq_shadow_of(c, c->instr), may_go_ahead = NULL;

   shadow = shadow ? LLVMConstNull(LLVMTypeOf(shadow)) : NULL;
   for (unsigned first = 0; first < width; first += step) {
      LLVMValueRef verdict = note_elements(c, a, first, MIN2(step, width - first), &shadow);
      may_go_ahead = may_go_ahead ? LLVMBuildAnd(l->builder, may_go_ahead, verdict, "") : verdict;
   }
   if (shadow)
      devenq_set_shadow(c, shadow);
   return may_go_ahead;
}

/* The watcher sees the release before the atomic happens and the acquire after. It may then find
 * an order that the GPU did not have, but it never misses one.
 */
static void
note_atomic_order(struct devenq_checks *c, const struct access *a, LLVMAtomicOrdering ordering)
{
   if (a->kind != DEVENQ_NOTE_LOAD)
      devenq_note_order(c, DEVENQ_NOTE_RELEASE, devenq_build_address(c, a->pointer), a->reach,
                        releases(ordering));
   if (a->kind != DEVENQ_NOTE_STORE) {
      devenq_go_after(c);
      devenq_note_order(c, DEVENQ_NOTE_ACQUIRE, devenq_build_address(c, a->pointer), a->reach,
                        acquires(ordering));
   }
}

static void
check_value(struct devenq_checks *c, struct access a)
{
   struct devenq_lowering *l = c->l;

   if (_mesa_set_search(c->printf_records, devenq_object_of(a.pointer))) {
      devenq_note_use(c, a.value, UINT32_MAX, DEVENQ_USE_RESULT);
      return;
   }

   devenq_note_use(c, a.pointer, 1, DEVENQ_USE_ADDRESS);
   if (devenq_variable_of(c, a.pointer) == DEVENQ_OWN_MEMORY)
      return;

   a.reach = reach_of(l, c->instr);
   if (!a.reach && a.kind == DEVENQ_NOTE_LOAD && stands_for_atomic(c->instr))
      a.reach = DEVENQ_REACH_DEVICE;

   devenq_go_before(c);
   LLVMValueRef may_go_ahead = note_value(c, &a);
   if (devenq_fit_of(l, a.pointer, LLVMStoreSizeOfType(l->layout, LLVMTypeOf(a.value))) !=
       DEVENQ_FITS)
      guard(c, may_go_ahead);

   if (a.reach && c->has_ordering)
      note_atomic_order(c, &a, devenq_ordering_of(c->instr));
}

static void
check_bytes(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef to = LLVMGetOperand(c->instr, 0), from = LLVMGetOperand(c->instr, 1);
   const bool is_fill = LLVMIsAMemSetInst(c->instr);

   devenq_note_use(c, to, 1, DEVENQ_USE_ADDRESS);
   if (!is_fill)
      devenq_note_use(c, from, 1, DEVENQ_USE_ADDRESS);

   devenq_go_before(c);
   struct devenq_note note = begin_range_note(c, is_fill ? DEVENQ_NOTE_FILL : DEVENQ_NOTE_COPY, to,
                                              LLVMGetOperand(c->instr, 2));
   if (!is_fill) {
      note.site.detail = devenq_add_pointer(c, &note, from, 0);
      guard(c, end_range_note(c, &note));
      return;
   }

   /* An array's first, unset value has no origin yet. A report then names the read of it. */
   const bool starts_life = devenq_calls(from, DEVENQ_MARK_UNSET);
   devenq_add_operand(c, &note, from);
   devenq_add_operand(c, &note,
                      starts_life ? devenq_imm(l, DEVENQ_UNSET_BYTES)
                                  : devenq_element_shadow(c, from, 0));

   /* Nothing has to be written for that. */
   LLVMValueRef may_go_ahead = end_range_note(c, &note);
   guard(c, starts_life ? LLVMConstNull(l->i1) : may_go_ahead);
}

static void
check_fence(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   const LLVMAtomicOrdering ordering = LLVMGetOrdering(c->instr);
   const unsigned order = !releases(ordering)  ? DEVENQ_ORDER_ACQUIRE
                          : acquires(ordering) ? DEVENQ_ORDER_ACQ_REL
                                               : DEVENQ_ORDER_RELEASE;

   devenq_go_before(c);
   devenq_note_fence(c, devenq_imm(l, order),
                     devenq_imm(l, reach_of(l, c->instr) == DEVENQ_REACH_DEVICE
                                      ? DEVENQ_SCOPE_DEVICE
                                      : DEVENQ_SCOPE_WORK_GROUP));
}

bool
devenq_check_access(struct devenq_checks *c)
{
   LLVMValueRef instr = c->instr;

   if (LLVMIsALoadInst(instr)) {
      check_value(c, (struct access){.kind = DEVENQ_NOTE_LOAD,
                                     .pointer = LLVMGetOperand(instr, 0),
                                     .value = instr});
   } else if (LLVMIsAStoreInst(instr)) {
      check_value(c, (struct access){.kind = DEVENQ_NOTE_STORE,
                                     .pointer = LLVMGetOperand(instr, 1),
                                     .value = LLVMGetOperand(instr, 0)});
   } else if (LLVMIsAAtomicRMWInst(instr) || LLVMIsAAtomicCmpXchgInst(instr)) {
      check_value(c, (struct access){
                        .kind = DEVENQ_NOTE_UPDATE,
                        .pointer = LLVMGetOperand(instr, 0),
                        .value = LLVMGetOperand(instr, LLVMGetNumOperands(instr) - 1),
                        .replaces = LLVMIsAAtomicRMWInst(instr) &&
                                    LLVMGetAtomicRMWBinOp(instr) == LLVMAtomicRMWBinOpXchg,
                     });
   } else if (LLVMIsAMemIntrinsic(instr)) {
      check_bytes(c);
   } else if (LLVMIsAFenceInst(instr)) {
      check_fence(c);
   } else {
      return false;
   }
   return true;
}
