/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How a launch from the host leaves its work to a later job when its own has run too long.
 *
 * The groups that one job runs of a launch are a slice. The job can stop at a slice in two ways:
 *
 *    skipped   the slice began too late, so none of it has run
 *    cut       some of its waves began too late, and have marked themselves instead of running
 *
 * Either way the command processor passes over every later launch and copy of the queue, until the
 * host has seen the stop and starts again from there.
 */

#pragma once

#include "job.h"

/* There is a mark for each wave of a slice, so this is also the size of the largest slice. */
#define DEVENQ_MAX_SLICE_WAVES (1u << 20)

enum devenq_mark {
   DEVENQ_MARK_NONE,
   DEVENQ_MARK_LATE, /* A wave writes this in place of running. */
   DEVENQ_MARK_DUE,  /* The host turns the above into this, before it launches the wave again. */
};

/* Each host queue has one of these, in memory that the host reads. */
struct devenq_stop {
   /* Kernels write these two, and the host clears them. */
   uint32_t serial; /* The command at which the job stopped, or 0 if it did not. */
   uint32_t was_cut;

   uint8_t marks[DEVENQ_MAX_SLICE_WAVES]; /* enum devenq_mark */
};

enum devenq_slice_flags {
   /* Something ran before it in this job. Without this it runs, so every job gets somewhere. */
   DEVENQ_SLICE_MAY_BE_SKIPPED = 1 << 0,

   /* Its groups have been cut before, so only the waves that are marked as due may run. */
   DEVENQ_SLICE_IS_RETRY = 1 << 1,
};

/* A kernel finds its slice this far beyond the start of its dispatch packet. */
#define DEVENQ_SLICE_OFFSET 64

/* The host writes this, but for launch_ticks. The three limits count from the start of the job. */
struct devenq_slice {
   DEVENQ_PTR(struct devenq_job) job;
   uint32_t plain_ticks; /* A wave that begins before this runs, and reads none of the rest. */
   uint32_t flags;       /* enum devenq_slice_flags */

   /* The command processor writes this just before the dispatch. All waves see the same value, so
    * they agree on whether the slice is skipped.
    */
   uint64_t launch_ticks;
   uint32_t skip_ticks, cut_ticks;

   DEVENQ_PTR(struct devenq_stop) stop;
   uint32_t serial;

   /* Groups are numbered row by row through the whole range. These numbers may wrap. */
   uint32_t num_groups[2];
   uint32_t first_group;  /* It is never late, for the same reason as above. */
   uint32_t marked_group; /* The one whose waves have the first marks. */

   uint16_t group_waves, wave_size;
};
DEVENQ_ASSERT_SIZE(devenq_slice, 64);
