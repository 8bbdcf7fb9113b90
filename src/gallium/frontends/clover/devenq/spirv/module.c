/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "module.h"

#include <stdio.h>

#include "util/ralloc.h"

#define ENVIRONMENT SPV_ENV_UNIVERSAL_1_4
static_assert(DEVENQ_SPIRV_MINOR == 4, "the validator's environment is the latest version");

static spv_result_t
take_header(void *data, spv_endianness_t endianness, uint32_t magic, uint32_t version,
            uint32_t generator, uint32_t bound, uint32_t reserved)
{
   struct spirv_module *module = data;

   module->header = (spv_parsed_header_t){SpvMagicNumber, version, generator, bound, reserved};
   module->defs = rzalloc_array(module->mem_ctx, const spirv_instr *, bound);
   return SPV_SUCCESS;
}

/* The parser reuses its memory for the next instruction. */
static spv_result_t
take_instr(void *data, const spirv_instr *parsed)
{
   struct spirv_module *module = data;
   spirv_instr *instr = ralloc_memdup(module->mem_ctx, parsed, sizeof(*parsed));

   instr->words = ralloc_memdup(instr, parsed->words, parsed->num_words * sizeof(uint32_t));
   instr->operands =
      ralloc_memdup(instr, parsed->operands, parsed->num_operands * sizeof(*parsed->operands));
   util_dynarray_append(&module->instrs, const spirv_instr *, instr);
   if (instr->result_id)
      module->defs[instr->result_id] = instr;
   return SPV_SUCCESS;
}

bool
spirv_read(void *mem_ctx, struct devenq_bytes bytes, struct spirv_module *module)
{
   if (bytes.size_B % sizeof(uint32_t)) {
      fputs("error: the SPIR-V module ends in the middle of a word\n", stderr);
      return false;
   }

   const size_t num_words = bytes.size_B / sizeof(uint32_t);
   spv_context context = spvContextCreate(ENVIRONMENT);
   spv_diagnostic diagnostic = NULL;

   *module = (struct spirv_module){.mem_ctx = mem_ctx};
   util_dynarray_init(&module->instrs, mem_ctx);

   const bool is_valid =
      !spvValidateBinary(context, bytes.data, num_words, &diagnostic) &&
      !spvBinaryParse(context, module, bytes.data, num_words, take_header, take_instr, &diagnostic);
   if (!is_valid)
      fprintf(stderr, "error: the SPIR-V module is not valid: %s\n",
              diagnostic ? diagnostic->error : "");

   spvContextDestroy(context);
   return is_valid;
}
