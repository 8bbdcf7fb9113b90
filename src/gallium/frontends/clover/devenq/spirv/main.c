/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* devenq-translator, which inspects one SPIR-V module or turns it into bitcode, and ends.
 *
 * It is apart from devenq-compiler because a distribution has Khronos's translator only for its
 * default LLVM. That may be older than the compiler's, and one process cannot hold both.
 */

#define SPV_ENABLE_UTILITY_CODE

/* In C, SPIRV-Tools' header defines this variable in each file that includes it. */
#define kDefaultMaxIdBound unused_max_id_bound

#include <stdio.h>

#include "util/ralloc.h"

#include "compiler/serve.h"
#include "module.h"
#include "translator.h"

/* Khronos's header has only an inline definition of this. */
extern inline const char *SpvCapabilityToString(SpvCapability value);

/* Those of "The OpenCL SPIR-V Environment Specification" for our features and extensions. */
static const SpvCapability capabilities[] = {
   SpvCapabilityAddresses,
   SpvCapabilityAtomicFloat32AddEXT,
   SpvCapabilityAtomicFloat32MinMaxEXT,
   SpvCapabilityAtomicFloat64AddEXT,
   SpvCapabilityAtomicFloat64MinMaxEXT,
   SpvCapabilityDeviceEnqueue,
   SpvCapabilityExpectAssumeKHR,
   SpvCapabilityFloat16,
   SpvCapabilityFloat16Buffer,
   SpvCapabilityFloat64,
   SpvCapabilityGenericPointer,
   SpvCapabilityGroupNonUniform,
   SpvCapabilityGroupNonUniformArithmetic,
   SpvCapabilityGroupNonUniformBallot,
   SpvCapabilityGroupNonUniformClustered,
   SpvCapabilityGroupNonUniformShuffle,
   SpvCapabilityGroupNonUniformShuffleRelative,
   SpvCapabilityGroupNonUniformVote,
   SpvCapabilityGroups,
   SpvCapabilityImage1D,
   SpvCapabilityImageBasic,
   SpvCapabilityImageBuffer,
   SpvCapabilityImageReadWrite,
   SpvCapabilityInt16,
   SpvCapabilityInt64,
   SpvCapabilityInt64Atomics,
   SpvCapabilityInt8,
   SpvCapabilityKernel,
   SpvCapabilityLinkage,
   SpvCapabilityLiteralSampler,
   SpvCapabilityPipes,
   SpvCapabilitySampled1D,
   SpvCapabilitySampledBuffer,
   SpvCapabilitySubgroupDispatch,
   SpvCapabilityVector16,
};

static bool
has_capability(SpvCapability capability)
{
   for (unsigned i = 0; i < ARRAY_SIZE(capabilities); i++) {
      if (capabilities[i] == capability)
         return true;
   }
   return false;
}

/* Returns why the device cannot take a valid module, or NULL. */
static const char *
find_obstacle(const struct spirv_module *module)
{
   spirv_foreach_instr (instr, module) {
      const uint32_t *words = instr->words;

      if (instr->opcode == SpvOpCapability && words[1] == SpvCapabilityShader)
         return "is a shader for Vulkan or OpenGL, as it has the capability Shader";
      if (instr->opcode == SpvOpCapability && !has_capability(words[1])) {
         return ralloc_asprintf(module->mem_ctx, "needs the capability %s, which the device lacks",
                                SpvCapabilityToString(words[1]));
      }
      if (instr->opcode == SpvOpMemoryModel &&
          (words[1] != SpvAddressingModelPhysical64 || words[2] != SpvMemoryModelOpenCL))
         return "must have the addressing model Physical64 and the memory model OpenCL";
   }
   return NULL;
}

static bool
translate(void *mem_ctx, const struct devenq_request *request, struct util_dynarray *answer)
{
   struct spirv_module module;
   if (!spirv_read(mem_ctx, request->source, &module))
      return false;

   /* A module that the device cannot take passes inspection, so that its build fails with a log. */
   const char *obstacle = find_obstacle(&module);
   if (request->steps & DEVENQ_INSPECT) {
      if (!obstacle)
         spirv_list_constants(request->source, answer);
      return true;
   }

   if (obstacle)
      fprintf(stderr, "error: the SPIR-V module %s\n", obstacle);
   return !obstacle && spirv_to_bitcode(request, answer);
}

int
main(void)
{
   void *mem_ctx = ralloc_context(NULL);
   struct devenq_request request = {0};
   struct devenq_reply reply;
   struct util_dynarray answer;

   devenq_begin_serving(mem_ctx, &request, &reply);
   util_dynarray_init(&answer, mem_ctx);
   reply.result.status = translate(mem_ctx, &request, &answer) ? DEVENQ_BUILT : DEVENQ_BUILD_FAILED;
   reply.result.binary = (struct devenq_bytes){answer.data, answer.size};
   devenq_end_serving(&reply);
}
