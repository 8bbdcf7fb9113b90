/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: PROGRAM WORKLOAD SIZE [OPTION]
 *
 * Runs one workload. workloads.h says what the two numbers mean to each.
 */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "workloads.h"

static const struct workload workloads[] = {
   {"plain", run_plain},
   {"fan-out", run_fan_out},
   {"uneven", run_uneven},
   {"tree", run_tree},
   {"chain", run_chain},
   {"host-chain", run_host_chain},
   {"event-chain", run_event_chain},
   {"nested-chain", run_nested_chain},
   {"markers", run_markers},
   {"search", run_search},
   {"demo", run_demo},
   {"pipes", run_pipes},
   {"forest", run_forest},
   {"both-ends", run_both_ends},
   {"both-ends-mixed", run_both_ends_mixed},
   {NULL, NULL},
};

void
fail(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   fputs("error: ", stderr);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   va_end(args);
   exit(EXIT_FAILURE);
}

void *
allocate(size_t count, size_t size_B)
{
   void *memory = calloc(count, size_B);
   if (!memory)
      fail("out of memory");
   return memory;
}

void
expect_all(device_memory buffer, size_t count, int value)
{
   int *data = allocate(count, sizeof(*data));

   device_read(buffer, data, count * sizeof(*data));
   for (size_t i = 0; i < count; i++) {
      if (data[i] != value)
         fail("int %zu is %d, and should be %d", i, data[i], value);
   }
   free(data);
}

static const struct workload *
find(const struct workload *table, const char *name)
{
   for (; table->name; table++) {
      if (!strcmp(table->name, name))
         return table;
   }
   return NULL;
}

static unsigned
parse(const char *text)
{
   char *end;
   const unsigned long number = strtoul(text, &end, 10);

   if (*end || !number || number > INT32_MAX)
      fail("'%s' is not a number from 1 to %d", text, INT32_MAX);
   return number;
}

int
main(int argc, char **argv)
{
   if (argc != 3 && argc != 4)
      fail("usage: %s WORKLOAD SIZE [OPTION]", argv[0]);

   const struct workload *workload = find(workloads, argv[1]) ?: find(device_workloads, argv[1]);
   if (!workload)
      fail("there is no workload named '%s'", argv[1]);

   workload->run(parse(argv[2]), argc == 4 ? parse(argv[3]) : 0);
   return EXIT_SUCCESS;
}
