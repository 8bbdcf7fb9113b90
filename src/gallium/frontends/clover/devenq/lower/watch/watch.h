/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The passes that build a program for `devenq-run --check` or `--profile`, and what they share.
 * devlib/abi/notes.h describes the result.
 */

#pragma once

#include "util/bitscan.h"
#include "util/hash_table.h"
#include "util/set.h"

#include "../lowering.h"

/* Calls of these stand in the IR from an early pass until devenq_add_checks(). */
#define DEVENQ_MARK_UNSET DEVENQ_MARK_PREFIX "unset" /* gives an unset value; takes its origin */
#define DEVENQ_MARK_KEEP  DEVENQ_MARK_PREFIX "keep"  /* keeps a variable in memory */
#define DEVENQ_MARK_INDEX DEVENQ_MARK_PREFIX "index" /* takes an index into a struct's member */
#define DEVENQ_MARK_ASYNC DEVENQ_MARK_PREFIX "async" /* takes 1 before an async copy, 0 after */

/* tables.c. These return the number of a record. */

unsigned devenq_add_string(struct devenq_lowering *l, const char *text, size_t length);
unsigned devenq_add_site(struct devenq_lowering *l, struct devenq_site site);

/* Takes the name from the value, less what LLVM has added to it. */
unsigned devenq_add_variable(struct devenq_lowering *l, LLVMValueRef value,
                             enum devenq_variable_kind kind, unsigned size_B, unsigned position);

/* The place of an instruction, or of the nearest before it that has one. */
unsigned devenq_place_of(struct devenq_lowering *l, LLVMValueRef instr);
unsigned devenq_routine_of_block(struct devenq_lowering *l, unsigned number);
unsigned devenq_alloca_size(struct devenq_lowering *l, LLVMValueRef alloca);

/* prepare.c */

/* Whether a constant offset puts these bytes inside a variable, or outside it. */
enum devenq_fit {
   DEVENQ_MAY_FIT,
   DEVENQ_FITS,
   DEVENQ_OVERRUNS,
};
enum devenq_fit devenq_fit_of(struct devenq_lowering *l, LLVMValueRef pointer, uint64_t size_B);

/* components.c */
void devenq_split_components(struct devenq_lowering *l, LLVMValueRef instr);

/* The instrumenting of one kernel or block. */
struct devenq_checks {
   struct devenq_lowering *l;
   LLVMValueRef function;
   unsigned routine;
   bool is_block;

   /* Whether anything in the program gives order through an atomic. */
   bool has_ordering;

   struct hash_table *variables; /* of pointers, as far as they have been asked for */
   struct hash_table *bases;     /* likewise */
   struct hash_table *shadows;   /* of the values that may be unset */
   struct set *printf_records;   /* the variables in which calls of printf gather their arguments */

   /* Pairs of an access and the condition under which it may go ahead. */
   struct util_dynarray guards;

   LLVMValueRef instr;         /* that the next notes are for */
   LLVMValueRef enqueue_flags; /* of the last DEVENQ_MARK_FLAGS */
};

/* A note that is being put together. */
struct devenq_note {
   struct devenq_site site;
   LLVMValueRef operands[16];
   unsigned num_operands;
};

/* members.c. The second is for a call that the first has made. */
void devenq_mark_member_index(struct devenq_lowering *l, LLVMValueRef instr);
void devenq_note_member_index(struct devenq_checks *c);

/* notes.c. All of these build at the builder's position. */

/* Moves the builder before the instruction that is being checked, or behind it. */
void devenq_go_before(struct devenq_checks *c);
void devenq_go_after(struct devenq_checks *c);

struct devenq_note devenq_begin_note(struct devenq_checks *c, enum devenq_note_kind kind,
                                     unsigned detail);

/* Adds a scalar: as two operands if it has 64 bits, and otherwise as one. */
void devenq_add_operand(struct devenq_checks *c, struct devenq_note *note, LLVMValueRef value);
void devenq_add_wide_operand(struct devenq_checks *c, struct devenq_note *note, LLVMValueRef value);
void devenq_end_note(struct devenq_checks *c, const struct devenq_note *note, LLVMValueRef *results,
                     unsigned num_results);

/* pointers.c */

/* The variable that a pointer is derived from, DEVENQ_ANY_VARIABLE or DEVENQ_OWN_MEMORY. */
unsigned devenq_variable_of(struct devenq_checks *c, LLVMValueRef pointer);
bool devenq_may_be_narrow(struct devenq_checks *c, LLVMValueRef pointer);
LLVMValueRef devenq_build_address(struct devenq_checks *c, LLVMValueRef pointer);

/* Adds a pointer's base and its address plus an offset, and returns its variable. */
unsigned devenq_add_pointer(struct devenq_checks *c, struct devenq_note *note, LLVMValueRef pointer,
                            unsigned offset_B);

/* Tells the watcher where the variables are that it may have to look up. */
void devenq_declare_variables(struct devenq_checks *c, const struct util_dynarray *instrs,
                              unsigned captures_B);

/* shadows.c */

/* Whether a type is a scalar of 1, 2, 4 or 8 bytes or a vector of those, or one of bools. */
bool devenq_has_shadow(struct devenq_lowering *l, LLVMTypeRef type);
void devenq_find_shadows(struct devenq_checks *c, const struct util_dynarray *instrs);

/* Builds the shadow of an instruction that is not an access. */
void devenq_propagate(struct devenq_checks *c);
LLVMValueRef devenq_element_shadow(struct devenq_checks *c, LLVMValueRef value, unsigned index);

/* Returns NULL for a value that is always set. */
LLVMValueRef devenq_shadow_of(struct devenq_checks *c, LLVMValueRef value);

/* For the instruction that is being checked, which must have a shadow. */
void devenq_set_shadow(struct devenq_checks *c, LLVMValueRef shadow);

/* Has a value reported if it is unset. Of a vector, only the first `count` elements matter. */
void devenq_note_use(struct devenq_checks *c, LLVMValueRef value, unsigned count,
                     enum devenq_use use);

/* accesses.c */

LLVMAtomicOrdering devenq_ordering_of(LLVMValueRef instr);

/* Returns false if the instruction is no access to memory. */
bool devenq_check_access(struct devenq_checks *c);

/* For what a built-in reads or writes. Returns whether it may, or NULL if it always may. */
LLVMValueRef devenq_note_range(struct devenq_checks *c, enum devenq_note_kind kind,
                               LLVMValueRef pointer, LLVMValueRef size_B);
void devenq_note_order(struct devenq_checks *c, enum devenq_note_kind kind, LLVMValueRef address,
                       enum devenq_reach reach, bool is_ordered);
void devenq_note_fence(struct devenq_checks *c, LLVMValueRef order, LLVMValueRef scope);

/* built_ins.c */

/* The name of the function that an instruction calls, without its mangling, or "". */
const char *devenq_called_name(struct devenq_lowering *l, LLVMValueRef instr);

/* Whether a word of the list, which has a space after each, is the start of the name. */
bool devenq_starts_as_one_of(const char *name, const char *list);
void devenq_check_built_in(struct devenq_checks *c);

/* commands.c. Notes a call that enqueues, or that uses an event or a pipe. */
void devenq_check_command(struct devenq_checks *c, const char *name);

static inline unsigned
devenq_element_size(struct devenq_lowering *l, LLVMTypeRef type)
{
   return LLVMStoreSizeOfType(l->layout, devenq_element_type(type));
}

static inline uint64_t
devenq_imm_operand(LLVMValueRef instr, unsigned index)
{
   return LLVMConstIntGetZExtValue(LLVMGetOperand(instr, index));
}
