/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "glue.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

LLVMValueRef
devenq_strip_constant_offsets(LLVMTargetDataRef layout, LLVMValueRef pointer, int64_t *offset_B)
{
   APInt offset(unwrap(layout)->getIndexTypeSizeInBits(unwrap(pointer)->getType()), 0);
   Value *object =
      unwrap(pointer)->stripAndAccumulateConstantOffsets(*unwrap(layout), offset, true);

   *offset_B = offset.getSExtValue();
   return wrap(object);
}

const char *
devenq_debug_name(LLVMValueRef function, size_t *length)
{
   const DISubprogram *info = unwrap<Function>(function)->getSubprogram();
   const StringRef name = info ? info->getName() : unwrap(function)->getName();

   *length = name.size();
   return name.data();
}

void
devenq_make_conditional(LLVMValueRef instr_ref, LLVMValueRef condition)
{
   Instruction *instr = unwrap<Instruction>(instr_ref);
   BasicBlock *before = instr->getParent();
   Instruction *end = SplitBlockAndInsertIfThen(unwrap(condition), instr->getIterator(), false);

   instr->moveBefore(end->getIterator());
   if (instr->use_empty())
      return;

   PHINode *result = PHINode::Create(instr->getType(), 2, "", end->getSuccessor(0)->begin());
   instr->replaceAllUsesWith(result);
   result->addIncoming(instr, end->getParent());
   result->addIncoming(Constant::getNullValue(instr->getType()), before);
}
