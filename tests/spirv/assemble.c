/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: assemble VERSION < TEXT > MODULE
 *
 * SPIRV-Tools' assembler and validator. Our copy of that library comes without its programs.
 */

#include <stdio.h>
#include <stdlib.h>

#include <spirv-tools/libspirv.h>

int
main(int argc, char **argv)
{
   char name[16];
   spv_target_env environment;

   snprintf(name, sizeof(name), "spv%s", argc == 2 ? argv[1] : "");
   if (!spvParseTargetEnv(name, &environment)) {
      fputs("usage: assemble VERSION < TEXT > MODULE\n", stderr);
      return EXIT_FAILURE;
   }

   static char *text;
   size_t size_B = 0;
   const ssize_t length = getdelim(&text, &size_B, '\0', stdin);
   if (length < 0)
      return EXIT_FAILURE;

   spv_binary module;
   spv_diagnostic diagnostic = NULL;
   spv_context context = spvContextCreate(environment);
   if (spvTextToBinary(context, text, length, &module, &diagnostic) ||
       spvValidateBinary(context, module->code, module->wordCount, &diagnostic)) {
      spvDiagnosticPrint(diagnostic);
      return EXIT_FAILURE;
   }
   return fwrite(module->code, sizeof(uint32_t), module->wordCount, stdout) != module->wordCount;
}
