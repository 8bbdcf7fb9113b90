/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The profiler. While the program runs it only counts, by the address of each instruction. When the
 * process ends, it looks up whose instructions those were.
 */

#pragma once

#include <inttypes.h>

#include "../watch.h"

enum counter {
   INSTRUCTIONS,
   VECTOR_LANES, /* that the vector instructions could have had */
   ACTIVE_LANES, /* that they did have */
   GLOBAL_B,     /* These three are in the order of enum sim_space. */
   LOCAL_B,
   SCRATCH_B,
   GLOBAL_ATOMICS,
   LOCAL_ATOMICS,
   NUM_COUNTERS,
};

struct counts {
   uint64_t of[NUM_COUNTERS];
};

/* For code that has no tables, only `counts` is set, and has one element. */
struct devenq_code_profile {
   struct counts *counts; /* for each dword */
   uint64_t *launches;    /* for each routine */
   uint32_t *offsets;     /* of each routine's entry point */
   void *elf;
   size_t elf_B;
};

/* A kernel, a block, or a part of the driver. */
struct row {
   const char *name;
   const struct devenq_watched_code *code; /* NULL for the driver's */
   const struct devenq_routine *routine;
   uint64_t launches;
   struct counts counts;
   uint64_t packed_instructions; /* those that ran in the task kernel */
};

/* What one row did on one line of the source. */
struct line {
   const struct row *row;
   unsigned file, number; /* The file is 0 if its text is not known. */
   const char *file_name;
   struct counts counts;
};

/* It is a ralloc context. The rows and the totals have the most instructions first. */
struct profile {
   struct util_dynarray rows;        /* struct row * */
   struct util_dynarray lines;       /* struct line * */
   struct util_dynarray line_totals; /* the same, with the rows of each program added up */
   const struct row *scheduler;
   struct counts total;
};

/* `others` has the instructions of all code that the runtime has not named. */
struct profile *devenq_gather_profile(const struct counts *others);
void devenq_write_profile(const struct profile *profile);
