/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Takes the notes of accesses, and puts each through the checks: its bounds, races and unset bytes.
 */

#include "check.h"

#define POINTER_OPERANDS 4

/* A copy or a fill goes through the checks in parts of this size. */
#define PART_B 256

/* A load, a store or an atomic, of up to DEVENQ_NOTE_ELEMENTS. */
void
devenq_on_value(const struct note *note)
{
   const struct devenq_site *site = note->site;
   const unsigned count = site->num_elements, element_B = site->element_B;
   const bool reads = site->kind != DEVENQ_NOTE_STORE, writes = site->kind != DEVENQ_NOTE_LOAD;
   const bool replaces = !reads || site->detail;
   uint32_t old_shadows[DEVENQ_NOTE_ELEMENTS] = {0};
   uint8_t bytes[DEVENQ_NOTE_B];
   struct access access;

   const bool may_go_ahead =
      devenq_find_access(note, 0, site->variable, (uint64_t)count * element_B, writes, &access);
   const unsigned step = element_B > sizeof(uint32_t) ? 2 : 1;

   for (unsigned i = 0, offset_B = 0; may_go_ahead && i < count; i++, offset_B += element_B) {
      if (reads && access.space != SIM_SPACE_GLOBAL)
         old_shadows[i] = devenq_load_shadow(&access, offset_B, element_B);
      if (!writes)
         continue;

      const uint64_t value = wide_operand(note, POINTER_OPERANDS + i * step);
      const uint32_t shadow = operand(note, POINTER_OPERANDS + count * step + i);

      memcpy(&bytes[offset_B], &value, element_B);
      if (access.space == SIM_SPACE_GLOBAL && shadow & BITFIELD_MASK(element_B))
         devenq_report_unset(note, shadow, DEVENQ_USE_RESULT);
      else if (access.space != SIM_SPACE_GLOBAL && (replaces || shadow))
         devenq_store_shadow(&access, offset_B, element_B, shadow);
   }

   if (may_go_ahead)
      devenq_check_races(&access, writes, writes && replaces ? bytes : NULL);

   set_result(note, 0, may_go_ahead);
   for (unsigned i = 0; reads && i < count; i++)
      set_result(note, 1 + i, old_shadows[i]);
}

static struct access
part_of(const struct access *access, uint64_t offset_B)
{
   struct access part = *access;

   part.address += offset_B;
   part.size_B = MIN2(access->size_B - offset_B, PART_B);
   return part;
}

/* `from` is NULL if all the bytes get the same shadow. A struct may be copied to global memory with
 * parts of it unset, so only one that is wholly unset counts as a result.
 */
static void
write_shadows(const struct access *to, const struct access *from, uint32_t shadow)
{
   if (from && (from->space == SIM_SPACE_GLOBAL || from->object.variable == DEVENQ_OWN_MEMORY))
      from = NULL;
   if (to->space == SIM_SPACE_GLOBAL && !from)
      return;

   bool is_all_unset = true;
   for (uint64_t offset_B = 0; offset_B < to->size_B; offset_B += sizeof(uint32_t)) {
      const unsigned size_B = MIN2(to->size_B - offset_B, sizeof(uint32_t));

      shadow = from ? devenq_load_shadow(from, offset_B, size_B) : shadow;
      is_all_unset &= !(~shadow & BITFIELD_MASK(size_B));
      if (to->space != SIM_SPACE_GLOBAL)
         devenq_store_shadow(to, offset_B, size_B, shadow);
      else if (!is_all_unset)
         return;
   }
   if (to->space == SIM_SPACE_GLOBAL)
      devenq_report_unset(to->note, devenq_load_shadow(from, 0, 1), DEVENQ_USE_RESULT);
}

static void
write_bytes(const struct access *to, const struct access *from)
{
   const struct note *note = to->note;
   const bool is_fill = note->site->kind == DEVENQ_NOTE_FILL;
   uint8_t bytes[PART_B];

   write_shadows(to, from,
                 is_fill && operand(note, POINTER_OPERANDS + 3)
                    ? operand(note, POINTER_OPERANDS + 3) | DEVENQ_UNSET_BYTES
                    : 0);

   for (uint64_t offset_B = 0; to->space != SIM_SPACE_SCRATCH && offset_B < to->size_B;
        offset_B += PART_B) {
      const struct access part = part_of(to, offset_B);

      if (from)
         read_memory(note, from->address + offset_B, bytes, part.size_B);
      else if (is_fill)
         memset(bytes, operand(note, POINTER_OPERANDS + 2), part.size_B);
      devenq_check_races(&part, true, from || is_fill ? bytes : NULL);
   }
}

/* An access of any size: a copy, a fill, or what a built-in reads or writes. */
void
devenq_on_bytes(const struct note *note)
{
   const struct devenq_site *site = note->site;
   const uint64_t size_B = wide_operand(note, POINTER_OPERANDS);
   const bool is_copy = site->kind == DEVENQ_NOTE_COPY, writes = site->kind != DEVENQ_NOTE_READ;
   struct access access, source;

   bool may_go_ahead = devenq_find_access(note, 0, site->variable, size_B, writes, &access);
   if (is_copy)
      may_go_ahead &=
         devenq_find_access(note, POINTER_OPERANDS + 2, site->detail, size_B, false, &source);

   if (may_go_ahead && size_B) {
      if (is_copy || !writes)
         devenq_check_races(is_copy ? &source : &access, false, NULL);
      if (writes)
         write_bytes(&access, is_copy ? &source : NULL);
   }
   set_result(note, 0, may_go_ahead);
}
