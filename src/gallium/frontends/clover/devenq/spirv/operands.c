/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* SPIR-V lets many integer operands and results have any width, and many pointers any storage
 * class. LLVM's instructions and OpenCL C's built-ins each take one, so this converts to that.
 */

#include "passes.h"

static unsigned
bits_of(const struct spirv_builder *b, uint32_t value)
{
   return spirv_bits(b->module, spirv_def(b->module, value)->type);
}

static bool
resize_arg(struct spirv_builder *b, const struct spirv_instr *instr, unsigned arg, unsigned bits)
{
   return arg < instr->num_args && bits_of(b, instr->args[arg]) != bits &&
          spirv_change_arg(b, instr, arg, spirv_resize(b, instr->args[arg], bits));
}

static bool
resize_result(struct spirv_builder *b, const struct spirv_instr *instr, unsigned bits,
              SpvOp conversion)
{
   if (spirv_bits(b->module, instr->type) == bits)
      return false;

   const uint32_t type = spirv_int_type(b, bits, spirv_lanes(b->module, instr->type));
   const uint32_t result = spirv_add(b, instr->opcode, type, instr->args, instr->num_args);
   return spirv_change(b, instr, conversion, &result, 1);
}

/* For an instruction whose last arguments are pointers. */
static bool
make_generic(struct spirv_builder *b, const struct spirv_instr *instr, unsigned first)
{
   uint32_t *args = spirv_copy_args(b, instr);

   for (unsigned i = first; i < instr->num_args; i++)
      args[i] = spirv_to_generic(b, args[i]);
   return spirv_change(b, instr, instr->opcode, args, instr->num_args);
}

/* The translator names a built-in that takes a void pointer correctly only if it is given bytes. */
static bool
point_to_bytes(struct spirv_builder *b, const struct spirv_instr *instr, unsigned arg)
{
   const struct spirv_instr *own = spirv_type_of(b->module, instr->args[arg]);
   if (own->opcode != SpvOpTypePointer)
      return false;

   const uint32_t type = SPIRV_TYPE(b, Pointer, own->args[0], spirv_int_type(b, 8, 1));
   return type != own->id &&
          spirv_change_arg(b, instr, arg, SPIRV_OP(b, Bitcast, type, instr->args[arg]));
}

bool
spirv_convert_operands(struct spirv_builder *b, const struct spirv_instr *instr)
{
   switch (instr->opcode) {
   case SpvOpShiftLeftLogical:
   case SpvOpShiftRightArithmetic:
   case SpvOpShiftRightLogical:
      return resize_arg(b, instr, 1, spirv_bits(b->module, instr->type));
   case SpvOpBitCount:
      return resize_result(b, instr, bits_of(b, instr->args[0]), SpvOpUConvert);
   case SpvOpPtrDiff:
      return resize_result(b, instr, 64, SpvOpSConvert);
   case SpvOpCopyMemorySized:
      return bits_of(b, instr->args[2]) < 32 && resize_arg(b, instr, 2, 32);

   case SpvOpGroupBroadcast:
      return resize_arg(b, instr, 2,
                        spirv_int_value(b->module, instr->args[0]) == SpvScopeSubgroup ? 32 : 64);
   case SpvOpGroupNonUniformBallotBitExtract:
   case SpvOpGroupNonUniformBroadcast:
   case SpvOpGroupNonUniformShuffle:
   case SpvOpGroupNonUniformShuffleDown:
   case SpvOpGroupNonUniformShuffleUp:
   case SpvOpGroupNonUniformShuffleXor:
      return resize_arg(b, instr, 2, 32);
   case SpvOpGroupNonUniformIAdd ... SpvOpGroupNonUniformLogicalXor:
      return resize_arg(b, instr, 3, 32);
   case SpvOpGroupNonUniformBallotBitCount:
   case SpvOpGroupNonUniformBallotFindLSB:
   case SpvOpGroupNonUniformBallotFindMSB:
   case SpvOpImageQueryFormat:
   case SpvOpImageQueryOrder:
      return resize_result(b, instr, 32, SpvOpUConvert);

   case SpvOpGenericPtrMemSemantics:
      return point_to_bytes(b, instr, 0);
   case SpvOpCaptureEventProfilingInfo:
      return point_to_bytes(b, instr, 2);
   case SpvOpEnqueueMarker:
   case SpvOpGroupWaitEvents:
      return make_generic(b, instr, 2);
   default:
      return false;
   }
}
