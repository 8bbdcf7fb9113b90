/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Notes what the built-ins do that are not inlined before the checks: barriers, fences and the
 * other functions of a group, and those that write through a pointer.
 */

#include <stdlib.h>

#include "watch.h"

#define BOTH_FENCES 3  /* CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE */
#define RANGE_B     80 /* an ndrange_t */

const char *
devenq_called_name(struct devenq_lowering *l, LLVMValueRef instr)
{
   const char *name = devenq_callee(instr) ? devenq_name(devenq_callee(instr)) : "";

   return devenq_has_prefix(name, "_Z") ? ralloc_strndup(l->mem_ctx, devenq_skip_mangling(name),
                                                         strtoul(name + strlen("_Z"), NULL, 10))
                                        : name;
}

bool
devenq_starts_as_one_of(const char *name, const char *list)
{
   for (; *list; list = strchr(list, ' ') + 1) {
      if (!strncmp(name, list, strcspn(list, " ")))
         return true;
   }
   return false;
}

static void
note_meeting(struct devenq_checks *c, enum devenq_note_kind kind, const char *name,
             LLVMValueRef flags)
{
   name += strspn(name, "_");

   struct devenq_note note =
      devenq_begin_note(c, kind, devenq_add_string(c->l, name, strlen(name)));
   devenq_add_operand(c, &note, flags);
   devenq_end_note(c, &note, NULL, 0);
}

/* A barrier is also a release fence and an acquire fence, which matters if it names a wider scope.
 * What one work-item acquires, it passes to the others, and what each releases includes theirs.
 */
static void
note_barrier(struct devenq_checks *c, enum devenq_note_kind kind, const char *name)
{
   struct devenq_lowering *l = c->l;
   const bool has_flags = devenq_has_prefix(name, "barrier") || strstr(name, "group_barrier");
   LLVMValueRef scope =
      has_flags && LLVMGetNumArgOperands(c->instr) > 1 ? LLVMGetOperand(c->instr, 1) : NULL;

   if (scope)
      devenq_note_fence(c, devenq_imm(l, DEVENQ_ORDER_ACQUIRE), scope);
   note_meeting(c, kind, devenq_has_prefix(name, "__devenq_") ? "barrier" : name,
                has_flags ? LLVMGetOperand(c->instr, 0) : devenq_imm(l, BOTH_FENCES));
   if (scope) {
      devenq_go_after(c);
      devenq_note_fence(c, devenq_imm(l, DEVENQ_ORDER_RELEASE), scope);
   }
}

/* The watcher compares the calls of a group's waves when all have arrived, so none may run ahead.
 */
static void
note_group_function(struct devenq_checks *c, const char *name)
{
   note_meeting(c, DEVENQ_NOTE_GROUP_CALL, name, devenq_imm(c->l, 0));
   devenq_build_call(c->l, "llvm.amdgcn.s.barrier", c->l->void_type, NULL, 0);
}

static void
note_async_copy(struct devenq_checks *c)
{
   const bool begins = devenq_imm_operand(c->instr, 0);

   if (begins)
      note_group_function(c, "async_work_group_copy");

   const struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_ASYNC_COPY, begins);
   devenq_end_note(c, &note, NULL, 0);
}

static void
note_fence(struct devenq_checks *c, const char *name)
{
   struct devenq_lowering *l = c->l;
   const unsigned order = devenq_has_prefix(name, "read_")    ? DEVENQ_ORDER_ACQUIRE
                          : devenq_has_prefix(name, "write_") ? DEVENQ_ORDER_RELEASE
                                                              : DEVENQ_ORDER_ACQ_REL;

   if (LLVMGetNumArgOperands(c->instr) == 3)
      devenq_note_fence(c, LLVMGetOperand(c->instr, 1), LLVMGetOperand(c->instr, 2));
   else
      devenq_note_fence(c, devenq_imm(l, order), devenq_imm(l, DEVENQ_SCOPE_WORK_GROUP));
}

/* A call that has an effect uses its arguments. An image may ignore all but the first element of a
 * vector, and a broadcast takes only one work-item's value.
 */
static void
note_arguments(struct devenq_checks *c, const char *name)
{
   if (devenq_shadow_of(c, c->instr) ||
       !devenq_starts_as_one_of(name,
                                "read_image write_image ndrange_ __devenq_build_ndrange __enqueue_ "
                                "retain_event release_event set_user_event_status __reserve_ "
                                "__commit_ __read_pipe __write_pipe "))
      return;

   for (unsigned i = 0; i < LLVMGetNumArgOperands(c->instr); i++)
      devenq_note_use(c, LLVMGetOperand(c->instr, i), 1, DEVENQ_USE_RESULT);
}

void
devenq_check_built_in(struct devenq_checks *c)
{
   struct devenq_lowering *l = c->l;
   const char *name = devenq_called_name(l, c->instr);

   note_arguments(c, name);
   devenq_go_before(c);

   if (devenq_starts_as_one_of(name,
                               "barrier work_group_barrier __devenq_barrier wait_group_events "))
      note_barrier(c, DEVENQ_NOTE_GROUP_CALL, name);
   else if (!strcmp(name, "sub_group_barrier"))
      note_barrier(c, DEVENQ_NOTE_SUB_GROUP_CALL, name);
   else if (!strcmp(name, DEVENQ_MARK_ASYNC))
      note_async_copy(c);
   else if (!strcmp(name, DEVENQ_MARK_INDEX))
      devenq_note_member_index(c);
   else if (devenq_starts_as_one_of(name, "work_group_ __work_group_ "))
      note_group_function(c, name);
   else if (!strcmp(name, "sub_group_broadcast") ||
            devenq_starts_as_one_of(
               name, "sub_group_all sub_group_any sub_group_reduce_ sub_group_scan_ __sub_group_ "))
      note_meeting(c, DEVENQ_NOTE_SUB_GROUP_CALL, name, devenq_imm(l, 0));
   else if (strstr(name, "mem_fence") || !strcmp(name, "atomic_work_item_fence"))
      note_fence(c, name);
   else if (devenq_starts_as_one_of(name, "ndrange_ __devenq_build_ndrange_ "))
      devenq_note_range(c, DEVENQ_NOTE_WRITE, LLVMGetOperand(c->instr, 0), devenq_imm(l, RANGE_B));

   devenq_go_before(c);
   devenq_check_command(c, name);
}
