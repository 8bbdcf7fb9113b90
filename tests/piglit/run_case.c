/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: run-case FILE [unoptimised|binary|linked|spirv-O0|spirv-O2]
 *
 * Builds an OpenCL C file and carries out its "//!" lines from top to bottom.
 * docs/testing.md lists them.
 */

#include <sys/mman.h>
#include <unistd.h>

#include "test.h"

#define OUT_INTS     (1 << 21)
#define MAX_OBJECTS  64
#define MAX_LAUNCHES 256

struct object {
   const char *name;
   cl_mem pipe; /* or else it is a queue */
   cl_command_queue queue;
};

struct launch {
   cl_event event;
   unsigned line;
   bool must_fail;
};

struct run {
   struct test t;
   const char *path, *variant, *prelude, *source, *options;
   const char *kernel_name; /* of the latest launch */
   unsigned line;
   char *rest; /* of the line */
   unsigned num_checks;

   cl_program program;
   cl_mem out;
   struct object objects[MAX_OBJECTS];
   unsigned num_objects;

   /* Launches that follow each other are not waited for, as that would hide a missing
    * barrier between them. While there are any, stdout goes to `capture`.
    */
   struct launch launches[MAX_LAUNCHES];
   unsigned num_launches;
   int capture, saved_stdout;

   char *printed; /* by the last launches */
   char *unread;  /* the part of that which no line has matched yet */
};

#define fail(r, format, ...) test_fail("%s:%u: " format, (r)->path, (r)->line, ##__VA_ARGS__)

static char *
optional_word(struct run *r)
{
   return strtok_r(NULL, " ", &r->rest);
}

static char *
word(struct run *r)
{
   char *next = optional_word(r);
   if (!next)
      fail(r, "the line ends too soon");
   return next;
}

static const char *
rest_of_line(struct run *r)
{
   const char *text = r->rest;
   r->rest += strlen(text);
   return text;
}

static long long
number(struct run *r, const char *text)
{
   char *end;
   long long value = strtoll(text, &end, 0);

   if (end == text || *end)
      fail(r, "\"%s\" is not a number", text);
   return value;
}

static bool
is_variant(const struct run *r, const char *name)
{
   return !strcmp(r->variant, name);
}

static bool
is_spirv(const struct run *r)
{
   return is_variant(r, "spirv-O0") || is_variant(r, "spirv-O2");
}

/* Sets r->program. The translator fails on some programs, and makes invalid modules of others. */
static void
create_from_spirv(struct run *r)
{
   char *source, *options;
   size_t size_B;
   cl_int error = CL_INVALID_VALUE;

   CHECK(asprintf(&source, "%s#line 1\n%s", r->prelude, r->source) > 0);
   CHECK(asprintf(&options, "-cl-std=CL1.2 %s %s", r->options, strchr(r->variant, '-')) > 0);

   void *module = test_make_spirv(source, options, &size_B);
   r->program = module ? clCreateProgramWithIL(r->t.context, module, size_B, &error) : NULL;
   if (error || !memmem(module, size_B, r->kernel_name, strlen(r->kernel_name)))
      fail(r, "there is no valid module with that kernel");

   free(module);
   free(options);
   free(source);
}

/* Returns the error of the step that failed, which r->program has the log of. */
static cl_int
build(struct run *r)
{
   char options[1024];
   cl_int error = CL_SUCCESS;

   snprintf(options, sizeof(options), "%s%s%s", r->options,
            is_variant(r, "unoptimised") ? " -cl-opt-disable" : "",
            is_spirv(r) && strstr(r->options, "CL1.") ? " -cl-uniform-work-group-size" : "");

   const char *parts[] = {r->prelude, "#line 1\n", r->source};
   if (is_spirv(r))
      create_from_spirv(r);
   else
      r->program = clCreateProgramWithSource(r->t.context, ARRAY_SIZE(parts), parts, NULL, &error);
   CHECK_CL(error);

   if (is_variant(r, "linked")) {
      cl_program unit = r->program;

      if ((error = clCompileProgram(unit, 0, NULL, options, 0, NULL, NULL, NULL, NULL)))
         return error;
      r->program = clLinkProgram(r->t.context, 0, NULL, NULL, 1, &unit, NULL, NULL, &error);
      CHECK_CL(clReleaseProgram(unit));
      return error;
   }

   error = clBuildProgram(r->program, 0, NULL, options, NULL, NULL);
   if (error || !is_variant(r, "binary"))
      return error;

   cl_program built = r->program;
   r->program = test_reload(&r->t, built);
   CHECK_CL(clReleaseProgram(built));
   return clBuildProgram(r->program, 0, NULL, NULL, NULL, NULL);
}

static void
do_options(struct run *r)
{
   r->options = rest_of_line(r);
   if (r->program)
      CHECK_CL(clReleaseProgram(r->program));
   r->program = NULL;
}

static void
do_build_fails(struct run *r)
{
   /* These are about source text, and a module has neither its lines nor most of its mistakes. */
   if (is_spirv(r)) {
      rest_of_line(r);
      return;
   }

   if (!r->program && build(r) == CL_SUCCESS)
      fail(r, "the build succeeded");

   char *log = test_build_log(&r->t, r->program);
   if (!strstr(log, rest_of_line(r)))
      fail(r, "the log does not say this:\n%s", log);
   free(log);
   r->num_checks++;
}

static struct object *
add_object(struct run *r)
{
   CHECK(r->num_objects < MAX_OBJECTS);
   r->objects[r->num_objects].name = word(r);
   return &r->objects[r->num_objects++];
}

static void
do_queue(struct run *r)
{
   struct object *object = add_object(r);
   object->queue = test_device_queue(&r->t, number(r, word(r)), !strcmp(object->name, "default"));
}

static void
do_pipe(struct run *r)
{
   struct object *object = add_object(r);
   cl_uint packet_B = number(r, word(r));
   object->pipe = test_pipe(&r->t, packet_B, number(r, word(r)));
}

/* Reads "8" or "8x4x2", and returns how many dimensions that was. */
static cl_uint
read_sizes(struct run *r, size_t sizes[3])
{
   char *text = word(r);
   cl_uint dims = 0;

   for (char *part; dims < 3 && (part = strsep(&text, "x"));)
      sizes[dims++] = number(r, part);
   return dims;
}

static void
set_argument(struct run *r, cl_kernel kernel, cl_uint index, const char *text)
{
   /* The latest object of a name hides the earlier ones. */
   for (unsigned i = r->num_objects; i--;) {
      const struct object *object = &r->objects[i];

      if (strcmp(object->name, text) != 0)
         continue;
      if (object->pipe)
         test_set_arg(kernel, index, object->pipe);
      else
         test_set_arg(kernel, index, object->queue);
      return;
   }

   if (!strncmp(text, "local:", 6)) {
      CHECK_CL(clSetKernelArg(kernel, index, number(r, text + 6), NULL));
   } else {
      cl_int value = number(r, text);
      test_set_arg(kernel, index, value);
   }
}

static void
check_all_output_was_expected(struct run *r)
{
   if (r->unread && *r->unread)
      fail(r, "the launches before this also printed:\n%s", r->unread);
   free(r->printed);
   r->printed = r->unread = NULL;
}

static void
launch(struct run *r, bool must_fail)
{
   check_all_output_was_expected(r);
   r->kernel_name = word(r);
   if (!r->program && build(r) != CL_SUCCESS)
      fail(r, "the build failed:\n%s", test_build_log(&r->t, r->program));

   cl_kernel kernel = test_kernel(r->program, r->kernel_name);
   size_t global[3], local[3], offset[3] = {0};
   cl_uint dims = read_sizes(r, global), index = 0;
   bool has_local = read_sizes(r, local) == dims && local[0];

   test_set_arg(kernel, index++, r->out);
   for (const char *text; (text = optional_word(r));) {
      if (!strcmp(text, "offset"))
         read_sizes(r, offset);
      else
         set_argument(r, kernel, index++, text);
   }

   if (!r->num_launches) {
      r->saved_stdout = dup(STDOUT_FILENO);
      r->capture = memfd_create("stdout", 0);
      CHECK(r->saved_stdout >= 0 && r->capture >= 0);
      dup2(r->capture, STDOUT_FILENO);
   }

   CHECK(r->num_launches < MAX_LAUNCHES);
   struct launch *launched = &r->launches[r->num_launches++];

   *launched = (struct launch){.line = r->line, .must_fail = must_fail};
   CHECK_CL(clEnqueueNDRangeKernel(r->t.queue, kernel, dims, offset, global,
                                   has_local ? local : NULL, 0, NULL, &launched->event));
   CHECK_CL(clReleaseKernel(kernel));
}

/* Checks how each launch ended, and collects what they printed. */
static void
wait_for_launches(struct run *r)
{
   cl_int statuses[MAX_LAUNCHES];
   const unsigned count = r->num_launches;

   if (!count)
      return;

   for (unsigned i = 0; i < count; i++)
      statuses[i] = test_wait(r->launches[i].event);
   r->num_launches = 0;
   fflush(stdout);
   dup2(r->saved_stdout, STDOUT_FILENO);

   for (unsigned i = 0; i < count; i++) {
      if ((statuses[i] != CL_COMPLETE) != r->launches[i].must_fail)
         test_fail("%s:%u: the event's status is %d", r->path, r->launches[i].line, statuses[i]);
   }

   off_t size_B = lseek(r->capture, 0, SEEK_END);
   CHECK(size_B >= 0);
   r->printed = r->unread = calloc(1, size_B + 1);
   CHECK_EQ(pread(r->capture, r->printed, size_B, 0), size_B);
   close(r->capture);
   close(r->saved_stdout);
}

static void
do_launch(struct run *r)
{
   launch(r, false);
}

static void
do_launch_fails(struct run *r)
{
   launch(r, true);
   r->num_checks++;
}

/* Reads values and ranges such as "3..7" to the end of the line. */
static size_t
read_values(struct run *r, cl_int *values)
{
   size_t count = 0;

   for (char *text; (text = optional_word(r));) {
      char *dots = strstr(text, "..");
      if (dots)
         *dots = '\0';

      long long first = number(r, text), last = dots ? number(r, dots + 2) : first;
      CHECK(first <= last && count + (last - first) < OUT_INTS);
      while (first <= last)
         values[count++] = first++;
   }
   return count;
}

static void
do_expect(struct run *r)
{
   static cl_int expected[OUT_INTS], found[OUT_INTS];
   size_t first = number(r, word(r)), repeats = 1;
   const char *next = word(r);

   if (next[0] == 'x') {
      repeats = number(r, next + 1);
      next = word(r);
   }

   size_t period = read_values(r, expected), count = period * repeats;
   if (strcmp(next, ":") != 0 || !count || first + count > OUT_INTS)
      fail(r, "expected FIRST [xN] : VALUE...");

   test_read(&r->t, r->out, first, count, found);
   for (size_t i = 0; i < count; i++) {
      if (found[i] != expected[i % period])
         fail(r, "out[%zu] is %d, expected %d", first + i, found[i], expected[i % period]);
   }
   r->num_checks++;
}

static void
do_clear(struct run *r)
{
   CHECK_CL(clReleaseMemObject(r->out));
   r->out = test_buffer(&r->t, OUT_INTS * sizeof(cl_int));
}

/* Takes a line out of the unread output: the first, or else any. */
static void
match_output(struct run *r, bool anywhere)
{
   const char *text = rest_of_line(r);
   size_t length = strlen(text);

   for (char *line = r->unread, *end; line && (end = strchr(line, '\n')); line = end + 1) {
      if (end == line + length && !strncmp(line, text, length)) {
         memmove(line, end + 1, strlen(end + 1) + 1);
         r->num_checks++;
         return;
      }
      if (!anywhere)
         break;
   }
   fail(r, "the output left is:\n%s", r->unread ? r->unread : "");
}

static void
do_stdout(struct run *r)
{
   match_output(r, false);
}

static void
do_stdout_anywhere(struct run *r)
{
   match_output(r, true);
}

static void
do_notified(struct run *r)
{
   /* A module has no lines. */
   char *line = is_spirv(r) ? strstr(r->rest, " at line") : NULL;
   if (line)
      *line = '\0';

   if (!test_was_notified(rest_of_line(r)))
      fail(r, "the context's callback was not told this");
   r->num_checks++;
}

static void
leave_to_profile(struct run *r)
{
   rest_of_line(r);
}

static const struct {
   const char *name;
   void (*run)(struct run *r);
} commands[] = {
   {"also", leave_to_profile},
   {"build-fails", do_build_fails},
   {"clear", do_clear},
   {"expect", do_expect},
   {"launch", do_launch},
   {"launch-fails", do_launch_fails},
   {"mistakes", leave_to_profile},
   {"no-check", leave_to_profile},
   {"no-spirv", leave_to_profile},
   {"notified", do_notified},
   {"options", do_options},
   {"pipe", do_pipe},
   {"queue", do_queue},
   {"spirv-cost", leave_to_profile},
   {"stats", leave_to_profile},
   {"stdout", do_stdout},
   {"stdout-anywhere", do_stdout_anywhere},
};

static void
run_line(struct run *r, char *line)
{
   r->rest = line;
   const char *name = word(r);

   for (unsigned i = 0; i < ARRAY_SIZE(commands); i++) {
      if (!strcmp(commands[i].name, name)) {
         if (commands[i].run != do_launch && commands[i].run != do_launch_fails)
            wait_for_launches(r);
         commands[i].run(r);
         if (optional_word(r))
            fail(r, "the line goes on too long");
         return;
      }
   }
   fail(r, "there is no command \"%s\"", name);
}

int
main(int argc, char **argv)
{
   if (argc < 2)
      test_fail("usage: run-case FILE [unoptimised|binary|linked|spirv-O0|spirv-O2]");

   char *source = test_read_file(argv[1]), *lines = strdup(source);
   char *prelude = test_read_file(TEST_DIR "/cases/prelude.h");
   struct run r = {
      .t = test_open(),
      .path = argv[1],
      .variant = argc > 2 ? argv[2] : "",
      .prelude = prelude,
      .source = source,
      .options = "-cl-std=CL2.0",
   };

   CHECK(argc == 2 || is_spirv(&r) || is_variant(&r, "unoptimised") || is_variant(&r, "binary") ||
         is_variant(&r, "linked"));
   r.out = test_buffer(&r.t, OUT_INTS * sizeof(cl_int));

   for (char *next = lines, *line; (line = strsep(&next, "\n"));) {
      r.line++;
      if (!strncmp(line, "//!", 3))
         run_line(&r, line + 3);
   }

   wait_for_launches(&r);
   check_all_output_was_expected(&r);
   if (!r.num_checks)
      fail(&r, "the file checks nothing");

   for (unsigned i = 0; i < r.num_objects; i++) {
      const struct object *object = &r.objects[i];
      CHECK_CL(object->pipe ? clReleaseMemObject(object->pipe)
                            : clReleaseCommandQueue(object->queue));
   }
   CHECK_CL(clReleaseMemObject(r.out));
   if (r.program)
      CHECK_CL(clReleaseProgram(r.program));
   test_close(&r.t);
   free(lines);
   free(prelude);
   free(source);
   return test_pass();
}
