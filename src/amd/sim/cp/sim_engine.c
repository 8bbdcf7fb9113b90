/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The life of a job on a ring: its start, its fence and its timeout. */

#include "sim_engine.h"

#include <sys/mman.h>

#include "util/rand_xor.h"
#include "util/u_atomic.h"

#include "isa/sim_decode.h"

/* Pages are remembered from job to job until there are this many. */
#define MAX_PAGES 16384

/* amdgpu_ring_soft_recovery kills waves over and over, for this long. */
#define SOFT_RECOVERY_NS 10000000
#define KILL_PERIOD_NS   1000000

struct sim_engine *
sim_engine_create(struct sim_chip *chip, bool graphics)
{
   /* Most of the registers and LDS are never touched, and so never take up memory. */
   struct sim_engine *engine =
      mmap(NULL, sizeof(*engine), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   if (engine == MAP_FAILED)
      return NULL;

   engine->chip = engine->memory.chip = engine->shaders.timer.chip = chip;
   engine->graphics = graphics;
   engine->shaders.decoder = sim_decoder_create(chip);
   sim_engine_reset(engine);
   return engine;
}

void
sim_engine_destroy(struct sim_engine *engine)
{
   sim_decoder_destroy(engine->shaders.decoder);
   sim_memory_finish(&engine->memory);
   util_dynarray_fini(&engine->cp.eop_events);
   util_dynarray_fini(&engine->cp.transfers);
   munmap(engine, sizeof(*engine));
}

unsigned
sim_random(struct sim_engine *engine, unsigned limit)
{
   return (rand_xorshift128plus(engine->random) >> 32) * limit >> 32;
}

static void
seed_random(struct sim_engine *engine)
{
   s_rand_xorshift128plus(engine->random, false);
   engine->random[0] ^= sim_options.seed;
   engine->random[1] ^= sim_current_submission(engine)->seed << 32;

   /* Let the few bits in which two seeds differ spread. */
   for (unsigned i = 0; i < 16; i++)
      rand_xorshift128plus(engine->random);
}

/* Any thread may call this, to make the engine return from what it is doing. */
void
sim_engine_interrupt(struct sim_engine *engine)
{
   p_atomic_set(&engine->interrupted, true);
}

/* Tells the chip's clock and the totals of all that has been done. */
static void
publish_counts(struct sim_engine *engine)
{
   sim_timestamp(&engine->shaders.timer);
   if (memcmp(&engine->shaders.stats, &(struct sim_stats){0}, sizeof(struct sim_stats)) != 0)
      sim_stats_add(&engine->shaders.stats);
   engine->shaders.stats = (struct sim_stats){0};
}

/* Drops all work, without signalling it. */
void
sim_engine_reset(struct sim_engine *engine)
{
   publish_counts(engine);
   sim_cores_kill(engine);
   sim_memory_reset(&engine->memory);
   util_dynarray_clear(&engine->cp.eop_events);
   util_dynarray_clear(&engine->cp.transfers);
   engine->num_submissions = 0;
   p_atomic_set(&engine->interrupted, false);
}

void
sim_engine_operate_caches(struct sim_engine *engine, unsigned ops)
{
   /* Only now does nothing point to a decoded instruction. */
   if (ops & SIM_INVALIDATE_CODE && !engine->cores.dispatches_in_flight)
      sim_decoder_trim(engine->shaders.decoder);
   sim_cache_operate(&engine->memory, ops);
}

/* The timeout runs from when a job becomes the oldest on its ring (drm_sched_start_timeout). */
static void
start_timeout(struct sim_engine *engine)
{
   engine->deadline_ns = engine->shaders.timer.ns + sim_options.timeout_ns;
   engine->timed_out_ns = 0;
}

/* Returns whether the CP may go on. */
static bool
recover_softly(struct sim_engine *engine)
{
   const uint64_t now_ns = engine->shaders.timer.ns;

   if (!engine->timed_out_ns) {
      engine->timed_out_ns = now_ns;
      sim_report_timeout(engine);
   }
   if (sim_options.recovery != SIM_SOFT_RECOVERY ||
       now_ns > engine->timed_out_ns + SOFT_RECOVERY_NS)
      return false;

   /* The kernel driver kills by address space, so the next job's waves go too. */
   sim_cores_kill(engine);
   engine->submissions[0]->waves_were_killed = engine->half_written = true;
   engine->deadline_ns = now_ns + KILL_PERIOD_NS;
   return true;
}

bool
sim_engine_must_stop(struct sim_engine *engine)
{
   return p_atomic_read(&engine->interrupted) ||
          (unlikely(engine->shaders.timer.ns > engine->deadline_ns) && !recover_softly(engine));
}

void
sim_engine_signal_oldest(struct sim_engine *engine)
{
   struct sim_submission *oldest = engine->submissions[0];

   engine->submissions[0] = engine->submissions[1];
   if (!--engine->num_submissions)
      sim_l2_end_job(&engine->memory, &oldest->space);
   if (engine->cores.dispatches_in_flight)
      engine->epoch_of_early_fence = engine->memory.epoch;

   start_timeout(engine);
   publish_counts(engine);
   oldest->signal(oldest);
}

/* Killed waves leave their commands and data half written, which is no mistake of the driver's.
 * A GPU that then meets nonsense hangs, and so does this one.
 *
 * A wave that breaks a rule hangs the ring too, so that the program can still write its output.
 */
static void
handle_fault(void *data, const char *message)
{
   struct sim_engine *engine = data;

   if (engine->half_written) {
      sim_log("after the killing of waves, the ring hangs on this: %s", message);
   } else {
      sim_report_fault(engine, message);
      if (!engine->shaders.running)
         return;
      sim_defer_abort();
   }
   engine->shaders.running = NULL;
   longjmp(engine->hang, 1);
}

/* Lets the waves run until only so many jobs are left. */
static bool
drain(struct sim_engine *engine, unsigned num_left)
{
   while (engine->num_submissions > num_left && sim_cp_step_shaders(engine))
      ;
   return engine->num_submissions <= num_left;
}

/* Hazards are told apart by epoch. The host knows of the writes before a fence that has signalled,
 * but not of the later ones in its epoch, so a new job has to wait for that epoch to end.
 */
static bool
can_overlap(const struct sim_engine *engine)
{
   return engine->num_submissions < SIM_MAX_SUBMISSIONS &&
          engine->epoch_of_early_fence != engine->memory.epoch &&
          engine->memory.num_pages <= MAX_PAGES;
}

/* Runs the packets of a job, and may leave its last waves running. The order is that of the kernel
 * driver's amdgpu_ib_schedule.
 */
bool
sim_engine_start(struct sim_engine *engine, struct sim_submission *submission)
{
   sim_set_fault_handler(handle_fault, engine);
   if (setjmp(engine->hang))
      return false;

   if (!can_overlap(engine) && !drain(engine, 0))
      return false;
   if (engine->memory.num_pages > MAX_PAGES)
      sim_memory_reset(&engine->memory);

   sim_l2_begin_job(&engine->memory);
   sim_engine_operate_caches(engine, submission->cache_ops_before);
   if (submission->waits_for_earlier_jobs && !drain(engine, 0))
      return false;

   if (!engine->num_submissions) {
      engine->half_written = false;
      start_timeout(engine);
   }
   engine->submissions[engine->num_submissions++] = submission;
   engine->memory.space = &submission->space;
   engine->shaders.stats.submissions++;
   seed_random(engine);

   sim_cp_run(engine);
   if (sim_engine_must_stop(engine))
      return false;

   sim_dma_check_idle(engine);
   engine->shaders.stats.busy_ends += engine->cores.dispatches_in_flight != 0;
   sim_cp_queue_eop_event(
      engine,
      (struct sim_eop_event){.is_fence = true, .cache_ops = submission->cache_ops_of_fence});
   return true;
}

bool
sim_engine_finish_oldest(struct sim_engine *engine)
{
   if (setjmp(engine->hang))
      return false;
   return drain(engine, engine->num_submissions - 1);
}
