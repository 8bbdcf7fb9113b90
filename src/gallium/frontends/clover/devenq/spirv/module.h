/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A valid SPIR-V module, as SPIRV-Tools' parser has split it into instructions. */

#pragma once

#include <spirv-tools/libspirv.h>

#include "compiler/spirv/spirv.h"
#include "util/u_dynarray.h"

#include "compiler/compiler.h"

typedef spv_parsed_instruction_t spirv_instr;

struct spirv_module {
   void *mem_ctx;
   spv_parsed_header_t header;
   struct util_dynarray instrs; /* of spirv_instr *, in the module's order */
   const spirv_instr **defs;    /* the instruction that defines each id */
};

#define spirv_foreach_instr(instr, module)                                                         \
   util_dynarray_foreach (&(module)->instrs, const spirv_instr *, _at)                             \
      for (const spirv_instr *instr = *_at; instr; instr = NULL)

/* Returns false, and prints why, if the module is not valid. */
bool spirv_read(void *mem_ctx, struct devenq_bytes bytes, struct spirv_module *module);
