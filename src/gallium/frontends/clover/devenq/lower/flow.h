/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The control flow of a block, for the passes that only ask questions about it. */

#pragma once

#include "loops.h"
#include "lowering.h"

/* A ralloc context. It describes a copy of the block's function, which LLVM has simplified. So
 * there are fewer forms to know, and they are the same for source and SPIR-V, optimised or not.
 * Every cycle in the copy is a loop.
 */
struct devenq_flow {
   LLVMValueRef function;
   struct devenq_node *nodes; /* as devenq_find_loops() orders them */
   unsigned num_nodes;
   struct hash_table *nodes_by_block;
   bool keeps_captures; /* nothing writes to them */
};

struct devenq_flow *devenq_begin_flow(struct devenq_lowering *l, const struct devenq_body *block);
void devenq_end_flow(struct devenq_flow *flow);

/* A basic block's place among the nodes, or UINT_MAX if it cannot be reached. */
unsigned devenq_node_of(const struct devenq_flow *flow, LLVMBasicBlockRef block);

static inline const struct devenq_loop *
devenq_loop_headed_by(const struct devenq_flow *flow, unsigned node)
{
   const struct devenq_loop *loop = flow->nodes[node].loop;
   return loop && loop->header == node ? loop : NULL;
}

static inline bool
devenq_is_in_loop(const struct devenq_flow *flow, unsigned node, const struct devenq_loop *loop)
{
   const struct devenq_loop *around = node < flow->num_nodes ? flow->nodes[node].loop : NULL;

   while (around && around != loop)
      around = around->outer;
   return around;
}

/* If a value is a load of something that the block has captured and never changes, this is its
 * offset in the block's literal. It is -1 for any other value.
 */
int devenq_capture_offset(const struct devenq_flow *flow, LLVMValueRef value);

/* Work-items that are picked by their ids. Each bit stands for one test, such as
 * `get_local_id(0) == 3`, that at most one work-item of a row can pass.
 */
typedef uint64_t devenq_items;

#define DEVENQ_MAX_ITEM_TESTS 63
#define DEVENQ_ALL_ITEMS      UINT64_MAX

/* For each node, the tests of which a work-item must pass one to get there, or DEVENQ_ALL_ITEMS. */
devenq_items *devenq_find_guards(struct devenq_flow *flow);
