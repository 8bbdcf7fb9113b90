/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the probe of the command processor's loop shares with its kernel. The probe is described in
 * vqueue's si_vqueue_probe.c.
 */

#pragma once

#include "pm4.h"

#define DEVENQ_PROBE_RUNS 7

/* One run of the kernel. The host writes all but `name`. */
struct devenq_probe_run {
   struct devenq_pm4_launch packets;
   DEVENQ_PTR(struct devenq_pm4_launch) slot; /* where to put them, or 0 */
   uint32_t name;                             /* the argument that this run was launched with */
};

struct devenq_probe {
   struct devenq_probe_run runs[DEVENQ_PROBE_RUNS];
   uint32_t num_runs;
};

struct devenq_probe_arguments {
   DEVENQ_PTR(struct devenq_probe) probe;
   uint32_t name;
};
