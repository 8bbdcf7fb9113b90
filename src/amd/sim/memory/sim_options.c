/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_options.h"

#include <stdlib.h>
#include <string.h>

#include "util/hash_table.h"
#include "util/u_atomic.h"
#include "util/u_debug.h"

#include "sim_report.h"

struct sim_options sim_options;

static uint64_t num_operations[SIM_NUM_INJECTIONS];

static const struct {
   const char *option;
   const char *fault;
} injections[SIM_NUM_INJECTIONS] = {
   [SIM_FAIL_ALLOCATION] = {"AMDGPU_SIM_FAIL_ALLOCATION", "a failure of allocation"},
   [SIM_FAIL_SUBMISSION] = {"AMDGPU_SIM_FAIL_SUBMISSION", "a failure of submission"},
   [SIM_HANG_DISPATCH] = {"AMDGPU_SIM_HANG_DISPATCH", "a hang of dispatch"},
};

static const struct debug_named_value sync_op_names[] = {
   {"wait", SIM_WAIT_IDLE, "CS_PARTIAL_FLUSH or WAIT_REG_MEM"},
   {"scalar", SIM_INVALIDATE_SCALAR, "Invalidation of the scalar caches"},
   {"vector", SIM_INVALIDATE_VECTOR, "Invalidation of the vector caches"},
   {"gl1", SIM_INVALIDATE_GL1, "Invalidation of the GL1 caches"},
   {"writeback", SIM_WRITE_BACK_L2, "Write-back of L2"},
   {"refetch", SIM_REFETCH, "REWIND or PFP_SYNC_ME"},
   DEBUG_NAMED_VALUE_END,
};

static const char *const recovery_names[SIM_NUM_RECOVERIES] = {"soft", "ring", "full", "vram"};
static const char *const staleness_names[SIM_NUM_STALENESSES] = {"none", "entered", "all"};

/* Returns the index of the name that the option has. */
static unsigned
get_choice(const char *option, const char *const *names, unsigned count, unsigned usual,
           const char *choices)
{
   const char *name = debug_get_option(option, names[usual]);

   for (unsigned i = 0; i < count; i++) {
      if (!strcmp(name, names[i]))
         return i;
   }
   sim_log("%s must be %s, not \"%s\"", option, choices, name);
   exit(EXIT_FAILURE);
}

void
sim_options_init(void)
{
   sim_options = (struct sim_options){
      .seed = debug_get_num_option("AMDGPU_SIM_SEED", 0),
      .timeout_ns = debug_get_num_option("AMDGPU_SIM_TIMEOUT_MS", 2000) * 1000000,
      .stats_path = debug_get_option("AMDGPU_SIM_STATS", NULL),
      .report_races = debug_get_bool_option("AMDGPU_SIM_REPORT_RACES", false),
      .recovery = get_choice("AMDGPU_SIM_RECOVERY", recovery_names, SIM_NUM_RECOVERIES,
                             SIM_FULL_RESET, "soft, ring, full or vram"),
      .staleness = get_choice("AMDGPU_SIM_STALE", staleness_names, SIM_NUM_STALENESSES,
                              SIM_STALE_NONE, "none, entered or all"),
      .save_waves = debug_get_bool_option("AMDGPU_SIM_SAVE_WAVES", false),
      .preempts = debug_get_bool_option("AMDGPU_SIM_PREEMPTION", false),
      .fault_length = debug_get_num_option("AMDGPU_SIM_FAULT_LENGTH", 1),
      .dropped_ops = debug_get_flags_option("AMDGPU_SIM_DROP", sync_op_names, 0),
      .dropped_nth = debug_get_num_option("AMDGPU_SIM_DROP_NTH", 1),
      .first_dropping_chain = debug_get_num_option("AMDGPU_SIM_DROP_FROM", 1),
      .last_dropping_chain = debug_get_num_option("AMDGPU_SIM_DROP_TO", INT64_MAX),
   };
   for (unsigned i = 0; i < SIM_NUM_INJECTIONS; i++)
      sim_options.first_fault[i] = debug_get_num_option(injections[i].option, 0);
}

bool
sim_inject_fault(enum sim_injection kind)
{
   const uint64_t first = sim_options.first_fault[kind];
   const uint64_t ordinal = p_atomic_inc_return(&num_operations[kind]);

   if (!first || ordinal < first || ordinal - first >= sim_options.fault_length)
      return false;
   sim_log("injected %s %" PRIu64, injections[kind].fault, ordinal);
   return true;
}

uint16_t
sim_faulty_revision(void)
{
   const uint64_t faults[] = {
      sim_options.staleness,
      sim_options.first_fault[SIM_HANG_DISPATCH],
      sim_options.dropped_ops,
   };

   return faults[0] || faults[1] || faults[2]
             ? _mesa_hash_data(faults, sizeof(faults)) % INT16_MAX + 1
             : 0;
}
