/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Notes the calls that enqueue, and those that use events and pipes. */

#include "amd/devlib/abi/pipe.h"
#include "watch.h"

/* Some of the arguments of __enqueue_prep_N. */
#define ARG_BLOCK     1
#define ARG_SIZES     7
#define ARG_NUM_WAITS 8

static LLVMValueRef
user_that_calls(LLVMValueRef value, const char *prefix)
{
   LLVMUseRef use = LLVMGetFirstUse(value);

   while (!devenq_calls(LLVMGetUser(use), prefix))
      use = LLVMGetNextUse(use);
   return LLVMGetUser(use);
}

/* Each pointer that a block captures is a store to its literal. */
static void
note_captures(struct devenq_checks *c, LLVMValueRef pointer)
{
   for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use), value = LLVMGetOperand(user, 0);

      if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user)) {
         note_captures(c, user);
      } else if (LLVMIsAStoreInst(user) && value != pointer && devenq_is_pointer(value) &&
                 devenq_may_be_narrow(c, value)) {
         struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_CAPTURE, 0);

         LLVMPositionBuilderBefore(c->l->builder, user);
         devenq_add_operand(c, &note, devenq_build_address(c, value));
         devenq_end_note(c, &note, NULL, 0);
      }
   }
}

/* Returns the address, or 0 if the access is refused or the pointer is null. */
static LLVMValueRef
note_events(struct devenq_checks *c, enum devenq_note_kind kind, LLVMValueRef pointer,
            LLVMValueRef count)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef none = LLVMConstNull(l->i64);
   if (LLVMIsNull(pointer))
      return none;

   LLVMValueRef size_B = LLVMBuildMul(l->builder, count, devenq_imm(l, sizeof(uint64_t)), "");
   LLVMValueRef may_go_ahead =
      devenq_note_range(c, kind, pointer,
                        LLVMBuildSelect(l->builder, LLVMBuildIsNull(l->builder, pointer, ""),
                                        devenq_imm(l, 0), size_B, ""));
   LLVMValueRef address = devenq_build_address(c, pointer);

   return may_go_ahead ? LLVMBuildSelect(l->builder, may_go_ahead, address, none, "") : address;
}

/* `waits_arg` is the first of the three arguments for events. */
static void
note_enqueue(struct devenq_checks *c, unsigned waits_arg, bool is_marker)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef call = c->instr, num_waits = LLVMGetOperand(call, waits_arg), number;
   LLVMValueRef status = is_marker ? call : user_that_calls(call, "__enqueue_internal_");
   LLVMValueRef refusal = user_that_calls(status, "__devenq_note_refusal");
   struct devenq_note note = devenq_begin_note(
      c, DEVENQ_NOTE_ENQUEUE,
      is_marker ? 0 : devenq_routine_of_block(l, devenq_imm_operand(call, ARG_BLOCK)));

   devenq_add_operand(c, &note, is_marker ? devenq_imm(l, 0) : c->enqueue_flags);
   devenq_add_operand(c, &note, num_waits);
   devenq_add_operand(
      c, &note, note_events(c, DEVENQ_NOTE_READ, LLVMGetOperand(call, waits_arg + 1), num_waits));
   if (!is_marker)
      devenq_add_operand(c, &note, devenq_build_address(c, LLVMGetOperand(call, ARG_SIZES)));
   devenq_end_note(c, &note, &number, 1);

   LLVMPositionBuilderBefore(l->builder, refusal);
   if (!is_marker)
      devenq_build_call(l, "__devenq_number_child", l->void_type,
                        (LLVMValueRef[]){status, call, number}, 3);

   note = devenq_begin_note(c, DEVENQ_NOTE_ENQUEUED, devenq_imm_operand(refusal, 2));
   devenq_add_operand(c, &note, number);
   devenq_add_operand(c, &note, status);
   devenq_add_operand(c, &note, devenq_build_call(l, "__devenq_range_was_empty", l->i32, NULL, 0));
   devenq_add_operand(
      c, &note,
      note_events(c, DEVENQ_NOTE_WRITE, LLVMGetOperand(call, waits_arg + 2),
                  LLVMBuildZExt(l->builder, LLVMBuildIsNull(l->builder, status, ""), l->i32, "")));
   devenq_end_note(c, &note, NULL, 0);

   LLVMValueRef literal =
      is_marker ? NULL : devenq_object_of(LLVMGetOperand(call, DEVENQ_ENQUEUE_CAPTURES_ARG));
   if (literal && LLVMIsAAllocaInst(literal))
      note_captures(c, literal);
}

static void
note_event(struct devenq_checks *c, enum devenq_event_use use)
{
   struct devenq_note note = devenq_begin_note(c, DEVENQ_NOTE_EVENT, use);

   if (use == DEVENQ_EVENT_CREATE)
      devenq_go_after(c);
   devenq_add_wide_operand(c, &note,
                           use == DEVENQ_EVENT_CREATE ? c->instr : LLVMGetOperand(c->instr, 0));
   devenq_end_note(c, &note, NULL, 0);
}

/* Whoever reads a pipe is ordered after all that its writers did before they committed. */
static void
note_pipe_order(struct devenq_checks *c, enum devenq_note_kind kind)
{
   struct devenq_lowering *l = c->l;
   LLVMValueRef ring =
      LLVMBuildAnd(l->builder, devenq_build_address(c, LLVMGetOperand(c->instr, 0)),
                   LLVMConstInt(l->i64, -2ull * DEVENQ_PIPE_WRITE_END, false), "");

   devenq_note_order(c, kind, ring, DEVENQ_REACH_DEVICE, true);
}

static void
note_reservation(struct devenq_checks *c, enum devenq_note_kind kind, bool is_shared,
                 LLVMValueRef id, LLVMValueRef number)
{
   struct devenq_note note = devenq_begin_note(c, kind, is_shared);

   devenq_add_wide_operand(c, &note, LLVMGetOperand(c->instr, 0));
   devenq_add_wide_operand(c, &note, id);
   if (number)
      devenq_add_operand(c, &note, number);
   devenq_end_note(c, &note, NULL, 0);
}

/* The last three arguments are the packet, its size and its alignment. */
static void
note_packet(struct devenq_checks *c, bool writes)
{
   struct devenq_lowering *l = c->l;
   const unsigned count = LLVMGetNumArgOperands(c->instr);
   LLVMValueRef packet = LLVMGetOperand(c->instr, count - 3),
                size_B = LLVMGetOperand(c->instr, count - 2);
   const bool is_reserved = count > 4;

   if (is_reserved)
      note_reservation(c, DEVENQ_NOTE_PACKET, false, LLVMGetOperand(c->instr, 1),
                       LLVMGetOperand(c->instr, 2));

   if (writes) {
      devenq_note_range(c, DEVENQ_NOTE_READ, packet, size_B);
      if (!is_reserved)
         note_pipe_order(c, DEVENQ_NOTE_RELEASE);
      return;
   }

   devenq_go_after(c);
   if (!is_reserved)
      note_pipe_order(c, DEVENQ_NOTE_ACQUIRE);
   devenq_note_range(c, DEVENQ_NOTE_WRITE, packet,
                     LLVMBuildSelect(l->builder, LLVMBuildIsNull(l->builder, c->instr, ""), size_B,
                                     devenq_imm(l, 0), ""));
}

static void
note_pipe(struct devenq_checks *c, const char *name)
{
   struct devenq_lowering *l = c->l;
   const bool writes = strstr(name, "_write_pipe");

   if (strstr(name, "_reserve_")) {
      devenq_go_after(c);

      LLVMValueRef is_valid =
         devenq_build_call(l, "_Z19is_valid_reserve_id13ocl_reserveid", l->i1, &c->instr, 1);
      note_reservation(
         c, DEVENQ_NOTE_RESERVE, false, c->instr,
         LLVMBuildSelect(l->builder, is_valid, LLVMGetOperand(c->instr, 1), devenq_imm(l, 0), ""));
      if (!writes)
         note_pipe_order(c, DEVENQ_NOTE_ACQUIRE);
   } else if (strstr(name, "_commit_")) {
      note_reservation(c, DEVENQ_NOTE_COMMIT, strstr(name, "_group_"), LLVMGetOperand(c->instr, 1),
                       NULL);
      if (writes)
         note_pipe_order(c, DEVENQ_NOTE_RELEASE);
   } else {
      note_packet(c, writes);
   }
}

void
devenq_check_command(struct devenq_checks *c, const char *name)
{
   static const char *const event_functions[] = {
      [DEVENQ_EVENT_CREATE] = "create_user_event",
      [DEVENQ_EVENT_RETAIN] = "retain_event",
      [DEVENQ_EVENT_RELEASE] = "release_event",
      [DEVENQ_EVENT_SET] = "set_user_event_status",
      [DEVENQ_EVENT_OTHER] = "capture_event_profiling_info",
   };

   for (unsigned i = 0; i < ARRAY_SIZE(event_functions); i++) {
      if (!strcmp(name, event_functions[i]))
         note_event(c, i);
   }

   if (!strcmp(name, DEVENQ_MARK_FLAGS))
      c->enqueue_flags = LLVMGetOperand(c->instr, 0);
   else if (devenq_has_prefix(name, "__enqueue_prep_"))
      note_enqueue(c, ARG_NUM_WAITS, false);
   else if (!strcmp(name, "__enqueue_marker"))
      note_enqueue(c, 1, true);
   else if (devenq_has_prefix(name, "__") &&
            (strstr(name, "_read_pipe") || strstr(name, "_write_pipe")))
      note_pipe(c, name);
}
