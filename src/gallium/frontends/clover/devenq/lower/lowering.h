/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The passes of the lowering, and the IR helpers that they share. */

#pragma once

#include <string.h>

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "util/macros.h"
#include "util/ralloc.h"
#include "util/u_dynarray.h"

#include "lower.h"

/* Local and private pointers are narrow: they have 32 bits, and 0 is an address. */
#define DEVENQ_NARROW_NULL UINT32_MAX

struct devenq_lowering;

/* What the passes must know about a back end. */
struct devenq_target {
   LLVMCallConv kernel_convention;
   enum devenq_address_space private_space;
   enum devenq_address_space dispatch_space; /* of a child kernel's arguments */
   bool has_generic_pointers;
   bool has_timeout; /* the GPU is reset if a job takes too long */
   bool has_calls;   /* the library works in a function that is not inlined */

   /* Either may be NULL. */
   void (*before_optimiser)(struct devenq_lowering *l);
   void (*finish)(struct devenq_lowering *l);
};

/* A block literal's size, alignment and function come before its captures. */
#define DEVENQ_LITERAL_HEADER_B 16

/* That of a long16. */
#define DEVENQ_MAX_TYPE_ALIGN 128

/* Which argument of __enqueue_prep_N points to the captures. */
#define DEVENQ_ENQUEUE_CAPTURES_ARG 5

/* Stands for a block's traits, given its number, until devenq_find_tasks() knows them. */
#define DEVENQ_BLOCK_TRAITS "__devenq_block_traits"

#define DEVENQ_TRAP "llvm.trap"

/* The mangled names of some built-ins. */
#define DEVENQ_CREATE_USER_EVENT "_Z17create_user_eventv"
#define DEVENQ_GLOBAL_ID         "_Z13get_global_idj"
#define DEVENQ_GLOBAL_LINEAR_ID  "_Z20get_global_linear_idv"
#define DEVENQ_GLOBAL_OFFSET     "_Z17get_global_offsetj"
#define DEVENQ_GLOBAL_SIZE       "_Z15get_global_sizej"
#define DEVENQ_LOCAL_ID          "_Z12get_local_idj"
#define DEVENQ_LOCAL_LINEAR_ID   "_Z19get_local_linear_idv"
#define DEVENQ_LOCAL_SIZE        "_Z14get_local_sizej"

/* Calls with this prefix carry something from an early pass to devenq_add_checks(). */
#define DEVENQ_MARK_PREFIX "__devenq_mark_"
#define DEVENQ_MARK_FLAGS  DEVENQ_MARK_PREFIX "flags" /* of the enqueue that follows */
#define DEVENQ_MARK_VARIABLE                                                                       \
   DEVENQ_MARK_PREFIX "variable" /* gives a program variable's address                             \
                                  */

/* A kernel or an enqueued block, as an ordinary function. */
struct devenq_body {
   LLVMValueRef function;
   const char *name; /* of the kernel that will call it */

   /* Kernels only. These describe the program's own loops, and not the library's. */
   bool has_loops;
   bool may_wait_for_ever; /* as one sub-group may for another of its group */

   /* Blocks only. */
   unsigned captures_B;
   unsigned traits;     /* DEVENQ_BLOCK_* */
   unsigned group_size; /* the largest that an enqueue of it is known to have */
   bool may_be_small;   /* not every enqueue of it is known to have large groups */
   bool may_be_large;   /* not every one is known to be packed if it is a task */

   /* Not every enqueue of it is known to give global ids that an int can hold. */
   bool may_have_huge_ids;
};

struct devenq_lowering {
   const struct devenq_lower_options *options;
   const struct devenq_target *target;
   struct devenq_program *program; /* the result, and the ralloc context of its parts */
   void *mem_ctx;                  /* freed when the lowering ends */
   char *log;                      /* not empty once a pass has failed */
   unsigned num_errors;

   LLVMModuleRef module;
   LLVMContextRef context;
   LLVMBuilderRef builder;
   LLVMTargetDataRef layout;
   LLVMTypeRef i1, i8, i32, i64, void_type;

   struct util_dynarray kernels, blocks; /* of struct devenq_body */

   /* The library's body for the task kernel, or NULL if no block is a task. */
   const char *task_runner;

   /* The numbers of the files and places in program->notes, by their debug information. */
   struct hash_table *noted_metadata;
};

struct devenq_lowering devenq_begin_lowering(LLVMModuleRef module,
                                             const struct devenq_lower_options *options);
void devenq_end_lowering(struct devenq_lowering *l);

/* In the order that they run. The first to fail is the last. */
void devenq_adapt_spirv(struct devenq_lowering *l);
void devenq_match_calls(struct devenq_lowering *l); /* again once the libraries are linked */
void devenq_find_kernels(struct devenq_lowering *l);
void devenq_check_sizes(struct devenq_lowering *l);
void devenq_lower_enqueue(struct devenq_lowering *l);
void devenq_check_inlining(struct devenq_lowering *l);
void devenq_lower_intrinsics(struct devenq_lowering *l);
void devenq_lower_saturations(struct devenq_lowering *l);
void devenq_define_results(struct devenq_lowering *l);
void devenq_begin_notes(struct devenq_lowering *l);
void devenq_prepare_checks(struct devenq_lowering *l);
void devenq_mark_status_tests(struct devenq_lowering *l);
/* The program's own functions are inlined here, and its variables put in registers. */
void devenq_find_ignored_statuses(struct devenq_lowering *l);
void devenq_forward_packets(struct devenq_lowering *l);
void devenq_check_captures(struct devenq_lowering *l);
void devenq_describe_args(struct devenq_lowering *l);
void devenq_lower_printf(struct devenq_lowering *l);
void devenq_lower_traps(struct devenq_lowering *l);
void devenq_lower_globals(struct devenq_lowering *l);
void devenq_find_ranges(struct devenq_lowering *l);
void devenq_count_enqueues(struct devenq_lowering *l);
void devenq_find_tasks(struct devenq_lowering *l);
void devenq_describe_loops(struct devenq_lowering *l);
void devenq_share_atomics(struct devenq_lowering *l);
void devenq_prepare_profile(struct devenq_lowering *l);
void devenq_outline_enqueues(struct devenq_lowering *l);
void devenq_link_libraries(struct devenq_lowering *l);
void devenq_define_library_results(struct devenq_lowering *l);
void devenq_add_checks(struct devenq_lowering *l);
/* The libraries are inlined here. */
void devenq_build_entries(struct devenq_lowering *l);
/* The optimiser runs here, and infers what address spaces it can. */
void devenq_lower_generic(struct devenq_lowering *l);
void devenq_check_clock(struct devenq_lowering *l);

/* Links what the module has come to call of the library's first part. */
void devenq_link_core(struct devenq_lowering *l);

/* If the module may call the library's math part, the second of these prepares both for linking,
 * and the third finishes the work after it.
 */
bool devenq_may_call_math(struct devenq_lowering *l);
void devenq_lower_math(struct devenq_lowering *l, LLVMModuleRef library);
void devenq_follow_denormal_mode(struct devenq_lowering *l);

/* Tells LLVM that reading the clock changes no memory that a kernel reads. */
void devenq_describe_clock(struct devenq_lowering *l);

/* The block at which an optimised kernel must check the clock, at the latest. */
LLVMBasicBlockRef devenq_skip_early_exits(struct devenq_lowering *l, LLVMValueRef kernel);

/* Defines the function through which the task kernel runs a block. */
void devenq_build_task_switch(struct devenq_lowering *l);

/* The library's functions that the entry points will call. The list ends with NULL. */
const char *const *devenq_entry_helpers(struct devenq_lowering *l);

void devenq_lower_allocas(struct devenq_lowering *l);

/* In a checked program, this keeps in memory the private variables whose accesses LLVM would
 * otherwise drop or split. It must come before each pass that puts structs and arrays in registers.
 */
void devenq_keep_variables(struct devenq_lowering *l);

/* Returns the variable's number in the notes. */
unsigned devenq_note_program_variable(struct devenq_lowering *l, LLVMValueRef variable,
                                      unsigned offset);

/* Tells a profile why a block is no task. The instruction may be NULL. */
void devenq_note_obstacle(struct devenq_lowering *l, const struct devenq_body *block,
                          enum devenq_obstacle obstacle, LLVMValueRef instr);

/* Readies the source lines for inlining if the program was built with -g, and else drops them. */
void devenq_keep_lines(struct devenq_lowering *l);

const struct devenq_target *devenq_target_of(LLVMTargetMachineRef machine);

/* Runs a pipeline of LLVM's own passes. */
void devenq_run_llvm(struct devenq_lowering *l, const char *pipeline);
void devenq_run_llvm_on(struct devenq_lowering *l, LLVMValueRef function, const char *pipeline);

/* Inlines every call of a function that has a body, but for the outlined ones. */
void devenq_inline_all(struct devenq_lowering *l);

/* Fails the build. The message gets the source position of `where`, which is
 * an instruction, a function or NULL.
 */
void devenq_error(struct devenq_lowering *l, LLVMValueRef where, const char *format, ...)
   PRINTFLIKE(3, 4);

/* Calls a function by name at the builder's position, declaring it if need be. */
LLVMValueRef devenq_build_call(struct devenq_lowering *l, const char *name, LLVMTypeRef result,
                               const LLVMValueRef *args, unsigned num_args);

/* Calls an intrinsic of one argument. The types choose among its overloads. */
LLVMValueRef devenq_build_intrinsic(struct devenq_lowering *l, const char *name, LLVMTypeRef *types,
                                    unsigned num_types, LLVMValueRef value);

LLVMValueRef devenq_build_offset(struct devenq_lowering *l, LLVMValueRef pointer,
                                 unsigned offset_B);

/* The calls of a function, as LLVMValueRefs, in a list that outlives changes to them. */
struct util_dynarray devenq_calls_of(struct devenq_lowering *l, const char *name);

/* The instructions of a function, likewise. */
struct util_dynarray devenq_instructions_of(struct devenq_lowering *l, LLVMValueRef function);

/* What a pointer is a cast of, or else itself. */
LLVMValueRef devenq_strip_casts(LLVMValueRef pointer);

/* The variable or the value that a pointer is an offset from, or else itself. */
LLVMValueRef devenq_object_of(LLVMValueRef pointer);

/* Whether an instruction does nothing but work out a value from its operands. Calls do not count.
 */
bool devenq_only_computes(LLVMValueRef instr);

/* Whether nothing is written through one use of a pointer, or through any. */
bool devenq_only_reads(LLVMUseRef use);
bool devenq_is_only_read(LLVMValueRef pointer);

void devenq_replace_instr(LLVMValueRef instr, LLVMValueRef value);

/* The function that an instruction calls directly, or NULL. */
LLVMValueRef devenq_callee(LLVMValueRef instr);

/* A function's string attribute, or NULL. */
const char *devenq_attribute(LLVMValueRef function, const char *name);

/* An operand of one of a function's metadata nodes, or NULL. */
LLVMValueRef devenq_metadata(struct devenq_lowering *l, LLVMValueRef function, const char *kind,
                             unsigned index);

/* Copies the attributes of a function, of its result or of a parameter. Of the first it leaves out
 * what the optimiser may have deduced, which need not hold for a caller.
 */
void devenq_copy_attributes(struct devenq_lowering *l, LLVMValueRef to, LLVMValueRef from,
                            LLVMAttributeIndex index);

/* Debug information describes one function, so it stays behind. */
void devenq_move_metadata(LLVMValueRef to, LLVMValueRef from);

unsigned devenq_attribute_kind(const char *name);
void devenq_add_attribute(struct devenq_lowering *l, LLVMValueRef function, const char *name);

/* The address spaces that a pointer may be in, as bits. It is `any` if there is no telling. */
unsigned devenq_spaces_of(struct devenq_lowering *l, LLVMValueRef pointer, unsigned any);

/* A constant, as a number of bytes from a variable or a function, or from zero. */
struct devenq_address {
   LLVMValueRef base;
   uint64_t offset;
};

/* Returns false if the value is not such a constant. */
bool devenq_evaluate(struct devenq_lowering *l, LLVMValueRef value, struct devenq_address *address);

bool devenq_holds_address(LLVMValueRef constant);

typedef void (*devenq_scalar_cb)(struct devenq_lowering *l, LLVMValueRef scalar, uint32_t offset,
                                 void *data);

/* Visits the parts of an initialiser that are not zero, with their offsets in bytes. */
void devenq_visit_scalars(struct devenq_lowering *l, LLVMValueRef constant, uint32_t offset,
                          devenq_scalar_cb callback, void *data);

/* Builds what is to replace a constant, or returns NULL to keep it. */
typedef LLVMValueRef (*devenq_rewrite_cb)(struct devenq_lowering *l, LLVMValueRef constant,
                                          void *data);

/* Offers the callback each variable and constant expression that a function
 * uses, however deeply nested, with the builder at the function's start.
 */
void devenq_rewrite_constants(struct devenq_lowering *l, LLVMValueRef function,
                              devenq_rewrite_cb callback, void *data);

static inline bool
devenq_is_checked(const struct devenq_lowering *l)
{
   return l->options->watch == DEVENQ_WATCH_CHECK;
}

static inline enum devenq_address_space
devenq_space_of(LLVMValueRef pointer)
{
   return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

/* Of an instruction or a constant expression. */
static inline bool
devenq_has_opcode(LLVMValueRef value, LLVMOpcode opcode)
{
   return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) == opcode
                                     : LLVMGetInstructionOpcode(value) == opcode;
}

static inline bool
devenq_is_narrow(enum devenq_address_space space)
{
   return space == DEVENQ_AS_LOCAL || space == DEVENQ_AS_PRIVATE;
}

static inline LLVMTypeRef
devenq_pointer_type(struct devenq_lowering *l, enum devenq_address_space space)
{
   return LLVMPointerTypeInContext(l->context, space);
}

/* The type of a vector's elements, or else the type itself. */
static inline LLVMTypeRef
devenq_element_type(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

static inline LLVMValueRef
devenq_imm(struct devenq_lowering *l, uint32_t value)
{
   return LLVMConstInt(l->i32, value, false);
}

static inline bool
devenq_is_pointer(LLVMValueRef value)
{
   return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

/* These three take a scalar as a vector of one element. */
static inline unsigned
devenq_width_of(LLVMTypeRef type)
{
   return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static inline LLVMValueRef
devenq_build_element(struct devenq_lowering *l, LLVMValueRef value, unsigned index)
{
   return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind
             ? LLVMBuildExtractElement(l->builder, value, devenq_imm(l, index), "")
             : value;
}

static inline LLVMValueRef
devenq_build_with_element(struct devenq_lowering *l, LLVMValueRef value, LLVMValueRef element,
                          unsigned index)
{
   return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind
             ? LLVMBuildInsertElement(l->builder, value, element, devenq_imm(l, index), "")
             : element;
}

static inline const char *
devenq_name(LLVMValueRef value)
{
   size_t length;
   return LLVMGetValueName2(value, &length);
}

static inline bool
devenq_has_prefix(const char *text, const char *prefix)
{
   return !strncmp(text, prefix, strlen(prefix));
}

/* A mangled name from after its length: the function's own name, and then its parameters. It is
 * empty for a name that is not mangled.
 */
static inline const char *
devenq_skip_mangling(const char *name)
{
   return devenq_has_prefix(name, "_Z") ? name + 2 + strspn(name + 2, "0123456789") : "";
}

static inline bool
devenq_is_outlined(LLVMValueRef function)
{
   return devenq_has_prefix(devenq_name(function), DEVENQ_OUTLINED_PREFIX);
}

static inline bool
devenq_calls(LLVMValueRef instr, const char *prefix)
{
   return devenq_callee(instr) && devenq_has_prefix(devenq_name(devenq_callee(instr)), prefix);
}

static inline LLVMValueRef
devenq_function_of(LLVMValueRef instr)
{
   return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instr));
}

#define devenq_foreach_function(function, module)                                                  \
   for (LLVMValueRef function = LLVMGetFirstFunction(module); function;                            \
        function = LLVMGetNextFunction(function))

#define devenq_foreach_global(global, module)                                                      \
   for (LLVMValueRef global = LLVMGetFirstGlobal(module); global;                                  \
        global = LLVMGetNextGlobal(global))
