/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* For `p->x`, clang loads the whole vector, and for `p->x = 1` it also stores the whole. Work-items
 * that each use their own component would then seem to race. So this makes such accesses touch only
 * the components that the source names.
 */

#include "watch.h"

struct element {
   LLVMValueRef vector; /* NULL if the element is padding */
   int index;           /* negative if it was inserted as a scalar */
};

static struct element
source_of(LLVMValueRef vector, int index)
{
   if (LLVMIsAInsertElementInst(vector) && LLVMIsAConstantInt(LLVMGetOperand(vector, 2))) {
      return devenq_imm_operand(vector, 2) == (unsigned)index
                ? (struct element){vector, -1}
                : source_of(LLVMGetOperand(vector, 0), index);
   }

   if (LLVMIsAShuffleVectorInst(vector)) {
      const int from = LLVMGetMaskValue(vector, index);
      const int width = devenq_width_of(LLVMTypeOf(LLVMGetOperand(vector, 0)));

      return from < 0 ? (struct element){0}
                      : source_of(LLVMGetOperand(vector, from / width), from % width);
   }
   return (struct element){LLVMIsUndef(vector) ? NULL : vector, index};
}

static bool
is_shared_load(struct element element)
{
   return element.vector && LLVMIsALoadInst(element.vector) &&
          devenq_space_of(devenq_object_of(LLVMGetOperand(element.vector, 0))) != DEVENQ_AS_PRIVATE;
}

static LLVMValueRef
build_address(struct devenq_lowering *l, LLVMValueRef load, unsigned index)
{
   return devenq_build_offset(l, LLVMGetOperand(load, 0),
                              index * devenq_element_size(l, LLVMTypeOf(load)));
}

static LLVMValueRef
like(struct devenq_lowering *l, LLVMValueRef access, LLVMValueRef load)
{
   LLVMSetAlignment(access, MIN2(LLVMGetAlignment(load), devenq_element_size(l, LLVMTypeOf(load))));
   LLVMSetVolatile(access, LLVMGetVolatile(load));
   return access;
}

static LLVMValueRef
build_load(struct devenq_lowering *l, struct element element)
{
   LLVMValueRef load = element.vector;

   LLVMPositionBuilderBefore(l->builder, load);
   return like(l,
               LLVMBuildLoad2(l->builder, devenq_element_type(LLVMTypeOf(load)),
                              build_address(l, load, element.index), ""),
               load);
}

static void
split_store(struct devenq_lowering *l, LLVMValueRef store)
{
   LLVMValueRef value = LLVMGetOperand(store, 0), load = NULL;
   unsigned changed = 0;

   for (unsigned i = 0; i < devenq_width_of(LLVMTypeOf(value)); i++) {
      const struct element element = source_of(value, i);

      if (is_shared_load(element) && element.index == (int)i &&
          LLVMGetOperand(element.vector, 0) == LLVMGetOperand(store, 1) &&
          LLVMTypeOf(element.vector) == LLVMTypeOf(value))
         load = element.vector;
      else if (element.vector)
         changed |= BITFIELD_BIT(i);
   }
   if (!load || !changed)
      return;

   LLVMPositionBuilderBefore(l->builder, store);
   u_foreach_bit (i, changed) {
      const struct element from = source_of(value, i);
      LLVMValueRef element = from.index < 0 ? LLVMGetOperand(from.vector, 1)
                                            : devenq_build_element(l, from.vector, from.index);

      like(l, LLVMBuildStore(l->builder, element, build_address(l, load, i)), load);
   }
   LLVMInstructionEraseFromParent(store);
}

static void
split_extraction(struct devenq_lowering *l, LLVMValueRef instr)
{
   LLVMValueRef vector = LLVMGetOperand(instr, 0);

   if (LLVMIsAConstantInt(LLVMGetOperand(instr, 1)) &&
       devenq_imm_operand(instr, 1) < devenq_width_of(LLVMTypeOf(vector)) &&
       is_shared_load(source_of(vector, devenq_imm_operand(instr, 1))))
      devenq_replace_instr(instr, build_load(l, source_of(vector, devenq_imm_operand(instr, 1))));
}

static void
split_swizzle(struct devenq_lowering *l, LLVMValueRef instr)
{
   const unsigned width = devenq_width_of(LLVMTypeOf(instr));

   /* A vector of three is loaded as one of four, so dropping one element is no swizzle. */
   if (width + 1 >= devenq_width_of(LLVMTypeOf(LLVMGetOperand(instr, 0))) && width != 2)
      return;
   for (unsigned i = 0; i < width; i++) {
      if (!is_shared_load(source_of(instr, i)))
         return;
   }

   LLVMValueRef result = LLVMGetPoison(LLVMTypeOf(instr));
   for (unsigned i = 0; i < width; i++) {
      LLVMValueRef element = build_load(l, source_of(instr, i));

      LLVMPositionBuilderBefore(l->builder, instr);
      result = devenq_build_with_element(l, result, element, i);
   }
   devenq_replace_instr(instr, result);
}

void
devenq_split_components(struct devenq_lowering *l, LLVMValueRef instr)
{
   if (LLVMIsAStoreInst(instr) && devenq_width_of(LLVMTypeOf(LLVMGetOperand(instr, 0))) > 1)
      split_store(l, instr);
   else if (LLVMIsAExtractElementInst(instr))
      split_extraction(l, instr);
   else if (LLVMIsAShuffleVectorInst(instr))
      split_swizzle(l, instr);
}
