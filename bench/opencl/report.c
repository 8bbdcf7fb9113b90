/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void
print_string(const char *key, const char *text)
{
   printf("\"%s\": \"", key);
   for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
      if (*c == '"' || *c == '\\' || *c < ' ')
         printf("\\u%04x", *c);
      else
         putchar(*c);
   }
   fputs("\", ", stdout);
}

void
report_begin(bool json, const struct device_info *device, unsigned num_runs)
{
   /* devenq-run sets this with --sim. */
   const bool is_simulated = getenv("AMDGPU_GPU_ID");

   if (json) {
      putchar('{');
      print_string("platform", device->platform);
      print_string("device", device->name);
      print_string("driver", device->driver);
      printf("\"simulated\": %s, \"runs\": %u, \"workloads\": [", is_simulated ? "true" : "false",
             num_runs);
      return;
   }

   printf("Platform  %s\nDevice    %s\nDriver    %s\nRuns      %u\n", device->platform,
          device->name, device->driver, num_runs);
   if (is_simulated)
      puts("This GPU is simulated, so the times say nothing about a real one.");
   printf("\n%-14s%20s  %-18s%12s%12s\n", "workload", "size", "part", "median us", "least us");
}

static int
compare_times(const void *a, const void *b)
{
   return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double
median(const struct part *part)
{
   return (part->us[(part->num_runs - 1) / 2] + part->us[part->num_runs / 2]) / 2;
}

static void
print_object(const struct result *r, unsigned num_parts)
{
   fputs("\n {", stdout);
   print_string("name", r->name);
   printf("\"size\": %u, ", r->size);
   print_string("unit", r->unit);
   if (r->failure)
      print_string("failure", r->failure);

   fputs("\"parts\": [", stdout);
   for (unsigned i = 0; i < num_parts; i++) {
      fputs(i ? ", {" : "{", stdout);
      print_string("label", r->parts[i].label);
      printf("\"median_us\": %.1f, \"least_us\": %.1f}", median(&r->parts[i]), r->parts[i].us[0]);
   }
   fputs("]}", stdout);
}

static void
print_rows(const struct result *r, unsigned num_parts)
{
   char size[64];

   snprintf(size, sizeof(size), "%u %s", r->size, r->unit);
   if (r->failure)
      printf("%-14s%20s  FAILED: %s\n", r->name, size, r->failure);

   for (unsigned i = 0; i < num_parts; i++) {
      const struct part *part = &r->parts[i];

      printf("%-14s%20s  %-18s%12.1f%12.1f\n", i ? "" : r->name, i ? "" : size,
             strcmp(part->label, "all") ? part->label : "", median(part), part->us[0]);
   }
}

void
report_result(bool json, struct result *result, bool is_first)
{
   /* The time of a wrong result means nothing. */
   const unsigned num_parts = result->failure ? 0 : result->num_parts;

   for (unsigned i = 0; i < num_parts; i++)
      qsort(result->parts[i].us, result->parts[i].num_runs, sizeof(double), compare_times);

   if (json) {
      fputs(is_first ? "" : ",", stdout);
      print_object(result, num_parts);
   } else {
      print_rows(result, num_parts);
   }
}

void
report_end(bool json)
{
   if (json)
      puts("\n]}");
}
