/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The headers of clCompileProgram behave as files with their names would. */

#include <unistd.h>

#include "test.h"

#define MAX_HEADERS 3

static const struct example {
   const char *includes, *options;
   const char *names[MAX_HEADERS], *texts[MAX_HEADERS];
   cl_int value; /* or 0 if the build is to fail */
} examples[] = {
   {"#include \"lib/a.h\"", "", {"lib/a.h", "top.h"}, {"#include \"../top.h\"", "#define V 1"}, 1},
   {"#include <lib/a.h>", "", {"lib/a.h", "lib/b.h"}, {"#include \"./b.h\"", "#define V 2"}, 2},
   {"#include <lib/a.h>", "", {"lib/a.h", "top.h"}, {"#include \"top.h\"", "#define V 3"}, 3},
   {"#include \"a/b.h\"", "", {"./a//b.h"}, {"#define V 4"}, 4},
   {"#include \"/no/such/a.h\"", "", {"/no/such/a.h"}, {"#define V 5"}, 5},
   {"#include <../prelude.h>", "", {"../prelude.h"}, {"#define V 6"}, 6},
   {"#include \"../../../../a.h\"",
    "",
    {"../../../a.h", "../../../../a.h"},
    {"#error", "#define V 7"},
    7},
   {"#include \"a.h\"", "", {"a.h", "a.h"}, {"#define V 8", "#error"}, 8},
   {"#include \"a.h\"\n#include <a.h>\n#include \"lib/../a.h\"",
    "",
    {"a.h", "lib/b.h"},
    {"#pragma once\nenum { V = 9 };", " "},
    9},
   {"#include <a.h>", "-I lib", {"lib/a.h"}, {"#define V 10"}, 10},
   {"#include \"a.h\"", "", {"", "lib/", "a.h"}, {"#error", "#error", "#define V 11"}, 11},
   {"#include \"a.h\"", "", {"lib/a.h"}, {"#define V 12"}, 0},

   /* An embedded header hides a file of its name, and no other. */
   {"#include \"disk.h\"", "", {"disk.h"}, {"#define V 13"}, 13},
   {"#include <disk.h>", "-I .", {"disk.h"}, {"#define V 14"}, 14},
   {"#include <a.h>", "-I .", {"a.h"}, {"#include <disk.h>"}, 99},
   {"#include <disk.h>", "", {"a.h"}, {" "}, 0},
};

static cl_int
value_of(struct test *t, const struct example *example)
{
   cl_program headers[MAX_HEADERS];
   cl_uint count = 0;
   cl_int value = 0;
   char *source;

   for (; count < MAX_HEADERS && example->names[count]; count++)
      headers[count] = test_source(t, example->texts[count]);

   CHECK(asprintf(&source, "%s\nkernel void k(global int *p) { *p = V; }", example->includes) > 0);
   cl_program unit = test_source(t, source);
   free(source);

   if (clCompileProgram(unit, 0, NULL, example->options, count, headers,
                        (const char **)example->names, NULL, NULL) == CL_SUCCESS) {
      cl_program program = clLinkProgram(t->context, 0, NULL, "", 1, &unit, NULL, NULL, NULL);
      cl_mem out = test_buffer(t, sizeof(value));
      cl_kernel kernel = TEST_KERNEL(program, "k", out);

      test_run(t, kernel, 1, 1);
      value = test_read_int(t, out, 0);
      CHECK_CL(clReleaseKernel(kernel));
      CHECK_CL(clReleaseMemObject(out));
      CHECK_CL(clReleaseProgram(program));
   }

   CHECK_CL(clReleaseProgram(unit));
   while (count)
      CHECK_CL(clReleaseProgram(headers[--count]));
   return value;
}

int
main(void)
{
   struct test t = test_open();
   char folder[] = "/tmp/embedded-headers-XXXXXX";

   CHECK(mkdtemp(folder) && !chdir(folder));
   FILE *file = fopen("disk.h", "w");
   CHECK(file && fputs("#define V 99\n", file) >= 0 && !fclose(file));

   for (size_t i = 0; i < ARRAY_SIZE(examples); i++)
      CHECK_EQ(value_of(&t, &examples[i]), examples[i].value);

   /* They need no current folder. */
   CHECK(!unlink("disk.h") && !rmdir(folder));
   CHECK_EQ(value_of(&t, &examples[0]), examples[0].value);

   test_close(&t);
   return test_pass();
}
