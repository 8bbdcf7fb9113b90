/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An enqueue is some 500 instructions once it is inlined, and LLVM's time grows faster than a
 * function's size. So a kernel or block with many of them calls one shared copy instead.
 *
 * That copy has no entry point of its own to give it the tree and the work-item's context, and so
 * takes them as arguments. The range and the captures are passed in two variables that all the
 * calls share, or each would add to the kernel's private memory.
 */

#include "util/u_math.h"

#include "lowering.h"

#define MAX_INLINED 16

#define PREP_PREFIX   "__enqueue_prep_"
#define DEFAULT_QUEUE "_Z17get_default_queuev"
#define RANGE_B       80 /* an ndrange_t */

/* Some of the arguments of __enqueue_prep_N. */
enum {
   ARG_RANGE = 2,
   ARG_CAPTURES = DEVENQ_ENQUEUE_CAPTURES_ARG,
   ARG_CAPTURES_B,
   ARG_NUM_WAITS = ARG_CAPTURES + 3,
   NUM_PREP_ARGS = ARG_NUM_WAITS + 3,

   /* The shared copy takes these too. */
   ARG_LINE = NUM_PREP_ARGS,
   ARG_IS_IGNORED,
   ARG_CONTEXT,
   ARG_TREE,
   NUM_ARGS,
};

/* The calls that lower_enqueue.c made of one enqueue_kernel. */
struct site {
   LLVMValueRef prep, internal, note;
};

static LLVMValueRef
user_that_calls(LLVMValueRef value, const char *prefix)
{
   for (LLVMUseRef use = LLVMGetFirstUse(value); use; use = LLVMGetNextUse(use)) {
      if (devenq_calls(LLVMGetUser(use), prefix))
         return LLVMGetUser(use);
   }
   return NULL;
}

static LLVMValueRef
repeat_call(struct devenq_lowering *l, LLVMValueRef call, LLVMValueRef *args)
{
   return LLVMBuildCall2(l->builder, LLVMGetCalledFunctionType(call), devenq_callee(call), args,
                         LLVMGetNumArgOperands(call), "");
}

/* Returns the copy for enqueues of this form, which it may have to build. */
static LLVMValueRef
shared_copy(struct devenq_lowering *l, struct site site, const LLVMValueRef *site_args)
{
   bool has_events = false;
   for (unsigned i = ARG_NUM_WAITS; i < NUM_PREP_ARGS; i++)
      has_events |= !LLVMIsNull(site_args[i]);

   const char *name =
      ralloc_asprintf(l->mem_ctx, DEVENQ_OUTLINED_PREFIX "%s%s",
                      devenq_name(devenq_callee(site.internal)), has_events ? "_events" : "");
   LLVMValueRef function = LLVMGetNamedFunction(l->module, name), args[NUM_ARGS];
   LLVMTypeRef types[NUM_ARGS];

   if (function)
      return function;

   for (unsigned i = 0; i < NUM_ARGS; i++)
      types[i] = LLVMTypeOf(site_args[i]);
   function = LLVMAddFunction(l->module, name, LLVMFunctionType(l->i32, types, NUM_ARGS, false));
   LLVMSetLinkage(function, LLVMInternalLinkage);
   devenq_add_attribute(l, function, "convergent");
   devenq_add_attribute(l, function, "noinline");
   devenq_add_attribute(l, function, "nounwind");
   LLVMGetParams(function, args);

   LLVMPositionBuilderAtEnd(l->builder, LLVMAppendBasicBlockInContext(l->context, function, ""));
   LLVMSetCurrentDebugLocation2(l->builder, NULL);
   devenq_build_call(l, "__devenq_set_context", l->void_type, &args[ARG_CONTEXT], 1);
   args[ARG_CAPTURES] = LLVMBuildPointerCast(l->builder, args[ARG_CAPTURES],
                                             devenq_pointer_type(l, DEVENQ_AS_GENERIC), "");

   /* Without this the copy would keep the code for events, which it is never given. */
   for (unsigned i = ARG_NUM_WAITS; !has_events && i < NUM_PREP_ARGS; i++)
      args[i] = LLVMConstNull(types[i]);

   args[0] = repeat_call(l, site.prep, args);
   LLVMValueRef status = repeat_call(l, site.internal, args);
   repeat_call(l, site.note, (LLVMValueRef[]){status, args[ARG_LINE], args[ARG_IS_IGNORED]});
   LLVMBuildRet(l->builder, status);
   return function;
}

/* Not a memcpy, for each of which LLVM would go over all the uses of the shared variable. */
static void
build_copy(struct devenq_lowering *l, LLVMValueRef to, LLVMValueRef from, unsigned size_B)
{
   for (unsigned done_B = 0, part_B; done_B < size_B; done_B += part_B) {
      part_B = 1 << util_logbase2(MIN2(size_B - done_B, sizeof(uint64_t)));

      LLVMValueRef offset = devenq_imm(l, done_B);
      LLVMValueRef part =
         LLVMBuildLoad2(l->builder, LLVMIntTypeInContext(l->context, 8 * part_B),
                        LLVMBuildGEP2(l->builder, l->i8, from, &offset, 1, ""), "");
      LLVMBuildStore(l->builder, part, LLVMBuildGEP2(l->builder, l->i8, to, &offset, 1, ""));
   }
}

/* Returns the call that makes a site's range, if it comes just before and is for that alone. */
static LLVMValueRef
own_range_maker(struct site site)
{
   LLVMValueRef range = LLVMGetOperand(site.prep, ARG_RANGE), maker = site.prep;

   do {
      maker = LLVMGetPreviousInstruction(maker);
   } while (maker && !devenq_calls(maker, "_Z10ndrange_") &&
            !devenq_calls(maker, DEVENQ_OUTLINED_PREFIX));
   if (!maker || !LLVMIsAAllocaInst(range) || LLVMGetOperand(maker, 0) != range)
      return NULL;

   for (LLVMUseRef use = LLVMGetFirstUse(range); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);
      if (user != maker && user != site.prep && user != site.internal &&
          !devenq_calls(user, "llvm.lifetime."))
         return NULL;
   }
   return maker;
}

static void
outline(struct devenq_lowering *l, struct site site, LLVMValueRef range, LLVMValueRef captures)
{
   LLVMValueRef args[NUM_ARGS], maker = own_range_maker(site);

   for (unsigned i = 0; i < NUM_PREP_ARGS; i++)
      args[i] = LLVMGetOperand(site.prep, i);

   LLVMPositionBuilderBefore(l->builder, site.prep);
   if (maker)
      LLVMSetOperand(maker, 0, range);
   else
      build_copy(l, range, args[ARG_RANGE], RANGE_B);
   build_copy(l, captures, args[ARG_CAPTURES], LLVMConstIntGetZExtValue(args[ARG_CAPTURES_B]));
   args[ARG_RANGE] = range;
   args[ARG_CAPTURES] = captures;
   args[ARG_LINE] = LLVMGetOperand(site.note, 1);
   args[ARG_IS_IGNORED] = LLVMGetOperand(site.note, 2);
   args[ARG_CONTEXT] = devenq_build_call(l, "__devenq_get_context", l->i32, NULL, 0);
   args[ARG_TREE] =
      devenq_build_call(l, "__devenq_tree", devenq_pointer_type(l, DEVENQ_AS_GLOBAL), NULL, 0);

   LLVMValueRef function = shared_copy(l, site, args);
   LLVMPositionBuilderBefore(l->builder, site.prep);
   LLVMInstructionEraseFromParent(site.note);
   LLVMValueRef status =
      LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(function), function, args, NUM_ARGS, "");
   if (l->program->uses_events)
      devenq_build_call(l, "__devenq_count_command", l->void_type, &status, 1);

   devenq_replace_instr(site.internal, status);
   LLVMInstructionEraseFromParent(site.prep);
}

/* The default queue never changes, and each copy of the function would have a branch. */
static void
share_default_queue(struct devenq_lowering *l, const struct util_dynarray *instrs)
{
   LLVMValueRef queue = NULL;

   util_dynarray_foreach (instrs, LLVMValueRef, instr) {
      if (devenq_calls(*instr, DEFAULT_QUEUE)) {
         queue = queue ? queue : repeat_call(l, *instr, NULL);
         devenq_replace_instr(*instr, queue);
      }
   }
}

static void
outline_in(struct devenq_lowering *l, LLVMValueRef function)
{
   struct util_dynarray instrs = devenq_instructions_of(l, function), sites;

   util_dynarray_init(&sites, l->mem_ctx);
   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      struct site site = {.prep = *instr};

      if (devenq_calls(site.prep, PREP_PREFIX) &&
          LLVMGetNumArgOperands(site.prep) == NUM_PREP_ARGS &&
          (site.internal = user_that_calls(site.prep, "__enqueue_internal_")) &&
          (site.note = user_that_calls(site.internal, "__devenq_note_refusal")))
         util_dynarray_append(&sites, struct site, site);
   }
   if (util_dynarray_num_elements(&sites, struct site) <= MAX_INLINED)
      return;

   LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
   LLVMValueRef range = LLVMBuildAlloca(l->builder, LLVMArrayType2(l->i64, RANGE_B / 8), "range");
   LLVMValueRef captures = LLVMBuildAlloca(
      l->builder, LLVMArrayType2(l->i64, 1 + l->program->payload_B / 8), "captures");

   /* The variables must stay at the top, or they would not count as part of the frame. */
   LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function));
   while (LLVMIsAAllocaInst(first) || devenq_calls(first, DEFAULT_QUEUE))
      first = LLVMGetNextInstruction(first);
   LLVMPositionBuilderBefore(l->builder, first);
   share_default_queue(l, &instrs);

   util_dynarray_foreach (&sites, struct site, site)
      outline(l, *site, range, captures);
}

void
devenq_outline_enqueues(struct devenq_lowering *l)
{
   /* A trace and the checker need what passes between the two halves of an enqueue. */
   if (!l->blocks.size || !l->target->has_calls || l->options->trace || devenq_is_checked(l))
      return;

   util_dynarray_foreach (&l->kernels, struct devenq_body, kernel)
      outline_in(l, kernel->function);
   util_dynarray_foreach (&l->blocks, struct devenq_body, block)
      outline_in(l, block->function);
}
