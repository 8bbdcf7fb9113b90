/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes a unit from a SPIR-V module: has devenq-translator turn it into IR, and gives that the
 * names and the attributes that clang would. lower/adapt_spirv.c sees to its kernels and blocks.
 */

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include <llvm-c/Analysis.h>

#include "util/ralloc.h"

#include "lower/lower.h"
#include "process.h"
#include "retarget.h"
#include "steps.h"
#include "upgrade.h"

/* Copies the translator's messages to our log, and returns whether it succeeded. */
static bool
run_translator(struct devenq_job *job, struct devenq_bytes *answer)
{
   struct devenq_request request = job->request;

   /* The library is large, and of no use there. */
   request.target.library[0].size_B = request.target.library[1].size_B = 0;

   const struct devenq_result result = devenq_run_translator(job->mem_ctx, &request).result;
   fputs(result.log, stderr);
   *answer = result.binary;
   return result.status == DEVENQ_BUILT;
}

bool
devenq_inspect_spirv(struct devenq_job *job)
{
   return run_translator(job, &job->reply.result.binary);
}

/* A mangled name has the address space of each pointer, except for SPIR's private ones and our
 * generic ones.
 */
static char *
remangle(void *mem_ctx, const char *name)
{
   char *result = ralloc_strdup(mem_ctx, "");

   while (*name) {
      const char *replacement = NULL;
      size_t length = 1;

      if (!strncmp(name, "PU3AS", 5) && name[5]) {
         replacement = name[5] == '2' ? "PU3AS4" : name[5] == '4' ? "P" : NULL;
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

/* OpenCL allows the quotient of floats an error of 2.5 units in the last place, and their square
 * root one of 3, which is quicker. Returns 0 for any other instruction.
 */
static double
allowed_ulps(LLVMValueRef instr)
{
   LLVMTypeRef type = LLVMTypeOf(instr);
   size_t length;

   if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
      type = LLVMGetElementType(type);
   if (LLVMGetTypeKind(type) != LLVMFloatTypeKind)
      return 0;

   const char *callee =
      LLVMIsACallInst(instr) ? LLVMGetValueName2(LLVMGetCalledValue(instr), &length) : "";
   if (!strncmp(callee, "_Z4sqrt", strlen("_Z4sqrt")))
      return 3;
   return LLVMGetInstructionOpcode(instr) == LLVMFDiv ? 2.5 : 0;
}

/* Notes on each instruction what the build's math options allow, as clang does for source. */
static void
apply_math_options(struct devenq_job *job, LLVMValueRef function)
{
   const unsigned error_bound = LLVMGetMDKindIDInContext(job->context, "fpmath", strlen("fpmath"));
   LLVMFastMathFlags flags = job->options.fast_math;

   /* The translator leaves this out if a kernel has the execution mode ContractionOff. */
   static const char may_fuse[] = "opencl.enable.FP_CONTRACT";
   if (!LLVMGetNamedMetadata(LLVMGetGlobalParent(function), may_fuse, strlen(may_fuse)))
      flags &= ~LLVMFastMathAllowContract;

   for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
        block = LLVMGetNextBasicBlock(block)) {
      for (LLVMValueRef instr = LLVMGetFirstInstruction(block); instr;
           instr = LLVMGetNextInstruction(instr)) {
         if (LLVMCanValueUseFastMathFlags(instr))
            LLVMSetFastMathFlags(instr, LLVMGetFastMathFlags(instr) | flags);

         if (!job->options.exact_division && allowed_ulps(instr)) {
            LLVMValueRef ulps =
               LLVMConstReal(LLVMFloatTypeInContext(job->context), allowed_ulps(instr));
            LLVMSetMetadata(instr, error_bound, LLVMMDNodeInContext(job->context, &ulps, 1));
         }
      }
   }

   if (job->options.flush_denormals && !LLVMIsDeclaration(function)) {
      LLVMAddTargetDependentFunctionAttr(function, "denormal-fp-math-f32",
                                         "preserve-sign,preserve-sign");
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

   apply_math_options(job, function);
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
   struct devenq_bytes bitcode;
   LLVMModuleRef module =
      run_translator(job, &bitcode) ? devenq_read_unit(job->context, bitcode) : NULL;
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
