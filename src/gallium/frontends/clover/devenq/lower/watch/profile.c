/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Builds a program for `devenq-run --profile`. The watcher counts instructions by their addresses,
 * so the code stays as it is, but for a count of the children that each enqueue has made.
 */

#include "watch.h"

void
devenq_note_obstacle(struct devenq_lowering *l, const struct devenq_body *block,
                     enum devenq_obstacle obstacle, LLVMValueRef instr)
{
   if (l->options->watch != DEVENQ_WATCH_PROFILE || !block->may_be_small)
      return;

   const unsigned number = block - (const struct devenq_body *)l->blocks.data + 1;
   const unsigned place = instr ? devenq_place_of(l, instr) : 0;
   struct devenq_routine *routine =
      devenq_routine_at(&l->program->notes, devenq_routine_of_block(l, number));

   routine->obstacle = obstacle;
   routine->obstacle_place = place ? place : routine->place;
}

static void
count_children(struct devenq_lowering *l, LLVMValueRef status)
{
   const unsigned routine = devenq_routine_of_block(l, devenq_imm_operand(status, 1));

   LLVMPositionBuilderBefore(l->builder, LLVMGetNextInstruction(status));
   LLVMValueRef word =
      LLVMBuildOr(l->builder, devenq_build_call(l, "__devenq_count_children", l->i32, &status, 1),
                  devenq_imm(l, routine << DEVENQ_ROUTINE_SHIFT), "");
   devenq_build_call(l, "llvm.amdgcn.s.ttracedata", l->void_type, &word, 1);
}

void
devenq_prepare_profile(struct devenq_lowering *l)
{
   if (l->options->watch != DEVENQ_WATCH_PROFILE)
      return;

   devenq_foreach_function (function, l->module) {
      struct util_dynarray instrs = devenq_instructions_of(l, function);

      util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
         /* This brings the text of every file that has code into the tables. */
         devenq_place_of(l, *instr);
         if (devenq_calls(*instr, "__enqueue_internal_"))
            count_children(l, *instr);
      }
      util_dynarray_fini(&instrs);
   }
}
