/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The simulated device as a whole: which chip it is, its options, its clock and its counters. */

#ifndef SIM_DEVICE_H
#define SIM_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

#include "amd_family.h"
#include "c11/threads.h"
#include "drm-uapi/amdgpu_drm.h"
#include "util/macros.h"

/* What registers, LDS, scratch and buffers hold until they are written. As an address it is
 * never mapped, and as a command it is not a packet.
 */
#define SIM_POISON 0x7fbadbadu

/* GPU time is counted, not measured, so that a run repeats exactly. */
#define SIM_INSTRUCTION_NS 4
#define SIM_PACKET_NS      200

/* What a packet can do to order memory accesses. */
enum sim_sync_op {
   SIM_INVALIDATE_CODE = 1 << 0,
   SIM_INVALIDATE_SCALAR = 1 << 1,
   SIM_INVALIDATE_VECTOR = 1 << 2,
   SIM_INVALIDATE_GL1 = 1 << 3,
   SIM_WRITE_BACK_L2 = 1 << 4,
   SIM_WAIT_IDLE = 1 << 5,
   SIM_REFETCH = 1 << 6,
};

/* The operations that can be made to fail. */
enum sim_injection {
   SIM_FAIL_ALLOCATION,
   SIM_FAIL_SUBMISSION,
   SIM_HANG_DISPATCH,
   SIM_NUM_INJECTIONS,
};

struct sim_options {
   uint64_t seed;
   uint64_t timeout_ns;
   const char *stats_path;
   bool report_races;

   /* The ordinal of the first operation that is made to fail, or 0; and how many in a row do. */
   uint64_t first_fault[SIM_NUM_INJECTIONS];
   uint64_t fault_length;

   /* In each chained buffer, the Nth packet that has these enum sim_sync_op does without them. */
   unsigned dropped_ops;
   unsigned dropped_nth;
};

struct sim_stats {
   uint64_t submissions;
   uint64_t dispatches;
   uint64_t wave_instructions;
   uint64_t global_atomics;
   uint64_t allocated_bytes;
};

struct sim_device {
   const struct amdgpu_device *chip;
   enum amd_gfx_level gfx_level;
   const char *llvm_processor;
   const struct drm_amdgpu_info_device *dev;
   struct sim_options options;

   /* Guards all that the kernel driver would own: handles, mappings, contexts and rings. */
   mtx_t lock;
   /* Broadcast whenever a fence is submitted or signals. */
   cnd_t fences_changed;

   /* These are accessed atomically. */
   uint64_t clock_ns;
   uint64_t num_operations[SIM_NUM_INJECTIONS];
   bool exiting;
};

extern struct sim_device sim;

void sim_device_init(void);
int sim_ioctl_info(void *arg);

/* Moves the GPU's clock on, and returns it in ticks of the timestamp counter. */
uint64_t sim_clock_advance(uint64_t ns);

/* Counts one operation, and says whether it is the one that an option wants to fail. */
bool sim_inject_fault(enum sim_injection kind);

void sim_stats_add(const struct sim_stats *stats);

void sim_log(const char *format, ...) PRINTFLIKE(1, 2);

#endif
