/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Gives each kernel and each enqueued block an entry point. It runs the
 * library's prologue, which works out the work-item's ids, and then the body.
 * With that inlined, the placeholders of devlib/builtins/hidden.h get their values.
 *
 * A kernel takes hidden arguments only if it or a descendant uses them. A
 * block's only argument is the dispatch record that the scheduler wrote, which
 * starts with the same three pointers.
 */

#include "amd/devlib/abi/dispatch.h"
#include "lowering.h"
#include "util/u_math.h"

#define TASK_SWITCH "__devenq_run_task"

static const char *const hidden_names[DEVENQ_NUM_HIDDEN_ARGS] = {
   [DEVENQ_HIDDEN_TREE] = "__devenq_tree",
   [DEVENQ_HIDDEN_PRINTF_BUFFER] = "__devenq_printf_buffer",
   [DEVENQ_HIDDEN_GLOBALS] = "__devenq_globals",
};

struct entry {
   LLVMValueRef function;
   LLVMValueRef item;
   LLVMValueRef hidden[DEVENQ_NUM_HIDDEN_ARGS];
};

static unsigned
hidden_args_used(struct devenq_lowering *l, LLVMValueRef function)
{
   unsigned used = 0;

   for (unsigned i = 0; i < DEVENQ_NUM_HIDDEN_ARGS; i++) {
      struct util_dynarray calls = devenq_calls_of(l, hidden_names[i]);
      util_dynarray_foreach (&calls, LLVMValueRef, call) {
         if (devenq_function_of(*call) == function)
            used |= BITFIELD_BIT(i);
      }
      util_dynarray_fini(&calls);
   }
   return used;
}

static void
set_attribute(struct devenq_lowering *l, LLVMValueRef function, const char *name, const char *value)
{
   LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(l->context, name, strlen(name), value, strlen(value)));
}

static LLVMValueRef
build_alloca(struct devenq_lowering *l, unsigned size_B, unsigned align, const char *name)
{
   LLVMValueRef alloca = LLVMBuildAlloca(l->builder, LLVMArrayType2(l->i8, size_B), name);
   LLVMSetAlignment(alloca, align);
   return alloca;
}

static struct entry
begin_entry(struct devenq_lowering *l, const struct devenq_body *body, LLVMTypeRef *params,
            unsigned num_params)
{
   LLVMValueRef function = LLVMAddFunction(
      l->module, body->name, LLVMFunctionType(l->void_type, params, num_params, false));
   LLVMSetFunctionCallConv(function, l->target->kernel_convention);
   devenq_copy_attributes(l, function, body->function, LLVMAttributeFunctionIndex);
   devenq_add_attribute(l, function, "convergent");
   devenq_add_attribute(l, function, "nounwind");

   char *features = LLVMGetTargetMachineFeatureString(l->options->target);
   set_attribute(l, function, "target-features", features);
   LLVMDisposeMessage(features);

   LLVMSetLinkage(body->function, LLVMInternalLinkage);
   LLVMPositionBuilderAtEnd(l->builder, LLVMAppendBasicBlockInContext(l->context, function, ""));
   return (struct entry){.function = function, .item = build_alloca(l, DEVENQ_ITEM_B, 16, "item")};
}

static void
build_body_call(struct devenq_lowering *l, const struct devenq_body *body, LLVMValueRef *args)
{
   LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(body->function), body->function, args,
                  LLVMCountParams(body->function), "");
}

static struct entry
build_kernel(struct devenq_lowering *l, const struct devenq_body *body,
             const struct devenq_kernel *kernel)
{
   const unsigned num_params = kernel->num_args + (kernel->hidden ? DEVENQ_NUM_HIDDEN_ARGS : 0);
   LLVMTypeRef *params = ralloc_array(l->mem_ctx, LLVMTypeRef, num_params);
   LLVMGetParamTypes(LLVMGlobalGetValueType(body->function), params);
   for (unsigned i = kernel->num_args; i < num_params; i++)
      params[i] = devenq_pointer_type(l, DEVENQ_AS_GLOBAL);

   struct entry entry = begin_entry(l, body, params, num_params);
   devenq_move_metadata(entry.function, body->function);

   /* LLVM would take each row of a group to fill whole waves, but a last group may be narrower. */
   if (kernel->non_uniform && (kernel->required_size[1] > 1 || kernel->required_size[2] > 1)) {
      static const char name[] = "reqd_work_group_size";
      LLVMGlobalEraseMetadata(entry.function,
                              LLVMGetMDKindIDInContext(l->context, name, strlen(name)));
   }

   for (unsigned i = 0; i < kernel->num_args; i++)
      devenq_copy_attributes(l, entry.function, body->function, i + 1);

   LLVMValueRef *args = ralloc_array(l->mem_ctx, LLVMValueRef, num_params);
   LLVMGetParams(entry.function, args);
   for (unsigned i = kernel->num_args; i < num_params; i++)
      entry.hidden[i - kernel->num_args] = args[i];

   LLVMValueRef non_uniform = devenq_imm(l, kernel->non_uniform);
   devenq_build_call(l, "__devenq_enter_kernel", l->void_type, &non_uniform, 1);
   build_body_call(l, body, args);

   LLVMBuildRetVoid(l->builder);
   return entry;
}

/* The payload holds the captures, and then a 16-bit offset for each local argument. */
static void
build_block_call(struct devenq_lowering *l, const struct devenq_body *body, LLVMValueRef literal,
                 LLVMValueRef payload)
{
   LLVMBuildMemCpy(l->builder, devenq_build_offset(l, literal, DEVENQ_LITERAL_HEADER_B), 16,
                   payload, 16, devenq_imm(l, body->captures_B));

   LLVMValueRef args[1 + DEVENQ_MAX_LOCAL_ARGS] = {
      LLVMBuildPointerCast(l->builder, literal, devenq_pointer_type(l, DEVENQ_AS_GENERIC), ""),
   };
   for (unsigned i = 1; i < LLVMCountParams(body->function); i++) {
      LLVMValueRef offset = LLVMBuildLoad2(
         l->builder, LLVMInt16TypeInContext(l->context),
         devenq_build_offset(l, payload, ALIGN_POT(body->captures_B, 2) + 2 * (i - 1)), "");
      args[i] = LLVMBuildIntToPtr(l->builder, LLVMBuildZExt(l->builder, offset, l->i32, ""),
                                  devenq_pointer_type(l, DEVENQ_AS_LOCAL), "");
   }
   build_body_call(l, body, args);
}

static LLVMValueRef
build_literal(struct devenq_lowering *l, const struct devenq_body *body)
{
   return build_alloca(l, DEVENQ_LITERAL_HEADER_B + body->captures_B, DEVENQ_MAX_TYPE_ALIGN,
                       "literal");
}

void
devenq_build_task_switch(struct devenq_lowering *l)
{
   LLVMTypeRef params[] = {l->i32, devenq_pointer_type(l, DEVENQ_AS_GLOBAL)};
   LLVMValueRef function =
      LLVMAddFunction(l->module, TASK_SWITCH, LLVMFunctionType(l->void_type, params, 2, false));
   LLVMBasicBlockRef top = LLVMAppendBasicBlockInContext(l->context, function, "");
   LLVMBasicBlockRef other = LLVMAppendBasicBlockInContext(l->context, function, "");

   /* The tasks share one return, as the inliner ends the life of every literal at each return. */
   LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(l->context, function, "");
   LLVMPositionBuilderAtEnd(l->builder, end);
   LLVMBuildRetVoid(l->builder);

   devenq_add_attribute(l, function, "convergent");
   LLVMPositionBuilderAtEnd(l->builder, other);
   LLVMBuildUnreachable(l->builder);
   LLVMPositionBuilderAtEnd(l->builder, top);
   LLVMValueRef cases = LLVMBuildSwitch(l->builder, LLVMGetParam(function, 0), other, 0);

   util_dynarray_foreach (&l->blocks, struct devenq_body, body) {
      if (!(body->traits & DEVENQ_BLOCK_IS_TASK))
         continue;

      LLVMBasicBlockRef label = LLVMInsertBasicBlockInContext(l->context, end, "");
      LLVMAddCase(cases, devenq_imm(l, body->traits >> DEVENQ_BLOCK_TASK_SHIFT), label);
      LLVMPositionBuilderBefore(l->builder, cases);
      LLVMValueRef literal = build_literal(l, body);

      LLVMPositionBuilderAtEnd(l->builder, label);
      build_block_call(l, body, literal, LLVMGetParam(function, 1));
      LLVMBuildBr(l->builder, end);
   }
}

static struct entry
begin_child_entry(struct devenq_lowering *l, const struct devenq_body *body)
{
   LLVMTypeRef constant = devenq_pointer_type(l, l->target->dispatch_space);
   struct entry entry = begin_entry(l, body, &constant, 1);

   /* The record is the kernel-argument segment itself. */
   LLVMValueRef dispatch = LLVMGetParam(entry.function, 0);
   LLVMAddAttributeAtIndex(
      entry.function, 1,
      LLVMCreateTypeAttribute(l->context, LLVMGetEnumAttributeKindForName("byref", 5),
                              LLVMArrayType2(l->i64, sizeof(struct devenq_dispatch) / 8)));

   /* The back end spills registers if that is what it takes to fit a group of this size. */
   const unsigned lanes = util_next_power_of_two(MAX2(body->group_size, DEVENQ_BASE_GROUP_SIZE));
   set_attribute(l, entry.function, "amdgpu-flat-work-group-size",
                 ralloc_asprintf(l->mem_ctx, "1,%u", lanes));

   for (unsigned i = 0; i < DEVENQ_NUM_HIDDEN_ARGS; i++) {
      entry.hidden[i] = LLVMBuildLoad2(l->builder, devenq_pointer_type(l, DEVENQ_AS_GLOBAL),
                                       devenq_build_offset(l, dispatch, 8 * i), "");
   }
   return entry;
}

/* Returns the group's number. A group that starts too late in its round ends here instead. */
static LLVMValueRef
build_group_start(struct devenq_lowering *l, const struct entry *entry)
{
   LLVMValueRef dispatch = LLVMGetParam(entry->function, 0);

   return devenq_build_call(l, "__devenq_start_group", l->i32, &dispatch, 1);
}

static struct entry
build_task_kernel(struct devenq_lowering *l)
{
   /* The blocks' own attributes come with them when they are inlined. */
   struct devenq_body body = *util_dynarray_element(&l->blocks, struct devenq_body, 0);
   body.name = ralloc_asprintf(l->mem_ctx, DEVENQ_BLOCK_PREFIX "%u", DEVENQ_TASK_KERNEL);
   body.group_size = 0;

   struct entry entry = begin_child_entry(l, &body);
   if (!l->task_runner) {
      LLVMBuildRetVoid(l->builder);
      return entry;
   }

   unsigned common_traits = ~0u;
   util_dynarray_foreach (&l->blocks, struct devenq_body, block)
      common_traits &= block->traits & DEVENQ_BLOCK_IS_TASK ? block->traits : ~0u;

   LLVMValueRef args[] = {
      LLVMGetParam(entry.function, 0),
      build_group_start(l, &entry),
      devenq_imm(l, common_traits),
      devenq_imm(l, l->options->trace),
   };
   devenq_build_call(l, l->task_runner, l->void_type, args, ARRAY_SIZE(args));
   LLVMBuildRetVoid(l->builder);

   LLVMSetLinkage(LLVMGetNamedFunction(l->module, TASK_SWITCH), LLVMInternalLinkage);
   return entry;
}

static struct entry
build_block(struct devenq_lowering *l, const struct devenq_body *body)
{
   struct entry entry = begin_child_entry(l, body);

   /* If every child of the block is packed, its own kernel is never launched. */
   if (body->traits & DEVENQ_BLOCK_IS_TASK && !body->may_be_large) {
      LLVMBuildRetVoid(l->builder);
      return entry;
   }

   LLVMTypeRef global = devenq_pointer_type(l, DEVENQ_AS_GLOBAL);
   LLVMValueRef literal = build_literal(l, body);
   LLVMValueRef payload = LLVMBuildAlloca(l->builder, global, "payload");
   LLVMValueRef args[] = {
      LLVMGetParam(entry.function, 0), build_group_start(l, &entry),     payload,
      devenq_imm(l, body->traits),     devenq_imm(l, l->options->trace),
   };

   /* A dispatch has one group size, so the lanes that a smaller group does not need are idle. */
   LLVMValueRef active =
      devenq_build_call(l, "__devenq_enter_block", l->i32, args, ARRAY_SIZE(args));
   LLVMBasicBlockRef run = LLVMAppendBasicBlockInContext(l->context, entry.function, "run");
   LLVMBasicBlockRef end = LLVMAppendBasicBlockInContext(l->context, entry.function, "end");
   LLVMBuildCondBr(l->builder, LLVMBuildIsNotNull(l->builder, active, ""), run, end);

   LLVMPositionBuilderAtEnd(l->builder, run);
   build_block_call(l, body, literal, LLVMBuildLoad2(l->builder, global, payload, ""));
   if (l->program->uses_events)
      devenq_build_call(l, "__devenq_leave_block", l->void_type, NULL, 0);
   LLVMBuildBr(l->builder, end);

   LLVMPositionBuilderAtEnd(l->builder, end);
   if (body->traits & DEVENQ_BLOCK_SPAWNS)
      devenq_build_call(l, "__devenq_relay", l->void_type, args, 1);
   LLVMBuildRetVoid(l->builder);
   return entry;
}

/* It is no entry point, but its placeholders need values too. */
static struct entry
adopt_outlined(struct devenq_lowering *l, LLVMValueRef function)
{
   LLVMPositionBuilderBefore(l->builder, LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
   return (struct entry){
      .function = function,
      .item = build_alloca(l, DEVENQ_ITEM_B, 16, "item"),
      .hidden[DEVENQ_HIDDEN_TREE] = LLVMGetLastParam(function),
   };
}

static LLVMValueRef
add_group_scratch(struct devenq_lowering *l)
{
   LLVMTypeRef type = LLVMArrayType2(l->i8, DEVENQ_GROUP_SCRATCH_B);
   LLVMValueRef scratch =
      LLVMAddGlobalInAddressSpace(l->module, type, "group_scratch", DEVENQ_AS_LOCAL);

   LLVMSetInitializer(scratch, LLVMGetUndef(type));
   LLVMSetLinkage(scratch, LLVMInternalLinkage);
   LLVMSetAlignment(scratch, 16);
   return scratch;
}

/* On GFX10 and GFX11, ds_bpermute_b32 stays within each half of a wave of 64. */
static unsigned
shuffle_reach(struct devenq_lowering *l)
{
   char *processor = LLVMGetTargetMachineCPU(l->options->target);
   const unsigned reach =
      devenq_has_prefix(processor, "gfx10") || devenq_has_prefix(processor, "gfx11") ? 32 : 64;

   LLVMDisposeMessage(processor);
   return reach;
}

static bool
can_trap(struct devenq_lowering *l)
{
   LLVMValueRef trap = LLVMGetNamedFunction(l->module, DEVENQ_TRAP);
   return trap && LLVMGetFirstUse(trap);
}

static void
resolve_placeholders(struct devenq_lowering *l, const struct entry *entry, LLVMValueRef scratch)
{
   struct util_dynarray instrs = devenq_instructions_of(l, entry->function);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (!devenq_callee(*instr))
         continue;

      const char *name = devenq_name(devenq_callee(*instr));
      if (!strcmp(name, "__devenq_item"))
         devenq_replace_instr(*instr, entry->item);
      else if (!strcmp(name, "__devenq_wave_size"))
         devenq_replace_instr(*instr, devenq_imm(l, l->options->wave_size));
      else if (!strcmp(name, "__devenq_uses_events"))
         devenq_replace_instr(*instr, devenq_imm(l, l->program->uses_events));
      else if (!strcmp(name, "__devenq_can_trap"))
         devenq_replace_instr(*instr, devenq_imm(l, can_trap(l)));
      else if (!strcmp(name, "__devenq_shuffle_reach"))
         devenq_replace_instr(*instr, devenq_imm(l, shuffle_reach(l)));
      else if (!strcmp(name, "__devenq_group_scratch"))
         devenq_replace_instr(*instr, scratch);

      for (unsigned i = 0; i < DEVENQ_NUM_HIDDEN_ARGS; i++) {
         if (!strcmp(name, hidden_names[i]))
            devenq_replace_instr(*instr, entry->hidden[i]);
      }
   }
}

/* LLVM takes a read of the clock to write any memory, and then makes no later load a
 * scalar one. This is memory(inaccessiblemem: readwrite).
 */
void
devenq_describe_clock(struct devenq_lowering *l)
{
   LLVMAttributeRef effects =
      LLVMCreateEnumAttribute(l->context, LLVMGetEnumAttributeKindForName("memory", 6), 0x3 << 2);
   struct util_dynarray calls = devenq_calls_of(l, "llvm.readsteadycounter");

   util_dynarray_foreach (&calls, LLVMValueRef, call)
      LLVMAddCallSiteAttribute(*call, LLVMAttributeFunctionIndex, effects);
}

const char *const *
devenq_entry_helpers(struct devenq_lowering *l)
{
   const char **names = rzalloc_array(l->mem_ctx, const char *, 8), **end = names;

   *end++ = "__devenq_enter_kernel";
   if (l->blocks.size) {
      *end++ = "__devenq_start_group";
      *end++ = "__devenq_enter_block";
      *end++ = "__devenq_leave_block";
      *end++ = "__devenq_relay";
      *end = l->task_runner;
   }
   return names;
}

void
devenq_build_entries(struct devenq_lowering *l)
{
   struct util_dynarray entries;
   util_dynarray_init(&entries, l->mem_ctx);

   unsigned used_by_blocks = 0;
   util_dynarray_foreach (&l->blocks, struct devenq_body, body)
      used_by_blocks |= hidden_args_used(l, body->function);

   struct devenq_kernel *kernel = l->program->kernels;
   util_dynarray_foreach (&l->kernels, struct devenq_body, body) {
      kernel->hidden = hidden_args_used(l, body->function);
      if (kernel->hidden & BITFIELD_BIT(DEVENQ_HIDDEN_TREE))
         kernel->hidden |= used_by_blocks;
      util_dynarray_append(&entries, struct entry, build_kernel(l, body, kernel));
      kernel++;
   }
   if (l->blocks.size)
      util_dynarray_append(&entries, struct entry, build_task_kernel(l));
   util_dynarray_foreach (&l->blocks, struct devenq_body, body)
      util_dynarray_append(&entries, struct entry, build_block(l, body));

   devenq_foreach_function (function, l->module) {
      if (devenq_is_outlined(function))
         util_dynarray_append(&entries, struct entry, adopt_outlined(l, function));
   }

   for (const char *const *name = devenq_entry_helpers(l); *name; name++)
      LLVMSetLinkage(LLVMGetNamedFunction(l->module, *name), LLVMInternalLinkage);
   devenq_describe_clock(l);
   devenq_keep_lines(l);
   devenq_run_llvm(l, "always-inline");

   LLVMValueRef scratch = add_group_scratch(l);
   util_dynarray_foreach (&entries, struct entry, entry)
      resolve_placeholders(l, entry, scratch);
}
