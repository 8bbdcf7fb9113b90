/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Gives each block an upper bound on the commands and on the events that it makes, so that the
 * scheduler can keep room for them before it starts the block.
 *
 * A count is that of the path through the block with the most calls on it, with each loop taken as
 * often as it can be. The calls that any work-item can reach give devenq_bound::per_item. The
 * others are counted once for each work-item that find_guards.c says can reach them.
 */

#include "util/bitscan.h"

#include "amd/devlib/abi/bucket.h"
#include "flow.h"

#define NOT_REACHED (-1)

enum product {
   COMMANDS,
   EVENTS,
};

struct counter {
   const struct devenq_flow *flow;
   int64_t *weights; /* what passing through each node adds to a path */
   int64_t *longest; /* the heaviest path to the start of each node */
   bool is_open;
};

static bool
makes(LLVMValueRef instr, enum product product)
{
   if (devenq_calls(instr, DEVENQ_CREATE_USER_EVENT))
      return product == EVENTS;
   if (!devenq_calls(instr, "__enqueue_prep_") && !devenq_calls(instr, "__enqueue_marker"))
      return false;

   /* The last argument of both says where to return an event. */
   return product == COMMANDS ||
          !LLVMIsNull(LLVMGetOperand(instr, LLVMGetNumArgOperands(instr) - 1));
}

static unsigned
count_calls(LLVMBasicBlockRef block, enum product product)
{
   unsigned count = 0;

   for (LLVMValueRef instr = LLVMGetFirstInstruction(block); instr;
        instr = LLVMGetNextInstruction(instr))
      count += makes(instr, product);
   return count;
}

/* The weight of the heaviest lap of a loop, or without one, of the heaviest path of the function.
 * Neither takes an edge back to the header of an inner loop.
 */
static int64_t
longest_path(struct counter *c, const struct devenq_loop *loop)
{
   const unsigned first = loop ? loop->header : 0;
   const unsigned last = loop ? loop->last : c->flow->num_nodes - 1;
   int64_t result = 0;

   for (unsigned i = first; i <= last; i++)
      c->longest[i] = i == first ? 0 : NOT_REACHED;

   for (unsigned from = first; from <= last; from++) {
      if (c->longest[from] == NOT_REACHED)
         continue;

      LLVMValueRef branch = LLVMGetBasicBlockTerminator(c->flow->nodes[from].block);
      const int64_t weight = c->longest[from] + c->weights[from];

      /* A path ends at a return, or stays in a loop for ever. */
      const struct devenq_loop *headed = devenq_loop_headed_by(c->flow, from);
      if (!loop && (!LLVMGetNumSuccessors(branch) || (headed && !headed->outer)))
         result = MAX2(result, weight);
      for (unsigned s = 0; s < LLVMGetNumSuccessors(branch); s++) {
         const unsigned to = devenq_node_of(c->flow, LLVMGetSuccessor(branch, s));

         if (to == first)
            result = MAX2(result, weight);
         else if (to > from && to <= last)
            c->longest[to] = MAX2(c->longest[to], weight);
      }
   }
   return result;
}

/* Adds all the laps of each loop to the weight of its header, from the inside out. A path through
 * the loop then stands for the last pass, which leaves it.
 */
static int64_t
count_with_loops(struct counter *c)
{
   for (unsigned i = c->flow->num_nodes; i--;) {
      const struct devenq_loop *loop = devenq_loop_headed_by(c->flow, i);
      const int64_t lap = loop ? longest_path(c, loop) : 0;
      if (!lap)
         continue;

      if (loop->max_laps <= (uint64_t)(DEVENQ_MAX_BOUND / lap)) {
         c->weights[i] += lap * (int64_t)loop->max_laps;
      } else {
         c->is_open = true;
         for (unsigned j = i; j <= loop->last; j++)
            c->weights[j] = devenq_is_in_loop(c->flow, j, loop) ? 0 : c->weights[j];
      }
   }
   return longest_path(c, NULL);
}

static struct devenq_bound
find_bound(struct devenq_flow *flow, const devenq_items *guards, enum product product)
{
   struct counter c = {
      .flow = flow,
      .weights = ralloc_array(flow, int64_t, flow->num_nodes),
      .longest = ralloc_array(flow, int64_t, flow->num_nodes),
   };
   unsigned *calls = ralloc_array(flow, unsigned, flow->num_nodes);
   devenq_items few = 0;

   for (unsigned i = 0; i < flow->num_nodes; i++) {
      calls[i] = count_calls(flow->nodes[i].block, product);
      c.weights[i] = guards[i] == DEVENQ_ALL_ITEMS ? calls[i] : 0;
      few |= guards[i] != DEVENQ_ALL_ITEMS && calls[i] ? guards[i] : 0;
   }

   const int64_t per_item = count_with_loops(&c);
   int64_t per_row = 0;

   u_foreach_bit64 (item, few) {
      for (unsigned i = 0; i < flow->num_nodes; i++) {
         const bool is_its = guards[i] != DEVENQ_ALL_ITEMS && guards[i] & BITFIELD64_BIT(item);
         c.weights[i] = is_its ? calls[i] : 0;
      }
      per_row += count_with_loops(&c);
   }

   return (struct devenq_bound){
      .per_item = MIN2(per_item, DEVENQ_MAX_BOUND),
      .per_row = MIN2(per_row, DEVENQ_MAX_BOUND),
      .is_open = c.is_open || MAX2(per_item, per_row) > DEVENQ_MAX_BOUND,
   };
}

static bool
makes_any(LLVMValueRef function, enum product product)
{
   for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
        block = LLVMGetNextBasicBlock(block)) {
      if (count_calls(block, product))
         return true;
   }
   return false;
}

void
devenq_count_enqueues(struct devenq_lowering *l)
{
   unsigned number = 1;

   util_dynarray_foreach (&l->blocks, struct devenq_body, body) {
      struct devenq_block *block = &l->program->blocks[number++];

      if (makes_any(body->function, COMMANDS))
         body->traits |= DEVENQ_BLOCK_SPAWNS;
      else if (!makes_any(body->function, EVENTS))
         continue;

      struct devenq_flow *flow = devenq_begin_flow(l, body);
      const devenq_items *guards = devenq_find_guards(flow);

      block->commands = find_bound(flow, guards, COMMANDS);
      block->events = find_bound(flow, guards, EVENTS);
      devenq_end_flow(flow);
   }
}
