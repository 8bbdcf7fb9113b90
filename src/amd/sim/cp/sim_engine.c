/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_engine.h"

#include <sys/mman.h>

#include "util/rand_xor.h"
#include "util/u_atomic.h"

#include "isa/sim_decode.h"

struct sim_engine *
sim_engine_create(struct sim_chip *chip, bool graphics)
{
   /* Most of the registers and LDS are never touched, and so never take up memory. */
   struct sim_engine *engine =
      mmap(NULL, sizeof(*engine), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
   if (engine == MAP_FAILED)
      return NULL;

   engine->chip = engine->shaders.timer.chip = chip;
   engine->graphics = graphics;
   engine->shaders.decoder = sim_decoder_create(chip);
   return engine;
}

void
sim_engine_destroy(struct sim_engine *engine)
{
   sim_decoder_destroy(engine->shaders.decoder);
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
   engine->random[1] ^= engine->submission->seed << 32;

   /* Let the few bits in which two seeds differ spread. */
   for (unsigned i = 0; i < 16; i++)
      rand_xorshift128plus(engine->random);
}

/* Any thread may call this, to make the engine drop its work as the process exits. */
void
sim_engine_abandon(struct sim_engine *engine)
{
   p_atomic_set(&engine->abandoned, true);
}

bool
sim_engine_must_stop(const struct sim_engine *engine)
{
   return engine->shaders.timer.ns > sim_options.timeout_ns || p_atomic_read(&engine->abandoned);
}

/* Returns false if the job had to be stopped. */
bool
sim_engine_run(struct sim_engine *engine, const struct sim_submission *submission)
{
   sim_describe_faults_with(sim_describe_fault, engine);
   engine->submission = submission;
   engine->shaders.stats = (struct sim_stats){.submissions = 1};
   engine->shaders.timer.ns = engine->shaders.timer.ns_on_clock = 0;
   seed_random(engine);
   sim_decoder_trim(engine->shaders.decoder);
   sim_cores_reset(engine);
   sim_memory_begin_job(&engine->memory, &submission->space);

   sim_cp_run(engine);

   const bool stopped = sim_engine_must_stop(engine);
   if (engine->shaders.timer.ns > sim_options.timeout_ns)
      sim_report_timeout(engine);

   sim_memory_end_job(&engine->memory);
   sim_timestamp(&engine->shaders.timer);
   sim_stats_add(&engine->shaders.stats);
   return !stopped;
}
