/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Follows each reservation of a pipe, from its making to its commit. The kernel that makes one must
 * commit it, so each command has its own.
 */

#include "check.h"

struct reservation {
   struct side made, committed;
   uint32_t num_packets;

   /* Each wave of a group commits the group's reservation. A work-item's counts for all. */
   uint64_t committed_waves;
};

/* The pipe's argument also says which end it is. */
static uint64_t
key_of(const struct note *note)
{
   return wide_operand(note, 0) * 0x9e3779b97f4a7c15ull + wide_operand(note, 2);
}

static struct reservation *
find_reservation(const struct note *note)
{
   struct command *command = note->wave->group->command;

   if (!command->reservations)
      command->reservations = _mesa_hash_table_u64_create(command);
   return _mesa_hash_table_u64_search(command->reservations, key_of(note));
}

/* One that has failed, or is of no packets, needs no commit. */
void
devenq_on_reserve(const struct note *note)
{
   if (!operand(note, 4) || find_reservation(note))
      return;

   struct hash_table_u64 *reservations = note->wave->group->command->reservations;
   struct reservation *reservation = rzalloc(reservations, struct reservation);

   reservation->made = side_of(note, "reserved");
   reservation->num_packets = operand(note, 4);
   _mesa_hash_table_u64_insert(reservations, key_of(note), reservation);
}

/* The use of a packet, or a commit. */
void
devenq_on_reserved(const struct note *note)
{
   struct reservation *reservation = find_reservation(note);
   if (!reservation)
      return;

   const struct wave *wave = note->wave;
   const bool commits = note->site->kind == DEVENQ_NOTE_COMMIT;
   const uint64_t wave_bit = BITFIELD64_BIT(wave->first_item / wave->sim->size);
   struct report report = {.mistake = BAD_RESERVATION,
                           .sides = {side_of(note, commits ? "committed again" : "used")}};

   /* The lanes of a wave commit a shared reservation together, so the first speaks for them. */
   if (commits && note->site->detail && wave->all_lanes & BITFIELD64_MASK(note->lane))
      return;

   if (reservation->committed_waves & wave_bit) {
      report.sides[1] = reservation->committed;
      if (!devenq_is_repeat(wave->tree, &report))
         devenq_report(wave->tree, &report, "a reservation is used after its commit");
   } else if (commits) {
      reservation->committed = side_of(note, "committed");
      reservation->committed_waves |= note->site->detail ? wave_bit : UINT64_MAX;
   } else if (operand(note, 4) >= reservation->num_packets) {
      report.sides[1] = reservation->made;
      if (!devenq_is_repeat(wave->tree, &report))
         devenq_report(wave->tree, &report, "packet %u is beyond a reservation of %u",
                       operand(note, 4), reservation->num_packets);
   }
}

void
devenq_end_reservations(struct command *command)
{
   if (!command->reservations)
      return;

   hash_table_u64_foreach (command->reservations, entry) {
      const struct reservation *reservation = entry.data;
      const struct report report = {.mistake = UNCOMMITTED_RESERVATION,
                                    .sides = {reservation->made}};

      if (!reservation->committed_waves && !devenq_is_repeat(command->tree, &report))
         devenq_report(command->tree, &report,
                       "a reservation is not committed by the time that its kernel ends");
   }
   ralloc_free(command->reservations);
   command->reservations = NULL;
}
