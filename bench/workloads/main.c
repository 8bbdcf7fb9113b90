/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: PROGRAM WORKLOAD SIZE [OPTION]
 *
 * Runs one workload. workloads.h says what the two numbers mean to each.
 */

#include <string.h>

#include "workloads.h"

static const struct workload workloads[] = {
   {"plain", run_plain},
   {"fan-out", run_fan_out},
   {"uneven", run_uneven},
   {"tree", run_tree},
   {"chain", run_chain},
   {"solver", run_solver},
   {"host-chain", run_host_chain},
   {"event-chain", run_event_chain},
   {"nested-chain", run_nested_chain},
   {"markers", run_markers},
   {"tasks", run_tasks},
   {"deep-nesting", run_deep_nesting},
   {"fibonacci", run_fibonacci},
   {"leaves", run_leaves},
   {"search", run_search},
   {"grid-search", run_grid_search},
   {"tail-search", run_tail_search},
   {"demo", run_demo},
   {"pipes", run_pipes},
   {"forest", run_forest},
   {"both-ends", run_both_ends},
   {"both-ends-mixed", run_both_ends_mixed},
   {NULL, NULL},
};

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
