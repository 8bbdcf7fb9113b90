/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What each work-item knows to have happened, and how atomics, fences and pipes pass that on
 * ("Memory Ordering Rules" in the OpenCL specification).
 *
 * What all of a wave or a group know is kept once, with the wave or the group. A barrier needs no
 * fact for the work-items that it joins, only its time, so most kernels never make a set.
 */

#include "check.h"

/* A unit is a group's number above one of these, or above a work-item's local linear id. */
#define UNIT_BITS       11
#define FIRST_SUB_GROUP 1024
#define WHOLE_GROUP     2047

static uint64_t
unit_in(uint32_t group, unsigned part)
{
   return (uint64_t)group << UNIT_BITS | part;
}

uint64_t
devenq_group_unit(uint32_t group)
{
   return unit_in(group, WHOLE_GROUP);
}

/* These lie above all the groups' units. */
uint64_t
devenq_command_unit(const struct command *command)
{
   return 1ull << 62 | command->number;
}

static uint32_t
time_for(struct barrier_times times, enum sim_space space)
{
   return space == SIM_SPACE_LDS ? times.local : times.global;
}

bool
devenq_has_happened(const struct note *note, struct actor who, uint32_t time, enum sim_space space)
{
   const struct wave *wave = note->wave;
   const unsigned sub_group = who.item / wave->sim->size;

   if (who.group == wave->group->number &&
       (time < time_for(wave->group->barrier, space) ||
        (sub_group == wave->first_item / wave->sim->size && time < time_for(wave->barrier, space))))
      return true;

   const struct devenq_facts *const sets[] = {wave->group->known, wave->known,
                                              wave->lanes ? wave->lanes[note->lane].known : NULL};
   const uint64_t units[] = {
      devenq_command_unit(group_record(wave->tree, who.group)->command),
      unit_in(who.group, who.item),
      devenq_group_unit(who.group),
      unit_in(who.group, FIRST_SUB_GROUP + sub_group),
   };

   for (unsigned i = 0; i < ARRAY_SIZE(sets); i++) {
      for (unsigned j = 0; sets[i] && j < ARRAY_SIZE(units); j++) {
         if (time < devenq_facts_time(sets[i], units[j]))
            return true;
      }
   }
   return false;
}

static struct lane *
lane_of(const struct note *note)
{
   struct wave *wave = note->wave;

   if (!wave->lanes)
      wave->lanes = rzalloc_array(wave, struct lane, wave->sim->size);
   return &wave->lanes[note->lane];
}

/* This leaves out what the lane has learnt by itself. */
static void
pass_on_own(const struct note *note, struct devenq_facts **to)
{
   const struct wave *wave = note->wave;
   const struct actor who = actor_of(note);
   struct devenq_fact_pool *pool = &wave->tree->pool;

   devenq_facts_merge(pool, to, wave->group->known);
   devenq_facts_merge(pool, to, wave->known);
   devenq_facts_add(pool, to, unit_in(who.group, who.item), ++wave->tree->now);
   devenq_facts_add(pool, to, unit_in(who.group, FIRST_SUB_GROUP + who.item / wave->sim->size),
                    MAX2(wave->barrier.local, wave->barrier.global));
   devenq_facts_add(pool, to, devenq_group_unit(who.group), wave->group->barrier.global);
}

void
devenq_pass_on(const struct note *note, struct devenq_facts **to)
{
   if (note->wave->lanes)
      devenq_facts_merge(&note->wave->tree->pool, to, lane_of(note)->known);
   pass_on_own(note, to);
}

void
devenq_pool_lanes(struct wave *wave, struct devenq_facts **to)
{
   for (unsigned i = 0; wave->lanes && i < wave->sim->size; i++) {
      devenq_facts_merge(&wave->tree->pool, to, wave->lanes[i].known);
      devenq_facts_clear(&wave->tree->pool, &wave->lanes[i].known);
   }
}

void
devenq_end_lanes(struct wave *wave)
{
   for (unsigned i = 0; wave->lanes && i < wave->sim->size; i++) {
      for (unsigned reach = DEVENQ_REACH_GROUP; reach <= DEVENQ_REACH_DEVICE; reach++) {
         devenq_facts_clear(&wave->tree->pool, &wave->lanes[i].offered[reach]);
         devenq_facts_clear(&wave->tree->pool, &wave->lanes[i].found[reach]);
      }
   }
}

void
devenq_end_gates(struct group *group)
{
   if (group->gates) {
      hash_table_u64_foreach (group->gates, entry)
         devenq_facts_clear(&group->command->tree->pool, &((struct gate *)entry.data)->facts);
   }
}

/* An atomic object has a gate for the whole device, and one for each group that has used it with
 * the group's scope. An object in local memory has only the latter.
 */
static struct gate *
find_gate(const struct note *note, enum devenq_reach reach, bool creates)
{
   struct group *group = note->wave->group;
   const uint64_t address = wide_operand(note, 0);
   const bool is_wide = reach == DEVENQ_REACH_DEVICE && space_of(address) == SIM_SPACE_GLOBAL;

   if (!is_wide && !group->gates && creates)
      group->gates = _mesa_hash_table_u64_create(group);

   struct hash_table_u64 *gates = is_wide ? note->wave->tree->gates : group->gates;
   struct gate *gate = gates ? _mesa_hash_table_u64_search(gates, address) : NULL;
   if (!gate && creates) {
      gate = rzalloc(gates, struct gate);
      _mesa_hash_table_u64_insert(gates, address, gate);
   }
   return gate;
}

void
devenq_on_release(const struct note *note)
{
   struct devenq_fact_pool *pool = &note->wave->tree->pool;

   for (unsigned reach = DEVENQ_REACH_GROUP; note->wave->lanes && reach <= DEVENQ_REACH_DEVICE;
        reach++) {
      if (lane_of(note)->offered[reach])
         devenq_facts_merge(pool, &find_gate(note, reach, true)->facts,
                            lane_of(note)->offered[reach]);
   }
   if (!note->site->detail)
      return;

   /* Without the shortcut, each turn of a contended lock would go over all the other turns since.
    */
   struct gate *gate = find_gate(note, note->site->reach, true);
   struct lane *lane = lane_of(note);
   if (lane->source != gate)
      devenq_facts_merge(pool, &gate->facts, lane->known);
   lane->source = gate;
   pass_on_own(note, &gate->facts);
}

void
devenq_on_acquire(const struct note *note)
{
   struct devenq_fact_pool *pool = &note->wave->tree->pool;

   for (unsigned reach = DEVENQ_REACH_GROUP; reach <= DEVENQ_REACH_DEVICE; reach++) {
      const struct gate *gate = find_gate(note, reach, false);
      if (!gate)
         continue;

      struct lane *lane = lane_of(note);
      if (!note->site->detail || reach > note->site->reach) {
         devenq_facts_merge(pool, &lane->found[reach], gate->facts);
         continue;
      }

      if (lane->source == gate)
         devenq_facts_clear(pool, &lane->known);
      lane->source = lane->known ? NULL : gate;
      devenq_facts_merge(pool, &lane->known, gate->facts);
   }
}

/* Between two fences, it is their scopes that count, and not those of the atomics. */
void
devenq_on_fence(const struct note *note)
{
   struct devenq_fact_pool *pool = &note->wave->tree->pool;
   const uint32_t order = operand(note, 0), scope = operand(note, 1);
   const enum devenq_reach widest =
      scope == DEVENQ_SCOPE_DEVICE || scope == DEVENQ_SCOPE_ALL_DEVICES ? DEVENQ_REACH_DEVICE
                                                                        : DEVENQ_REACH_GROUP;
   struct lane *lane = lane_of(note);

   for (unsigned reach = DEVENQ_REACH_GROUP;
        order && order != DEVENQ_ORDER_RELEASE && reach <= widest; reach++) {
      if (lane->found[reach]) {
         devenq_facts_merge(pool, &lane->known, lane->found[reach]);
         devenq_facts_clear(pool, &lane->found[reach]);
         lane->source = NULL;
      }
   }

   if (order >= DEVENQ_ORDER_RELEASE) {
      devenq_facts_clear(pool, &lane->offered[widest]);
      devenq_pass_on(note, &lane->offered[widest]);
   }
}
