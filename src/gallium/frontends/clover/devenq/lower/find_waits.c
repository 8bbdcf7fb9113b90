/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the loops in which a work-item may wait for another, as for a lock. The lanes of a wave
 * leave a loop together. So if children that share a wave contend, the one that has the lock stays
 * in the loop with those that want it, and never gives it back.
 *
 * A poll is an atomic, or a question to a pipe or about an event. For each poll and each loop round
 * it, this follows the answer through values, branches and memory. The loop may be a wait if
 *
 *  - the answer can decide when the loop ends, even if a counter can end it too; or
 *  - the answer can decide whether or how the same poll is made in a later lap; or
 *  - it is an atomic on the same object in every lap, and a variable keeps the answer for the next.
 *
 * A loop over a vertex's edges with a compare-and-swap for each is none of those.
 */

#include "util/set.h"

#include "flow.h"
#include "tasks.h"

/* How far the making of an address is followed. */
#define MAX_DEPTH 8

/* Which stores are taken to reach which loads. */
enum reach {
   PRIVATE_ONLY,
   SAME_OBJECT, /* two private variables, or what two captured pointers point to, are apart */
   ANY_GLOBAL,  /* only private variables are apart */
};

/* All that depends on the answer of one poll, within one loop. It is a ralloc context. */
struct trail {
   const struct devenq_flow *flow;
   struct hash_table *task_calls;
   const struct devenq_loop *loop;
   LLVMValueRef poll;
   enum reach reach;
   bool follows_object; /* plain loads of the poll's own object count as answers too */

   struct set *values;
   struct set *objects; /* that such values are stored in, as devenq_object_of() names them */
   bool *is_steered;    /* for each node, whether the answer decides if it runs */

   bool ends_loop, returns_to_poll;
};

#define foreach_in_loop(node, instr, flow, loop)                                                   \
   for (unsigned node = (loop)->header; node <= (loop)->last; node++)                              \
      for (LLVMValueRef instr = devenq_is_in_loop(flow, node, loop)                                \
                                   ? LLVMGetFirstInstruction((flow)->nodes[node].block)            \
                                   : NULL;                                                         \
           instr; instr = LLVMGetNextInstruction(instr))

static bool
is_pointer(LLVMValueRef value)
{
   return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static bool
is_same(const struct devenq_flow *flow, LLVMValueRef a, LLVMValueRef b)
{
   const int offset = devenq_capture_offset(flow, a);
   return a == b || (offset >= 0 && offset == devenq_capture_offset(flow, b));
}

static bool
may_overlap(const struct devenq_flow *flow, LLVMValueRef a, LLVMValueRef b, enum reach reach)
{
   if (a == b)
      return reach != PRIVATE_ONLY || LLVMIsAAllocaInst(a);

   const bool a_is_global = devenq_space_of(a) == DEVENQ_AS_GLOBAL,
              b_is_global = devenq_space_of(b) == DEVENQ_AS_GLOBAL;
   if (LLVMIsAAllocaInst(a) || LLVMIsAAllocaInst(b))
      return !a_is_global && !b_is_global && !(LLVMIsAAllocaInst(a) && LLVMIsAAllocaInst(b));
   if (reach == PRIVATE_ONLY)
      return !a_is_global && !b_is_global;

   return reach == ANY_GLOBAL || devenq_capture_offset(flow, a) < 0 ||
          devenq_capture_offset(flow, b) < 0 || is_same(flow, a, b);
}

static bool
points_to_answer(const struct trail *t, LLVMValueRef pointer)
{
   LLVMValueRef object = devenq_object_of(pointer);

   if (devenq_space_of(object) == DEVENQ_AS_CONSTANT ||
       (object == LLVMGetParam(t->flow->function, 0) && t->flow->keeps_captures))
      return false;

   /* Such a load races with the other work-items' atomics, so only the plain case is looked for. */
   if (t->follows_object && is_same(t->flow, object, devenq_object_of(LLVMGetOperand(t->poll, 0))))
      return true;

   set_foreach (t->objects, entry) {
      if (may_overlap(t->flow, object, (LLVMValueRef)entry->key, t->reach))
         return true;
   }
   return false;
}

/* Whether an instruction may read or write the program's memory through an operand. */
static bool
is_accessed(const struct trail *t, LLVMValueRef instr, int operand)
{
   LLVMValueRef pointer = LLVMGetOperand(instr, operand);

   if (!is_pointer(pointer))
      return false;
   if (!LLVMIsACallInst(instr))
      return LLVMIsALoadInst(instr) || (LLVMIsAStoreInst(instr) && operand == 1);

   /* What becomes of the poll's own object is for trail::follows_object to say. */
   const int num_args = (int)LLVMGetNumArgOperands(instr);
   if (operand >= num_args || (instr == t->poll && operand == 0) ||
       devenq_calls(instr, "llvm.lifetime."))
      return false;

   const enum devenq_operation operation = devenq_operation_of(t->task_calls, instr);
   if (operation != DEVENQ_OP_WITH_HANDLES && operation != DEVENQ_OP_POLL)
      return true;

   /* A packet is followed by its size and its alignment. */
   return LLVMIsAAllocaInst(devenq_object_of(pointer)) ||
          (devenq_calls(instr, "__read_pipe_") && operand == num_args - 3);
}

static bool
depends_on_answer(const struct trail *t, unsigned node, LLVMValueRef instr)
{
   for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
      LLVMValueRef operand = LLVMGetOperand(instr, i);

      if (_mesa_set_search(t->values, operand) ||
          (!LLVMIsAStoreInst(instr) && instr != t->poll && is_accessed(t, instr, i) &&
           points_to_answer(t, operand)))
         return true;
   }

   /* A phi tells which way a branch went. */
   for (unsigned i = 0; LLVMIsAPHINode(instr) && i < LLVMCountIncoming(instr); i++) {
      LLVMBasicBlockRef from = LLVMGetIncomingBlock(instr, i);
      if (_mesa_set_search(t->values, LLVMGetBasicBlockTerminator(from)) &&
          LLVMCountIncoming(instr) > 1)
         return true;
   }
   return t->is_steered[node];
}

/* Marks the nodes that lie between a branch and the place where its ways meet again. The nodes are
 * in such an order that this is the first one that no edge passes over.
 */
static void
steer(struct trail *t, unsigned branch_node)
{
   for (unsigned node = branch_node, end = node + 1; node < end; node++) {
      if (!devenq_is_in_loop(t->flow, node, t->loop))
         continue;

      LLVMValueRef branch = LLVMGetBasicBlockTerminator(t->flow->nodes[node].block);
      t->is_steered[node] |= node != branch_node;

      for (unsigned s = 0; s < LLVMGetNumSuccessors(branch); s++) {
         const unsigned to = devenq_node_of(t->flow, LLVMGetSuccessor(branch, s));

         if (!devenq_is_in_loop(t->flow, to, t->loop)) {
            t->ends_loop = true;
         } else if (to > node) {
            end = MAX2(end, to);
         } else {
            /* The answer decides how many laps this inner loop has. */
            for (unsigned i = to; i <= node; i++)
               t->is_steered[i] = true;
         }
      }
   }
}

static void
add_to_trail(struct trail *t, unsigned node, LLVMValueRef instr)
{
   _mesa_set_add(t->values, instr);

   for (int i = 0; !LLVMIsALoadInst(instr) && i < LLVMGetNumOperands(instr); i++) {
      if (is_accessed(t, instr, i))
         _mesa_set_add(t->objects, devenq_object_of(LLVMGetOperand(instr, i)));
   }
   if (LLVMIsATerminatorInst(instr) && LLVMGetNumSuccessors(instr) > 1)
      steer(t, node);
}

static struct trail *
follow(struct trail start)
{
   struct trail *t = ralloc_memdup(start.flow, &start, sizeof(start));

   t->values = _mesa_pointer_set_create(t);
   t->objects = _mesa_pointer_set_create(t);
   t->is_steered = rzalloc_array(t, bool, t->flow->num_nodes);
   add_to_trail(t, devenq_node_of(t->flow, LLVMGetInstructionParent(t->poll)), t->poll);

   for (unsigned count = 0; count != t->values->entries && !t->ends_loop;) {
      count = t->values->entries;

      foreach_in_loop(node, instr, t->flow, t->loop)
      {
         if (instr == t->poll)
            t->returns_to_poll = depends_on_answer(t, node, instr);
         else if (!_mesa_set_search(t->values, instr) && depends_on_answer(t, node, instr))
            add_to_trail(t, node, instr);
      }
   }
   return t;
}

static bool
is_kept_for_next_lap(const struct trail *t)
{
   for (LLVMValueRef phi = LLVMGetFirstInstruction(t->flow->nodes[t->loop->header].block);
        LLVMIsAPHINode(phi); phi = LLVMGetNextInstruction(phi)) {
      if (_mesa_set_search(t->values, phi))
         return true;
   }
   return false;
}

/* Whether a value is made from one of the variables that change from lap to lap. */
static bool
moves_with(const struct devenq_flow *flow, const struct devenq_loop *loop, LLVMValueRef value,
           unsigned depth)
{
   if (!LLVMIsAInstruction(value) || depth == MAX_DEPTH ||
       !devenq_is_in_loop(flow, devenq_node_of(flow, LLVMGetInstructionParent(value)), loop))
      return false;
   if (LLVMIsAPHINode(value))
      return true;

   for (int i = 0; i < LLVMGetNumOperands(value); i++) {
      if (moves_with(flow, loop, LLVMGetOperand(value, i), depth + 1))
         return true;
   }
   return false;
}

/* The trail's loop and poll are set. */
static bool
may_wait_in(struct trail start)
{
   const bool is_atomic = devenq_operation_of(start.task_calls, start.poll) == DEVENQ_OP_ATOMIC;

   /* In `i < first[v + 1]`, the limit is loaded in each lap. If LLVM knows that the loop ends all
    * the same, we do not ask for proof that no other captured pointer leads to that limit.
    */
   start.reach = start.loop->is_finite ? SAME_OBJECT : ANY_GLOBAL;
   start.follows_object = is_atomic;
   struct trail *t = follow(start);
   bool may_wait = t->ends_loop;
   ralloc_free(t);

   const bool has_one_object =
      !moves_with(start.flow, start.loop, LLVMGetOperand(start.poll, 0), 0);
   start.reach = has_one_object ? SAME_OBJECT : PRIVATE_ONLY;
   start.follows_object = false;
   t = follow(start);
   may_wait |= t->returns_to_poll || (is_atomic && has_one_object && is_kept_for_next_lap(t));
   ralloc_free(t);
   return may_wait;
}

static LLVMValueRef
strip_bitcast(LLVMValueRef value)
{
   return LLVMIsABitCastInst(value) ? LLVMGetOperand(value, 0) : value;
}

/* Whether a value is what the last lap's swap found, or has been loaded from its object since. */
static bool
is_latest_of(LLVMValueRef swap, LLVMValueRef value)
{
   LLVMBasicBlockRef block = LLVMGetInstructionParent(swap);

   value = strip_bitcast(value);
   if (!LLVMIsAInstruction(value) || LLVMGetInstructionParent(value) != block)
      return false;
   if (LLVMIsALoadInst(value))
      return LLVMGetOperand(value, 0) == LLVMGetOperand(swap, 0);

   for (unsigned i = 0; LLVMIsAPHINode(value) && i < LLVMCountIncoming(value); i++) {
      if (LLVMGetIncomingBlock(value, i) == block)
         return strip_bitcast(LLVMGetIncomingValue(value, i)) == swap;
   }
   return false;
}

/* Whether nothing else in a compare-and-swap's basic block can write the value that it expects. */
static bool
keeps_expected(LLVMValueRef swap)
{
   for (LLVMValueRef instr = LLVMGetFirstInstruction(LLVMGetInstructionParent(swap)); instr;
        instr = LLVMGetNextInstruction(instr)) {
      if (instr == swap || LLVMIsALoadInst(instr) || devenq_only_computes(instr))
         continue;

      for (int i = 0; i < LLVMGetNumOperands(instr); i++) {
         if (is_pointer(LLVMGetOperand(instr, i)) && !LLVMIsAFunction(LLVMGetOperand(instr, i)))
            return false;
      }
   }
   return true;
}

/* Whether a loop is just a compare-and-swap from the latest value, repeated until it succeeds. That
 * fails only when another has succeeded, and so waits for nobody.
 */
static bool
is_lock_free_update(const struct devenq_loop *loop, LLVMValueRef swap)
{
   LLVMBasicBlockRef block = LLVMGetInstructionParent(swap);
   LLVMValueRef branch = LLVMGetBasicBlockTerminator(block);
   if (loop->header != loop->last || !LLVMIsABranchInst(branch) || !LLVMIsConditional(branch))
      return false;

   LLVMValueRef condition = LLVMGetCondition(branch);
   const bool ends_if_true = LLVMGetSuccessor(branch, 0) != block;

   /* That of OpenCL C 2.0 writes what it found to the variable that has what it expects. */
   if (devenq_has_prefix(devenq_skip_mangling(devenq_name(devenq_callee(swap))),
                         "atomic_compare_exchange_"))
      return condition == swap && ends_if_true && keeps_expected(swap);

   if (!devenq_calls(swap, "_Z14atomic_cmpxchg") && !devenq_calls(swap, "_Z12atom_cmpxchg"))
      return false;

   LLVMValueRef expected = LLVMGetOperand(swap, 1);
   if (LLVMGetICmpPredicate(condition) != (ends_if_true ? LLVMIntEQ : LLVMIntNE))
      return false;

   LLVMValueRef a = LLVMGetOperand(condition, 0), b = LLVMGetOperand(condition, 1);
   return ((a == swap && b == expected) || (a == expected && b == swap)) &&
          is_latest_of(swap, expected);
}

static bool
is_waited_on(const struct devenq_flow *flow, struct hash_table *task_calls, unsigned node,
             LLVMValueRef poll)
{
   struct trail start = {
      .flow = flow, .task_calls = task_calls, .loop = flow->nodes[node].loop, .poll = poll};

   /* What such an update found can still end a loop further out. */
   if (is_lock_free_update(start.loop, poll))
      start.loop = start.loop->outer;

   for (; start.loop; start.loop = start.loop->outer) {
      if (may_wait_in(start))
         return true;
   }
   return false;
}

static bool
is_poll(struct hash_table *task_calls, LLVMValueRef instr)
{
   const enum devenq_operation operation = devenq_operation_of(task_calls, instr);
   return operation == DEVENQ_OP_ATOMIC || operation == DEVENQ_OP_POLL;
}

bool
devenq_may_wait(struct devenq_lowering *l, struct hash_table *task_calls,
                const struct devenq_body *block)
{
   struct util_dynarray instrs = devenq_instructions_of(l, block->function);
   bool has_poll = false, may_wait = false;

   util_dynarray_foreach (&instrs, LLVMValueRef, instr)
      has_poll |= is_poll(task_calls, *instr);
   if (!has_poll || LLVMCountBasicBlocks(block->function) == 1)
      return false;

   struct devenq_flow *flow = devenq_begin_flow(l, block);
   for (unsigned i = 0; i < flow->num_nodes; i++) {
      for (LLVMValueRef instr = LLVMGetFirstInstruction(flow->nodes[i].block);
           instr && flow->nodes[i].loop && !may_wait; instr = LLVMGetNextInstruction(instr)) {
         may_wait = is_poll(task_calls, instr) && is_waited_on(flow, task_calls, i, instr);
         if (may_wait)
            devenq_note_obstacle(l, block, DEVENQ_OBSTACLE_WAIT, instr);
      }
   }
   devenq_end_flow(flow);
   return may_wait;
}
