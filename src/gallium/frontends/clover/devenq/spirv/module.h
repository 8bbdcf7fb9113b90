/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A valid SPIR-V module, as SPIRV-Tools' parser has split it into instructions. */

#pragma once

#include "compiler/spirv/spirv.h"
#include "util/list.h"
#include "util/u_dynarray.h"

#include "compiler/compiler.h"

struct spirv_instr {
   struct list_head link;
   SpvOp opcode;
   SpvOp operation;   /* For OpSpecConstantOp, the opcode that it holds, and otherwise its own. */
   uint32_t type, id; /* These are 0 if it has no result. */

   /* The words that follow all of the above. */
   const uint32_t *args;
   unsigned num_args;

   /* This says which of them are ids. It is NULL in an instruction that a pass has made. */
   const bool *is_id;
};

/* Names and decorations are kept with the id that they describe, and not as instructions. So they
 * go when its definition goes, and decoration groups need no further thought.
 */
struct spirv_decoration {
   const struct spirv_instr *instr; /* Its first argument may be a group and not the id. */
   struct spirv_decoration *next;
};

struct spirv_id {
   const struct spirv_instr *def;
   const char *name;
   struct spirv_decoration *decorations;
   unsigned num_uses;
};

struct spirv_module {
   uint32_t version, generator;
   struct list_head instrs;
   struct util_dynarray ids; /* of struct spirv_id */
};

#define spirv_foreach_instr(instr, module)                                                         \
   list_for_each_entry (struct spirv_instr, instr, &(module)->instrs, link)

/* Each prints what is wrong if it fails. A module is a ralloc context. */
bool spirv_validate(struct devenq_bytes bytes);
struct spirv_module *spirv_parse(void *mem_ctx, struct devenq_bytes bytes);

static inline struct spirv_id *
spirv_id(const struct spirv_module *module, uint32_t id)
{
   return util_dynarray_element(&module->ids, struct spirv_id, id);
}

static inline const struct spirv_instr *
spirv_def(const struct spirv_module *module, uint32_t id)
{
   return spirv_id(module, id)->def;
}

/* Returns the declaration of a value's type. */
static inline const struct spirv_instr *
spirv_type_of(const struct spirv_module *module, uint32_t value)
{
   return spirv_def(module, spirv_def(module, value)->type);
}

static inline const char *
spirv_string(const struct spirv_instr *instr, unsigned arg)
{
   return (const char *)&instr->args[arg];
}

/* Returns the instruction that gives an id this decoration, or NULL. */
const struct spirv_instr *spirv_decoration(const struct spirv_module *module, uint32_t id,
                                           SpvDecoration kind);

bool spirv_rounds_or_saturates(const struct spirv_module *module, uint32_t conversion);

/* Returns the name under which an id is imported or exported, or NULL. */
const char *spirv_linkage_name(const struct spirv_module *module, uint32_t id);

/* These describe a scalar type or a vector type. A scalar has one lane. */
unsigned spirv_lanes(const struct spirv_module *module, uint32_t type);
unsigned spirv_bits(const struct spirv_module *module, uint32_t type);

/* Returns how many members or elements a type has, which may be none or SPIRV_UNKNOWN. */
uint64_t spirv_num_members(const struct spirv_module *module, uint32_t type);

/* Returns the type of a struct's member, or of any element of an array or a vector. */
uint32_t spirv_member_type(const struct spirv_module *module, uint32_t type, uint64_t index);

/* Returns the value of an integer constant, or SPIRV_UNKNOWN for any other value. */
#define SPIRV_UNKNOWN UINT64_MAX
uint64_t spirv_int_value(const struct spirv_module *module, uint32_t id);
