/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which valid modules the device can take. */

#define SPV_ENABLE_UTILITY_CODE

#include "util/ralloc.h"

#include "passes.h"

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

static bool
has_extension(const char *name)
{
   static const char *const extensions[] = {
      "SPV_EXT_shader_atomic_float_add",
      "SPV_EXT_shader_atomic_float_min_max",
      "SPV_KHR_expect_assume",
      "SPV_KHR_linkonce_odr",
      "SPV_KHR_no_integer_wrap_decoration",
      "SPV_KHR_non_semantic_info",
   };

   for (unsigned i = 0; i < ARRAY_SIZE(extensions); i++) {
      if (!strcmp(extensions[i], name))
         return true;
   }
   return false;
}

/* The sets other than OpenCL's own only describe a module, and can be ignored. */
static bool
has_instruction_set(const char *name)
{
   return !strcmp(name, "OpenCL.std") || !strncmp(name, "NonSemantic.", strlen("NonSemantic.")) ||
          strstr(name, "DebugInfo");
}

static const char *
lacking(struct spirv_module *module, const char *kind, const char *name)
{
   return ralloc_asprintf(module, "needs the %s %s, which the device lacks", kind, name);
}

static const char *
check_mode(struct spirv_module *module, const uint32_t *args, unsigned wave_size)
{
   if (args[1] == SpvExecutionModeInitializer || args[1] == SpvExecutionModeFinalizer)
      return "has a kernel that constructs or destroys its variables, which the device cannot run";

   if (args[1] == SpvExecutionModeSubgroupSize && args[2] != wave_size) {
      return ralloc_asprintf(module, "needs sub-groups of %u work-items, and the device's have %u",
                             args[2], wave_size);
   }
   return NULL;
}

static bool
is_opencl_image(const uint32_t *args)
{
   const uint32_t dim = args[1], is_multisampled = args[4], sampled = args[5], format = args[6];

   return (dim <= SpvDim3D || dim == SpvDimBuffer) && !is_multisampled && !sampled &&
          format == SpvImageFormatUnknown;
}

static const char *
check_instr(struct spirv_module *module, const struct spirv_instr *instr, unsigned wave_size)
{
   const uint32_t *args = instr->args;

   switch (instr->opcode) {
   case SpvOpCapability:
      if (args[0] == SpvCapabilityShader)
         return "is a shader for Vulkan or OpenGL, as it has the capability Shader";
      return has_capability(args[0])
                ? NULL
                : lacking(module, "capability", SpvCapabilityToString(args[0]));
   case SpvOpExtension:
      return has_extension(spirv_string(instr, 0))
                ? NULL
                : lacking(module, "extension", spirv_string(instr, 0));
   case SpvOpMemoryModel:
      return args[0] == SpvAddressingModelPhysical64 && args[1] == SpvMemoryModelOpenCL
                ? NULL
                : "must have the addressing model Physical64 and the memory model OpenCL";
   case SpvOpExecutionMode:
      return check_mode(module, args, wave_size);
   case SpvOpExtInstImport:
      return has_instruction_set(spirv_string(instr, 0))
                ? NULL
                : lacking(module, "instruction set", spirv_string(instr, 0));
   case SpvOpTypeImage:
      return is_opencl_image(args) ? NULL : "has a type of image that OpenCL does not allow";
   case SpvOpTypePipe:
      return args[0] == SpvAccessQualifierReadWrite
                ? "has a pipe that is both read and written, which OpenCL does not allow"
                : NULL;
   case SpvOpImageTexelPointer:
      return "takes the address of a texel, which OpenCL does not allow";
   default:
      return NULL;
   }
}

const char *
spirv_find_obstacle(struct spirv_module *module, unsigned wave_size)
{
   spirv_foreach_instr (instr, module) {
      const char *obstacle = check_instr(module, instr, wave_size);
      if (obstacle)
         return obstacle;
   }
   return NULL;
}
