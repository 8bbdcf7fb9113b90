/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "loops.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "util/ralloc.h"

using namespace llvm;

LLVMValueRef
devenq_clone_function(LLVMValueRef function)
{
   ValueToValueMapTy values;
   return wrap(CloneFunction(unwrap<Function>(function), values));
}

bool
devenq_is_reducible(LLVMValueRef function)
{
   const DominatorTree dominators(*unwrap<Function>(function));
   ReversePostOrderTraversal<const Function *> order(unwrap<Function>(function));

   return !containsIrreducibleCFG<const BasicBlock *>(order, LoopInfo(dominators));
}

devenq_node *
devenq_find_loops(void *mem_ctx, LLVMValueRef function_ref, unsigned *num_nodes)
{
   Function &function = *unwrap<Function>(function_ref);
   DominatorTree dominators(function);
   LoopInfo info(dominators);
   AssumptionCache assumptions(function);
   const TargetLibraryInfoImpl target(function.getParent()->getTargetTriple());
   TargetLibraryInfo library(target);
   ScalarEvolution evolution(function, library, assumptions, dominators, info);

   devenq_node *nodes = ralloc_array(mem_ctx, devenq_node, function.size());
   DenseMap<const Loop *, devenq_loop *> loops;
   unsigned count = 0;

   for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function)) {
      const Loop *loop = info.getLoopFor(block);

      if (info.isLoopHeader(block)) {
         const auto *laps =
            dyn_cast<SCEVConstant>(evolution.getConstantMaxBackedgeTakenCount(loop));
         devenq_loop *result = loops[loop] = rzalloc(nodes, devenq_loop);

         result->outer = loops.lookup(loop->getParentLoop());
         result->header = count;
         result->is_finite = laps != nullptr;
         result->max_laps = laps ? laps->getAPInt().getLimitedValue() : UINT64_MAX;
      }
      for (const Loop *around = loop; around; around = around->getParentLoop())
         loops[around]->last = count;
      nodes[count++] = {wrap(block), loops.lookup(loop)};
   }
   *num_nodes = count;
   return nodes;
}
