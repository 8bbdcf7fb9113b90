/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The environment variables that steer the simulator. They hold for every GPU of a process. */

#ifndef SIM_OPTIONS_H
#define SIM_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

/* What a packet can do to order memory accesses. */
enum sim_sync_op {
   SIM_INVALIDATE_CODE = 1 << 0,
   SIM_INVALIDATE_SCALAR = 1 << 1,
   SIM_INVALIDATE_VECTOR = 1 << 2,
   SIM_INVALIDATE_GL1 = 1 << 3,
   SIM_WRITE_BACK_L2 = 1 << 4,
   SIM_INVALIDATE_L2 = 1 << 5,
   SIM_WAIT_IDLE = 1 << 6,
   SIM_REFETCH = 1 << 7,
};

#define SIM_INVALIDATE_ABOVE_L2                                                                    \
   (SIM_INVALIDATE_CODE | SIM_INVALIDATE_SCALAR | SIM_INVALIDATE_VECTOR | SIM_INVALIDATE_GL1)
#define SIM_FLUSH_L2 (SIM_WRITE_BACK_L2 | SIM_INVALIDATE_L2)

/* What the kernel driver tries after a timeout, in the order of amdgpu_job_timedout. */
enum sim_recovery {
   SIM_SOFT_RECOVERY,
   SIM_RING_RESET,
   SIM_FULL_RESET,
   SIM_FULL_RESET_LOSING_VRAM,
   SIM_NUM_RECOVERIES,
};

/* The operations that can be made to fail. */
enum sim_injection {
   SIM_FAIL_ALLOCATION,
   SIM_FAIL_SUBMISSION,
   SIM_HANG_DISPATCH,
   SIM_NUM_INJECTIONS,
};

/* Which commands a faulty CP keeps from before they were written in the same job, whatever packets
 * tell it to fetch them again.
 */
enum sim_staleness {
   SIM_STALE_NONE,
   SIM_STALE_ENTERED, /* those in a page from which it has already fetched */
   SIM_STALE_ALL,
   SIM_NUM_STALENESSES,
};

struct sim_options {
   uint64_t seed;
   uint64_t timeout_ns;
   const char *stats_path;
   enum sim_recovery recovery; /* the first that is tried */
   enum sim_staleness staleness;
   bool report_races;
   bool save_waves;
   bool preempts;

   /* The ordinal of the first operation that is made to fail, or 0; and how many in a row do. */
   uint64_t first_fault[SIM_NUM_INJECTIONS];
   uint64_t fault_length;

   /* In each chained buffer, the Nth packet that has these enum sim_sync_op does without them. */
   unsigned dropped_ops;
   unsigned dropped_nth;

   /* That is only so in these buffers, counting each chain that a ring follows from 1. */
   uint64_t first_dropping_chain, last_dropping_chain;
};

extern struct sim_options sim_options;

void sim_options_init(void);

/* Returns 0 unless the options make the GPU faulty, and otherwise a number that tells how. */
uint16_t sim_faulty_revision(void);

/* Counts one operation, and says whether it is the one that an option wants to fail. */
bool sim_inject_fault(enum sim_injection kind);

#endif
