/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_engine.h"

#include <sys/mman.h>

#include "util/rand_xor.h"
#include "util/u_atomic.h"

#include "sim_decode.h"

struct sim_engine *
sim_engine_create(bool graphics)
{
   /* Most of the registers and LDS are never touched, and so never take up memory. */
   struct sim_engine *engine =
      mmap(NULL, sizeof(*engine), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   if (engine == MAP_FAILED)
      return NULL;

   engine->graphics = graphics;
   engine->decoder = sim_decoder_create();
   return engine;
}

void
sim_engine_destroy(struct sim_engine *engine)
{
   sim_decoder_destroy(engine->decoder);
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
   engine->random[0] ^= sim.options.seed;
   engine->random[1] ^= engine->job->seed << 32;

   /* Let the few bits in which two seeds differ spread. */
   for (unsigned i = 0; i < 16; i++)
      rand_xorshift128plus(engine->random);
}

uint64_t
sim_engine_timestamp(struct sim_engine *engine)
{
   const uint64_t elapsed_ns = engine->job_ns - engine->job_ns_on_clock;
   engine->job_ns_on_clock = engine->job_ns;
   return sim_clock_advance(elapsed_ns);
}

bool
sim_engine_must_stop(const struct sim_engine *engine)
{
   return engine->job_ns > sim.options.timeout_ns || p_atomic_read(&sim.exiting);
}

/* Returns false if the job had to be stopped. */
bool
sim_engine_run(struct sim_engine *engine, const struct sim_job *job)
{
   engine->job = job;
   engine->stats = (struct sim_stats){.submissions = 1};
   engine->job_ns = engine->job_ns_on_clock = 0;
   seed_random(engine);
   sim_decoder_trim(engine->decoder);
   sim_cores_reset(&engine->cores);
   sim_memory_begin_job(engine);

   sim_cp_run(engine);

   const bool stopped = sim_engine_must_stop(engine);
   if (engine->job_ns > sim.options.timeout_ns)
      sim_report_timeout(engine);

   sim_memory_end_job(engine);
   sim_engine_timestamp(engine);
   sim_stats_add(&engine->stats);
   return !stopped;
}
