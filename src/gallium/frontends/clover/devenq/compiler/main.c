/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* devenq-compiler, which carries out one request and ends. process.c says how it is
 * called. It frees nothing, as the end of the process does that faster.
 */

#include <stdio.h>

#include <llvm-c/BitWriter.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>

#include "util/ralloc.h"

#include "clang.h"
#include "serve.h"
#include "steps.h"

static void
set_up_llvm(void)
{
   /* A capture's register is live in every case of the task kernel's switch, and the time to join
    * it with one more copy grows with those that it has been joined with.
    */
   const char *const args[] = {"devenq-compiler", "-large-interval-freq-threshold=32"};
   LLVMParseCommandLineOptions(ARRAY_SIZE(args), args, NULL);

   devenq_abort_when_out_of_memory();
   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTarget();
   LLVMInitializeAMDGPUTargetMC();
   LLVMInitializeAMDGPUAsmParser();
   LLVMInitializeAMDGPUAsmPrinter();
}

static enum devenq_status
build(struct devenq_job *job)
{
   const struct devenq_request *request = &job->request;
   if (request->steps & DEVENQ_INSPECT)
      return devenq_inspect_spirv(job) ? DEVENQ_BUILT : DEVENQ_BUILD_FAILED;

   const enum devenq_status status = devenq_parse_options(job->mem_ctx, request, &job->options);
   if (status != DEVENQ_BUILT)
      return status;

   set_up_llvm();
   job->context = LLVMContextCreate();
   devenq_catch_llvm_errors(job);

   LLVMModuleRef module =
      request->steps & DEVENQ_COMPILE ? devenq_compile(job) : devenq_link_units(job);

   /* Compiling may clear the log, so the notes follow it. */
   fputs(job->options.notes, stderr);
   if (!module || job->llvm_failed)
      return DEVENQ_BUILD_FAILED;

   struct devenq_program_binary binary = {
      .type = !(request->steps & DEVENQ_LINK) ? DEVENQ_BINARY_UNIT
              : job->options.create_library   ? DEVENQ_BINARY_LIBRARY
                                              : DEVENQ_BINARY_EXECUTABLE,
      .ir_target = request->target.ir_target,
      .build_crc = request->target.build_crc,
      .is_unoptimised = !job->options.optimize,
      .ir = devenq_bytes_of(LLVMWriteBitcodeToMemoryBuffer(module)),
   };
   if (binary.type == DEVENQ_BINARY_EXECUTABLE && !devenq_generate_code(job, module, &binary))
      return DEVENQ_BUILD_FAILED;

   struct blob blob;
   blob_init(&blob);
   devenq_binary_write(&blob, &binary);
   if (blob.out_of_memory || blob.size > UINT32_MAX) {
      fputs("error: the program's binary is too large\n", stderr);
      return DEVENQ_BUILD_FAILED;
   }

   job->reply.result.binary = (struct devenq_bytes){blob.data, blob.size};
   return DEVENQ_BUILT;
}

int
main(void)
{
   struct devenq_job job = {.mem_ctx = ralloc_context(NULL)};

   devenq_begin_serving(job.mem_ctx, &job.request, &job.reply);
   job.reply.result.status = build(&job);
   devenq_end_serving(&job.reply);
}
