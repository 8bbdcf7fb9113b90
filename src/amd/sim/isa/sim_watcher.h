/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a tool can see of the waves, much as a debugger and a thread trace can on a real GPU.
 *
 * A watcher is a preloaded library that defines amdgpu_sim_watcher(). The rings call its hooks, and
 * may do so at the same time. This header needs no other of the simulator's.
 */

#ifndef SIM_WATCHER_H
#define SIM_WATCHER_H

#include <stdbool.h>
#include <stdint.h>

enum sim_space {
   SIM_SPACE_GLOBAL,
   SIM_SPACE_LDS,
   SIM_SPACE_SCRATCH,
   SIM_NUM_SPACES,
};

struct sim_watched_wave {
   unsigned pci_bus; /* of its GPU */
   unsigned size;
   uint64_t code_va; /* where its shader starts */

   /* The watcher may change these, as a trap handler could. */
   uint32_t (*vgprs)[64];

   /* These are the watcher's own. Each is NULL when the wave or its group starts. */
   void *data;
   void **group_data;

   /* Copies what is in memory for one lane, past all caches. A global address must be mapped. */
   void (*read)(struct sim_watched_wave *wave, unsigned lane, enum sim_space space,
                uint64_t address, void *to, unsigned size_B);
};

/* Any of these may be NULL. */
struct sim_watcher {
   /* Before each instruction. It has the count of active lanes if it names a VGPR, and else -1. */
   void (*instruction)(struct sim_watched_wave *wave, uint64_t va, int num_lanes);

   /* For each access to memory by the instruction at `va`, with the totals of its lanes. */
   void (*access)(struct sim_watched_wave *wave, uint64_t va, enum sim_space space, unsigned size_B,
                  unsigned num_atomics);

   /* For s_ttracedata, with which a shader writes M0 to a thread trace. */
   void (*trace_data)(struct sim_watched_wave *wave, uint32_t m0, uint64_t exec);

   void (*end)(struct sim_watched_wave *wave);
};

struct sim_watcher amdgpu_sim_watcher(void);

#endif
