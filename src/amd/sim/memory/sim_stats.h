/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The totals of `devenq-run --stats`. */

#ifndef SIM_STATS_H
#define SIM_STATS_H

#include <stdint.h>

struct sim_stats {
   uint64_t submissions;
   uint64_t dispatches;
   uint64_t wave_instructions;
   uint64_t global_atomics;
   uint64_t allocated_bytes;
   uint64_t idle_waits;
   uint64_t busy_ends;    /* jobs whose packets ended before their waves did */
   uint64_t system_bytes; /* that shaders loaded, stored or updated in system memory */
};

void sim_stats_add(const struct sim_stats *stats);

#endif
