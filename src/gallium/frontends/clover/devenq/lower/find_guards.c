/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the parts of a block that only a few work-items of a row can reach, such as what follows
 * `if (get_local_id(0) == 0)`.
 *
 * An id here is a value that differs between any two work-items of a row. So at most one of them
 * passes a test of an id against a value that is the same for all. Every set of work-items in this
 * file may hold too many, but never too few.
 */

#include "util/bitscan.h"

#include "flow.h"

/* With more work-items than this, a guard may well let a whole group through. */
#define MAX_FEW 32

/* How far an expression is followed. Each step may branch, so this bounds the time. */
#define MAX_DEPTH 6

/* The test `id == value`. */
struct test {
   LLVMValueRef id, value;
};

struct guards {
   const struct devenq_flow *flow;
   devenq_items *items; /* for each node */
   struct test tests[DEVENQ_MAX_ITEM_TESTS];
   unsigned num_tests;
};

static bool
is_number(LLVMValueRef value)
{
   return LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
}

/* Whether all the work-items of a group have the same value, from their start to their end. */
static bool
is_uniform(const struct guards *g, LLVMValueRef value, unsigned depth)
{
   if (is_number(value) || devenq_capture_offset(g->flow, value) >= 0)
      return true;
   if (depth == MAX_DEPTH)
      return false;

   if (LLVMIsABinaryOperator(value) && !is_uniform(g, LLVMGetOperand(value, 1), depth + 1))
      return false;
   return (LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) ||
           devenq_calls(value, DEVENQ_LOCAL_SIZE) || devenq_calls(value, DEVENQ_GLOBAL_SIZE) ||
           devenq_calls(value, DEVENQ_GLOBAL_OFFSET)) &&
          is_uniform(g, LLVMGetOperand(value, 0), depth + 1);
}

/* The ids of a row are consecutive numbers, so their low ten bits are enough to tell them apart. */
static bool
is_id(const struct guards *g, LLVMValueRef value, unsigned depth)
{
   const uint64_t low_bits = DEVENQ_MAX_GROUP_SIZE - 1;

   if (depth == MAX_DEPTH || LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMIntegerTypeKind ||
       LLVMGetIntTypeWidth(LLVMTypeOf(value)) < util_last_bit64(low_bits))
      return false;

   switch (LLVMGetInstructionOpcode(value)) {
   case LLVMCall:
      if (devenq_calls(value, DEVENQ_LOCAL_ID) || devenq_calls(value, DEVENQ_GLOBAL_ID))
         return LLVMIsNull(LLVMGetOperand(value, 0));
      return devenq_calls(value, DEVENQ_LOCAL_LINEAR_ID) ||
             devenq_calls(value, DEVENQ_GLOBAL_LINEAR_ID);
   case LLVMTrunc:
   case LLVMZExt:
   case LLVMSExt:
   case LLVMFreeze:
      return is_id(g, LLVMGetOperand(value, 0), depth + 1);
   case LLVMAnd:
      return is_number(LLVMGetOperand(value, 1)) &&
             (LLVMConstIntGetZExtValue(LLVMGetOperand(value, 1)) & low_bits) == low_bits &&
             is_id(g, LLVMGetOperand(value, 0), depth + 1);
   case LLVMAdd:
   case LLVMSub:
      for (unsigned i = 0; i < 2; i++) {
         if (is_uniform(g, LLVMGetOperand(value, !i), depth + 1) &&
             is_id(g, LLVMGetOperand(value, i), depth + 1))
            return true;
      }
      return false;
   default:
      return false;
   }
}

/* Two different tests may pick the same work-item, so what two sets share is not their common
 * bits. Either set holds it, though.
 */
static devenq_items
in_both(devenq_items a, devenq_items b)
{
   return util_bitcount64(a) <= util_bitcount64(b) ? a : b;
}

static devenq_items
where_equal(struct guards *g, LLVMValueRef id, LLVMValueRef value)
{
   if (!is_id(g, id, 0) || !is_uniform(g, value, 0))
      return DEVENQ_ALL_ITEMS;

   for (unsigned i = 0; i < g->num_tests; i++) {
      if (g->tests[i].id == id && g->tests[i].value == value)
         return BITFIELD64_BIT(i);
   }
   if (g->num_tests == DEVENQ_MAX_ITEM_TESTS)
      return DEVENQ_ALL_ITEMS;

   g->tests[g->num_tests] = (struct test){id, value};
   return BITFIELD64_BIT(g->num_tests++);
}

/* The work-items for which an unsigned value is at most `last`. */
static devenq_items
where_at_most(struct guards *g, LLVMValueRef value, uint64_t last, unsigned depth)
{
   if (last >= MAX_FEW || depth == MAX_DEPTH)
      return DEVENQ_ALL_ITEMS;

   /* LLVM turns `x == 0 && y == 0` into `(x | y) == 0`, and likewise with `< 4`. */
   if (LLVMGetInstructionOpcode(value) == LLVMOr) {
      return in_both(where_at_most(g, LLVMGetOperand(value, 0), last, depth + 1),
                     where_at_most(g, LLVMGetOperand(value, 1), last, depth + 1));
   }

   devenq_items items = 0;
   for (uint64_t i = 0; i <= last && items != DEVENQ_ALL_ITEMS; i++)
      items |= where_equal(g, value, LLVMConstInt(LLVMTypeOf(value), i, false));
   return items;
}

/* LLVM has put any constant on the right, and has made `<=` and `>=` into `<` and `>`. It has also
 * made a signed comparison unsigned if the id cannot be negative.
 */
static devenq_items
where_compared(struct guards *g, LLVMValueRef comparison, bool outcome)
{
   LLVMValueRef a = LLVMGetOperand(comparison, 0), b = LLVMGetOperand(comparison, 1);
   const LLVMIntPredicate predicate = LLVMGetICmpPredicate(comparison);

   if (predicate == (outcome ? LLVMIntEQ : LLVMIntNE)) {
      return is_number(b) && LLVMIsNull(b) ? where_at_most(g, a, 0, 0)
                                           : in_both(where_equal(g, a, b), where_equal(g, b, a));
   }
   if (predicate == (outcome ? LLVMIntULT : LLVMIntUGT) && is_number(b))
      return where_at_most(g, a, LLVMConstIntGetZExtValue(b) - outcome, 0);
   return DEVENQ_ALL_ITEMS;
}

static devenq_items where(struct guards *g, LLVMValueRef condition, bool outcome, unsigned depth);

/* The work-items that can take one of the ways out of a node. */
static devenq_items
on_edge(struct guards *g, unsigned node, unsigned successor, unsigned depth)
{
   LLVMValueRef branch = LLVMGetBasicBlockTerminator(g->flow->nodes[node].block);
   devenq_items items = DEVENQ_ALL_ITEMS;

   if (LLVMIsABranchInst(branch) && LLVMIsConditional(branch))
      items = where(g, LLVMGetCondition(branch), successor == 0, depth);
   else if (LLVMIsASwitchInst(branch) && successor > 0)
      items = where_equal(g, LLVMGetOperand(branch, 0), LLVMGetSwitchCaseValue(branch, successor));
   return in_both(g->items[node], items);
}

/* `a && b` is such a phi if b cannot be worked out ahead, and so is a flag that a branch sets. */
static devenq_items
where_merged(struct guards *g, LLVMValueRef phi, bool outcome, unsigned depth)
{
   LLVMBasicBlockRef block = LLVMGetInstructionParent(phi);
   devenq_items items = 0;

   for (unsigned i = 0; i < LLVMCountIncoming(phi) && items != DEVENQ_ALL_ITEMS; i++) {
      LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(phi, i));
      const unsigned from = devenq_node_of(g->flow, LLVMGetIncomingBlock(phi, i));
      if (from >= devenq_node_of(g->flow, block))
         return DEVENQ_ALL_ITEMS;

      const devenq_items with_outcome = where(g, LLVMGetIncomingValue(phi, i), outcome, depth);
      for (unsigned s = 0; with_outcome && s < LLVMGetNumSuccessors(branch); s++) {
         if (LLVMGetSuccessor(branch, s) == block)
            items |= in_both(with_outcome, on_edge(g, from, s, depth));
      }
   }
   return items;
}

/* The work-items for which a condition can have the outcome. */
static devenq_items
where(struct guards *g, LLVMValueRef condition, bool outcome, unsigned depth)
{
   if (LLVMIsAConstantInt(condition))
      return LLVMIsNull(condition) == outcome ? 0 : DEVENQ_ALL_ITEMS;
   if (LLVMIsAICmpInst(condition))
      return where_compared(g, condition, outcome);
   if (depth++ == MAX_DEPTH)
      return DEVENQ_ALL_ITEMS;

#define WHERE(operand, outcome) where(g, LLVMGetOperand(condition, operand), outcome, depth)
   switch (LLVMGetInstructionOpcode(condition)) {
   case LLVMAnd:
      return outcome ? in_both(WHERE(0, true), WHERE(1, true)) : WHERE(0, false) | WHERE(1, false);
   case LLVMOr:
      return outcome ? WHERE(0, true) | WHERE(1, true) : in_both(WHERE(0, false), WHERE(1, false));
   case LLVMXor:
      return in_both(WHERE(1, true), WHERE(0, !outcome)) |
             in_both(WHERE(1, false), WHERE(0, outcome));
   case LLVMSelect:
      return in_both(WHERE(0, true), WHERE(1, outcome)) |
             in_both(WHERE(0, false), WHERE(2, outcome));
   case LLVMPHI:
      return where_merged(g, condition, outcome, depth);
   default:
      return DEVENQ_ALL_ITEMS;
   }
#undef WHERE
}

devenq_items *
devenq_find_guards(struct devenq_flow *flow)
{
   struct guards g = {.flow = flow, .items = rzalloc_array(flow, devenq_items, flow->num_nodes)};

   g.items[0] = DEVENQ_ALL_ITEMS;
   for (unsigned from = 0; from < flow->num_nodes; from++) {
      LLVMValueRef branch = LLVMGetBasicBlockTerminator(flow->nodes[from].block);

      /* A work-item that ends a lap has been at the loop's header before. */
      for (unsigned s = 0; s < LLVMGetNumSuccessors(branch); s++) {
         const unsigned to = devenq_node_of(flow, LLVMGetSuccessor(branch, s));
         if (to > from)
            g.items[to] |= on_edge(&g, from, s, 0);
      }
   }
   return g.items;
}
