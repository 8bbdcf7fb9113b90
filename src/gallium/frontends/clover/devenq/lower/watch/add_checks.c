/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Puts the notes of `devenq-run --check` into each kernel and block.
 *
 * This runs when the program's own functions have been inlined, and the library has been linked but
 * not inlined. So all the code that gets notes is the program's, and what the library and the
 * scheduler do among themselves is never reported.
 */

#include "glue.h"
#include "watch.h"

static bool
takes_pointer(LLVMValueRef function)
{
   for (LLVMValueRef param = LLVMGetFirstParam(function); param; param = LLVMGetNextParam(param)) {
      if (devenq_is_pointer(param))
         return true;
   }
   return false;
}

static void
choose_to_inline(struct devenq_lowering *l, LLVMValueRef function)
{
   if (!function || LLVMIsDeclaration(function) || !takes_pointer(function) ||
       LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                   devenq_attribute_kind("alwaysinline")))
      return;

   LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                  devenq_attribute_kind("noinline"));
   devenq_add_attribute(l, function, "alwaysinline");

   struct util_dynarray instrs = devenq_instructions_of(l, function);
   util_dynarray_foreach (&instrs, LLVMValueRef, instr)
      choose_to_inline(l, devenq_callee(*instr));
}

/* Some built-ins only access memory on the program's behalf. Once they are inlined, their loads,
 * stores and atomics are checked like the program's own.
 */
static void
choose_accessors(struct devenq_lowering *l, LLVMValueRef body)
{
   struct util_dynarray instrs = devenq_instructions_of(l, body);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      const char *name = devenq_called_name(l, *instr);

      if (devenq_starts_as_one_of(name, "vload vstore atom async_work_group_ "))
         choose_to_inline(l, devenq_callee(*instr));
      for (unsigned begins = 0; devenq_has_prefix(name, "async_work_group_") && begins < 2;
           begins++) {
         LLVMPositionBuilderBefore(l->builder, begins ? *instr : LLVMGetNextInstruction(*instr));
         devenq_build_call(l, DEVENQ_MARK_ASYNC, l->void_type,
                           (LLVMValueRef[]){devenq_imm(l, begins)}, 1);
      }
   }
   util_dynarray_fini(&instrs);
}

static bool
gives_order(struct devenq_lowering *l, LLVMValueRef body)
{
   struct util_dynarray instrs = devenq_instructions_of(l, body);
   bool result = false;

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      const char *name = devenq_callee(*instr) ? devenq_name(devenq_callee(*instr)) : "";

      result |= devenq_ordering_of(*instr) > LLVMAtomicOrderingMonotonic ||
                strstr(name, "_fence") || strstr(name, "memory_scope");
   }
   util_dynarray_fini(&instrs);
   return result;
}

static LLVMValueRef
build_query(struct devenq_lowering *l, const char *name, unsigned dimension)
{
   LLVMValueRef imm_dimension = devenq_imm(l, dimension);
   return devenq_build_call(l, name, l->i64, &imm_dimension, 1);
}

static void
note_entry(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_ENTER, 0);
   LLVMValueRef is_block = devenq_imm(l, c->is_block), num_groups = LLVMConstInt(l->i64, 1, false);

   devenq_go_before(c);
   for (unsigned i = 0; i < 3; i++)
      num_groups =
         LLVMBuildMul(l->builder, num_groups, build_query(l, "_Z14get_num_groupsj", i), "");

   devenq_add_operand(c, &note,
                      devenq_build_call(l, "__devenq_command_number", l->i32, &is_block, 1));
   devenq_add_operand(c, &note,
                      LLVMBuildTrunc(l->builder,
                                     devenq_build_call(l, DEVENQ_LOCAL_LINEAR_ID, l->i64, NULL, 0),
                                     l->i32, ""));
   devenq_add_operand(c, &note, devenq_build_call(l, "_Z12get_work_dimv", l->i32, NULL, 0));
   devenq_add_operand(c, &note, num_groups);
   for (unsigned i = 0; i < 3; i++)
      devenq_add_operand(
         c, &note, LLVMBuildTrunc(l->builder, build_query(l, DEVENQ_LOCAL_SIZE, i), l->i32, ""));
   for (unsigned i = 0; i < 3; i++)
      devenq_add_operand(c, &note, build_query(l, DEVENQ_GLOBAL_ID, i));
   devenq_end_note(c, &note, NULL, 0);
}

/* Gathers the variables at the top of the function, and returns the first instruction behind them.
 */
static LLVMValueRef
hoist_allocas(struct devenq_lowering *l, const struct util_dynarray *instrs)
{
   LLVMValueRef first = NULL;

   util_dynarray_foreach (instrs, LLVMValueRef, instr) {
      if (!first && !LLVMIsAAllocaInst(*instr)) {
         first = *instr;
         LLVMPositionBuilderBefore(l->builder, first);
      } else if (first && LLVMIsAAllocaInst(*instr)) {
         LLVMInstructionRemoveFromParent(*instr);
         LLVMInsertIntoBuilderWithName(l->builder, *instr,
                                       ralloc_strdup(l->mem_ctx, devenq_name(*instr)));
      }
   }
   return first;
}

static void
check_instruction(struct devenq_checks *c)
{
   LLVMValueRef instr = c->instr;

   if (devenq_check_access(c))
      return;

   devenq_propagate(c);
   if (LLVMIsACallInst(instr))
      devenq_check_built_in(c);
   else if (LLVMIsASwitchInst(instr))
      devenq_note_use(c, LLVMGetOperand(instr, 0), 1, DEVENQ_USE_BRANCH);
   else if (LLVMIsABranchInst(instr) && LLVMIsConditional(instr))
      devenq_note_use(c, LLVMGetCondition(instr), 1, DEVENQ_USE_BRANCH);

   /* Otherwise the address of an overrun would be poison, and no use to the watcher. */
   if (LLVMIsAGetElementPtrInst(instr))
      LLVMGEPSetNoWrapFlags(instr, 0);
}

static void
remove_mark(LLVMValueRef call)
{
   if (devenq_calls(call, DEVENQ_MARK_VARIABLE))
      devenq_replace_instr(call, LLVMGetOperand(call, 0));
   else if (devenq_calls(call, DEVENQ_MARK_UNSET))
      devenq_replace_instr(call, LLVMConstNull(LLVMTypeOf(call)));
   else if (devenq_calls(call, DEVENQ_MARK_PREFIX))
      LLVMInstructionEraseFromParent(call);
}

static void
check_body(struct devenq_checks c, struct devenq_body *body)
{
   struct devenq_lowering *l = c.l;
   struct util_dynarray instrs = devenq_instructions_of(l, body->function);

   c.function = body->function;
   c.variables = _mesa_pointer_hash_table_create(l->mem_ctx);
   c.bases = _mesa_pointer_hash_table_create(c.variables);
   c.shadows = _mesa_pointer_hash_table_create(c.variables);
   c.printf_records = _mesa_pointer_set_create(c.variables);
   util_dynarray_init(&c.guards, c.variables);

   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      if (devenq_calls(*instr, "__devenq_printf_write"))
         _mesa_set_add(c.printf_records, LLVMGetOperand(*instr, 0));
   }

   c.instr = hoist_allocas(l, &instrs);
   note_entry(&c);
   devenq_declare_variables(&c, &instrs, body->captures_B);
   devenq_find_shadows(&c, &instrs);
   util_dynarray_foreach (&instrs, LLVMValueRef, instr) {
      c.instr = *instr;
      check_instruction(&c);
   }

   /* Going backwards, no instruction is moved to a new block twice. */
   while (c.guards.size) {
      LLVMValueRef condition = util_dynarray_pop(&c.guards, LLVMValueRef);
      devenq_make_conditional(util_dynarray_pop(&c.guards, LLVMValueRef), condition);
   }
   util_dynarray_foreach (&instrs, LLVMValueRef, instr)
      remove_mark(*instr);

   /* The checks need registers, but any group that a plain build allows must still fit. */
   body->group_size = DEVENQ_MAX_GROUP_SIZE;
   if (!c.is_block && !devenq_metadata(l, body->function, "reqd_work_group_size", 0)) {
      LLVMAddTargetDependentFunctionAttr(
         body->function, "amdgpu-flat-work-group-size",
         ralloc_asprintf(l->mem_ctx, "1,%u", DEVENQ_MAX_GROUP_SIZE));
   }
   ralloc_free(c.variables);
}

void
devenq_add_checks(struct devenq_lowering *l)
{
   if (!devenq_is_checked(l))
      return;

   struct util_dynarray *const lists[] = {&l->kernels, &l->blocks};
   struct devenq_checks c = {.l = l};

   devenq_foreach_function (function, l->module)
      LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                     devenq_attribute_kind("alwaysinline"));
   for (unsigned i = 0; i < ARRAY_SIZE(lists); i++) {
      util_dynarray_foreach (lists[i], struct devenq_body, body)
         choose_accessors(l, body->function);
   }
   devenq_run_llvm(l, "always-inline");
   devenq_keep_variables(l);
   devenq_run_llvm(l, "function(sroa,early-cse,simplifycfg,adce)");

   for (unsigned i = 0; i < ARRAY_SIZE(lists); i++) {
      util_dynarray_foreach (lists[i], struct devenq_body, body)
         c.has_ordering |= gives_order(l, body->function);
   }

   /* The task kernel has a routine between the two lists. */
   for (unsigned i = 0; i < ARRAY_SIZE(lists); i++, c.routine++) {
      c.is_block = lists[i] == &l->blocks;
      util_dynarray_foreach (lists[i], struct devenq_body, body) {
         check_body(c, body);
         c.routine++;
      }
   }
   devenq_link_core(l);
}
