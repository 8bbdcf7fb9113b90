/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The lives of waves and groups, and the calls at which all their work-items must meet. */

#include "check.h"

/* CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE. */
#define LOCAL_FENCE  1
#define GLOBAL_FENCE 2

/* The operands of DEVENQ_NOTE_ENTER. */
enum {
   ENTER_COMMAND,
   ENTER_ITEM,
   ENTER_DIMENSIONS,
   ENTER_NUM_GROUPS,
   ENTER_SIZE = ENTER_NUM_GROUPS + 2,
   ENTER_GLOBAL_ID = ENTER_SIZE + 3,
};

static struct group *
start_group(const struct note *note, struct command *command)
{
   struct tree *tree = command->tree;
   struct group *group = rzalloc(tree, struct group);
   struct group_record record = {.command = command};

   if (!command->num_unended_groups) {
      command->num_unended_groups = wide_operand(note, ENTER_NUM_GROUPS);
      command->dimensions = operand(note, ENTER_DIMENSIONS);
      devenq_start_command(command);
   }

   group->size = 1;
   for (unsigned i = 0; i < 3; i++) {
      record.size[i] = operand(note, ENTER_SIZE + i);
      record.first_id[i] = wide_operand(note, ENTER_GLOBAL_ID + 2 * i) -
                           operand(note, ENTER_ITEM) / group->size % record.size[i];
      group->size *= record.size[i];
   }
   util_dynarray_append(&tree->groups, struct group_record, record);

   group->command = command;
   group->number = util_dynarray_num_elements(&tree->groups, struct group_record);
   group->num_unended_waves = DIV_ROUND_UP(group->size, note->wave->sim->size);
   group->history = devenq_new_history(group);
   group->unset = (struct pages){
      .mem_ctx = group, .element_B = sizeof(uint32_t), .first_word = BITFIELD_MASK(4)};
   devenq_facts_merge(&tree->pool, &group->known, command->known);
   return group;
}

void
devenq_enter_wave(struct sim_watched_wave *sim, uint64_t lanes)
{
   struct wave *wave = rzalloc(NULL, struct wave);
   const struct note note = {.wave = wave, .lane = ffsll(lanes) - 1};

   wave->sim = sim;
   if (!*sim->group_data)
      *sim->group_data = start_group(&note, devenq_find_command(operand(&note, ENTER_COMMAND)));

   wave->group = *sim->group_data;
   wave->tree = wave->group->command->tree;
   wave->first_item = operand(&note, ENTER_ITEM) - note.lane;
   wave->all_lanes = lanes;
   wave->unset = (struct pages){.mem_ctx = wave, .element_B = sizeof(uint32_t)};
   util_dynarray_init(&wave->objects, wave);
   ralloc_steal(wave->group, wave);
   sim->data = wave;
}

static void
pass_barrier(struct tree *tree, struct barrier_times *times, unsigned flags)
{
   tree->now++;
   if (flags & LOCAL_FENCE)
      times->local = tree->now;
   if (flags & GLOBAL_FENCE)
      times->global = tree->now;
}

/* All that follows in the group is in doubt, so this is its last report of a race or an unset
 * value. */
static void
report_divergence(struct group *group, const struct meeting *meeting, unsigned size,
                  const char *whole)
{
   const struct tree *tree = group->command->tree;
   const struct report report = {
      .mistake = DIVERGENCE,
      .sides = {{"reached", meeting->site->place, meeting->first},
                {meeting->other_site ? "another call is reached" : NULL,
                 meeting->other_site ? meeting->other_site->place : 0, meeting->other}},
   };

   if (!group->has_diverged && !devenq_is_repeat(tree, &report)) {
      devenq_report(
         tree, &report, "only %u of the %u work-items of a %s reach this call of %s together",
         meeting->num_items, size, whole, devenq_string_at(tree->notes, meeting->site->detail));
   }
   group->has_diverged = true;
}

/* As in the hardware, a meeting is over when each wave has arrived or has ended. */
static void
end_meeting_if_due(struct group *group)
{
   struct meeting *meeting = &group->meeting;
   struct tree *tree = group->command->tree;

   if (!meeting->site || meeting->num_waves < group->num_unended_waves)
      return;

   if (meeting->num_items != group->size)
      report_divergence(group, meeting, group->size, "group");
   pass_barrier(tree, &group->barrier, meeting->flags);
   devenq_facts_merge(&tree->pool, &group->known, meeting->brought);
   devenq_facts_clear(&tree->pool, &meeting->brought);
   *meeting = (struct meeting){0};
}

static void
hand_over(struct wave *wave, struct devenq_facts **to)
{
   devenq_pool_lanes(wave, to);
   devenq_facts_merge(&wave->tree->pool, to, wave->known);
   devenq_facts_clear(&wave->tree->pool, &wave->known);
}

void
devenq_on_group_call(const struct note *note, uint64_t lanes)
{
   struct meeting *meeting = &note->wave->group->meeting;

   if (!meeting->site) {
      meeting->site = note->site;
      meeting->first = actor_of(note);
      meeting->flags = operand(note, 0);
   }

   if (meeting->site == note->site) {
      meeting->num_items += util_bitcount64(lanes);
   } else {
      meeting->other_site = note->site;
      meeting->other = actor_of(note);
   }

   if (operand(note, 0))
      hand_over(note->wave, &meeting->brought);
   meeting->num_waves++;
   end_meeting_if_due(note->wave->group);
}

void
devenq_on_sub_group_call(const struct note *note, uint64_t lanes)
{
   struct wave *wave = note->wave;

   if (lanes != wave->all_lanes) {
      const struct meeting meeting = {
         .site = note->site, .first = actor_of(note), .num_items = util_bitcount64(lanes)};
      report_divergence(wave->group, &meeting, util_bitcount64(wave->all_lanes), "sub-group");
   }

   if (operand(note, 0)) {
      pass_barrier(wave->tree, &wave->barrier, operand(note, 0));
      devenq_pool_lanes(wave, &wave->known);
   }
}

void
devenq_end_wave(struct wave *wave)
{
   struct group *group = wave->group;

   hand_over(wave, &group->final);
   devenq_end_lanes(wave);
   ralloc_free(wave);

   group->num_unended_waves--;
   end_meeting_if_due(group);
   if (!group->num_unended_waves) {
      devenq_end_group(group);
      devenq_end_gates(group);
      ralloc_free(group);
   }
}
