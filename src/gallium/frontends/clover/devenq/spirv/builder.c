/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "builder.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/set.h"

#define OPENCL_STD "OpenCL.std"

static void
write_words(struct spirv_builder *b, enum spirv_section section, const void *words, size_t count)
{
   if (count)
      memcpy(util_dynarray_grow(&b->sections[section], uint32_t, count), words,
             count * sizeof(uint32_t));
}

static void
write_instr(struct spirv_builder *b, enum spirv_section section, const struct spirv_instr *instr)
{
   uint32_t head[4], count = 1;

   if (instr->type)
      head[count++] = instr->type;
   if (instr->id)
      head[count++] = instr->id;
   if (instr->opcode != instr->operation)
      head[count++] = instr->operation;
   head[0] = (count + instr->num_args) << SpvWordCountShift | instr->opcode;

   write_words(b, section, head, count);
   write_words(b, section, instr->args, instr->num_args);
}

/* Writes an instruction whose last operand is a string. */
static void
write_with_string(struct spirv_builder *b, enum spirv_section section, SpvOp opcode,
                  const uint32_t *args, unsigned num_args, const char *string)
{
   const size_t length = strlen(string) / sizeof(uint32_t) + 1;
   const uint32_t head = (1 + num_args + length) << SpvWordCountShift | opcode;

   write_words(b, section, &head, 1);
   write_words(b, section, args, num_args);
   strncpy(util_dynarray_grow(&b->sections[section], uint32_t, length), string,
           length * sizeof(uint32_t));
}

void
spirv_annotate_like(struct spirv_builder *b, uint32_t id, uint32_t model)
{
   const struct spirv_id *annotations = spirv_id(b->module, model);

   if (annotations->name)
      write_with_string(b, SPIRV_NAMES, SpvOpName, &id, 1, annotations->name);

   for (const struct spirv_decoration *each = annotations->decorations; each; each = each->next) {
      const struct spirv_instr *instr = each->instr;

      write_words(b, SPIRV_DECORATIONS,
                  SPIRV_ARGS((1 + instr->num_args) << SpvWordCountShift | instr->opcode, id));
      write_words(b, SPIRV_DECORATIONS, instr->args + 1, instr->num_args - 1);
   }
}

static enum spirv_section
section_of(const struct spirv_builder *b, SpvOp opcode)
{
   switch (opcode) {
   case SpvOpCapability:
   case SpvOpExtension:
      return SPIRV_CAPABILITIES;
   case SpvOpExtInstImport:
      return SPIRV_IMPORTS;
   case SpvOpMemoryModel:
   case SpvOpEntryPoint:
      return SPIRV_ENTRY_POINTS;
   case SpvOpExecutionMode:
   case SpvOpExecutionModeId:
      return SPIRV_MODES;
   case SpvOpString:
   case SpvOpSource:
      return SPIRV_STRINGS;
   case SpvOpVariable:
      return b->at == SPIRV_BODY ? SPIRV_FUNCTIONS : b->at;
   default:
      return b->at;
   }
}

static uint32_t
hash_declaration(const void *key)
{
   const struct spirv_instr *instr = key;

   return _mesa_hash_data_with_seed(instr->args, instr->num_args * sizeof(uint32_t),
                                    instr->type << 16 ^ instr->opcode);
}

static bool
same_declaration(const void *key, const void *other_key)
{
   const struct spirv_instr *instr = key, *other = other_key;

   return instr->opcode == other->opcode && instr->type == other->type &&
          instr->num_args == other->num_args &&
          !memcmp(instr->args, other->args, instr->num_args * sizeof(uint32_t));
}

/* Two structs or arrays are different types even if they look the same. */
static bool
may_be_shared(SpvOp opcode)
{
   return opcode == SpvOpTypeVoid || opcode == SpvOpTypeBool || opcode == SpvOpTypeInt ||
          opcode == SpvOpTypeFloat || opcode == SpvOpTypeVector || opcode == SpvOpTypePointer ||
          opcode == SpvOpTypeFunction;
}

static void
keep(struct spirv_builder *b, const struct spirv_instr *instr)
{
   write_instr(b, section_of(b, instr->opcode), instr);
   if (instr->id)
      spirv_annotate_like(b, instr->id, instr->id);
}

/* A pass may need one of the module's types before the module declares it, so it is moved up. */
static void
keep_declaration(struct spirv_builder *b, const struct spirv_instr *instr)
{
   bool was_written;

   _mesa_set_search_or_add(b->written, instr, &was_written);
   if (!was_written) {
      write_instr(b, SPIRV_GLOBALS, instr);
      spirv_annotate_like(b, instr->id, instr->id);
   }
}

static void
move_section(struct spirv_builder *b, enum spirv_section to, enum spirv_section from)
{
   write_words(b, to, b->sections[from].data, b->sections[from].size / sizeof(uint32_t));
   util_dynarray_clear(&b->sections[from]);
}

static void
visit(struct spirv_builder *b, const struct spirv_instr *instr, spirv_pass *pass)
{
   if (instr->opcode == SpvOpFunction) {
      b->at = SPIRV_FUNCTIONS;
      _mesa_hash_table_u64_clear(b->function_memo);
   } else if (instr->opcode == SpvOpFunctionEnd) {
      b->at = SPIRV_FUNCTIONS;
      move_section(b, SPIRV_FUNCTIONS, SPIRV_PROLOGUE);
      move_section(b, SPIRV_FUNCTIONS, SPIRV_BODY);
   }

   if (!pass(b, instr))
      (may_be_shared(instr->opcode) ? keep_declaration : keep)(b, instr);
   if (instr->opcode == SpvOpLabel)
      b->at = SPIRV_BODY;
}

const struct util_dynarray *
spirv_run_pass(void *mem_ctx, struct spirv_module *module, const struct devenq_request *request,
               spirv_pass *pass)
{
   struct spirv_builder b = {
      .module = module,
      .request = request,
      .at = SPIRV_GLOBALS,
      .declarations = _mesa_set_create(module, hash_declaration, same_declaration),
      .written = _mesa_pointer_set_create(module),
      .memo = _mesa_hash_table_u64_create(module),
      .function_memo = _mesa_hash_table_u64_create(module),
   };

   for (unsigned i = 0; i < SPIRV_NUM_SECTIONS; i++)
      util_dynarray_init(&b.sections[i], module);

   spirv_foreach_instr (instr, module) {
      if (may_be_shared(instr->opcode))
         _mesa_set_search_or_add(b.declarations, instr, NULL);
      if (instr->opcode == SpvOpExtInstImport && !strcmp(spirv_string(instr, 0), OPENCL_STD))
         b.opencl_std = instr->id;
   }
   spirv_foreach_instr (instr, module) {
      visit(&b, instr, pass);
      if (b.failed)
         return NULL;
   }

   const uint32_t header[] = {SpvMagicNumber, module->version, module->generator,
                              util_dynarray_num_elements(&module->ids, struct spirv_id), 0};
   struct util_dynarray *words = ralloc(mem_ctx, struct util_dynarray);

   util_dynarray_init(words, mem_ctx);
   memcpy(util_dynarray_grow(words, uint32_t, ARRAY_SIZE(header)), header, sizeof(header));
   for (unsigned i = 0; i < SPIRV_NUM_SECTIONS; i++)
      util_dynarray_append_dynarray(words, &b.sections[i]);
   return words;
}

bool
spirv_replace(struct spirv_builder *b, const struct spirv_instr *instr, uint32_t value)
{
   /* The last pass removes these, which spares every other pass from finding the uses. */
   const struct spirv_instr copy = {
      .opcode = SpvOpCopyObject,
      .operation = SpvOpCopyObject,
      .type = instr->type,
      .id = instr->id,
      .args = &value,
      .num_args = 1,
   };

   keep(b, &copy);
   return true;
}

bool
spirv_change(struct spirv_builder *b, const struct spirv_instr *instr, SpvOp operation,
             const uint32_t *args, unsigned num_args)
{
   struct spirv_instr changed = *instr;

   changed.opcode = instr->opcode == SpvOpSpecConstantOp ? instr->opcode : operation;
   changed.operation = operation;
   changed.args = args;
   changed.num_args = num_args;
   keep(b, &changed);
   return true;
}

uint32_t *
spirv_copy_args(struct spirv_builder *b, const struct spirv_instr *instr)
{
   return memcpy(ralloc_array(b->module, uint32_t, instr->num_args + 1), instr->args,
                 instr->num_args * sizeof(uint32_t));
}

bool
spirv_change_arg(struct spirv_builder *b, const struct spirv_instr *instr, unsigned arg,
                 uint32_t value)
{
   uint32_t *args = spirv_copy_args(b, instr);

   args[arg] = value;
   return spirv_change(b, instr, instr->operation, args, instr->num_args);
}

bool
spirv_refuse(struct spirv_builder *b, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   fprintf(stderr, "error: the SPIR-V module %s\n", ralloc_vasprintf(b->module, format, args));
   va_end(args);
   b->failed = true;
   return true;
}

uint32_t
spirv_new_id(struct spirv_builder *b)
{
   util_dynarray_append(&b->module->ids, struct spirv_id, (struct spirv_id){0});
   return util_dynarray_num_elements(&b->module->ids, struct spirv_id) - 1;
}

static struct spirv_instr *
create_instr(struct spirv_builder *b, SpvOp opcode, uint32_t type, uint32_t id,
             const uint32_t *args, unsigned num_args)
{
   struct spirv_instr *instr = rzalloc(b->module, struct spirv_instr);

   instr->opcode = instr->operation = opcode;
   instr->type = type;
   instr->id = id;
   instr->args = num_args ? ralloc_memdup(instr, args, num_args * sizeof(uint32_t)) : &instr->id;
   instr->num_args = num_args;
   if (id)
      spirv_id(b->module, id)->def = instr;
   return instr;
}

uint32_t
spirv_add(struct spirv_builder *b, SpvOp operation, uint32_t type, const uint32_t *args,
          unsigned num_args)
{
   struct spirv_instr *instr =
      create_instr(b, operation, type, type ? spirv_new_id(b) : 0, args, num_args);

   write_instr(b, section_of(b, operation), instr);
   return instr->id;
}

uint32_t
spirv_declare(struct spirv_builder *b, SpvOp opcode, uint32_t type, const uint32_t *args,
              unsigned num_args)
{
   struct spirv_instr *wanted = create_instr(b, opcode, type, 0, args, num_args);
   const struct spirv_instr *found = _mesa_set_search_or_add(b->declarations, wanted, NULL)->key;

   if (found == wanted) {
      wanted->id = spirv_new_id(b);
      spirv_id(b->module, wanted->id)->def = wanted;
   }
   keep_declaration(b, found);
   return found->id;
}

uint32_t
spirv_vector_type(struct spirv_builder *b, uint32_t scalar, unsigned lanes)
{
   return lanes > 1 ? SPIRV_TYPE(b, Vector, scalar, lanes) : scalar;
}

uint32_t
spirv_int_type(struct spirv_builder *b, unsigned bits, unsigned lanes)
{
   return spirv_vector_type(b, SPIRV_TYPE(b, Int, bits, 0), lanes);
}

uint32_t
spirv_bool_type(struct spirv_builder *b, unsigned lanes)
{
   return spirv_vector_type(b, spirv_declare(b, SpvOpTypeBool, 0, NULL, 0), lanes);
}

uint32_t
spirv_imm(struct spirv_builder *b, uint32_t type, uint64_t bits)
{
   const unsigned lanes = spirv_lanes(b->module, type);

   if (lanes == 1) {
      return spirv_declare(b, SpvOpConstant, type, (uint32_t[]){bits, bits >> 32},
                           spirv_bits(b->module, type) > 32 ? 2 : 1);
   }

   uint32_t *elements = ralloc_array(b->module, uint32_t, lanes);
   for (unsigned i = 0; i < lanes; i++)
      elements[i] = spirv_imm(b, spirv_def(b->module, type)->args[0], bits);
   return spirv_declare(b, SpvOpConstantComposite, type, elements, lanes);
}

uint32_t
spirv_imm32(struct spirv_builder *b, uint32_t value)
{
   return spirv_imm(b, spirv_int_type(b, 32, 1), value);
}

uint32_t
spirv_null(struct spirv_builder *b, uint32_t type)
{
   return spirv_declare(b, SpvOpConstantNull, type, NULL, 0);
}

uint32_t
spirv_resize(struct spirv_builder *b, uint32_t value, unsigned bits)
{
   const uint32_t type = spirv_def(b->module, value)->type;

   if (spirv_bits(b->module, type) == bits)
      return value;
   return SPIRV_OP(b, UConvert, spirv_int_type(b, bits, spirv_lanes(b->module, type)), value);
}

uint32_t
spirv_to_generic(struct spirv_builder *b, uint32_t pointer)
{
   const struct spirv_instr *type = spirv_type_of(b->module, pointer);

   if (type->opcode != SpvOpTypePointer || type->args[0] == SpvStorageClassGeneric)
      return pointer;

   /* The translator and the lowering both know a null pointer only as a constant. */
   const uint32_t generic = SPIRV_TYPE(b, Pointer, SpvStorageClassGeneric, type->args[1]);
   return spirv_def(b->module, pointer)->opcode == SpvOpConstantNull
             ? spirv_null(b, generic)
             : SPIRV_OP(b, PtrCastToGeneric, generic, pointer);
}

uint32_t
spirv_opencl_std(struct spirv_builder *b)
{
   if (!b->opencl_std) {
      b->opencl_std = spirv_new_id(b);
      write_with_string(b, SPIRV_IMPORTS, SpvOpExtInstImport, &b->opencl_std, 1, OPENCL_STD);
   }
   return b->opencl_std;
}

uint32_t
spirv_add_variable(struct spirv_builder *b, uint32_t type)
{
   return SPIRV_OP(b, Variable, SPIRV_TYPE(b, Pointer, SpvStorageClassFunction, type),
                   SpvStorageClassFunction);
}

void
spirv_place_label(struct spirv_builder *b, uint32_t label)
{
   write_instr(b, b->at, create_instr(b, SpvOpLabel, 0, label, NULL, 0));
}

uint32_t
spirv_begin_function(struct spirv_builder *b, uint32_t *signature, unsigned num_params)
{
   const uint32_t type = spirv_declare(b, SpvOpTypeFunction, 0, signature, 1 + num_params);

   b->at = SPIRV_NEW_FUNCTIONS;
   const uint32_t function = SPIRV_OP(b, Function, signature[0], SpvFunctionControlMaskNone, type);
   for (unsigned i = 1; i <= num_params; i++)
      signature[i] = spirv_add(b, SpvOpFunctionParameter, signature[i], NULL, 0);
   spirv_place_label(b, spirv_new_id(b));
   return function;
}

void
spirv_end_function(struct spirv_builder *b, enum spirv_section resume_at)
{
   spirv_add(b, SpvOpFunctionEnd, 0, NULL, 0);
   b->at = resume_at;
}

void
spirv_add_entry_point(struct spirv_builder *b, uint32_t function, const char *name)
{
   write_with_string(b, SPIRV_ENTRY_POINTS, SpvOpEntryPoint,
                     SPIRV_ARGS(SpvExecutionModelKernel, function), name);
}

uint32_t
spirv_declare_anew(struct spirv_builder *b, SpvOp opcode, const uint32_t *args, unsigned num_args)
{
   const struct spirv_instr *type = create_instr(b, opcode, 0, spirv_new_id(b), args, num_args);

   write_instr(b, SPIRV_GLOBALS, type);
   return type->id;
}
