/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Without a trap handler, which radeonsi does not have, the back end only ends a wave that
 * traps. So the wave first leaves a note for the host, which fails the launch.
 */

#include "lowering.h"

void
devenq_lower_traps(struct devenq_lowering *l)
{
   struct util_dynarray calls = devenq_calls_of(l, DEVENQ_TRAP);

   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      LLVMValueRef line = devenq_imm(l, LLVMGetDebugLocLine(*call));

      LLVMPositionBuilderBefore(l->builder, *call);
      devenq_build_call(l, "__devenq_note_trap", l->void_type, &line, 1);
   }
}
