/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A job is one submission to the kernel driver, which resets the GPU if it takes too long. */

#pragma once

#include "types.h"

/* Each host queue has one of these, at an address that never changes. */
struct devenq_job {
   /* The command processor writes this before the job's first launch or tree, at a moment when no
    * shader of the queue is running. It is on the same clock as devenq_clock().
    */
   uint64_t start_ticks;

   /* A launch clears this when it leaves work to a later job, as slice.h describes. Nothing that
    * the host has recorded behind that launch may then run. The host has it set again.
    */
   uint32_t may_run;
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_job, 16);
