/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The memory of the resident kernel. This header is both C++ and OpenCL C. */

#pragma once

#include "records.h"

#define RESIDENT_LANES 1024

/* This lies just before the tree's data, and is copied with the first contents of that. */
struct resident {
   struct devenq_record records[DEVENQ_ROUND_DISPATCHES];
   struct devenq_report report;

   /* Whichever thread block runs the scheduler adds to these. */
   uint64_t num_rounds, scheduler_cycles;

   /* A union start, which the scheduler's thread block writes and the others wait for. */
   uint64_t start __attribute__((aligned(128)));

   /* How many of a round's workers have ended. */
   uint32_t num_ended __attribute__((aligned(128)));

   struct devenq_tree tree[] __attribute__((aligned(256)));
};
