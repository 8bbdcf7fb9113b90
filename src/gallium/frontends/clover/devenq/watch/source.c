/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How places in a program's source are shown. */

#include <ctype.h>
#include <stdlib.h>

#include "watch.h"

/* A generated program may be one long line. */
#define MAX_TEXT_B 200

/* A #line directive may give any number. Lines beyond this one are shown without their text. */
#define MAX_LINE (1u << 22)

/* Returns the number in a #line directive, or 0 for any other line. If the directive names a file,
 * this sets whether that is the wanted one.
 */
static unsigned
read_directive(const char *line, const char *wanted, bool *is_wanted)
{
   line += strspn(line, " \t");
   if (*line != '#')
      return 0;

   line += 1 + strspn(line + 1, " \t");
   line += strncmp(line, "line", strlen("line")) ? 0 : strlen("line");
   line += strspn(line, " \t");
   if (!isdigit((unsigned char)*line))
      return 0;

   char *rest;
   const unsigned number = strtoul(line, &rest, 10);

   rest += strspn(rest, " \t");
   if (*rest == '"')
      *is_wanted = !strncmp(rest + 1, wanted, strlen(wanted)) && rest[1 + strlen(wanted)] == '"';
   return number;
}

static const char *
next_line(const char *line)
{
   line += strcspn(line, "\r\n");
   return line + (line[0] == '\r' && line[1] == '\n' ? 2 : *line != '\0');
}

/* `is_wanted` says whether the text starts out with that name. */
static struct devenq_lines
number_lines(void *mem_ctx, const char *text, const char *name, bool is_wanted)
{
   struct devenq_lines lines = {0};
   unsigned number = 1, room = 0;

   for (const char *line = text; *line; line = next_line(line)) {
      const unsigned next = read_directive(line, name, &is_wanted);

      if (!next && is_wanted && number - 1 < MAX_LINE) {
         if (number > room) {
            lines.starts = rerzalloc(mem_ctx, lines.starts, const char *, room, 2 * number);
            room = 2 * number;
         }
         lines.starts[number - 1] = line;
         lines.count = MAX2(lines.count, number);
      }
      number = next ? next : number + 1;
   }
   return lines;
}

struct devenq_lines
devenq_lines_of(void *mem_ctx, const struct devenq_notes *notes, unsigned file)
{
   const char *name = devenq_string_at(notes, devenq_file_at(notes, file)->name);
   const char *text = devenq_string_at(notes, devenq_file_at(notes, file)->text);
   const struct devenq_lines renamed = number_lines(mem_ctx, text, name, false);

   /* A name that no directive gives is the text's own. */
   return renamed.count ? renamed : number_lines(mem_ctx, text, name, true);
}

const char *
devenq_line_text(void *mem_ctx, const struct devenq_notes *notes, unsigned file, unsigned line)
{
   const struct devenq_lines lines = devenq_lines_of(mem_ctx, notes, file);
   const char *found =
      line - 1 < lines.count && lines.starts[line - 1] ? lines.starts[line - 1] : "";

   ralloc_free(lines.starts);
   found += strspn(found, " \t");
   return ralloc_strndup(mem_ctx, found, MIN2(strcspn(found, "\r\n"), MAX_TEXT_B));
}

const char *
devenq_place_name(void *mem_ctx, const struct devenq_notes *notes, unsigned place)
{
   const struct devenq_source_place *at = devenq_place_at(notes, place);

   return place ? ralloc_asprintf(mem_ctx, "%s:%u",
                                  devenq_string_at(notes, devenq_file_at(notes, at->file)->name),
                                  at->line)
                : "an unknown line";
}

const char *
devenq_routine_name(void *mem_ctx, const struct devenq_watched_code *code, unsigned routine)
{
   const struct devenq_routine *record = devenq_routine_at(&code->notes, routine);
   const char *name = devenq_string_at(&code->notes, record->name);

   if (routine < code->num_kernels)
      return ralloc_asprintf(mem_ctx, "kernel '%s'", name);
   return record->place
             ? ralloc_asprintf(mem_ctx, "the block at %s",
                               devenq_place_name(mem_ctx, &code->notes, record->place))
             : ralloc_asprintf(mem_ctx, "block %u, in '%s'", routine - code->num_kernels, name);
}
