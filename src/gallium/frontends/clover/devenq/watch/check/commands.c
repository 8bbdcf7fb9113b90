/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Enqueues and events: the order that they give, and their misuse.
 *
 * The driver starts a child only once its parent has ended, whatever its flags. The checker holds a
 * program to the flags that it gave, as other drivers do.
 */

#include "check.h"
#include "runtime/failures.h"

/* CLK_ENQUEUE_FLAGS_*. */
#define WAIT_KERNEL     1
#define WAIT_WORK_GROUP 2

#define CLK_EVENT_ALLOCATION_FAILURE (-100)
#define CLK_DEVICE_QUEUE_FULL        (-161)

struct event {
   unsigned num_references;
   struct side release; /* the last */

   /* What is known once it is complete, and the other events that must be complete by then. Those
    * are of its descendants, or in a marker's wait list.
    */
   struct devenq_facts *facts;
   struct util_dynarray implied;
};

static struct event *
create_event(struct tree *tree, uint64_t handle)
{
   struct event *event = rzalloc(tree, struct event);

   event->num_references = 1;
   util_dynarray_init(&event->implied, event);
   _mesa_hash_table_u64_insert(tree->events, handle, event);
   return event;
}

/* Returns NULL for one that has been released, and for what was never an event. */
static struct event *
use_event(const struct note *note, uint64_t handle)
{
   const struct tree *tree = note->wave->tree;
   struct event *event = _mesa_hash_table_u64_search(tree->events, handle);
   if (!event || event->num_references)
      return event;

   const struct report report = {.mistake = RELEASED_EVENT,
                                 .sides = {side_of(note, "used"), event->release}};
   if (!devenq_is_repeat(tree, &report))
      devenq_report(tree, &report, "an event is used after its last release");
   return NULL;
}

void
devenq_on_event(const struct note *note)
{
   const uint64_t handle = wide_operand(note, 0);

   /* That is CLK_NULL_EVENT, which create_user_event() gives when it fails. */
   if (handle == UINT64_MAX)
      return;

   struct event *event = note->site->detail == DEVENQ_EVENT_CREATE
                            ? create_event(note->wave->tree, handle)
                            : use_event(note, handle);
   if (event && note->site->detail == DEVENQ_EVENT_RETAIN) {
      event->num_references++;
   } else if (event && note->site->detail == DEVENQ_EVENT_RELEASE) {
      event->num_references--;
      event->release = side_of(note, "released");
   } else if (event && note->site->detail == DEVENQ_EVENT_SET) {
      devenq_pass_on(note, &event->facts);
   }
}

/* Gives a complete event the facts of all that it implies. The events may nest too deeply to
 * recurse. */
static void
settle(struct tree *tree, struct event *top)
{
   struct util_dynarray path;

   util_dynarray_init(&path, NULL);
   util_dynarray_append(&path, struct event *, top);
   while (top->implied.size) {
      struct event *event = util_dynarray_top(&path, struct event *);
      struct event *last =
         event->implied.size ? util_dynarray_top(&event->implied, struct event *) : NULL;

      if (!last)
         (void)util_dynarray_pop(&path, struct event *);
      else if (last->implied.size)
         util_dynarray_append(&path, struct event *, last);
      else
         devenq_facts_merge(&tree->pool, &event->facts,
                            (util_dynarray_pop(&event->implied, struct event *))->facts);
   }
   util_dynarray_fini(&path);
}

void
devenq_start_command(struct command *command)
{
   util_dynarray_foreach (&command->waits, struct event *, event) {
      settle(command->tree, *event);
      devenq_facts_merge(&command->tree->pool, &command->known, (*event)->facts);
   }
   util_dynarray_fini(&command->waits);
}

static void
tell_followers(struct tree *tree, struct command *first, struct devenq_facts **facts, uint64_t unit)
{
   devenq_facts_add(&tree->pool, facts, unit, UINT32_MAX);
   for (struct command *child = first; child; child = child->next_follower)
      devenq_facts_merge(&tree->pool, &child->known, *facts);
}

static void
end_command(struct command *command)
{
   struct tree *tree = command->tree;

   if (command->first_follower || command->scope)
      tell_followers(tree, command->first_follower, &command->final, devenq_command_unit(command));
   if (command->scope)
      devenq_facts_merge(&tree->pool, &command->scope->facts, command->final);

   devenq_facts_clear(&tree->pool, &command->known);
   devenq_facts_clear(&tree->pool, &command->final);
   devenq_end_reservations(command);

   /* The runtime will end the launch by the root's number. */
   if (command != tree->root)
      devenq_forget_command(command);
}

void
devenq_end_group(struct group *group)
{
   struct command *command = group->command;
   struct tree *tree = command->tree;

   devenq_facts_merge(&tree->pool, &group->final, group->known);
   devenq_facts_merge(&tree->pool, &command->final, group->final);
   if (group->first_follower)
      tell_followers(tree, group->first_follower, &group->final, devenq_group_unit(group->number));

   devenq_facts_clear(&tree->pool, &group->known);
   devenq_facts_clear(&tree->pool, &group->final);
   if (!--command->num_unended_groups)
      end_command(command);
}

void
devenq_on_enqueue(const struct note *note)
{
   struct tree *tree = note->wave->tree;
   struct command *child = devenq_create_command(tree, note->site->detail);
   const uint64_t waits = wide_operand(note, 2);

   child->parent = actor_of(note);
   child->place = note->site->place;
   child->flags = operand(note, 0);
   if (child->flags != WAIT_KERNEL && child->flags != WAIT_WORK_GROUP)
      devenq_pass_on(note, &child->known);

   for (uint64_t i = 0, handle; waits && i < MIN2(operand(note, 1), DEVENQ_MAX_WAITS); i++) {
      read_memory(note, waits + i * sizeof(handle), &handle, sizeof(handle));

      struct event *event = use_event(note, handle);
      if (event)
         util_dynarray_append(&child->waits, struct event *, event);
   }

   const unsigned num_args =
      child->routine ? devenq_routine_at(tree->notes, child->routine)->num_args : 0;
   struct devenq_watched_arg *args =
      num_args ? rzalloc_array(child, struct devenq_watched_arg, num_args) : NULL;
   for (unsigned i = 0; i < num_args; i++)
      read_memory(note, wide_operand(note, 4) + i * sizeof(uint64_t), &args[i].size_B,
                  sizeof(uint64_t));
   child->args = args;

   set_result(note, 0, child->number);
}

/* A program may test for lack of room and do the work itself, and an empty range loses no work. */
static void
report_refusal(const struct note *note, int status, bool was_empty)
{
   const bool lacks_room =
      status == CLK_DEVICE_QUEUE_FULL || status == CLK_EVENT_ALLOCATION_FAILURE;
   const struct report report = {.mistake = REFUSED_ENQUEUE, .sides = {side_of(note, "enqueued")}};

   if (!was_empty && (note->site->detail || !lacks_room) &&
       !devenq_is_repeat(note->wave->tree, &report))
      devenq_report(note->wave->tree, &report, "the enqueue is refused with %s",
                    devenq_failure_reason(status));
}

void
devenq_on_enqueued(const struct note *note)
{
   struct group *group = note->wave->group;
   struct tree *tree = note->wave->tree;
   struct command *parent = group->command, *child = devenq_find_command(operand(note, 0));
   const int status = operand(note, 1);

   child->scope = parent->scope;
   if (!status && wide_operand(note, 3)) {
      uint64_t handle;

      read_memory(note, wide_operand(note, 3), &handle, sizeof(handle));
      child->scope = create_event(tree, handle);
      if (parent->scope)
         util_dynarray_append(&parent->scope->implied, struct event *, child->scope);
   }

   if (!status && child->routine) {
      struct command **first = child->flags == WAIT_KERNEL       ? &parent->first_follower
                               : child->flags == WAIT_WORK_GROUP ? &group->first_follower
                                                                 : NULL;
      if (first) {
         child->next_follower = *first;
         *first = child;
      }
      return;
   }

   /* A marker has nothing to run, so its event only stands for its wait list. */
   if (status) {
      report_refusal(note, status, operand(note, 2));
   } else if (child->scope != parent->scope) {
      util_dynarray_append_dynarray(&child->scope->implied, &child->waits);
      devenq_facts_merge(&tree->pool, &child->scope->facts, child->known);
   }
   devenq_facts_clear(&tree->pool, &child->known);
   devenq_forget_command(child);
   ralloc_free(child);
}

void
devenq_on_capture(const struct note *note)
{
   const uint64_t address = wide_operand(note, 0);
   const struct tree *tree = note->wave->tree;
   struct report report = {.mistake = CAPTURED_POINTER, .sides = {side_of(note, "enqueued")}};

   /* A null pointer of those two spaces has all its bits set. */
   if (space_of(address) == SIM_SPACE_GLOBAL || (uint32_t)address == UINT32_MAX ||
       devenq_is_repeat(tree, &report))
      return;

   void *mem_ctx = ralloc_context(NULL);
   const char *memory = space_of(address) == SIM_SPACE_LDS ? "local memory" : "private memory";

   util_dynarray_foreach (&note->wave->objects, struct object, object) {
      if (address - object->start < object->size_B)
         memory = devenq_describe_memory(mem_ctx, tree, object, address, &report);
   }
   devenq_report(tree, &report,
                 "a child is given a pointer into %s, which only its parent can reach", memory);
   ralloc_free(mem_ctx);
}
