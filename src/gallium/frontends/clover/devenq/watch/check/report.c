/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Writes the reports, as text or as JSON, and counts their repeats. */

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

#include "../glue.h"
#include "check.h"

/* A longer chain of enqueues is shown by its nearest links and its first. */
#define MAX_LINKS 8

static const char *const mistake_names[] = {
   [OUT_OF_BOUNDS] = "out-of-bounds",
   [USE_AFTER_FREE] = "use-after-free",
   [READ_ONLY] = "read-only",
   [DATA_RACE] = "data-race",
   [DIVERGENCE] = "divergence",
   [UNSET_VALUE] = "unset-value",
   [UNCOMMITTED_RESERVATION] = "uncommitted-reservation",
   [BAD_RESERVATION] = "bad-reservation",
   [RELEASED_EVENT] = "released-event",
   [REFUSED_ENQUEUE] = "refused-enqueue",
   [CAPTURED_POINTER] = "captured-pointer",
};

struct finding {
   enum mistake mistake;
   const char *place;
   uint64_t count;
};

static struct hash_table *lines;        /* numbers from 1, by a line's name and text */
static struct hash_table_u64 *findings; /* by mistake and lines */
static struct util_dynarray in_order;   /* struct finding * */

/* A line has one number, however often it is inlined and however many programs have it. */
static uint32_t
number_of_line(const struct tree *tree, uint32_t place)
{
   uint32_t *number = &tree->code->line_numbers[place];

   if (!*number) {
      const struct devenq_source_place *at = devenq_place_at(tree->notes, place);
      const char *key =
         ralloc_asprintf(lines, "%s %s", devenq_place_name(lines, tree->notes, place),
                         devenq_line_text(lines, tree->notes, at->file, at->line));
      const struct hash_entry *known = _mesa_hash_table_search(lines, key);

      *number = known ? (uintptr_t)known->data : lines->entries + 1;
      _mesa_hash_table_insert(lines, key, (void *)(uintptr_t)*number);
   }
   return *number;
}

bool
devenq_is_repeat(const struct tree *tree, const struct report *report)
{
   if (!findings) {
      findings = _mesa_hash_table_u64_create(NULL);
      lines = _mesa_string_hash_table_create(findings);
   }

   /* Which side of a race comes first is a matter of chance. */
   const uint64_t first = number_of_line(tree, report->sides[0].place);
   const uint64_t second = report->sides[1].what ? number_of_line(tree, report->sides[1].place) : 0;
   const uint64_t key = MAX2(first, second) << 36 | MIN2(first, second) << 8 | report->mistake;
   struct finding *finding = _mesa_hash_table_u64_search(findings, key);

   if (!finding) {
      finding = rzalloc(findings, struct finding);
      finding->mistake = report->mistake;
      finding->place = devenq_place_name(finding, tree->notes, report->sides[0].place);
      _mesa_hash_table_u64_insert(findings, key, finding);
      util_dynarray_append(&in_order, struct finding *, finding);
   }
   return finding->count++;
}

struct writer {
   void *mem_ctx;
   FILE *stream;
   const struct tree *tree;
};

static void
write_ids(const struct writer *w, struct actor who, bool is_local, const char *open,
          const char *close)
{
   const struct group_record *group = group_record(w->tree, who.group);
   unsigned rest = who.item;

   fputs(open, w->stream);
   for (unsigned i = 0; i < group->command->dimensions; rest /= group->size[i++])
      fprintf(w->stream, "%s%" PRIu64, i ? ", " : "",
              (is_local ? 0 : group->first_id[i]) + rest % group->size[i]);
   fputs(close, w->stream);
}

static const struct command *
command_of(const struct writer *w, struct actor who)
{
   return group_record(w->tree, who.group)->command;
}

static void
write_string(const struct writer *w, const char *before, const char *text)
{
   fputs(before, w->stream);
   devenq_write_json_string(w->stream, text);
}

static void
write_json_place(const struct writer *w, uint32_t place)
{
   const struct devenq_notes *notes = w->tree->notes;
   const struct devenq_source_place *at = devenq_place_at(notes, place);

   write_string(w, "\"file\": ", devenq_string_at(notes, devenq_file_at(notes, at->file)->name));
   fprintf(w->stream, ", \"line\": %u", at->line);
   write_string(w, ", \"text\": ", devenq_line_text(w->mem_ctx, notes, at->file, at->line));
}

/* This leaves the object open. */
static void
write_json_side(const struct writer *w, struct side side)
{
   const struct devenq_notes *notes = w->tree->notes;
   const char *separator = "{";

   write_string(w, "{\"what\": ", side.what);
   fputs(", ", w->stream);
   write_json_place(w, side.place);

   fputs(", \"called_from\": [", w->stream);
   for (uint32_t at = side.place; (at = devenq_place_at(notes, at)->caller); separator = ", {") {
      fputs(separator, w->stream);
      write_json_place(w, at);
      fputs("}", w->stream);
   }
   fputs("]", w->stream);

   if (side.who.group) {
      write_string(
         w, ", \"in\": ",
         devenq_routine_name(w->mem_ctx, w->tree->code, command_of(w, side.who)->routine));
      write_ids(w, side.who, false, ", \"global_id\": [", "]");
      write_ids(w, side.who, true, ", \"local_id\": [", "]");
   }
}

static void
write_text_actor(const struct writer *w, struct actor who)
{
   const bool is_1d = command_of(w, who)->dimensions == 1;

   write_ids(w, who, false, is_1d ? "by work-item " : "by work-item (", is_1d ? "" : ")");
   write_ids(w, who, true, " (local id ", ")");
   fprintf(w->stream, " of %s\n",
           devenq_routine_name(w->mem_ctx, w->tree->code, command_of(w, who)->routine));
}

static void
write_text_side(const struct writer *w, struct side side)
{
   const struct devenq_notes *notes = w->tree->notes;
   const struct devenq_source_place *at = devenq_place_at(notes, side.place);
   const char *text = devenq_line_text(w->mem_ctx, notes, at->file, at->line);

   fprintf(w->stream, "  %s at %s\n", side.what, devenq_place_name(w->mem_ctx, notes, side.place));
   if (*text)
      fprintf(w->stream, "    | %s\n", text);
   for (; at->caller; at = devenq_place_at(notes, at->caller))
      fprintf(w->stream, "    called from %s\n", devenq_place_name(w->mem_ctx, notes, at->caller));
   if (side.who.group) {
      fputs("    ", w->stream);
      write_text_actor(w, side.who);
   }
}

static void
write_link(const struct writer *w, const struct command *child, bool is_first,
           unsigned num_left_out)
{
   if (devenq_watch_options.is_json) {
      fputs(is_first ? "" : ", ", w->stream);
      write_json_side(w, (struct side){"enqueued", child->place, child->parent});
      fprintf(w->stream, ", \"links_left_out\": %u}", num_left_out);
      return;
   }

   if (num_left_out)
      fprintf(w->stream, "    and so on, for %u more enqueues\n", num_left_out);
   fprintf(w->stream, "    enqueued at %s ",
           devenq_place_name(w->mem_ctx, w->tree->notes, child->place));
   write_text_actor(w, child->parent);
}

static void
write_chain(const struct writer *w, struct actor who)
{
   unsigned depth = 0;

   for (const struct command *child = who.group ? command_of(w, who) : w->tree->root;
        child != w->tree->root; depth++) {
      const struct command *parent = command_of(w, child->parent);

      if (depth < MAX_LINKS || parent == w->tree->root)
         write_link(w, child, !depth, depth > MAX_LINKS ? depth - MAX_LINKS : 0);
      child = parent;
   }
}

static void
write_json(const struct writer *w, const struct report *report, const char *message)
{
   fprintf(w->stream, "{\"mistake\": \"%s\", \"process\": %d, \"number\": %zu",
           mistake_names[report->mistake], getpid(),
           util_dynarray_num_elements(&in_order, struct finding *));
   write_string(w, ", \"message\": ", message);
   if (report->variable)
      write_string(w, ", \"variable\": ", report->variable);
   if (report->has_offset)
      fprintf(w->stream, ", \"offset\": %" PRId64, report->offset_B);

   for (unsigned i = 0; i < 2 && report->sides[i].what; i++) {
      fputs(i ? ", " : ", \"sides\": [", w->stream);
      write_json_side(w, report->sides[i]);
      fputs(", \"enqueues\": [", w->stream);
      write_chain(w, report->sides[i].who);
      fputs("]}", w->stream);
   }
   fputs("]}\n", w->stream);
}

static void
write_text(const struct writer *w, const struct report *report, const char *message)
{
   fprintf(w->stream, "%s: error: %s [%s]\n",
           devenq_place_name(w->mem_ctx, w->tree->notes, report->sides[0].place), message,
           mistake_names[report->mistake]);
   for (unsigned i = 0; i < 2 && report->sides[i].what; i++) {
      write_text_side(w, report->sides[i]);
      write_chain(w, report->sides[i].who);
   }
}

void
devenq_report(const struct tree *tree, const struct report *report, const char *format, ...)
{
   const struct writer w = {ralloc_context(NULL), devenq_begin_message(), tree};
   va_list args;

   va_start(args, format);
   const char *message = ralloc_vasprintf(w.mem_ctx, format, args);
   va_end(args);

   if (devenq_watch_options.is_json)
      write_json(&w, report, message);
   else
      write_text(&w, report, message);
   devenq_end_message(w.stream);
   ralloc_free(w.mem_ctx);

   /* devenq-run fails if this file is gone, whichever process removed it and however that ended. */
   unlink(getenv("DEVENQ_WATCH_CLEAN") ?: "");
}

void
devenq_print_summary(void)
{
   const size_t count = util_dynarray_num_elements(&in_order, struct finding *);
   FILE *stream = devenq_begin_message();

   if (devenq_watch_options.is_json)
      fprintf(stream, "{\"process\": %d, \"counts\": [", getpid());
   else if (count)
      fprintf(stream, "devenq-run: %zu %s, with the number of times that each was made:\n", count,
              count == 1 ? "mistake" : "mistakes");
   else
      fputs("devenq-run: no mistakes were found\n", stream);

   for (size_t i = 0; i < count; i++) {
      const struct finding *finding = *util_dynarray_element(&in_order, struct finding *, i);

      if (devenq_watch_options.is_json)
         fprintf(stream, "%s%" PRIu64, i ? ", " : "", finding->count);
      else
         fprintf(stream, "%12" PRIu64 "  %s: %s\n", finding->count, finding->place,
                 mistake_names[finding->mistake]);
   }
   fputs(devenq_watch_options.is_json ? "]}\n" : "", stream);
   devenq_end_message(stream);
}
