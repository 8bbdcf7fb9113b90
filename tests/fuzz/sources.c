/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: fuzz-sources FIRST COUNT FILE...
 *
 * Builds mutations of the files, numbered from FIRST. Each must build, or be refused with
 * an error in its log. A number always gives the same mutation, and a COUNT of 0 prints it.
 *
 * Most changes to single bytes stop in the parser. So this changes whole tokens and
 * lines, mostly for others of their kind, which lets a mutant reach the later steps.
 */

#include <ctype.h>

#include "test.h"

#define MAX_TOKENS 20000

struct token {
   const char *text;
   int length;
};

struct mutant {
   struct token tokens[MAX_TOKENS];
   unsigned count;
   unsigned short random[3];
};

static const char *const numbers[] = {
   "0", "-1", "3", "65537", "0x7fffffff", "(1ul << 32)", "(1ul << 62)", "1e40", "\"%n%s\"", "NULL",
};
static const char *const words[] = {
   "local",    "global",  "constant",    "private",   "kernel",    "static",    "inline", "extern",
   "volatile", "pipe",    "void",        "half",      "double16",  "char3",     "bool",   "size_t",
   "queue_t",  "event_t", "clk_event_t", "ndrange_t", "image2d_t", "sampler_t", "^{}",    "sizeof",
};
static const char *const signs[] = {"+", "-", "*", "/", "%", "&", "^", "<<", ",", "==", "?:", "="};

static unsigned
pick(struct mutant *m, unsigned count)
{
   return nrand48(m->random) % count;
}

static struct token
token_of(const char *text)
{
   return (struct token){text, strlen(text)};
}

#define PICK_TOKEN(m, list) token_of((list)[pick(m, ARRAY_SIZE(list))])

static bool
is_word(char c)
{
   return isalnum((unsigned char)c) || c == '_';
}

/* A token takes the blanks after it, and comments are dropped. */
static void
split(struct mutant *m, const char *text)
{
   while (*text && m->count < MAX_TOKENS / 2) {
      const char *end;

      if (!strncmp(text, "//", 2)) {
         text += strcspn(text, "\n");
      } else if (!strncmp(text, "/*", 2) && (end = strstr(text, "*/"))) {
         text = end + 2;
      } else {
         for (end = text + 1; is_word(*text) && is_word(*end);)
            end++;
         end += strspn(end, " ");
         m->tokens[m->count++] = (struct token){text, end - text};
         text = end;
      }
   }
}

static void
insert(struct mutant *m, unsigned at, struct token token)
{
   memmove(&m->tokens[at + 1], &m->tokens[at], (m->count++ - at) * sizeof(token));
   m->tokens[at] = token;
}

/* The index of some token that starts with one of these characters, if there is one. */
static unsigned
find(struct mutant *m, const char *characters)
{
   unsigned at = pick(m, m->count);

   for (unsigned tries = 0; tries < 1000 && !strchr(characters, *m->tokens[at].text); tries++)
      at = pick(m, m->count);
   return at;
}

static unsigned
end_of_line(const struct mutant *m, unsigned at)
{
   do {
      at++;
   } while (at < m->count && *m->tokens[at].text != '\n');
   return at;
}

static void
mutate(struct mutant *m)
{
   const unsigned name = find(m, "abcdefghijklmnopqrstuvwxyz"), line = find(m, "\n");
   const unsigned end = end_of_line(m, line), other = find(m, "\n");

   switch (pick(m, 8)) {
   case 0:
   case 1: {
      const unsigned number = find(m, "0123456789");
      m->tokens[number] = PICK_TOKEN(m, numbers);
      break;
   }
   case 2:
      m->tokens[name] = m->tokens[find(m, "abcdefghijklmnopqrstuvwxyz")];
      break;
   case 3:
      m->tokens[name] = token_of(" ");
      insert(m, name, PICK_TOKEN(m, words));
      break;
   case 4: {
      const unsigned sign = find(m, "+-*/%&=<>");
      m->tokens[sign] = PICK_TOKEN(m, signs);
      break;
   }
   case 5:
      insert(m, name + 1, token_of(")"));
      insert(m, name, token_of("("));
      break;
   case 6:
      for (unsigned i = line + 1; i < end; i++)
         m->tokens[i] = token_of(" ");
      break;
   default:
      /* A copy of a line goes to the end of another. Each insertion may move the original. */
      for (unsigned i = 0; i < end - line && i < 200; i++)
         insert(m, other + i, m->tokens[line + i + (other <= line ? i : 0)]);
   }
}

static char *
make_source(const char *prelude, const char *text, unsigned number)
{
   static struct mutant m;
   char *source;
   size_t size_B;

   m = (struct mutant){.random = {number >> 16, number * 40503u, number}};
   split(&m, text);
   for (unsigned left = 1 + pick(&m, 2); left; left--)
      mutate(&m);

   FILE *stream = open_memstream(&source, &size_B);
   fputs(prelude, stream);
   for (unsigned i = 0; i < m.count; i++)
      fwrite(m.tokens[i].text, 1, m.tokens[i].length, stream);
   fclose(stream);
   return source;
}

/* One of the file's own lines of options. */
static char *
make_options(const char *text, unsigned number)
{
   static const char directive[] = "//! options ";
   const char *lines[64] = {"-cl-std=CL2.0"};
   unsigned count = 0;

   while (count < ARRAY_SIZE(lines) && (text = strstr(text, directive)))
      lines[count++] = text += strlen(directive);

   const char *line = lines[count ? number % count : 0];
   return strndup(line, strcspn(line, "\n"));
}

int
main(int argc, char **argv)
{
   if (argc < 4)
      test_fail("usage: fuzz-sources FIRST COUNT FILE...");

   const unsigned first = strtoul(argv[1], NULL, 10), count = strtoul(argv[2], NULL, 10);
   const unsigned num_files = argc - 3;
   char *prelude = test_read_file(TEST_DIR "/cases/prelude.h");
   unsigned built = 0, stopped = 0;

   setenv("DEVENQ_BUILD_SECONDS", "10", false);
   setenv("DEVENQ_BUILD_MIB", "1024", false);
   setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
   struct test t = test_open();

   for (unsigned number = first; number < first + count || number == first; number++) {
      char *text = test_read_file(argv[3 + number % num_files]);
      char *source = make_source(prelude, text, number);
      char *options = make_options(text, number / num_files);

      if (!count)
         exit(printf("// %s\n%s", options, source) < 0);

      cl_program program = test_source(&t, source);
      const cl_int error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
      char *log = test_build_log(&t, program);

      if (error && (error != CL_BUILD_PROGRAM_FAILURE || !strstr(log, "error")))
         test_fail("mutant %u gave %d, and this log:\n%s", number, error, log);

      /* That is no harm to the application, but the log then lacks a line. */
      if (strstr(log, "the compiler stopped")) {
         fprintf(stderr, "mutant %u stopped the compiler\n", number);
         stopped++;
      }
      built += !error;

      CHECK_CL(clReleaseProgram(program));
      free(log);
      free(options);
      free(source);
      free(text);
   }

   printf("%u mutants: %u built, %u were refused, and %u of those stopped the compiler\n", count,
          built, count - built, stopped);
   free(prelude);
   test_close(&t);
   return test_pass();
}
