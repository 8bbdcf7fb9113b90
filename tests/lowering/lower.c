/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Lowers a bitcode file and prints the IR as it is after one pass, or the build
 * log if the lowering fails.
 */

#include <stdio.h>
#include <string.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>

#include "util/os_file.h"
#include "util/ralloc.h"

#include "abi/limits.h"
#include "lower.h"

static const char *wanted_pass;

static void
print_module(const char *pass, LLVMModuleRef module)
{
   if (!strcmp(pass, wanted_pass)) {
      char *text = LLVMPrintModuleToString(module);
      puts(text);
      LLVMDisposeMessage(text);
   }
}

int
main(int argc, char **argv)
{
   if (argc != 5) {
      fputs("usage: lower PASS DEVLIB LIBCLC BITCODE\n", stderr);
      return 2;
   }
   wanted_pass = argv[1];

   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTarget();
   LLVMInitializeAMDGPUTargetMC();

   LLVMMemoryBufferRef bitcode;
   LLVMModuleRef module;
   char *log;
   if (LLVMCreateMemoryBufferWithContentsOfFile(argv[4], &bitcode, &log) ||
       LLVMParseBitcodeInContext2(LLVMContextCreate(), bitcode, &module))
      return 2;

   struct devenq_lower_options options = {
      .target = LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), LLVMGetTarget(module),
                                        "gfx900", "+wavefrontsize64", LLVMCodeGenLevelDefault,
                                        LLVMRelocDefault, LLVMCodeModelDefault),
      .wave_size = 64,
      .optimize = true,
      .libclc_path = argv[3],
      .max_blocks = DEVENQ_MAX_BLOCKS,
      .max_captures_B = DEVENQ_MAX_CAPTURES_B,
      .inspect = print_module,
   };
   options.devlib = os_read_file(argv[2], &options.devlib_B);

   if (!devenq_lower(ralloc_context(NULL), module, &options, &log)) {
      fputs(log, stdout);
      return 0;
   }
   return LLVMVerifyModule(module, LLVMPrintMessageAction, NULL);
}
