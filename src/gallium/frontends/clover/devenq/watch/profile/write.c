/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes a profile: as tables for a reader, and in Callgrind's format for a viewer. */

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile.h"

#define MAX_HOT_LINES 10

/* "%f" would follow the application's locale. */
static const char *
percent(void *mem_ctx, uint64_t part, uint64_t whole)
{
   const unsigned tenths = whole ? (double)part * 1000 / (double)whole + 0.5 : 0;
   return ralloc_asprintf(mem_ctx, "%u.%u%%", tenths / 10, tenths % 10);
}

static const char *
lane_share(void *mem_ctx, const struct counts *counts)
{
   return percent(mem_ctx, counts->of[ACTIVE_LANES], counts->of[VECTOR_LANES]);
}

static void
write_work(void *mem_ctx, FILE *stream, const struct profile *profile)
{
   fprintf(stream, "\n%12s %6s %9s %6s %12s %12s %12s %9s\n", "instructions", "share", "launches",
           "lanes", "global B", "local B", "scratch B", "atomics");

   util_dynarray_foreach (&profile->rows, struct row *, at) {
      const struct row *row = *at;
      const uint64_t *of = row->counts.of;

      if (of[INSTRUCTIONS] || row->launches) {
         fprintf(stream,
                 "%12" PRIu64 " %6s %9s %6s %12" PRIu64 " %12" PRIu64 " %12" PRIu64 " %9" PRIu64
                 "  %s\n",
                 of[INSTRUCTIONS],
                 percent(mem_ctx, of[INSTRUCTIONS], profile->total.of[INSTRUCTIONS]),
                 row->routine ? ralloc_asprintf(mem_ctx, "%" PRIu64, row->launches) : "",
                 lane_share(mem_ctx, &row->counts), of[GLOBAL_B], of[LOCAL_B], of[SCRATCH_B],
                 of[GLOBAL_ATOMICS] + of[LOCAL_ATOMICS], row->name);
      }
   }
   fprintf(stream, "%12" PRIu64 " in all, of which the scheduler has %s\n",
           profile->total.of[INSTRUCTIONS],
           percent(mem_ctx, profile->scheduler->counts.of[INSTRUCTIONS],
                   profile->total.of[INSTRUCTIONS]));
}

static void
write_resources_of(FILE *stream, const struct devenq_routine *routine, const char *name,
                   const char *remark)
{
   const uint32_t *of = routine->resources;

   fprintf(stream, "%6u %6u %13u %13u %10u %10u  %s%s\n", of[DEVENQ_VGPRS], of[DEVENQ_SGPRS],
           of[DEVENQ_SPILLED_VGPRS], of[DEVENQ_SPILLED_SGPRS], of[DEVENQ_SCRATCH_B],
           of[DEVENQ_OCCUPANCY], name, remark);
}

/* A block may have run in a kernel of its own, in the task kernel, or in both. */
static void
write_resources(FILE *stream, const struct profile *profile)
{
   fprintf(stream, "\n%6s %6s %13s %13s %10s %10s\n", "VGPRs", "SGPRs", "spilled VGPRs",
           "spilled SGPRs", "scratch B", "waves/SIMD");

   util_dynarray_foreach (&profile->rows, struct row *, at) {
      const struct row *row = *at;

      if (row->routine && row->counts.of[INSTRUCTIONS] > row->packed_instructions)
         write_resources_of(stream, row->routine, row->name, "");
      if (row->routine && row->packed_instructions)
         write_resources_of(stream, devenq_routine_at(&row->code->notes, row->code->num_kernels),
                            row->name, ", packed");
   }
}

static void
write_obstacles(void *mem_ctx, FILE *stream, const struct profile *profile)
{
   static const char *const reasons[] = {
      [DEVENQ_OBSTACLE_UNOPTIMISED] = "is built with -cl-opt-disable, or with DEVENQ_DEBUG=nopack",
      [DEVENQ_OBSTACLE_LOCAL_MEMORY] = "uses local memory",
      [DEVENQ_OBSTACLE_DENORMALS] = "treats denormals otherwise than the program's first block",
      [DEVENQ_OBSTACLE_OPERATION] = "does something that needs a wave or a group of its own",
      [DEVENQ_OBSTACLE_WAIT] = "has a loop that may wait for another work-item",
      [DEVENQ_OBSTACLE_SIZE] = "would make the kernel of the packed blocks too large",
   };

   util_dynarray_foreach (&profile->rows, struct row *, at) {
      const struct row *row = *at;
      if (!row->routine || !row->routine->obstacle || !row->launches)
         continue;

      const struct devenq_notes *notes = &row->code->notes;
      const struct devenq_source_place *place =
         devenq_place_at(notes, row->routine->obstacle_place);

      fprintf(stream, "\nThe children of %s were not packed, as it %s:\n  %s: %s\n", row->name,
              reasons[row->routine->obstacle],
              devenq_place_name(mem_ctx, notes, row->routine->obstacle_place),
              devenq_line_text(mem_ctx, notes, place->file, place->line));
   }
}

static void
write_hot_lines(void *mem_ctx, FILE *stream, const struct profile *profile)
{
   unsigned count = 0;

   util_dynarray_foreach (&profile->line_totals, struct line *, at) {
      const struct line *line = *at;
      if (!line->number || count == MAX_HOT_LINES)
         continue;

      if (!count++)
         fprintf(stream, "\n%12s %6s %6s  the hottest lines\n", "instructions", "share", "lanes");
      fprintf(stream, "%12" PRIu64 " %6s %6s  %s:%u: %s\n", line->counts.of[INSTRUCTIONS],
              percent(mem_ctx, line->counts.of[INSTRUCTIONS], profile->total.of[INSTRUCTIONS]),
              lane_share(mem_ctx, &line->counts), line->file_name, line->number,
              devenq_line_text(mem_ctx, &line->row->code->notes, line->file, line->number));
   }
}

/* A program's source is a string, and a viewer needs a file. This returns the path of a copy, or
 * the file's own name if its text is not known.
 */
static const char *
save_source(struct hash_table *saved, const char *folder, const struct line *line)
{
   const struct devenq_notes *notes = &line->row->code->notes;
   const char *text = devenq_string_at(notes, devenq_file_at(notes, line->file)->text);
   const void *key = devenq_file_at(notes, line->file);
   const struct hash_entry *known = _mesa_hash_table_search(saved, key);
   if (known || !*text)
      return known ? known->data : *line->file_name ? line->file_name : "???";

   const char *slash = strrchr(line->file_name, '/');
   char *path = ralloc_asprintf(saved, "%s/%u-%s", folder, saved->entries + 1,
                                slash ? slash + 1 : line->file_name);

   mkdir(folder, 0777);
   FILE *file = fopen(path, "we");
   if (file) {
      const struct devenq_lines lines = devenq_lines_of(saved, notes, line->file);

      for (unsigned i = 0; i < lines.count; i++) {
         const char *start = lines.starts[i] ?: "";
         fprintf(file, "%.*s\n", (int)strcspn(start, "\r\n"), start);
      }
      fclose(file);
   }
   _mesa_hash_table_insert(saved, key, path);
   return path;
}

static void
write_costs(FILE *file, const struct counts *counts)
{
   for (unsigned i = 0; i < NUM_COUNTERS; i++)
      fprintf(file, " %" PRIu64, counts->of[i]);
   fputc('\n', file);
}

/* "Callgrind Format Specification" in Valgrind's manual. Returns false, with errno set, if it
 * fails. */
static bool
write_callgrind(void *mem_ctx, const char *path, const struct profile *profile)
{
   struct hash_table *saved = _mesa_pointer_hash_table_create(mem_ctx);
   const char *folder = ralloc_asprintf(mem_ctx, "%s.sources", path);
   FILE *file = fopen(path, "we");
   if (!file)
      return false;

   fprintf(file, "# callgrind format\nversion: 1\ncreator: devenq-run\npid: %d\ncmd: %s\n",
           getpid(), program_invocation_short_name);
   fputs("events: Instructions VectorLanes ActiveLanes GlobalBytes LocalBytes ScratchBytes "
         "GlobalAtomics LocalAtomics\nsummary:",
         file);
   write_costs(file, &profile->total);

   util_dynarray_foreach (&profile->lines, struct line *, line) {
      fprintf(file, "fl=%s\nfn=%s\n%u", save_source(saved, folder, *line), (*line)->row->name,
              (*line)->number);
      write_costs(file, &(*line)->counts);
   }
   util_dynarray_foreach (&profile->rows, struct row *, row) {
      if (!(*row)->routine && (*row)->counts.of[INSTRUCTIONS]) {
         fprintf(file, "fl=???\nfn=%s\n0", (*row)->name);
         write_costs(file, &(*row)->counts);
      }
   }
   return !fclose(file);
}

void
devenq_write_profile(const struct profile *profile)
{
   void *mem_ctx = ralloc_context(NULL);
   const char *path = ralloc_asprintf(mem_ctx, "%s/callgrind.out.%d",
                                      getenv("DEVENQ_WATCH_FOLDER") ?: ".", getpid());
   FILE *stream = devenq_begin_message();

   fprintf(stream,
           "devenq-run: the profile of %s. These are counts from the simulator, and not times.\n",
           program_invocation_short_name);
   write_work(mem_ctx, stream, profile);
   write_resources(stream, profile);
   write_hot_lines(mem_ctx, stream, profile);
   write_obstacles(mem_ctx, stream, profile);

   if (write_callgrind(mem_ctx, path, profile))
      fprintf(stream, "\nKCachegrind and callgrind_annotate can open %s\n", path);
   else
      fprintf(stream, "\ndevenq-run: cannot write %s: %s\n", path, strerror(errno));
   devenq_end_message(stream);
   ralloc_free(mem_ctx);
}
