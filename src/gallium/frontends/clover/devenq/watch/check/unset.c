/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Remembers which bytes of local and private memory are unset, and reports the use of such a value.
 *
 * Each dword has one shadow, of the form that values have (devlib/abi/notes.h). Its origin is 0
 * while the bytes have never been written.
 */

#include "check.h"

/* A read of bytes that were never written. */
struct unset_read {
   uint32_t place;
   struct object object;
   uint64_t address;
};

static uint32_t *
cell_at(const struct access *access, uint64_t offset_B)
{
   const struct note *note = access->note;
   const uint64_t dword = (uint32_t)(access->address + offset_B) / 4;

   return access->space == SIM_SPACE_LDS
             ? element_at(&note->wave->group->unset, dword)
             : element_at(&note->wave->unset, dword * note->wave->sim->size + note->lane);
}

static uint32_t
origin_of_read(const struct access *access, uint64_t address)
{
   struct tree *tree = access->note->wave->tree;
   const uint64_t key = (uint64_t)site_number(access->note) << 32 | (uint32_t)address;
   uintptr_t number = (uintptr_t)_mesa_hash_table_u64_search(tree->unset_read_numbers, key);

   if (!number) {
      number = util_dynarray_num_elements(&tree->unset_reads, struct unset_read) + 1;
      if (number == DEVENQ_READ_ORIGIN)
         return 0;

      const struct unset_read read = {access->note->site->place, access->object, address};
      util_dynarray_append(&tree->unset_reads, struct unset_read, read);
      _mesa_hash_table_u64_insert(tree->unset_read_numbers, key, (void *)number);
   }
   return DEVENQ_READ_ORIGIN | number;
}

uint32_t
devenq_load_shadow(const struct access *access, uint64_t offset_B, unsigned size_B)
{
   uint32_t origin = 0, unset = 0;

   for (unsigned done_B = 0, part_B; done_B < size_B; done_B += part_B) {
      const unsigned first = (access->address + offset_B + done_B) % 4;
      const uint32_t cell = *cell_at(access, offset_B + done_B);

      part_B = MIN2(4 - first, size_B - done_B);
      if (cell & BITFIELD_RANGE(first, part_B)) {
         origin = cell >> DEVENQ_ORIGIN_SHIFT;
         unset |= (cell >> first & BITFIELD_MASK(part_B)) << done_B;
      }
   }

   if (unset && !origin)
      origin = origin_of_read(access, access->address + offset_B + ffs(unset) - 1);
   return origin << DEVENQ_ORIGIN_SHIFT | unset;
}

void
devenq_store_shadow(const struct access *access, uint64_t offset_B, unsigned size_B,
                    uint32_t shadow)
{
   assert(size_B <= sizeof(uint64_t));

   for (unsigned done_B = 0, part_B; done_B < size_B; done_B += part_B) {
      const unsigned first = (access->address + offset_B + done_B) % 4;
      uint32_t *cell = cell_at(access, offset_B + done_B);

      part_B = MIN2(4 - first, size_B - done_B);
      const uint32_t unset = (shadow >> done_B & BITFIELD_MASK(part_B)) << first;

      *cell &= ~BITFIELD_RANGE(first, part_B);
      if (unset)
         *cell = (shadow & ~DEVENQ_UNSET_BYTES) | (*cell & DEVENQ_UNSET_BYTES) | unset;
   }
}

void
devenq_report_unset(const struct note *note, uint32_t shadow, enum devenq_use use)
{
   static const char *const uses[] = {
      [DEVENQ_USE_ADDRESS] = "an address",
      [DEVENQ_USE_BRANCH] = "a branch",
      [DEVENQ_USE_RESULT] = "a result",
   };
   const struct tree *tree = note->wave->tree;
   const uint32_t origin = shadow >> DEVENQ_ORIGIN_SHIFT;
   const struct unset_read *read = origin & DEVENQ_READ_ORIGIN
                                      ? util_dynarray_element(&tree->unset_reads, struct unset_read,
                                                              origin - DEVENQ_READ_ORIGIN - 1)
                                      : NULL;
   const struct devenq_site *declaration = read ? NULL : devenq_site_at(tree->notes, origin);
   const uint32_t place = read ? read->place : declaration->place;
   struct report report = {
      .mistake = UNSET_VALUE,
      .sides = {side_of(note, "used"),
                {.what = !place ? NULL
                         : read ? "read"
                                : "declared",
                 .place = place}},
   };

   if (note->wave->group->has_diverged || devenq_is_repeat(tree, &report))
      return;

   void *mem_ctx = ralloc_context(NULL);
   const struct object object =
      read ? read->object : (struct object){.variable = declaration->variable};
   const char *memory =
      devenq_describe_memory(mem_ctx, tree, &object, read ? read->address : 0, &report);

   /* A variable that is kept in registers has no offsets. */
   report.has_offset = read;
   devenq_report(tree, &report, "%s depends on %s%s, which was never written", uses[use],
                 read ? ralloc_asprintf(mem_ctx, "offset %" PRId64 " of ", report.offset_B) : "",
                 memory);
   ralloc_free(mem_ctx);
}

void
devenq_on_use(const struct note *note)
{
   if (operand(note, 0))
      devenq_report_unset(note, operand(note, 0), note->site->detail);
}
