/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_stats.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#include "sim_options.h"
#include "sim_report.h"

#define STATS_FORMAT                                                                               \
   "{\"submissions\": %" PRIu64 ", \"dispatches\": %" PRIu64 ", \"wave_instructions\": %" PRIu64   \
   ", \"global_atomics\": %" PRIu64 ", \"allocated_bytes\": %" PRIu64 ", \"idle_waits\": %" PRIu64 \
   ", \"busy_ends\": %" PRIu64 ", \"system_bytes\": %" PRIu64 "}\n"

/* The totals live in the file. It is thus right however the process ends, and the processes that
 * share it add up.
 */
void
sim_stats_add(const struct sim_stats *stats)
{
   if (!sim_options.stats_path)
      return;

   FILE *file = fopen(sim_options.stats_path, "r+e");
   if (!file) {
      sim_log("cannot update %s: %s", sim_options.stats_path, strerror(errno));
      return;
   }
   flock(fileno(file), LOCK_EX);

   struct sim_stats old;
   if (fscanf(file, STATS_FORMAT, &old.submissions, &old.dispatches, &old.wave_instructions,
              &old.global_atomics, &old.allocated_bytes, &old.idle_waits, &old.busy_ends,
              &old.system_bytes) != 8)
      old = (struct sim_stats){0};

   fseek(file, 0, SEEK_SET);
   fprintf(file, STATS_FORMAT, old.submissions + stats->submissions,
           old.dispatches + stats->dispatches, old.wave_instructions + stats->wave_instructions,
           old.global_atomics + stats->global_atomics, old.allocated_bytes + stats->allocated_bytes,
           old.idle_waits + stats->idle_waits, old.busy_ends + stats->busy_ends,
           old.system_bytes + stats->system_bytes);
   fclose(file);
}
