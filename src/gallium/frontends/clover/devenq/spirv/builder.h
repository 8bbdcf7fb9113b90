/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes a new module while a pass reads the old one. What is added goes to its proper section. */

#pragma once

#include "module.h"

enum spirv_section {
   SPIRV_CAPABILITIES, /* and the extensions */
   SPIRV_IMPORTS,
   SPIRV_ENTRY_POINTS, /* after the memory model */
   SPIRV_MODES,
   SPIRV_STRINGS,
   SPIRV_NAMES,
   SPIRV_DECORATIONS,
   SPIRV_GLOBALS,
   SPIRV_FUNCTIONS, /* up to the variables of the function that is being read */
   SPIRV_PROLOGUE,  /* what is to run first in that function */
   SPIRV_BODY,      /* the rest of it */
   SPIRV_NEW_FUNCTIONS,
   SPIRV_NUM_SECTIONS,
};

struct spirv_builder {
   struct spirv_module *module; /* New ids are added to it, so that they can be asked about. */
   const struct devenq_request *request;
   bool failed;

   /* New code goes to this section. */
   enum spirv_section at;
   struct util_dynarray sections[SPIRV_NUM_SECTIONS]; /* of words */

   struct set *declarations; /* the types and constants that may be shared, by their contents */
   struct set *written;      /* those of them that the new module has so far */
   uint32_t opencl_std;      /* the id of that instruction set, or 0 */

   /* A pass may keep anything here. The first lasts for the pass, and the second for a function. */
   struct hash_table_u64 *memo, *function_memo;
};

/* A pass is called for each instruction, and returns false to have it kept as it is. */
typedef bool spirv_pass(struct spirv_builder *b, const struct spirv_instr *instr);

/* Returns the new module's words, or NULL if the pass refused the module. */
const struct util_dynarray *spirv_run_pass(void *mem_ctx, struct spirv_module *module,
                                           const struct devenq_request *request, spirv_pass *pass);

/* Each of these deals with the instruction that is being read, and returns true. */
bool spirv_replace(struct spirv_builder *b, const struct spirv_instr *instr, uint32_t value);
bool spirv_change(struct spirv_builder *b, const struct spirv_instr *instr, SpvOp operation,
                  const uint32_t *args, unsigned num_args);
bool spirv_change_arg(struct spirv_builder *b, const struct spirv_instr *instr, unsigned arg,
                      uint32_t value);
bool spirv_refuse(struct spirv_builder *b, const char *format, ...) PRINTFLIKE(2, 3);

/* Returns a copy of the instruction's arguments, with room for one more. */
uint32_t *spirv_copy_args(struct spirv_builder *b, const struct spirv_instr *instr);

/* Adds an instruction. If it has a type then it has a result, whose id is returned. */
uint32_t spirv_add(struct spirv_builder *b, SpvOp operation, uint32_t type, const uint32_t *args,
                   unsigned num_args);

/* Returns the id of a type, for which `type` is 0, or of a constant. It is declared if need be. */
uint32_t spirv_declare(struct spirv_builder *b, SpvOp opcode, uint32_t type, const uint32_t *args,
                       unsigned num_args);

/* Declares a type that is shared with nothing. */
uint32_t spirv_declare_anew(struct spirv_builder *b, SpvOp opcode, const uint32_t *args,
                            unsigned num_args);

#define SPIRV_ARGS(...)                                                                            \
   (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
#define SPIRV_OP(b, name, type, ...) spirv_add(b, SpvOp##name, type, SPIRV_ARGS(__VA_ARGS__))
#define SPIRV_TYPE(b, name, ...)     spirv_declare(b, SpvOpType##name, 0, SPIRV_ARGS(__VA_ARGS__))

/* With one lane, these are scalar types. */
uint32_t spirv_vector_type(struct spirv_builder *b, uint32_t scalar, unsigned lanes);
uint32_t spirv_int_type(struct spirv_builder *b, unsigned bits, unsigned lanes);
uint32_t spirv_bool_type(struct spirv_builder *b, unsigned lanes);

/* Returns a constant that has these bits in each lane. */
uint32_t spirv_imm(struct spirv_builder *b, uint32_t type, uint64_t bits);
uint32_t spirv_imm32(struct spirv_builder *b, uint32_t value);
uint32_t spirv_null(struct spirv_builder *b, uint32_t type);

/* Extends unsigned integers, or truncates them. */
uint32_t spirv_resize(struct spirv_builder *b, uint32_t value, unsigned bits);

/* Casts a pointer of any storage class to a generic pointer to the same type. */
uint32_t spirv_to_generic(struct spirv_builder *b, uint32_t pointer);

/* Returns the id of the instruction set OpenCL.std. */
uint32_t spirv_opencl_std(struct spirv_builder *b);

/* Adds a variable to the function that is being read, and returns its address. */
uint32_t spirv_add_variable(struct spirv_builder *b, uint32_t type);

/* Code goes to a new function between these two. `signature` has its result's type and then those
 * of its parameters, which are replaced by the parameters' ids. Returns the function.
 */
uint32_t spirv_begin_function(struct spirv_builder *b, uint32_t *signature, unsigned num_params);
void spirv_end_function(struct spirv_builder *b, enum spirv_section resume_at);

/* A label has to be named before it is placed. */
uint32_t spirv_new_id(struct spirv_builder *b);
void spirv_place_label(struct spirv_builder *b, uint32_t label);

void spirv_add_entry_point(struct spirv_builder *b, uint32_t function, const char *name);

/* Gives an id the name and the decorations that another has. */
void spirv_annotate_like(struct spirv_builder *b, uint32_t id, uint32_t model);
