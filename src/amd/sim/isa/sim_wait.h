/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The counters of s_waitcnt: "Data Dependency Resolution" in the ISA manuals.
 *
 * The simulator performs a memory operation at once. It then remembers the operation until a wait
 * guarantees that hardware would have finished it too, and reports whatever relies on it earlier.
 */

#ifndef SIM_WAIT_H
#define SIM_WAIT_H

#include "sim_decode.h"

/* Notes the registers that the instruction must find ready, after a unit has bound it. */
void sim_bind_registers(const struct sim_asm *line, struct sim_inst *inst);

/* Reports if one of those is still being loaded. */
void sim_check_registers(const struct sim_wave *wave, const struct sim_inst *inst);

/* Enters the running instruction in a queue. Its result, if it has one, goes to these lanes. */
void sim_issue(struct sim_wave *wave, enum sim_queue queue, uint64_t lanes);

/* The queue of a vector memory access. GFX10 gave stores a counter of their own. */
static inline enum sim_queue
sim_vector_queue(const struct sim_wave *wave, const struct sim_access *access)
{
   const bool has_result = access->kind == SIM_LOAD || access->returns;
   return has_result || wave->gfx_level < GFX10 ? SIM_QUEUE_VECTOR : SIM_QUEUE_STORE;
}

/* The instruction that waits for a queue on this chip, for a report. */
const char *sim_wait_name(const struct sim_wave *wave, enum sim_queue queue);

/* Remembers a store, or checks a load against other waves' stores. These come before sim_issue. */
void sim_order_lds(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                   const uint32_t *offsets);
void sim_order_global(struct sim_wave *wave, const struct sim_access *access, uint64_t lanes,
                      const uint64_t *va);

void sim_waits_reset(struct sim_wave *wave);
void sim_waits_at_barrier(struct sim_wave *wave);

#endif
