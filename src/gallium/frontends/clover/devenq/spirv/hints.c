/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Drops what cannot change a result, where the translator would misread it or not know it. */

#include "passes.h"

static bool
is_wanted(const struct spirv_instr *decoration)
{
   switch (decoration->args[1]) {
   case SpvDecorationAlignment:
   case SpvDecorationAlignmentId:
   case SpvDecorationBuiltIn:
   case SpvDecorationConstant:
   case SpvDecorationCPacked:
   case SpvDecorationFPFastMathMode:
   case SpvDecorationFPRoundingMode:
   case SpvDecorationLinkageAttributes:
   case SpvDecorationNoSignedWrap:
   case SpvDecorationNoUnsignedWrap:
   case SpvDecorationSaturatedConversion:
   case SpvDecorationVolatile:
      return true;
   case SpvDecorationFuncParamAttr:
      /* LLVM allows these two in fewer places than SPIR-V does. */
      return decoration->args[2] != SpvFunctionParameterAttributeSret &&
             decoration->args[2] != SpvFunctionParameterAttributeNoReadWrite;
   default:
      /* One of the rest is MaxByteOffset, which the translator takes for a least size. */
      return false;
   }
}

static void
drop_decorations(struct spirv_builder *b, const struct spirv_instr *instr)
{
   struct spirv_decoration **link = &spirv_id(b->module, instr->id)->decorations;

   while (*link) {
      /* LLVM has few of the parameters' attributes for a function's result. */
      const bool is_of_result =
         instr->opcode == SpvOpFunction && (*link)->instr->args[1] == SpvDecorationFuncParamAttr;

      if (is_wanted((*link)->instr) && !is_of_result)
         link = &(*link)->next;
      else
         *link = (*link)->next;
   }
}

/* The translator gets a program's lines from the sets that describe it to a debugger. */
static bool
is_unknown_set(const char *name)
{
   return strcmp(name, "OpenCL.std") != 0 && strcmp(name, "OpenCL.DebugInfo.100") != 0 &&
          strcmp(name, "NonSemantic.Shader.DebugInfo.100") != 0 &&
          strcmp(name, "NonSemantic.Shader.DebugInfo.200") != 0;
}

bool
spirv_drop_hints(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->id)
      drop_decorations(b, instr);

   switch (instr->opcode) {
   case SpvOpModuleProcessed:
   case SpvOpNop:
   case SpvOpSourceContinued:
   case SpvOpSourceExtension:
   case SpvOpLifetimeStart: /* LLVM takes these for the whole variable, and they may be for part. */
   case SpvOpLifetimeStop:
      return true;
   case SpvOpLine:
   case SpvOpNoLine:
      return b->at != SPIRV_BODY;
   case SpvOpSource:
      return spirv_change(b, instr, SpvOpSource, instr->args, 2);
   case SpvOpBranchConditional:
      return spirv_change(b, instr, SpvOpBranchConditional, instr->args, 3);
   case SpvOpFunction:
      return spirv_change_arg(
         b, instr, 0, instr->args[0] & ~(SpvFunctionControlPureMask | SpvFunctionControlConstMask));
   case SpvOpExtInstImport:
      return is_unknown_set(spirv_string(instr, 0));
   case SpvOpExtInst:
      return is_unknown_set(spirv_string(spirv_def(b->module, instr->args[0]), 0));
   default:
      return false;
   }
}
