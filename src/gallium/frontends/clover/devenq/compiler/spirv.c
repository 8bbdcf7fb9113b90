/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes a unit from a SPIR-V module: validates it, translates it, and gives it the names and the
 * attributes that clang would. lower/adapt_spirv.c sees to its kernels and blocks.
 */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include <llvm-c/Analysis.h>
#include <spirv-tools/libspirv.h>

#include "util/ralloc.h"

#include "lower/lower.h"
#include "steps.h"
#include "translator.h"

#define ENVIRONMENT SPV_ENV_UNIVERSAL_1_4
static_assert(DEVENQ_SPIRV_MINOR == 4, "the validator's environment is the latest version");

/* Those of "The OpenCL SPIR-V Environment Specification" for our features and extensions. */
static const char capabilities[] =
   " Addresses AtomicFloat32AddEXT AtomicFloat32MinMaxEXT AtomicFloat64AddEXT"
   " AtomicFloat64MinMaxEXT DeviceEnqueue ExpectAssumeKHR Float16 Float16Buffer Float64"
   " GenericPointer GroupNonUniform GroupNonUniformArithmetic GroupNonUniformBallot"
   " GroupNonUniformClustered GroupNonUniformShuffle GroupNonUniformShuffleRelative"
   " GroupNonUniformVote Groups Image1D ImageBasic ImageBuffer ImageReadWrite Int16 Int64"
   " Int64Atomics Int8 Kernel Linkage LiteralSampler Pipes Sampled1D SampledBuffer"
   " SubgroupDispatch Vector16 ";

/* Returns the module as text, or prints why it is not valid and returns NULL. */
static const char *
validate(struct devenq_bytes module)
{
   const size_t num_words = module.size_B / sizeof(uint32_t);
   spv_context context = spvContextCreate(ENVIRONMENT);
   spv_diagnostic diagnostic = NULL;
   spv_text text = NULL;

   if (module.size_B % sizeof(uint32_t))
      fputs("error: the SPIR-V module ends in the middle of a word\n", stderr);
   else if (spvValidateBinary(context, module.data, num_words, &diagnostic) ||
            spvBinaryToText(context, module.data, num_words, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER,
                            &text, &diagnostic))
      fprintf(stderr, "error: the SPIR-V module is not valid: %s\n",
              diagnostic ? diagnostic->error : "");

   spvContextDestroy(context);
   return text ? text->str : NULL;
}

/* Returns why the device cannot take a valid module, or NULL. Its capabilities come first. */
static const char *
find_obstacle(void *mem_ctx, const char *text)
{
   char name[128];

   for (int length; sscanf(text, " OpCapability %127s%n", name, &length) == 1; text += length) {
      if (!strcmp(name, "Shader"))
         return "is a shader for Vulkan or OpenGL, as it has the capability Shader";
      if (!strstr(capabilities, ralloc_asprintf(mem_ctx, " %s ", name)))
         return ralloc_asprintf(mem_ctx, "needs the capability %s, which the device lacks", name);
   }
   return strstr(text, "\nOpMemoryModel Physical64 OpenCL\n")
             ? NULL
             : "must have the addressing model Physical64 and the memory model OpenCL";
}

/* A module that the device cannot take passes here, so that its build can fail with a log. */
bool
devenq_inspect_spirv(struct devenq_job *job)
{
   const char *text = validate(job->request.source);
   struct util_dynarray constants;

   util_dynarray_init(&constants, job->mem_ctx);
   if (text && !find_obstacle(job->mem_ctx, text))
      devenq_list_constants(job->request.source, &constants);

   job->reply.result.binary = (struct devenq_bytes){constants.data, constants.size};
   return text;
}

/* A mangled name has the address space of each pointer, except for SPIR's private ones. */
static char *
remangle(void *mem_ctx, const char *name)
{
   char *result = ralloc_strdup(mem_ctx, "");

   while (*name) {
      const char *replacement = NULL;
      size_t length = 1;

      if (!strncmp(name, "PU3AS", 5) && name[5]) {
         replacement = name[5] == '2' ? "PU3AS4" : name[5] == '4' ? "PU3AS0" : NULL;
         length = 6;
      } else if (*name == 'P') {
         replacement = "PU3AS5";
      } else if (!strncmp(name, "Dv", 2) || (*name == 'S' && isdigit(name[1]))) {
         length = strcspn(name, "_"); /* a number that is not the length of a name */
      } else if (isdigit(*name)) {
         char *end;
         const size_t name_length = strtoul(name, &end, 10);
         length = end - name + strnlen(end, name_length);
      }

      ralloc_strncat(&result, replacement ? replacement : name,
                     replacement ? strlen(replacement) : length);
      name += length;
   }
   return result;
}

/* OpenCL allows the quotient of floats an error of 2.5 units in the last place, which is quicker.
 */
static void
relax_divisions(LLVMContextRef context, LLVMValueRef function)
{
   LLVMTypeRef f32 = LLVMFloatTypeInContext(context);
   LLVMValueRef ulps = LLVMConstReal(f32, 2.5), bound = LLVMMDNodeInContext(context, &ulps, 1);

   for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
        block = LLVMGetNextBasicBlock(block)) {
      for (LLVMValueRef instr = LLVMGetFirstInstruction(block); instr;
           instr = LLVMGetNextInstruction(instr)) {
         LLVMTypeRef type = LLVMTypeOf(instr);

         if (LLVMGetInstructionOpcode(instr) == LLVMFDiv &&
             (LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type) == f32)
            LLVMSetMetadata(instr, LLVMGetMDKindIDInContext(context, "fpmath", strlen("fpmath")),
                            bound);
      }
   }
}

static void
describe_function(struct devenq_job *job, LLVMValueRef function)
{
   size_t length;
   const char *name = LLVMGetValueName2(function, &length);

   /* A kernel's name is the application's. */
   if (!strncmp(name, "_Z", 2) && LLVMGetFunctionCallConv(function) != LLVMSPIRKERNELCallConv) {
      name = remangle(job->mem_ctx, name);
      LLVMSetValueName2(function, name, strlen(name));
   }

   if (!job->options.exact_division)
      relax_divisions(job->context, function);
   if (!LLVMGetIntrinsicID(function))
      LLVMAddTargetDependentFunctionAttr(function, DEVENQ_SPIRV_ATTRIBUTE, "");
   if (!LLVMIsDeclaration(function)) {
      LLVMAddTargetDependentFunctionAttr(function, "target-cpu",
                                         devenq_processor(job->mem_ctx, &job->request.target));
      LLVMAddTargetDependentFunctionAttr(function, "uniform-work-group-size",
                                         job->options.uniform ? "true" : "false");
   }
}

LLVMModuleRef
devenq_translate_spirv(struct devenq_job *job)
{
   const char *text = validate(job->request.source);
   const char *obstacle = text ? find_obstacle(job->mem_ctx, text) : NULL;
   if (obstacle)
      fprintf(stderr, "error: the SPIR-V module %s\n", obstacle);

   LLVMModuleRef module =
      text && !obstacle ? devenq_run_translator(job->context, &job->request) : NULL;
   if (!module)
      return NULL;

   LLVMSetTarget(module, devenq_triple(&job->request.target));
   LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(
                                      devenq_create_machine(job->mem_ctx, &job->request.target)));
   devenq_retarget(module);

   for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
        function = LLVMGetNextFunction(function))
      describe_function(job, function);

   char *message;
   if (!LLVMVerifyModule(module, LLVMReturnStatusAction, &message))
      return module;

   fprintf(stderr, "error: the SPIR-V module cannot be translated: %s\n", message);
   return NULL;
}
