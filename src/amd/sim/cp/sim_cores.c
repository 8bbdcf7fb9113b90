/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Places work-groups on the compute units, and picks the wave that runs next.
 *
 * A dispatch starts its groups in order, as room is made for them. Everything else is left to the
 * seed: which dispatch gets the room, which compute unit, which wave runs, and for how long.
 */

#include "sim_engine.h"

/* A turn lasts for up to this many loads and stores. */
#define MAX_CREDIT 8

/* Ends every dispatch at once, with the groups that it has yet to start. */
void
sim_cores_kill(struct sim_engine *engine)
{
   struct sim_cores *cores = &engine->cores;

   cores->dispatches_in_flight = cores->dispatches_to_launch = 0;
   cores->resident_groups = engine->shaders.resident_waves = cores->runnable_waves = 0;
   cores->next_to_launch = NULL;
   sim_end_epoch(&engine->memory);
}

bool
sim_cores_finished(const struct sim_cores *cores, uint64_t dispatch_id)
{
   u_foreach_bit64 (i, cores->dispatches_in_flight) {
      if (cores->dispatches[i].id <= dispatch_id)
         return false;
   }
   return true;
}

/* The first member of a set from a random place on. Uneven odds are welcome. */
static unsigned
pick(struct sim_engine *engine, uint64_t set)
{
   const uint64_t above = set & UINT64_MAX << sim_random(engine, 64);
   return ffsll(above ? above : set) - 1;
}

static void
place_wave(struct sim_engine *engine, struct sim_group *group, unsigned slot, unsigned index,
           unsigned cu)
{
   const struct sim_dispatch *dispatch = group->dispatch;
   struct sim_memory *memory = &engine->memory;
   struct sim_wave *wave = &engine->shaders.waves[slot];
   struct sim_cache *gl1 = NULL;

   /* The GL1 of GFX12 holds nothing that can go stale. Neither a shader ("Cache Controls" in the
    * RDNA 4 manual) nor a packet (PAL's Gfx12 AcquireMemGcrCntl) can invalidate it.
    */
   if (engine->chip->gfx_level >= GFX10 && engine->chip->gfx_level < GFX12)
      gl1 = &memory->gl1[cu / 2];

   /* In WGP mode a group is spread over both compute units of a pair. */
   if (engine->chip->gfx_level >= GFX10 && G_00B848_WGP_MODE(dispatch->rsrc1))
      cu ^= index % 2;

   wave->gfx_level = engine->chip->gfx_level;
   wave->shaders = &engine->shaders;
   wave->memory = memory;
   wave->group = group;
   wave->index_in_group = index;
   wave->vector_caches = (struct sim_cache_path){.near = &memory->vector[cu], .far = gl1};
   wave->scalar_caches = (struct sim_cache_path){.near = &memory->scalar[cu / 2], .far = gl1};

   /* Use both ends of the scratch buffer, to find one that is smaller than was promised. */
   const unsigned scratch_slot = slot % 2 ? dispatch->scratch_waves - 1 - slot / 2 : slot / 2;
   wave->scratch_offset = (uint64_t)scratch_slot * dispatch->scratch_wave_B;

   group->waves |= BITFIELD64_BIT(slot);
}

/* Moves on to the next group, and returns false if there is none. */
static bool
advance(struct sim_dispatch *dispatch)
{
   for (unsigned i = 0; i < 3; i++) {
      if (++dispatch->next_group[i] < dispatch->end_group[i])
         return true;
      dispatch->next_group[i] = dispatch->first_group[i];
   }
   return false;
}

/* Returns false if there is no room. */
static bool
launch_group(struct sim_engine *engine, struct sim_dispatch *dispatch)
{
   struct sim_cores *cores = &engine->cores;
   uint64_t free_waves = ~engine->shaders.resident_waves;
   uint32_t size[3];

   for (unsigned i = 0; i < 3; i++) {
      const bool last = dispatch->next_group[i] == dispatch->end_group[i] - 1;
      size[i] = last ? dispatch->last_group_size[i] : dispatch->group_size[i];
   }
   if (dispatch->scratch_waves)
      free_waves &= BITFIELD64_MASK(MIN2(dispatch->scratch_waves, SIM_MAX_WAVES));

   const unsigned num_waves = DIV_ROUND_UP(size[0] * size[1] * size[2], dispatch->wave_size);
   if (util_bitcount64(free_waves) < num_waves)
      return false;

   const unsigned group_slot = ffsll(~cores->resident_groups) - 1;
   struct sim_group *group = &cores->groups[group_slot];
   group->dispatch = dispatch;
   group->watcher_data = NULL;
   group->waves = group->waves_at_barrier = group->signalled = group->released = 0;
   memcpy(group->id, dispatch->next_group, sizeof(group->id));
   sim_fill((uint32_t *)group->lds, SIM_POISON, dispatch->lds_B / 4);

   const unsigned cu = sim_random(engine, SIM_NUM_CUS);
   for (unsigned i = 0; i < num_waves; i++) {
      const unsigned slot = u_bit_scan64(&free_waves);
      place_wave(engine, group, slot, i, cu);
      sim_wave_start(&engine->shaders.waves[slot], size);
   }

   cores->resident_groups |= BITFIELD64_BIT(group_slot);
   engine->shaders.resident_waves |= group->waves;
   cores->runnable_waves |= group->waves;
   dispatch->resident_groups++;
   if (!advance(dispatch))
      cores->dispatches_to_launch &= ~BITFIELD64_BIT(dispatch - cores->dispatches);
   return true;
}

static void
launch_groups(struct sim_engine *engine)
{
   struct sim_cores *cores = &engine->cores;

   while (cores->dispatches_to_launch && ~engine->shaders.resident_waves) {
      /* A group that does not fit keeps its place, or smaller ones would starve it. */
      if (!cores->next_to_launch)
         cores->next_to_launch = &cores->dispatches[pick(engine, cores->dispatches_to_launch)];
      if (!launch_group(engine, cores->next_to_launch))
         return;
      cores->next_to_launch = NULL;
   }
}

static void
retire_group(struct sim_engine *engine, struct sim_group *group)
{
   struct sim_cores *cores = &engine->cores;
   const uint64_t dispatch_bit = BITFIELD64_BIT(group->dispatch - cores->dispatches);

   cores->resident_groups &= ~BITFIELD64_BIT(group - cores->groups);
   if (!--group->dispatch->resident_groups && !(cores->dispatches_to_launch & dispatch_bit))
      cores->dispatches_in_flight &= ~dispatch_bit;
   if (!cores->dispatches_in_flight)
      sim_end_epoch(&engine->memory);
}

/* A barrier is complete when every wave has signalled it or ended. A wave that is not waiting by
 * then will pass its wait at once ("Barrier State" in the RDNA 4 manual).
 */
static void
update_barrier(struct sim_cores *cores, struct sim_group *group)
{
   if (group->signalled == group->waves) {
      group->released = group->waves;
      group->signalled = 0;
   }

   const uint64_t woken = group->waves_at_barrier & group->released;
   cores->runnable_waves |= woken;
   group->waves_at_barrier &= ~woken;
   group->released &= ~woken;
}

/* Gives one wave a turn. Returns false if there is none. */
bool
sim_cores_step(struct sim_engine *engine)
{
   struct sim_cores *cores = &engine->cores;

   launch_groups(engine);
   if (!cores->runnable_waves)
      return false;

   const unsigned slot = pick(engine, cores->runnable_waves);
   struct sim_wave *wave = &engine->shaders.waves[slot];
   struct sim_group *group = wave->group;

   wave->credit = 1 + sim_random(engine, MAX_CREDIT);
   wave->state = SIM_WAVE_RUNNING;

   struct sim_address_space *space = engine->memory.space;
   engine->memory.space = cores->spaces[group->dispatch - cores->dispatches];
   sim_wave_run(wave);
   engine->memory.space = space;

   if (wave->state != SIM_WAVE_RUNNING)
      cores->runnable_waves &= ~BITFIELD64_BIT(slot);
   if (wave->state == SIM_WAVE_AT_BARRIER) {
      group->waves_at_barrier |= BITFIELD64_BIT(slot);
   } else if (wave->state == SIM_WAVE_ENDED) {
      group->waves &= ~BITFIELD64_BIT(slot);
      engine->shaders.resident_waves &= ~BITFIELD64_BIT(slot);
   }

   if (group->waves)
      update_barrier(cores, group);
   else
      retire_group(engine, group);
   return true;
}
