/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes the simplified copy of a block's function that flow.h describes. */

#include <limits.h>

#include "util/hash_table.h"

#include "flow.h"

static void
set_range(struct devenq_lowering *l, LLVMValueRef call, uint64_t first, uint64_t end)
{
   LLVMMetadataRef bounds[] = {
      LLVMValueAsMetadata(LLVMConstInt(LLVMTypeOf(call), first, false)),
      LLVMValueAsMetadata(LLVMConstInt(LLVMTypeOf(call), end, false)),
   };
   LLVMSetMetadata(call, LLVMGetMDKindIDInContext(l->context, "range", strlen("range")),
                   LLVMMetadataAsValue(l->context, LLVMMDNodeInContext2(l->context, bounds, 2)));
}

static LLVMValueRef
build_intrinsic(struct devenq_lowering *l, const char *name, LLVMValueRef a, LLVMValueRef b)
{
   LLVMTypeRef type = LLVMTypeOf(a);
   LLVMValueRef function =
      LLVMGetIntrinsicDeclaration(l->module, LLVMLookupIntrinsicID(name, strlen(name)), &type, 1);

   return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function,
                         (LLVMValueRef[]){a, b}, 2, "");
}

/* The library is not linked yet, so LLVM must be told of the built-ins that limit a number. */
static void
explain_built_in(struct devenq_lowering *l, const struct devenq_body *block, LLVMValueRef call)
{
   static const struct {
      const char *name, *intrinsic;
   } minima[] = {
      {"_Z3minii", "llvm.smin"},
      {"_Z3minjj", "llvm.umin"},
      {"_Z3minll", "llvm.smin"},
      {"_Z3minmm", "llvm.umin"},
   };

   if (devenq_calls(call, DEVENQ_LOCAL_ID) || devenq_calls(call, DEVENQ_LOCAL_LINEAR_ID))
      set_range(l, call, 0, DEVENQ_MAX_GROUP_SIZE);
   if (devenq_calls(call, DEVENQ_LOCAL_SIZE))
      set_range(l, call, 1, DEVENQ_MAX_GROUP_SIZE + 1);
   if (!block->may_have_huge_ids &&
       (devenq_calls(call, DEVENQ_GLOBAL_ID) || devenq_calls(call, DEVENQ_GLOBAL_LINEAR_ID)))
      set_range(l, call, 0, INT32_MAX);

   for (unsigned i = 0; i < ARRAY_SIZE(minima); i++) {
      if (devenq_calls(call, minima[i].name)) {
         LLVMPositionBuilderBefore(l->builder, call);
         devenq_replace_instr(call, build_intrinsic(l, minima[i].intrinsic, LLVMGetOperand(call, 0),
                                                    LLVMGetOperand(call, 1)));
         return;
      }
   }
}

/* The largest of the constants that a value chooses from, or UINT64_MAX. */
static uint64_t
largest_choice(LLVMValueRef value, unsigned depth)
{
   if (LLVMIsAConstantInt(value) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64)
      return LLVMConstIntGetZExtValue(value);
   if (!LLVMIsASelectInst(value) || !depth)
      return UINT64_MAX;

   const uint64_t if_true = largest_choice(LLVMGetOperand(value, 1), depth - 1);
   const uint64_t if_false = largest_choice(LLVMGetOperand(value, 2), depth - 1);
   return MAX2(if_true, if_false);
}

/* LLVM's loop analysis knows only which bits a choice can have set, and so would take `a ? 2 : 8`
 * to be as large as 10. It does understand a minimum.
 */
static void
explain_choices(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs = devenq_instructions_of(l, function);

   util_dynarray_foreach_reverse (&instrs, LLVMValueRef, instr) {
      const uint64_t largest = largest_choice(*instr, 4);
      if (largest == UINT64_MAX || LLVMTypeOf(*instr) == l->i1)
         continue;

      LLVMPositionBuilderBefore(l->builder, LLVMGetNextInstruction(*instr));
      LLVMValueRef minimum =
         build_intrinsic(l, "llvm.umin", *instr, LLVMConstInt(LLVMTypeOf(*instr), largest, false));
      LLVMReplaceAllUsesWith(*instr, minimum);
      LLVMSetOperand(minimum, 0, *instr);
   }
   util_dynarray_fini(&instrs);
}

struct devenq_flow *
devenq_begin_flow(struct devenq_lowering *l, const struct devenq_body *block)
{
   struct devenq_flow *flow = rzalloc(l->mem_ctx, struct devenq_flow);
   LLVMValueRef function = flow->function = devenq_clone_function(block->function);

   struct util_dynarray instrs = devenq_instructions_of(l, function);
   util_dynarray_foreach (&instrs, LLVMValueRef, instr)
      explain_built_in(l, block, *instr);
   util_dynarray_fini(&instrs);

   /* With this, LLVM knows that two loads of one capture give the same value. */
   flow->keeps_captures = devenq_is_only_read(LLVMGetParam(function, 0));
   if (flow->keeps_captures) {
      LLVMAddAttributeAtIndex(
         function, 1, LLVMCreateEnumAttribute(l->context, devenq_attribute_kind("noalias"), 0));
   }

   devenq_run_llvm_on(l, function,
                      "early-cse<memssa>,simplifycfg,instcombine<no-verify-fixpoint>,simplifycfg,"
                      "instcombine<no-verify-fixpoint>");
   if (!devenq_is_reducible(function))
      devenq_run_llvm_on(l, function, "lower-switch,fix-irreducible");
   devenq_run_llvm_on(l, function, "loop-simplify");
   explain_choices(l, function);

   flow->nodes = devenq_find_loops(flow, function, &flow->num_nodes);
   flow->nodes_by_block = _mesa_pointer_hash_table_create(flow);
   for (unsigned i = 0; i < flow->num_nodes; i++)
      _mesa_hash_table_insert(flow->nodes_by_block, flow->nodes[i].block, &flow->nodes[i]);
   return flow;
}

void
devenq_end_flow(struct devenq_flow *flow)
{
   LLVMDeleteFunction(flow->function);
   ralloc_free(flow);
}

unsigned
devenq_node_of(const struct devenq_flow *flow, LLVMBasicBlockRef block)
{
   const struct hash_entry *entry = _mesa_hash_table_search(flow->nodes_by_block, block);
   return entry ? (struct devenq_node *)entry->data - flow->nodes : UINT_MAX;
}

int
devenq_capture_offset(const struct devenq_flow *flow, LLVMValueRef value)
{
   if (!flow->keeps_captures || !LLVMIsALoadInst(value))
      return -1;

   /* LLVM has made each constant offset one of bytes. */
   LLVMValueRef pointer = devenq_strip_casts(LLVMGetOperand(value, 0));
   int offset = 0;

   while (LLVMIsAGetElementPtrInst(pointer) && LLVMIsAConstantInt(LLVMGetOperand(pointer, 1)) &&
          LLVMGetGEPSourceElementType(pointer) ==
             LLVMInt8TypeInContext(LLVMGetValueContext(value))) {
      offset += (int)LLVMConstIntGetSExtValue(LLVMGetOperand(pointer, 1));
      pointer = devenq_strip_casts(LLVMGetOperand(pointer, 0));
   }
   return pointer == LLVMGetParam(flow->function, 0) ? offset : -1;
}
