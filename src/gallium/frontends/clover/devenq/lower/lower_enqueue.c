/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clang turns enqueue_kernel into one of four calls, each naming a kernel that
 * takes the block literal by value. Children read their captures from a wrap
 * instead, so this numbers the blocks, drops those kernels, and makes each call
 * into two:
 *
 *    ticket = __enqueue_prep_N(...)               checks, claims a wrap and any event, and copies
 *                                                 the captures and the wait list
 *    status = __enqueue_internal_N(ticket, ...)   fills in the range and the local arguments
 *
 * N is the number of local-memory arguments.
 */

#include "amd/devlib/abi/wrap.h"
#include "lowering.h"

#define CLK_ENQUEUE_FAILURE (-101)

#define ENQUEUE_MARKER "_Z14enqueue_marker9ocl_queuejPK12ocl_clkeventPS0_"

/* All four start with the queue, the flags and the range. The flags do not
 * matter: a child starts after its parent has ended, which satisfies them all.
 */
static const struct form {
   const char *name;
   bool has_events; /* then come the wait list's length, the list, and where to return an event */
   bool has_sizes;  /* after the kernel and the literal come N, and an array of N sizes */
} forms[] = {
   {"__enqueue_kernel_basic", false, false},
   {"__enqueue_kernel_basic_events", true, false},
   {"__enqueue_kernel_varargs", false, true},
   {"__enqueue_kernel_events_varargs", true, true},
};

static LLVMValueRef
block_function(struct devenq_lowering *l, LLVMValueRef kernel)
{
   struct util_dynarray instrs = devenq_instructions_of(l, kernel);
   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (devenq_callee(*instr) && !LLVMIsAIntrinsicInst(*instr))
         return devenq_callee(*instr);
   }
   return NULL;
}

/* For NVPTX, the kernel takes a pointer. The literal is then a variable, or a
 * constant without captures.
 */
static unsigned
captures_size(struct devenq_lowering *l, LLVMValueRef kernel, LLVMValueRef literal)
{
   LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(kernel, 0));

   if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) {
      if (!LLVMIsAAllocaInst(literal))
         return 0;
      type = LLVMGetAllocatedType(literal);
   }
   return LLVMABISizeOfType(l->layout, type) - DEVENQ_LITERAL_HEADER_B;
}

/* Returns the block's number, or -1 after an error. */
static int
number_block(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef kernel,
             LLVMValueRef literal)
{
   LLVMValueRef function = LLVMIsAFunction(kernel) ? block_function(l, kernel) : NULL;
   if (!function) {
      devenq_error(l, call, "the block to enqueue is not known at compile time");
      return -1;
   }

   unsigned number = 1;
   util_dynarray_foreach (&l->blocks, struct devenq_body, known) {
      if (known->function == function)
         return number;
      number++;
   }

   struct devenq_body block = {
      .function = function,
      .name = ralloc_asprintf(l->mem_ctx, DEVENQ_BLOCK_PREFIX "%u", number),
      .captures_B = captures_size(l, kernel, literal),
   };
   unsigned num_locals = LLVMCountParams(function) - 1;

   if (num_locals > DEVENQ_MAX_LOCAL_ARGS) {
      devenq_error(l, call, "the enqueued block has %u local arguments, and the limit is %u",
                   num_locals, DEVENQ_MAX_LOCAL_ARGS);
   } else if (block.captures_B > l->options->max_captures_B) {
      devenq_error(l, call, "the enqueued block captures %u bytes, and the limit is %u",
                   block.captures_B, l->options->max_captures_B);
   } else if (number > l->options->max_blocks) {
      devenq_error(l, call, "the program enqueues more blocks than the limit of %u", number - 1);
   } else {
      /* Nothing calls it until it has an entry point. */
      LLVMSetLinkage(function, LLVMExternalLinkage);
      util_dynarray_append(&l->blocks, struct devenq_body, block);
      l->program->payload_B =
         MAX2(l->program->payload_B, ALIGN_POT(block.captures_B, 2) + 2 * num_locals);
      return number;
   }
   return -1;
}

/* The host learns why an enqueue failed, but the program only if it was built with -g. */
static LLVMValueRef
build_visible_status(struct devenq_lowering *l, LLVMValueRef status, LLVMValueRef call)
{
   /* devenq_find_ignored_statuses() sets the last argument. */
   LLVMValueRef args[] = {status, devenq_imm(l, LLVMGetDebugLocLine(call)), devenq_imm(l, false)};
   devenq_build_call(l, "__devenq_note_refusal", l->void_type, args, ARRAY_SIZE(args));

   if (devenq_attribute(devenq_function_of(status), DEVENQ_DEBUG_ATTRIBUTE))
      return status;

   return LLVMBuildSelect(l->builder, LLVMBuildIsNull(l->builder, status, ""), devenq_imm(l, 0),
                          devenq_imm(l, CLK_ENQUEUE_FAILURE), "");
}

static LLVMValueRef
imm_uniform(struct devenq_lowering *l, LLVMValueRef call)
{
   return devenq_imm(l, !!devenq_attribute(devenq_function_of(call), DEVENQ_UNIFORM_ATTRIBUTE));
}

/* Finds the call of ndrange_1D that makes a range. Returns false if anything else can change it. */
static bool
find_range_maker(LLVMValueRef range, LLVMValueRef *maker)
{
   for (LLVMUseRef use = LLVMGetFirstUse(range); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);

      if (LLVMIsAAddrSpaceCastInst(user)) {
         if (!find_range_maker(user, maker))
            return false;
      } else if (!*maker && devenq_calls(user, "_Z10ndrange_1D")) {
         *maker = user;
      } else if (!devenq_calls(user, "__enqueue_") && !devenq_calls(user, "llvm.lifetime")) {
         return false;
      }
   }
   return true;
}

/* Most ranges are written out in the call. The block then needs compiling only once:
 * as a kernel of its own, or into the task kernel.
 */
static void
note_range(struct devenq_lowering *l, struct devenq_body *block, LLVMValueRef range)
{
   LLVMValueRef maker = NULL;
   bool is_small = false, is_large = false;

   if (LLVMIsAAllocaInst(range) && find_range_maker(range, &maker) && maker) {
      /* The last argument bounds the size of a group, whether it is the local size or not. */
      const unsigned count = LLVMGetNumArgOperands(maker);
      LLVMValueRef last = LLVMGetOperand(maker, count - 1);
      LLVMValueRef items = LLVMGetOperand(maker, MAX2(count - 2, 1));

      if (LLVMIsAConstantInt(last)) {
         if (count > 2 && LLVMConstIntGetZExtValue(last) <= DEVENQ_MAX_GROUP_SIZE)
            block->group_size = MAX2(block->group_size, LLVMConstIntGetZExtValue(last));
         is_large = LLVMConstIntGetZExtValue(last) > l->options->wave_size / 2;
         is_small = !is_large && LLVMIsAConstantInt(items) &&
                    LLVMConstIntGetZExtValue(items) <= DEVENQ_MAX_PACKED_ITEMS;
      }
   }
   block->may_be_small |= !is_large;
   block->may_be_large |= !is_small;
}

static void
lower_enqueue(struct devenq_lowering *l, LLVMValueRef call, const struct form *form)
{
   const unsigned kernel_arg = form->has_events ? 6 : 3;
   int number =
      number_block(l, call, LLVMGetOperand(call, kernel_arg), LLVMGetOperand(call, kernel_arg + 1));
   if (number < 0)
      return;

   struct devenq_body *block = util_dynarray_element(&l->blocks, struct devenq_body, number - 1);
   note_range(l, block, LLVMGetOperand(call, 2));

   LLVMValueRef imm_number = devenq_imm(l, number);
   LLVMValueRef null = LLVMConstNull(devenq_pointer_type(l, DEVENQ_AS_GENERIC));
   LLVMValueRef header_B = devenq_imm(l, DEVENQ_LITERAL_HEADER_B);
   LLVMPositionBuilderBefore(l->builder, call);

   /* Both halves take these; the second half leaves off the last three. */
   LLVMValueRef args[] = {
      LLVMGetOperand(call, 0), /* the queue, and then the ticket */
      imm_number,
      LLVMGetOperand(call, 2),
      imm_uniform(l, call),
      devenq_build_call(l, DEVENQ_BLOCK_TRAITS, l->i32, &imm_number, 1),
      LLVMBuildInBoundsGEP2(l->builder, l->i8, LLVMGetOperand(call, kernel_arg + 1), &header_B, 1,
                            "captures"),
      devenq_imm(l, block->captures_B),
      form->has_sizes ? LLVMGetOperand(call, kernel_arg + 3)
                      : LLVMConstNull(devenq_pointer_type(l, l->target->private_space)),
      form->has_events ? LLVMGetOperand(call, 3) : devenq_imm(l, 0),
      form->has_events ? LLVMGetOperand(call, 4) : null,
      form->has_events ? LLVMGetOperand(call, 5) : null,
   };
   const unsigned n = LLVMCountParams(block->function) - 1;

   if (devenq_is_checked(l))
      devenq_build_call(l, DEVENQ_MARK_FLAGS, l->void_type,
                        (LLVMValueRef[]){LLVMGetOperand(call, 1)}, 1);

   const char *prep = ralloc_asprintf(l->mem_ctx, "__enqueue_prep_%u", n);
   args[0] = devenq_build_call(l, prep, l->i64, args, ARRAY_SIZE(args));

   const char *internal = ralloc_asprintf(l->mem_ctx, "__enqueue_internal_%u", n);
   LLVMValueRef status = devenq_build_call(l, internal, l->i32, args, ARRAY_SIZE(args) - 3);

   if (l->options->trace) {
      LLVMValueRef traced[] = {
         status, devenq_imm(l, LLVMGetDebugLocLine(call)), args[0], args[1], args[2], args[3]};
      devenq_build_call(l, "__devenq_trace_enqueue", l->void_type, traced, ARRAY_SIZE(traced));
   }

   l->program->uses_events |= !LLVMIsNull(args[ARRAY_SIZE(args) - 1]);
   devenq_replace_instr(call, build_visible_status(l, status, call));
}

static void
lower_markers(struct devenq_lowering *l)
{
   struct util_dynarray calls = devenq_calls_of(l, ENQUEUE_MARKER);
   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      LLVMValueRef args[4];
      for (unsigned i = 0; i < ARRAY_SIZE(args); i++)
         args[i] = LLVMGetOperand(*call, i);

      LLVMPositionBuilderBefore(l->builder, *call);
      LLVMValueRef status = devenq_build_call(l, "__enqueue_marker", l->i32, args, 4);
      if (l->options->trace) {
         LLVMValueRef traced[] = {status, devenq_imm(l, LLVMGetDebugLocLine(*call))};
         devenq_build_call(l, "__devenq_trace_marker", l->void_type, traced, ARRAY_SIZE(traced));
      }
      devenq_replace_instr(*call, build_visible_status(l, status, *call));
      l->program->uses_events = true;
   }
}

/* The largest group depends on the block's registers, so the block needs a kernel even if nothing
 * enqueues it.
 */
static void
lower_group_size_queries(struct devenq_lowering *l)
{
   struct util_dynarray calls = devenq_calls_of(l, "__get_kernel_work_group_size_impl");
   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      const int number = number_block(l, *call, LLVMGetOperand(*call, 0), LLVMGetOperand(*call, 1));
      if (number < 0)
         return;

      util_dynarray_element(&l->blocks, struct devenq_body, number - 1)->may_be_large = true;
      LLVMValueRef imm_number = devenq_imm(l, number);
      LLVMPositionBuilderBefore(l->builder, *call);
      devenq_replace_instr(
         *call, devenq_build_call(l, "__devenq_block_group_size", l->i32, &imm_number, 1));
   }
}

/* Every block is compiled for the device's one wave size, so these depend on the range at most. */
static void
lower_query(struct devenq_lowering *l, const char *name, const char *lowered, bool has_range)
{
   struct util_dynarray calls = devenq_calls_of(l, name);
   util_dynarray_foreach (&calls, LLVMValueRef, call) {
      LLVMValueRef args[] = {LLVMGetOperand(*call, 0), imm_uniform(l, *call)};
      LLVMPositionBuilderBefore(l->builder, *call);
      devenq_replace_instr(*call, devenq_build_call(l, lowered, l->i32, args, has_range ? 2 : 0));
   }
}

/* Clang always calls a block directly, so the function pointer in its literal is
 * never read. It would only keep the function from being inlined away.
 */
static void
clear_literal_pointers(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      if (!strstr(devenq_name(function), "block_invoke") || LLVMIsDeclaration(function))
         continue;

      struct util_dynarray calls = devenq_calls_of(l, devenq_name(function));
      LLVMReplaceAllUsesWith(function, LLVMConstNull(LLVMTypeOf(function)));
      util_dynarray_foreach (&calls, LLVMValueRef, call)
         LLVMSetOperand(*call, LLVMGetNumOperands(*call) - 1, function);
   }
}

/* Clang calls a block in f() __f_block_invoke, with a number after it or not. */
static void
describe_blocks(struct devenq_lowering *l)
{
   struct devenq_program *program = l->program;
   if (!l->blocks.size)
      return;

   program->blocks = rzalloc_array(program, struct devenq_block,
                                   1 + util_dynarray_num_elements(&l->blocks, struct devenq_body));
   program->blocks[DEVENQ_TASK_KERNEL].function = "";
   program->num_blocks = 1;

   util_dynarray_foreach (&l->blocks, struct devenq_body, body) {
      const char *name = devenq_name(body->function);
      name += devenq_has_prefix(name, "__") ? 2 : 0;
      const char *end = strstr(name, "_block_invoke");

      program->blocks[program->num_blocks++] = (struct devenq_block){
         .function = ralloc_strndup(program, name, end ? (size_t)(end - name) : strlen(name)),
         .line = LLVMGetDebugLocLine(body->function),
      };
   }
}

void
devenq_lower_enqueue(struct devenq_lowering *l)
{
   for (unsigned i = 0; i < ARRAY_SIZE(forms); i++) {
      struct util_dynarray calls = devenq_calls_of(l, forms[i].name);
      util_dynarray_foreach_reverse (&calls, LLVMValueRef, call) {
         /* Past the limit on blocks, every other enqueue would report it again. */
         if (!l->log[0] ||
             util_dynarray_num_elements(&l->blocks, struct devenq_body) < l->options->max_blocks)
            lower_enqueue(l, *call, &forms[i]);
      }
   }

   lower_markers(l);
   lower_group_size_queries(l);
   lower_query(l, "__get_kernel_preferred_work_group_size_multiple_impl", "__devenq_wave_size",
               false);
   lower_query(l, "__get_kernel_sub_group_count_for_ndrange_impl", "__devenq_block_sub_groups",
               true);
   lower_query(l, "__get_kernel_max_sub_group_size_for_ndrange_impl",
               "__devenq_block_sub_group_size", true);
   clear_literal_pointers(l);

   l->program->uses_events |= LLVMGetNamedFunction(l->module, DEVENQ_CREATE_USER_EVENT) != NULL;
   describe_blocks(l);
}
