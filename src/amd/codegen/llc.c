/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: devenq-llc PROCESSOR BITCODE OUTPUT
 *
 * Generates code as the driver does, for the GPU programs that are built with it. The output is
 * assembly if its name ends in ".s", and otherwise ELF.
 */

#include <err.h>
#include <stdio.h>
#include <string.h>

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>

#include "emit.h"

static void
fail_on_warning(LLVMDiagnosticInfoRef info, void *processor)
{
   if (LLVMGetDiagInfoSeverity(info) <= LLVMDSWarning)
      errx(1, "%s: %s", (const char *)processor, LLVMGetDiagInfoDescription(info));
}

int
main(int argc, char **argv)
{
   if (argc != 4)
      errx(2, "usage: devenq-llc PROCESSOR BITCODE OUTPUT");
   const char *processor = argv[1], *input = argv[2], *output = argv[3];

   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTarget();
   LLVMInitializeAMDGPUTargetMC();
   LLVMInitializeAMDGPUAsmParser();
   LLVMInitializeAMDGPUAsmPrinter();

   LLVMContextRef context = LLVMContextCreate();
   LLVMMemoryBufferRef bitcode, code;
   LLVMModuleRef module;
   char *error;
   if (LLVMCreateMemoryBufferWithContentsOfFile(input, &bitcode, &error))
      errx(1, "%s: %s", input, error);
   if (LLVMParseBitcodeInContext2(context, bitcode, &module))
      errx(1, "%s is not bitcode", input);

   LLVMContextSetDiagnosticHandler(context, fail_on_warning, argv[1]);
   LLVMTargetMachineRef machine =
      LLVMCreateTargetMachine(LLVMGetTargetFromName("amdgcn"), LLVMGetTarget(module), processor, "",
                              LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault);
   const char *suffix = strrchr(output, '.');
   const bool assembly = suffix && !strcmp(suffix, ".s");
   if (devenq_emit_amdgcn(machine, module, assembly ? LLVMAssemblyFile : LLVMObjectFile, &error,
                          &code))
      errx(1, "%s", error);

   FILE *file = fopen(output, "wb");
   if (!file || !fwrite(LLVMGetBufferStart(code), LLVMGetBufferSize(code), 1, file) || fclose(file))
      err(1, "%s", output);

   LLVMDisposeMemoryBuffer(code);
   LLVMDisposeTargetMachine(machine);
   LLVMDisposeModule(module);
   LLVMDisposeMemoryBuffer(bitcode);
   LLVMContextDispose(context);
   return 0;
}
