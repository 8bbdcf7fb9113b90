/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "module.h"

#include <stdio.h>

#include <spirv-tools/libspirv.h>

#include "util/ralloc.h"

#define ENVIRONMENT SPV_ENV_UNIVERSAL_1_4
static_assert(DEVENQ_SPIRV_MINOR == 4, "the validator's environment is the latest version");

static void
print_diagnostic(spv_diagnostic diagnostic)
{
   fprintf(stderr, "error: the SPIR-V module is not valid: %s\n",
           diagnostic ? diagnostic->error : "");
}

bool
spirv_validate(struct devenq_bytes bytes)
{
   if (bytes.size_B % sizeof(uint32_t)) {
      fputs("error: the SPIR-V module ends in the middle of a word\n", stderr);
      return false;
   }

   spv_context context = spvContextCreate(ENVIRONMENT);
   spv_diagnostic diagnostic = NULL;
   const bool is_valid =
      !spvValidateBinary(context, bytes.data, bytes.size_B / sizeof(uint32_t), &diagnostic);

   if (!is_valid)
      print_diagnostic(diagnostic);
   spvContextDestroy(context);
   return is_valid;
}

static spv_result_t
take_header(void *data, spv_endianness_t endianness, uint32_t magic, uint32_t version,
            uint32_t generator, uint32_t bound, uint32_t reserved)
{
   struct spirv_module *module = data;

   module->version = version;
   module->generator = generator;
   memset(util_dynarray_grow(&module->ids, struct spirv_id, bound), 0,
          bound * sizeof(struct spirv_id));
   return SPV_SUCCESS;
}

static void
add_decoration(struct spirv_module *module, uint32_t id, const struct spirv_instr *instr)
{
   struct spirv_decoration *decoration = ralloc(module, struct spirv_decoration);

   *decoration = (struct spirv_decoration){instr, spirv_id(module, id)->decorations};
   spirv_id(module, id)->decorations = decoration;
}

/* Returns whether the instruction only describes another. What is said of a struct's members means
 * nothing in a kernel, and neither do the decorations that are strings.
 */
static bool
take_annotation(struct spirv_module *module, const struct spirv_instr *instr)
{
   switch (instr->opcode) {
   case SpvOpName:
      spirv_id(module, instr->args[0])->name = spirv_string(instr, 1);
      return true;
   case SpvOpDecorate:
   case SpvOpDecorateId:
      add_decoration(module, instr->args[0], instr);
      return true;
   case SpvOpGroupDecorate:
      for (const struct spirv_decoration *each = spirv_id(module, instr->args[0])->decorations;
           each; each = each->next) {
         for (unsigned i = 1; i < instr->num_args; i++)
            add_decoration(module, instr->args[i], each->instr);
      }
      return true;
   case SpvOpDecorateString:
   case SpvOpDecorationGroup:
   case SpvOpGroupMemberDecorate:
   case SpvOpMemberDecorate:
   case SpvOpMemberDecorateString:
   case SpvOpMemberName:
      return true;
   default:
      return false;
   }
}

static spv_result_t
take_instr(void *data, const spv_parsed_instruction_t *parsed)
{
   struct spirv_module *module = data;
   const bool holds_opcode = parsed->opcode == SpvOpSpecConstantOp;
   const unsigned first = 1 + !!parsed->type_id + !!parsed->result_id + holds_opcode;
   const unsigned num_args = parsed->num_words - first;
   bool *is_id = rzalloc_array(module, bool, num_args);

   for (unsigned i = 0; i < parsed->num_operands; i++) {
      const spv_parsed_operand_t operand = parsed->operands[i];

      if (operand.offset >= first) {
         is_id[operand.offset - first] = operand.type == SPV_OPERAND_TYPE_ID ||
                                         operand.type == SPV_OPERAND_TYPE_SCOPE_ID ||
                                         operand.type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
      }
   }

   struct spirv_instr *instr = ralloc(module, struct spirv_instr);
   *instr = (struct spirv_instr){
      .opcode = parsed->opcode,
      .operation = holds_opcode ? parsed->words[first - 1] : parsed->opcode,
      .type = parsed->type_id,
      .id = parsed->result_id,
      .args = ralloc_memdup(module, parsed->words + first, num_args * sizeof(uint32_t)),
      .num_args = num_args,
      .is_id = is_id,
   };

   if (instr->id)
      spirv_id(module, instr->id)->def = instr;
   if (take_annotation(module, instr))
      return SPV_SUCCESS;

   list_addtail(&instr->link, &module->instrs);
   for (unsigned i = 0; i < num_args; i++) {
      if (is_id[i])
         spirv_id(module, instr->args[i])->num_uses++;
   }
   return SPV_SUCCESS;
}

struct spirv_module *
spirv_parse(void *mem_ctx, struct devenq_bytes bytes)
{
   struct spirv_module *module = rzalloc(mem_ctx, struct spirv_module);
   spv_context context = spvContextCreate(ENVIRONMENT);
   spv_diagnostic diagnostic = NULL;

   list_inithead(&module->instrs);
   util_dynarray_init(&module->ids, module);
   if (spvBinaryParse(context, module, bytes.data, bytes.size_B / sizeof(uint32_t), take_header,
                      take_instr, &diagnostic)) {
      print_diagnostic(diagnostic);
      module = NULL;
   }
   spvContextDestroy(context);
   return module;
}

const struct spirv_instr *
spirv_decoration(const struct spirv_module *module, uint32_t id, SpvDecoration kind)
{
   for (const struct spirv_decoration *each = spirv_id(module, id)->decorations; each;
        each = each->next) {
      if (each->instr->args[1] == kind)
         return each->instr;
   }
   return NULL;
}

bool
spirv_rounds_or_saturates(const struct spirv_module *module, uint32_t conversion)
{
   return spirv_decoration(module, conversion, SpvDecorationFPRoundingMode) ||
          spirv_decoration(module, conversion, SpvDecorationSaturatedConversion);
}

const char *
spirv_linkage_name(const struct spirv_module *module, uint32_t id)
{
   const struct spirv_instr *linkage = spirv_decoration(module, id, SpvDecorationLinkageAttributes);
   return linkage ? spirv_string(linkage, 2) : NULL;
}

unsigned
spirv_lanes(const struct spirv_module *module, uint32_t type)
{
   const struct spirv_instr *def = spirv_def(module, type);
   return def->opcode == SpvOpTypeVector ? def->args[1] : 1;
}

unsigned
spirv_bits(const struct spirv_module *module, uint32_t type)
{
   const struct spirv_instr *def = spirv_def(module, type);

   if (def->opcode == SpvOpTypeVector)
      def = spirv_def(module, def->args[0]);
   return def->opcode == SpvOpTypeInt || def->opcode == SpvOpTypeFloat ? def->args[0] : 1;
}

uint64_t
spirv_num_members(const struct spirv_module *module, uint32_t type)
{
   const struct spirv_instr *def = spirv_def(module, type);

   return def->opcode == SpvOpTypeStruct   ? def->num_args
          : def->opcode == SpvOpTypeArray  ? spirv_int_value(module, def->args[1])
          : def->opcode == SpvOpTypeVector ? def->args[1]
                                           : 0;
}

uint32_t
spirv_member_type(const struct spirv_module *module, uint32_t type, uint64_t index)
{
   const struct spirv_instr *def = spirv_def(module, type);

   return def->args[def->opcode == SpvOpTypeStruct ? index : 0];
}

uint64_t
spirv_int_value(const struct spirv_module *module, uint32_t id)
{
   const struct spirv_instr *def = spirv_def(module, id);

   if (def->opcode == SpvOpConstant)
      return def->args[0] | (def->num_args > 1 ? (uint64_t)def->args[1] << 32 : 0);
   return def->opcode == SpvOpConstantNull ? 0 : SPIRV_UNKNOWN;
}
