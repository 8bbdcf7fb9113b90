/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The memory of the resident kernel. This header is both C++ and OpenCL C. */

#pragma once

#include "records.h"

/* The host writes all of it first, with zero where nothing else is said. */
struct resident {
   struct devenq_tree tree;
   struct devenq_records records;

   /* Host: 1 keeps children out of the scheduler's thread block, so that every
    * round crosses from one multiprocessor to another and back.
    */
   uint32_t first_worker;

   /* The scheduler's thread block writes these at the end. */
   uint32_t num_rounds;
   uint64_t scheduler_cycles, all_cycles;
   struct devenq_report report;

   /* The round's number, above how many workers it has. */
   uint64_t start __attribute__((aligned(128)));

   /* Each worker adds 1 for each round. */
   uint32_t finished __attribute__((aligned(128)));
};
