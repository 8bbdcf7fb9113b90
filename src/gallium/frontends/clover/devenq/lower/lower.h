/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns clang's unoptimised IR for a whole OpenCL program into IR
 * that the back end can compile: kernels with no calls, no generic pointers and
 * no writable variables. It needs LLVM and Mesa's util/, and nothing of Clover.
 */

#pragma once

#include <llvm-c/TargetMachine.h>

#include "program.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The numbers that AMDGPU and NVPTX both use. */
enum devenq_address_space {
   DEVENQ_AS_GENERIC = 0,
   DEVENQ_AS_GLOBAL = 1,
   DEVENQ_AS_LOCAL = 3,
   DEVENQ_AS_CONSTANT = 4,
   DEVENQ_AS_PRIVATE = 5,
};

/* The front end renames printf, so that the back end's own lowering leaves it alone. */
#define DEVENQ_PRINTF "__devenq_printf"

/* Clang puts a kernel's code in a function with this prefix, which other kernels call too. */
#define DEVENQ_KERNEL_CODE_PREFIX "__clang_ocl_kern_imp_"

/* Units are linked before they are lowered, so the front end marks each function
 * of one that was built with -g, or with -cl-uniform-work-group-size.
 */
#define DEVENQ_DEBUG_ATTRIBUTE   "devenq-debug"
#define DEVENQ_UNIFORM_ATTRIBUTE "devenq-uniform"

/* Each function of a SPIR-V module has this, whether it is defined there or not. */
#define DEVENQ_SPIRV_ATTRIBUTE "devenq-spirv"

/* Of one kernel, once its own functions are inlined. */
#define DEVENQ_MAX_INSTRUCTIONS 2000000

/* Block kernels are named this, followed by their number. */
#define DEVENQ_BLOCK_PREFIX "__devenq_block_"

/* Functions of the library that are named like this stay undefined, for the caller to resolve. */
#define DEVENQ_TARGET_PREFIX "__devenq_target_"

struct devenq_lower_options {
   LLVMTargetMachineRef target; /* with the features that select the wave size */
   unsigned wave_size;
   bool optimize;
   bool trace;    /* have kernels record each enqueue, and children their start */
   bool no_tasks; /* give every child a dispatch of its block's own kernel */
   enum devenq_watch watch;

   const void *devlib; /* bitcode */
   size_t devlib_B;
   const void *overloads; /* a second part of that, or NULL */
   size_t overloads_B;
   const void *math; /* a third part, or NULL to leave the math functions to libclc */
   size_t math_B;
   const char *libclc_path;

   unsigned max_blocks;
   unsigned max_captures_B;

   /* If set, this sees the module after each pass. */
   void (*inspect)(const char *pass, LLVMModuleRef module);
};

/* Lowers the module in place. On failure it returns NULL, and `*log` says why.
 * The result and the log are allocated from mem_ctx.
 */
struct devenq_program *devenq_lower(void *mem_ctx, LLVMModuleRef module,
                                    const struct devenq_lower_options *options, char **log);

#ifdef __cplusplus
}
#endif
