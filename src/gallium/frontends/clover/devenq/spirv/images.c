/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The translator wants each OpSampledImage used once, by a read of level 0. It does not know how to
 * take the image back out of one, nor that all our images have one level.
 */

#include "passes.h"

static bool
rewrite_sample(struct spirv_builder *b, const struct spirv_instr *instr,
               const struct spirv_instr *pair)
{
   const uint32_t extension =
      instr->args[2] & (SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask);
   const uint32_t level = spirv_imm(b, SPIRV_TYPE(b, Float, 32), 0);

   if (instr->args[2] & SpvImageOperandsConstOffsetMask)
      return spirv_refuse(b, "reads an image at an offset, which OpenCL does not allow");

   const uint32_t own = spirv_add(b, SpvOpSampledImage, pair->type, pair->args, pair->num_args);
   return spirv_change(b, instr, instr->opcode,
                       SPIRV_ARGS(own, instr->args[1], SpvImageOperandsLodMask | extension, level));
}

/* The translator takes a sampler's variable for the sampler itself, and would load through that. */
static bool
rewrite_load(struct spirv_builder *b, const struct spirv_instr *instr)
{
   const struct spirv_instr *variable = spirv_def(b->module, instr->args[0]);

   return spirv_def(b->module, instr->type)->opcode == SpvOpTypeSampler &&
          variable->opcode == SpvOpVariable &&
          variable->args[0] == SpvStorageClassUniformConstant && variable->num_args > 1 &&
          spirv_replace(b, instr, variable->args[1]);
}

bool
spirv_rewrite_images(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->opcode == SpvOpLoad)
      return rewrite_load(b, instr);
   if (instr->opcode == SpvOpSampledImage)
      return true;
   if (instr->opcode == SpvOpImageQueryLevels)
      return spirv_replace(b, instr, spirv_imm(b, instr->type, 1));
   if (instr->opcode != SpvOpImage && instr->opcode != SpvOpImageSampleExplicitLod)
      return false;

   const struct spirv_instr *pair = spirv_def(b->module, instr->args[0]);
   if (pair->opcode != SpvOpSampledImage)
      return spirv_refuse(b, "uses a sampled image that does not come from OpSampledImage");
   return instr->opcode == SpvOpImage ? spirv_replace(b, instr, pair->args[0])
                                      : rewrite_sample(b, instr, pair);
}
