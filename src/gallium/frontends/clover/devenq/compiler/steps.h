/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The steps of a build, inside devenq-compiler. Each prints why it failed. */

#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/TargetMachine.h>

#include "binary.h"
#include "message.h"
#include "options.h"

struct devenq_job {
   void *mem_ctx;
   struct devenq_request request;
   struct devenq_options options;
   struct devenq_reply reply;
   LLVMContextRef context;

   LLVMModuleRef lowered; /* or NULL until there is such a module */
   bool llvm_failed;

   /* For a profile: the program, and the routine that the back end is describing, or NULL. */
   struct devenq_program *profiled;
   struct devenq_routine *described;
};

/* Has LLVM's errors printed, and noted in the job. */
void devenq_catch_llvm_errors(struct devenq_job *job);

LLVMTargetMachineRef devenq_create_machine(void *mem_ctx, const struct devenq_build_target *target);

/* Carries out DEVENQ_INSPECT. */
bool devenq_inspect_spirv(struct devenq_job *job);

/* These return NULL on failure. */
LLVMModuleRef devenq_translate_spirv(struct devenq_job *job);
LLVMModuleRef devenq_compile(struct devenq_job *job);
LLVMModuleRef devenq_link_units(struct devenq_job *job);

/* Lowers a module and sets the binary's ELF and program. */
bool devenq_generate_code(struct devenq_job *job, LLVMModuleRef module,
                          struct devenq_program_binary *binary);

static inline struct devenq_bytes
devenq_bytes_of(LLVMMemoryBufferRef buffer)
{
   return (struct devenq_bytes){LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}
