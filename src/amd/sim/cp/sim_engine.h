/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An engine is the hardware behind one ring: a command processor (CP), and compute units that
 * run the waves of its dispatches. Only the ring's thread touches it.
 *
 * The CP is as early as hardware may be, and the shaders as late. A dispatch packet only queues
 * its dispatch, and waves run when the CP has to wait for something. That holds across the end of
 * a job too: its fence is an end-of-pipe event, and the CP goes on to the next job without it.
 */

#ifndef SIM_ENGINE_H
#define SIM_ENGINE_H

#include <setjmp.h>

#include "isa/sim_wave.h"

#define SIM_MAX_SUBMISSIONS 2  /* on a ring at once: amdgpu_sched_hw_submission */
#define SIM_MAX_DISPATCHES  64 /* in flight at once */
#define SIM_MAX_PACKET_DW   (1 + 0x4000)
#define SIM_NUM_SH_REGS     (SI_SH_REG_SPACE_SIZE / 4)

struct sim_ib {
   uint64_t va;
   uint32_t size_dw;
};

/* What the kernel driver puts on a ring. */
struct sim_submission {
   uint64_t seed;
   struct util_dynarray ibs; /* struct sim_ib */
   struct sim_address_space space;

   /* The packets with which the kernel driver surrounds the buffers. The operations are sets of
    * enum sim_sync_op.
    */
   unsigned cache_ops_before;
   bool waits_for_earlier_jobs;
   unsigned cache_ops_of_fence;

   /* Is called when the fence is reached. The engine does not use the submission after that. */
   void (*signal)(struct sim_submission *submission);
   bool waves_were_killed;
};

/* The rest of an indirect buffer. */
struct sim_ib_cursor {
   uint64_t va;
   uint64_t end_va;
};

/* A write that waits for the end of the pipe. */
struct sim_eop_event {
   struct sim_submission *submission;
   bool is_fence;
   uint64_t after_dispatch;
   unsigned cache_ops;
   unsigned data_sel;
   uint64_t va;
   uint64_t data;
   bool to_l2;
};

struct sim_cp {
   struct sim_ib_cursor ib;
   struct sim_ib_cursor caller; /* where an IB2 returns to; its end_va is 0 outside one */
   uint64_t indirect_base;
   /* Counts down to the packet of this buffer that AMDGPU_SIM_DROP is for, if there is one. */
   unsigned drop_countdown;
   uint64_t num_chains;
   struct util_dynarray eop_events;
   struct util_dynarray transfers; /* the DMA_DATA packets that have yet to take effect */

   uint32_t sh_regs[SIM_NUM_SH_REGS];
   BITSET_DECLARE(sh_regs_set, SIM_NUM_SH_REGS);

   uint64_t packet_va;
   uint32_t packet[SIM_MAX_PACKET_DW];
};

/* Each uint64_t but the last is a set of waves, groups or dispatches. */
struct sim_cores {
   struct sim_group groups[SIM_MAX_WAVES];
   struct sim_dispatch dispatches[SIM_MAX_DISPATCHES];
   struct sim_address_space *spaces[SIM_MAX_DISPATCHES]; /* of each dispatch's job */

   uint64_t runnable_waves;
   uint64_t resident_groups;
   uint64_t dispatches_in_flight;
   uint64_t dispatches_to_launch;

   struct sim_dispatch *next_to_launch;
   uint64_t last_dispatch_id;
};

struct sim_engine {
   struct sim_chip *chip;
   bool graphics;
   bool interrupted; /* accessed atomically */

   /* Those whose fences are still to come, oldest first. The CP runs the newest. */
   struct sim_submission *submissions[SIM_MAX_SUBMISSIONS];
   unsigned num_submissions;
   /* The epoch in which a fence last passed the waves of a later job. */
   uint64_t epoch_of_early_fence;

   /* These are times on shaders.timer. The second is 0 until the oldest job has timed out. */
   uint64_t deadline_ns;
   uint64_t timed_out_ns;
   /* Whether waves have been killed since the ring was last idle, and where a fault then goes on.
    */
   bool half_written;
   jmp_buf hang;

   uint64_t random[2];

   struct sim_cp cp;
   struct sim_memory memory;
   struct sim_shaders shaders;
   struct sim_cores cores;
};

/* sim_engine.c */
struct sim_engine *sim_engine_create(struct sim_chip *chip, bool graphics);
void sim_engine_destroy(struct sim_engine *engine);

/* These return false if the engine hung or was interrupted. It must then be reset. */
bool sim_engine_start(struct sim_engine *engine, struct sim_submission *submission);
bool sim_engine_finish_oldest(struct sim_engine *engine);

void sim_engine_interrupt(struct sim_engine *engine);
void sim_engine_reset(struct sim_engine *engine);
bool sim_engine_must_stop(struct sim_engine *engine);
void sim_engine_signal_oldest(struct sim_engine *engine);
void sim_engine_operate_caches(struct sim_engine *engine, unsigned ops);
unsigned sim_random(struct sim_engine *engine, unsigned limit);

static inline struct sim_submission *
sim_current_submission(const struct sim_engine *engine)
{
   return engine->submissions[engine->num_submissions - 1];
}

/* sim_describe.c */
const char *sim_packet_name(unsigned opcode);
void sim_report_fault(const struct sim_engine *engine, const char *message);
void sim_report_timeout(const struct sim_engine *engine);

static inline uint64_t
sim_qword(const uint32_t *dwords)
{
   return dwords[0] | (uint64_t)dwords[1] << 32;
}

/* sim_cp.c */
void sim_cp_run(struct sim_engine *engine);
void sim_cp_jump(struct sim_engine *engine, uint64_t va, uint32_t size_dw);
bool sim_cp_step_shaders(struct sim_engine *engine);
void sim_cp_wait_idle(struct sim_engine *engine);
void sim_cp_queue_eop_event(struct sim_engine *engine, struct sim_eop_event event);
void sim_cp_check_visible(struct sim_engine *engine, uint64_t va, uint32_t hazards);
void sim_cp_write(struct sim_engine *engine, uint64_t va, const void *data, unsigned size_B,
                  bool to_l2);

/* sim_packets.c */
void sim_execute_packet(struct sim_engine *engine);

/* sim_dma.c */
void sim_dma_data(struct sim_engine *engine, const uint32_t *body);
void sim_dma_finish(struct sim_engine *engine);
void sim_dma_check_idle(struct sim_engine *engine);

/* sim_dispatch.c */
void sim_dispatch(struct sim_engine *engine, const uint32_t size[3], uint32_t initiator);

/* sim_cores.c */
void sim_cores_kill(struct sim_engine *engine);
bool sim_cores_step(struct sim_engine *engine);
bool sim_cores_finished(const struct sim_cores *cores, uint64_t dispatch_id);

#endif
