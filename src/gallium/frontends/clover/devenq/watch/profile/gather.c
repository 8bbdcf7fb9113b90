/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Adds up the counts of instructions by kernel, by block and by line. The debug information lists
 * the functions that each instruction was inlined from, which tells a block's code from that of the
 * scheduler and of the other blocks in one task kernel.
 */

#include <stdlib.h>

#include "../glue.h"
#include "profile.h"

struct gatherer {
   struct profile *profile;
   struct row *scheduler, *shared_enqueues;

   /* Of one program. */
   const struct devenq_watched_code *code;
   struct row **rows;
   struct hash_table *lines;

   /* The last instruction that had a line of its own, and the function that it was written in. */
   const char *last_function, *last_file;
   unsigned last_line;
};

/* What the inlined calls say about one instruction. */
struct frames {
   struct gatherer *gatherer;
   const char *file; /* of the innermost that has a line */
   unsigned line;
   unsigned block; /* the routine of the outermost that is a block, or 0 */
   bool is_relay, is_outlined;
};

static void
add_counts(struct counts *sum, const struct counts *more)
{
   for (unsigned i = 0; i < NUM_COUNTERS; i++)
      sum->of[i] += more->of[i];
}

static struct row *
add_row(struct profile *profile, const char *name)
{
   struct row *row = rzalloc(profile, struct row);

   row->name = name;
   util_dynarray_append(&profile->rows, struct row *, row);
   return row;
}

static void
on_frame(void *data, const char *function, const char *file, unsigned line)
{
   struct frames *frames = data;
   struct gatherer *g = frames->gatherer;
   const struct devenq_watched_code *code = g->code;

   if (line && !frames->line) {
      g->last_function = ralloc_strdup(g->lines, function);
      g->last_file = ralloc_strdup(g->lines, file);
      g->last_line = line;
   }

   /* An instruction that LLVM has merged from several lines has none, and counts for the last. */
   if (!frames->line && !strcmp(function, g->last_function)) {
      frames->file = g->last_file;
      frames->line = g->last_line;
   }
   for (unsigned i = code->num_kernels + 1; i < devenq_num_routines(&code->notes); i++) {
      if (!strcmp(function,
                  devenq_string_at(&code->notes, devenq_routine_at(&code->notes, i)->debug_name)))
         frames->block = i;
   }
   frames->is_relay |= !strcmp(function, "__devenq_relay");
   frames->is_outlined |=
      !strncmp(function, DEVENQ_OUTLINED_PREFIX, strlen(DEVENQ_OUTLINED_PREFIX));
}

/* The routine whose entry point is the last to start before an offset. */
static unsigned
entry_at(const struct devenq_watched_code *code, uint64_t offset)
{
   const uint32_t *offsets = code->profile->offsets;
   unsigned entry = 0;

   for (unsigned i = 0; i < devenq_num_routines(&code->notes); i++) {
      if (offsets[i] <= offset && (offsets[entry] > offset || offsets[i] > offsets[entry]))
         entry = i;
   }
   return entry;
}

/* Each unit of a linked program calls its source input.cl, so a name may not tell the file. */
static unsigned
file_named(const struct devenq_notes *notes, const char *name)
{
   unsigned found = 0, count = 0;

   for (unsigned i = 1; i < devenq_num_files(notes); i++) {
      const struct devenq_source_file *file = devenq_file_at(notes, i);

      if (!strcmp(name, devenq_string_at(notes, file->name)) &&
          *devenq_string_at(notes, file->text) &&
          (!found || strcmp(devenq_string_at(notes, file->text),
                            devenq_string_at(notes, devenq_file_at(notes, found)->text)) != 0)) {
         found = i;
         count++;
      }
   }
   return count == 1 ? found : 0;
}

static void
add_to_line(struct gatherer *g, const struct row *row, const char *file, unsigned number,
            const struct counts *counts)
{
   for (unsigned is_total = 0; is_total < 2; is_total++) {
      const char *key =
         ralloc_asprintf(g->lines, "%p %u %s", is_total ? NULL : (void *)row, number, file);
      const struct hash_entry *known = _mesa_hash_table_search(g->lines, key);
      struct line *line = known ? known->data : rzalloc(g->profile, struct line);

      if (!known) {
         *line = (struct line){.row = row,
                               .file = file_named(&g->code->notes, file),
                               .number = number,
                               .file_name = ralloc_strdup(line, file)};
         _mesa_hash_table_insert(g->lines, key, line);
         util_dynarray_append(is_total ? &g->profile->line_totals : &g->profile->lines,
                              struct line *, line);
      }
      add_counts(&line->counts, counts);
   }
}

static void
gather_instruction(struct gatherer *g, struct devenq_dwarf *dwarf, uint64_t offset,
                   const struct counts *counts)
{
   const struct devenq_notes *notes = &g->code->notes;
   struct frames frames = {.gatherer = g};

   devenq_dwarf_frames(dwarf, offset, on_frame, &frames);

   const unsigned entry = entry_at(g->code, offset);
   const bool is_task_kernel = entry == g->code->num_kernels;
   struct row *row = frames.is_outlined ? g->shared_enqueues
                     : frames.is_relay || (is_task_kernel && !frames.block)
                        ? g->scheduler
                        : g->rows[is_task_kernel ? frames.block : entry];

   add_counts(&row->counts, counts);
   row->packed_instructions += is_task_kernel ? counts->of[INSTRUCTIONS] : 0;

   /* The code that starts a work-item counts for the first line of its kernel or block. */
   if (row->routine && frames.line) {
      add_to_line(g, row, frames.file, frames.line, counts);
   } else if (row->routine) {
      const struct devenq_source_place *place = devenq_place_at(notes, row->routine->place);
      add_to_line(g, row, devenq_string_at(notes, devenq_file_at(notes, place->file)->name),
                  place->line, counts);
   }
}

static void
gather_program(struct gatherer *g, const struct devenq_watched_code *code)
{
   const struct devenq_code_profile *counted = code->profile;
   struct devenq_dwarf *dwarf = devenq_dwarf_open(counted->elf, counted->elf_B);

   g->code = code;
   g->last_function = "";
   g->last_line = 0;
   g->lines = _mesa_string_hash_table_create(NULL);
   g->rows = ralloc_array(g->lines, struct row *, devenq_num_routines(&code->notes));

   for (unsigned i = 0; i < devenq_num_routines(&code->notes); i++) {
      g->rows[i] = add_row(g->profile, devenq_routine_name(g->profile, code, i));
      g->rows[i]->code = code;
      g->rows[i]->routine = devenq_routine_at(&code->notes, i);
      g->rows[i]->launches = counted->launches[i];
   }
   for (uint64_t dword = 0; dword < code->size_B / 4; dword++) {
      if (counted->counts[dword].of[INSTRUCTIONS])
         gather_instruction(g, dwarf, dword * 4, &counted->counts[dword]);
   }

   ralloc_free(g->lines);
   devenq_dwarf_close(dwarf);
}

static int
compare_counts(const struct counts *a, const struct counts *b)
{
   return (a->of[INSTRUCTIONS] < b->of[INSTRUCTIONS]) - (a->of[INSTRUCTIONS] > b->of[INSTRUCTIONS]);
}

static int
compare_rows(const void *a, const void *b)
{
   return compare_counts(&(*(struct row *const *)a)->counts, &(*(struct row *const *)b)->counts);
}

static int
compare_lines(const void *a, const void *b)
{
   return compare_counts(&(*(struct line *const *)a)->counts, &(*(struct line *const *)b)->counts);
}

static void
sort(struct util_dynarray *pointers, int (*compare)(const void *a, const void *b))
{
   if (pointers->size)
      qsort(pointers->data, pointers->size / sizeof(void *), sizeof(void *), compare);
}

struct profile *
devenq_gather_profile(const struct counts *others)
{
   struct profile *profile = rzalloc(NULL, struct profile);

   util_dynarray_init(&profile->rows, profile);
   util_dynarray_init(&profile->lines, profile);
   util_dynarray_init(&profile->line_totals, profile);

   struct gatherer g = {.profile = profile};
   profile->scheduler = g.scheduler = add_row(profile, "the scheduler");
   g.shared_enqueues = add_row(profile, "enqueues that are not inlined");
   struct row *without_ir = add_row(profile, "binaries without IR");
   add_row(profile, "the driver's copies and checks")->counts = *others;

   list_for_each_entry_rev(struct devenq_watched_code, code, &devenq_watched_codes, link)
   {
      if (code->profile->elf)
         gather_program(&g, code);
      else
         add_counts(&(code->is_scheduler ? g.scheduler : without_ir)->counts,
                    code->profile->counts);
   }

   util_dynarray_foreach (&profile->rows, struct row *, row)
      add_counts(&profile->total, &(*row)->counts);
   sort(&profile->rows, compare_rows);
   sort(&profile->line_totals, compare_lines);
   return profile;
}
