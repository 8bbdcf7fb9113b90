/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Dispatches, work-groups and waves. */

#ifndef SIM_WAVE_H
#define SIM_WAVE_H

#include <stdalign.h>
#include <string.h>

#include "sid.h"
#include "util/bitscan.h"

#include "memory/sim_memory.h"
#include "memory/sim_stats.h"
#include "sim_watcher.h"

#define SIM_MAX_WAVES      64 /* resident at once; a set of them is a uint64_t */
#define SIM_MAX_LANES      64
#define SIM_MAX_VGPRS      256
#define SIM_MAX_USER_SGPRS 16
#define SIM_MAX_LDS_B      (64 * 1024)

/* Where flat addresses reach LDS and scratch (the kernel driver's gmc_v9_0_early_init). */
#define SIM_SHARED_APERTURE  0x2000000000000000ull
#define SIM_PRIVATE_APERTURE 0x1000000000000000ull

/* Builds a function for AVX2 as well; the loader picks. It does so before a sanitizer is ready. */
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) &&                 \
   !defined(__SANITIZE_ADDRESS__)
#define SIM_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define SIM_VECTORIZED
#endif

/* Scalar registers beyond s0 to s105. The numbers are ours, not the encoding's. */
enum sim_sgpr {
   SIM_VCC = 106,
   SIM_EXEC = 108,
   SIM_FLAT_SCRATCH = 110,
   SIM_M0 = 112,
   SIM_TTMP = 114, /* the trap handler's 16, in which GFX12 also passes ids to a shader */
   SIM_SCC = 130,
   SIM_ZERO = 132, /* a pair that is never written */
   SIM_SINK = 134, /* a pair that is never read */
   SIM_NUM_SGPRS = 136,
};

struct sim_dispatch {
   uint64_t id;
   uint64_t packet_va;
   uint64_t code_va;
   uint32_t rsrc1, rsrc2;
   unsigned wave_size;
   unsigned num_vgprs;
   unsigned lds_B;

   uint32_t user_sgprs[SIM_MAX_USER_SGPRS];
   uint32_t unset_user_sgprs;

   uint64_t scratch_va; /* from GFX11; before that, the shader has it in a descriptor */
   unsigned scratch_wave_B;
   unsigned scratch_waves;

   uint32_t first_group[3], end_group[3], next_group[3];
   uint32_t group_size[3], last_group_size[3];
   uint32_t tile[2]; /* the width and height of the threads that take lanes side by side */
   unsigned resident_groups;
};

struct sim_group {
   struct sim_dispatch *dispatch;
   uint32_t id[3];
   uint64_t waves; /* those that have not ended */

   /* GFX12 splits the barrier into a signal and a wait. These are the waves that have signalled a
    * barrier that is not complete, those that have yet to wait for a complete one, and those that
    * are waiting.
    */
   uint64_t signalled, released, waves_at_barrier;
   void *watcher_data;
   alignas(64) uint8_t lds[SIM_MAX_LDS_B];
};

/* A wave's part of the scratch buffer, known from its first access. */
struct sim_scratch {
   uint64_t va;
   uint8_t *data;
   unsigned poisoned_B;
};

/* The memory operations of one queue finish in order, except the scalar ones. GFX12 has a counter
 * for each queue.
 */
enum sim_queue {
   SIM_QUEUE_VECTOR, /* counted by vmcnt */
   SIM_QUEUE_LDS,    /* by lgkmcnt */
   SIM_QUEUE_SCALAR, /* by lgkmcnt too */
   SIM_QUEUE_SAMPLE, /* only on GFX12; before, samples are among the vector loads */
   SIM_QUEUE_STORE,  /* by vscnt; these have no result */
   SIM_NUM_QUEUES,
};

/* An operation's ticket is its number in its queue, from 1. */
struct sim_counter {
   uint64_t issued;
   uint64_t finished; /* the last ticket that a wait has covered */
   uint64_t filter;
};

struct sim_pending_load {
   uint64_t ticket;
   uint64_t direct_lanes, sampler_lanes; /* those that may come by each enum sim_return_path */
   uint64_t inst_va;
};

#define SIM_RECENT_STORES 4

struct sim_recent_store {
   enum sim_queue queue;
   unsigned size_B;
   uint64_t ticket;
   uint64_t late_for_barrier; /* the number of that barrier, from 1; or 0 */
   uint64_t inst_va;
   uint64_t lanes;
   struct sim_span {
      uint64_t start, end;
   } span; /* of the addresses; `end` is 0 until somebody needs it */
   uint64_t addresses[SIM_MAX_LANES];
};

/* What a wave has yet to wait for; see sim_wait.h. */
struct sim_waits {
   uint64_t filter; /* the OR of the counters' filters */
   struct sim_counter counters[SIM_NUM_QUEUES];
   uint64_t num_barriers;
   uint64_t num_stores;
   struct sim_recent_store stores[SIM_RECENT_STORES];
   /* The last load to each register. The scalar queue has SGPRs, and the others VGPRs. */
   struct sim_pending_load loads[SIM_QUEUE_STORE][SIM_MAX_VGPRS];
};

enum sim_wave_state {
   SIM_WAVE_RUNNING,
   SIM_WAVE_AT_BARRIER,
   SIM_WAVE_ENDED,
};

struct sim_wave {
   uint64_t pc; /* of the next instruction */
   uint64_t inst_va;
   const struct sim_inst *inst;

   /* Accesses to shared memory use this up, and another wave gets a turn when none is left. */
   int credit;
   enum sim_wave_state state;

   unsigned size;
   unsigned num_vgprs;

   uint32_t mode; /* the MODE register */
   /* From MODE: bit N is set if denormals of enum sim_type N are flushed. */
   uint16_t flush_inputs, flush_outputs;
   bool index_vgprs;

   enum amd_gfx_level gfx_level;
   struct sim_shaders *shaders;
   struct sim_memory *memory;
   struct sim_group *group;
   unsigned index_in_group;
   struct sim_cache_path vector_caches, scalar_caches;
   uint64_t scratch_offset;
   struct sim_scratch scratch;
   struct sim_watched_wave watched;

   uint32_t sgprs[SIM_NUM_SGPRS];
   struct sim_waits waits;
   alignas(64) uint32_t vgprs[SIM_MAX_VGPRS][SIM_MAX_LANES];
};

/* The waves of one ring, and what they share. */
struct sim_shaders {
   struct sim_decoder *decoder;
   struct sim_timer timer;
   struct sim_stats stats;

   /* The wave that is running, or NULL when the command processor is. */
   struct sim_wave *running;
   uint64_t resident_waves;
   uint64_t waves_with_late_stores;
   struct sim_wave waves[SIM_MAX_WAVES];
};

static inline uint64_t
sim_wave_bit(const struct sim_wave *wave)
{
   return BITFIELD64_BIT(wave - wave->shaders->waves);
}

#define sim_foreach_lane(lane, mask)                                                               \
   for (uint64_t lane##_left = (mask), lane;                                                       \
        lane##_left && (lane = __builtin_ctzll(lane##_left), true);                                \
        lane##_left &= lane##_left - 1)

static inline void
sim_fill(uint32_t *dwords, uint32_t value, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      dwords[i] = value;
}

static inline uint64_t
sim_sgpr_pair(const struct sim_wave *wave, unsigned reg)
{
   return wave->sgprs[reg] | (uint64_t)wave->sgprs[reg + 1] << 32;
}

static inline void
sim_set_sgpr_pair(struct sim_wave *wave, unsigned reg, uint64_t value)
{
   memcpy(&wave->sgprs[reg], &value, sizeof(value));
}

/* A lane mask takes one register in wave32, and two in wave64. */
static inline uint64_t
sim_lane_mask(const struct sim_wave *wave, unsigned reg)
{
   return wave->size == 32 ? wave->sgprs[reg] : sim_sgpr_pair(wave, reg);
}

static inline void
sim_set_lane_mask(struct sim_wave *wave, unsigned reg, uint64_t mask)
{
   if (wave->size == 32)
      wave->sgprs[reg] = mask;
   else
      sim_set_sgpr_pair(wave, reg, mask);
}

static inline uint64_t
sim_exec(const struct sim_wave *wave)
{
   return sim_lane_mask(wave, SIM_EXEC);
}

/* sim_wave.c */
void sim_wave_start(struct sim_wave *wave, const uint32_t group_size[3]);
void sim_wave_set_mode(struct sim_wave *wave, uint32_t mode);
void sim_wave_run(struct sim_wave *wave);
void sim_wave_describe(const struct sim_wave *wave);

#endif
