/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What devenq-bench has measured, and its two ways to print that. */

#pragma once

#include <stdbool.h>

#define MAX_RUNS  1000
#define MAX_PARTS 8
#define TEXT_B    256

struct device_info {
   char platform[TEXT_B], name[TEXT_B], driver[TEXT_B];
};

/* A workload's result. Its parts are the ways or the steps that are timed apart. */
struct result {
   const char *name, *unit;
   unsigned size;
   const char *failure; /* or NULL */

   unsigned num_parts;
   struct part {
      char label[32];
      unsigned num_runs;
      double us[MAX_RUNS];
   } parts[MAX_PARTS];
};

void report_begin(bool json, const struct device_info *device, unsigned num_runs);

/* This sorts the times. */
void report_result(bool json, struct result *result, bool is_first);

void report_end(bool json);
