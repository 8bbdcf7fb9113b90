/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A cost is what the simulator counted, so this needs `devenq-run --stats`. It is printed
 * as a line of JSON.
 */

#include <stdio.h>
#include <stdlib.h>

#include "opencl/opencl.h"

unsigned device_runs = 1;

static char *totals_before;

static char *
read_totals(void)
{
   const char *path = getenv("AMDGPU_SIM_STATS");
   char *text = NULL;
   size_t size_B = 0;

   opencl_finish();
   FILE *file = path ? fopen(path, "r") : NULL;
   const ssize_t length = file ? getline(&text, &size_B, file) : -1;
   if (length <= 0)
      fail("run this under devenq-run --stats FILE");

   fclose(file);
   text[length - 1] = '\0';
   return text;
}

void
device_begin(void)
{
   totals_before = read_totals();
}

void
device_end(const char *label)
{
   char *totals = read_totals();

   printf("{\"label\": \"%s\", \"before\": %s, \"after\": %s}\n", label, totals_before, totals);
   free(totals);
   free(totals_before);
}
