/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The simulator's side of sim_watcher.h. */

#ifndef SIM_WATCH_H
#define SIM_WATCH_H

#include "sim_inst.h"

/* All its members are NULL unless a watcher is loaded. */
extern struct sim_watcher sim_watcher;

void sim_watch_init(void);
void sim_watch_start(struct sim_wave *wave);

static inline void
sim_watch_access(struct sim_wave *wave, enum sim_space space, const struct sim_access *access,
                 uint64_t lanes)
{
   if (unlikely(sim_watcher.access)) {
      const unsigned count = util_bitcount64(lanes);

      sim_watcher.access(&wave->watched, wave->inst_va, space, count * access->size_B,
                         access->kind == SIM_ATOMIC ? count : 0);
   }
}

#endif
