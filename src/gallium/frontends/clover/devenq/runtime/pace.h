/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Guesses at how long a kernel will take, from what it took before. They are only there to make
 * jobs of a good length. What keeps a job within the kernel driver's timeout is in slices.h.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "amd/devlib/abi/program.h"

/* How long the launches of one submission are meant to take. The clock stops it at twice this. */
uint64_t devenq_batch_ns(void);

/* All is zero until the kernel has been timed. */
struct devenq_kernel_pace {
   /* The latest launch or slice that was timed. */
   double last_ns, last_waves;

   double slice_waves; /* How many a slice may have. */
   double lone_ns;     /* What a slice of one group last took. */
};

/* An upper estimate for that many waves, up to devenq_batch_ns(). */
uint64_t devenq_pace_expected_ns(const struct devenq_kernel_pace *pace, double waves);

/* How many groups the kernel's next slice should have at most. It is at least 1. */
uint64_t devenq_pace_slice_groups(const struct devenq_kernel_pace *pace,
                                  const struct devenq_kernel *kernel, unsigned group_waves);

struct devenq_timing {
   double ns;
   uint64_t groups;
   unsigned group_waves;

   /* These were a slice that had a submission to itself, or as many as the clock let start.
    * Otherwise `ns` is only the launch's likely share of its submission's time.
    */
   bool filled_job;
   bool has_descendants; /* Their time is part of `ns`. */
};

void devenq_pace_learn(struct devenq_kernel_pace *pace, const struct devenq_timing *timing);
