/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* With -g or for a profile, the machine code keeps its source lines.
 *
 * LLVM keeps an inlined function's lines only if the caller has debug information too. So the
 * library's functions and those that we build get some, in which every line is 0.
 */

#include <llvm-c/DebugInfo.h>

#include "lowering.h"

static bool
wants_lines(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      if (LLVMGetSubprogram(function) && devenq_attribute(function, DEVENQ_DEBUG_ATTRIBUTE))
         return true;
   }
   return l->options->watch == DEVENQ_WATCH_PROFILE;
}

/* What the lowering has put into the program's own functions counts as the line before it. */
static void
place_instructions(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs = devenq_instructions_of(l, function);
   LLVMMetadataRef place =
      LLVMDIBuilderCreateDebugLocation(l->context, 0, 0, LLVMGetSubprogram(function), NULL);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (LLVMInstructionGetDebugLoc(*instr))
         place = LLVMInstructionGetDebugLoc(*instr);
      else
         LLVMInstructionSetDebugLoc(*instr, place);
   }
   util_dynarray_fini(&instrs);
}

void
devenq_keep_lines(struct devenq_lowering *l)
{
   if (!wants_lines(l)) {
      LLVMStripModuleDebugInfo(l->module);
      return;
   }

   /* SPIR-V may describe its variables too, which the lowering does not keep up to date. */
   devenq_run_llvm(l, "strip-nonlinetable-debuginfo");

   LLVMDIBuilderRef builder = LLVMCreateDIBuilder(l->module);
   LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, "library", strlen("library"), "", 0);
   LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero);

   LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageOpenCL, file, "", 0, true, "", 0,
                                  0, "", 0, LLVMDWARFEmissionLineTablesOnly, 0, true, false, "", 0,
                                  "", 0);

   devenq_foreach_function (function, l->module) {
      if (LLVMIsDeclaration(function))
         continue;

      if (!LLVMGetSubprogram(function)) {
         const char *name = devenq_name(function);
         LLVMSetSubprogram(function, LLVMDIBuilderCreateFunction(builder, file, name, strlen(name),
                                                                 "", 0, file, 0, type, true, true,
                                                                 0, LLVMDIFlagArtificial, true));
      }
      place_instructions(l, function);
   }

   LLVMDIBuilderFinalize(builder);
   LLVMDisposeDIBuilder(builder);
}
