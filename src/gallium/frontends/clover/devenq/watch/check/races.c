/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds data races. Each dword of local and global memory remembers a few of its latest accesses,
 * and a new one must come after those that it conflicts with. Forgetting the others can hide a
 * race, but cannot make one appear.
 */

#include "check.h"

#define NUM_RECORDS 3

struct record {
   uint32_t group; /* 0 if the record is empty */
   uint32_t time;
   uint32_t site;
   uint16_t item : 15;

   /* It is part of an asynchronous copy, of which any work-item could have done any part. */
   bool is_anyones : 1;

   uint8_t bytes : 4;
   uint8_t reach : 2; /* enum devenq_reach */
   bool is_write : 1;

   /* Others have written the same value, so it may be their own write that they read back. */
   bool is_shared : 1;
};

struct cell {
   struct record records[NUM_RECORDS];
   uint32_t value;
   uint8_t known_bytes; /* those of `value` that the latest write to them gave */
   uint8_t turn;
};

struct pages
devenq_new_history(void *mem_ctx)
{
   return (struct pages){.mem_ctx = mem_ctx, .element_B = sizeof(struct cell)};
}

static bool
conflicts(const struct record *old, const struct record *new)
{
   const bool are_atomic =
      old->reach && new->reach &&
      (old->group == new->group || MIN2(old->reach, new->reach) == DEVENQ_REACH_DEVICE);

   return old->bytes & new->bytes && !are_atomic &&
          (new->is_write || (old->is_write && !old->is_shared));
}

static const char *
verb_of(const struct tree *tree, const struct record *record)
{
   if (!record->is_write)
      return "read";
   return devenq_site_at(tree->notes, record->site)->reach ? "updated atomically" : "written";
}

static void
report_race(const struct access *access, uint64_t dword, const struct record *old,
            const struct record *new)
{
   const struct tree *tree = access->note->wave->tree;
   const struct side earlier = {
      verb_of(tree, old), devenq_site_at(tree->notes, old->site)->place, {old->group, old->item}};
   struct report report = {.mistake = DATA_RACE,
                           .sides = {side_of(access->note, verb_of(tree, new)), earlier}};

   if (access->note->wave->group->has_diverged || devenq_is_repeat(tree, &report))
      return;

   const char *reason =
      old->reach && new->reach ? "the scope of an atomic does not include both"
      : old->group == new->group
         ? "no barrier with a fence for that memory comes between the two work-items"
      : group_record(tree, old->group)->command == group_record(tree, new->group)->command
         ? "nothing orders the two groups"
         : "no event or enqueue flag orders the two kernels";
   void *mem_ctx = ralloc_context(NULL);
   const char *memory = devenq_describe_memory(
      mem_ctx, tree, &access->object, dword * 4 + ffs(old->bytes & new->bytes) - 1, &report);

   devenq_report(tree, &report, "data race at offset %" PRId64 " of %s: %s", report.offset_B,
                 memory, reason);
   ralloc_free(mem_ctx);
}

/* The more that an access conflicts with, the more it is worth remembering. */
static unsigned
worth_of(const struct record *record)
{
   return record->group ? 1 + 2 * record->is_write + !record->reach : 0;
}

static struct record *
choose_record(struct cell *cell)
{
   struct record *choice = NULL;

   cell->turn = (cell->turn + 1) % NUM_RECORDS;
   for (unsigned i = 0; i < NUM_RECORDS; i++) {
      struct record *record = &cell->records[(cell->turn + i) % NUM_RECORDS];

      if (!choice || worth_of(record) < worth_of(choice))
         choice = record;
   }
   return choice;
}

/* `keeps_value` says that a write changes nothing, and so can harm nobody. */
static void
check_cell(const struct access *access, uint64_t dword, struct cell *cell, struct record new,
           bool keeps_value)
{
   for (struct record *old = cell->records; old < cell->records + NUM_RECORDS; old++) {
      if (!old->group || !(old->bytes & new.bytes))
         continue;

      const bool is_own =
         old->group == new.group && old->item == new.item && !old->is_anyones && !new.is_anyones;
      if (!is_own && conflicts(old, &new) &&
          !devenq_has_happened(access->note, (struct actor){old->group, old->item}, old->time,
                               access->space)) {
         if (!keeps_value)
            report_race(access, dword, old, &new);
         new.is_shared |= keeps_value && old->is_write;
      }
      new.is_shared |= keeps_value && old->is_shared;

      /* A plain write conflicts with all that an older access does, and so stands in for it. */
      if ((new.is_write && !new.reach) ||
          (is_own && old->is_write == new.is_write && old->reach == new.reach))
         old->bytes &= ~new.bytes;
      if (!old->bytes)
         old->group = 0;
   }
   *choose_record(cell) = new;
}

void
devenq_on_async_copy(const struct note *note, uint64_t lanes)
{
   note->wave->is_in_async_copy = note->site->detail;
}

void
devenq_check_races(const struct access *access, bool writes, const uint8_t *bytes)
{
   if (access->space == SIM_SPACE_SCRATCH || access->object.is_read_only ||
       access->object.variable == DEVENQ_OWN_MEMORY)
      return;

   const struct note *note = access->note;
   struct wave *wave = note->wave;
   struct pages *history =
      access->space == SIM_SPACE_LDS ? &wave->group->history : &wave->tree->history;
   struct record new = {
      .group = wave->group->number,
      .item = wave->first_item + note->lane,
      .is_anyones = wave->is_in_async_copy,
      .time = wave->tree->now,
      .site = site_number(note),
      .reach = note->site->reach,
      .is_write = writes,
   };

   for (uint64_t done_B = 0, size_B; done_B < access->size_B; done_B += size_B) {
      const uint64_t dword = (access->address + done_B) / 4;
      const unsigned first = (access->address + done_B) % 4;
      struct cell *cell = element_at(history, dword);
      bool keeps_value = false;

      size_B = MIN2(4 - first, access->size_B - done_B);
      new.bytes = BITFIELD_RANGE(first, size_B);

      if (bytes) {
         const uint32_t before = cell->value;

         memcpy((uint8_t *)&cell->value + first, bytes + done_B, size_B);
         keeps_value = cell->value == before && !(new.bytes & ~cell->known_bytes) &&
                       !devenq_watch_options.reports_same_values;
         cell->known_bytes |= new.bytes;
      } else if (writes) {
         cell->known_bytes &= ~new.bytes;
      }
      check_cell(access, dword, cell, new, keeps_value);
   }
}
