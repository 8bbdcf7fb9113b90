/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_watch.h"

#include <dlfcn.h>

struct sim_watcher sim_watcher;

void
sim_watch_init(void)
{
   /* This runs before any constructor can be relied on, so the watcher is asked for its hooks. */
   struct sim_watcher (*const get_hooks)(void) = dlsym(RTLD_DEFAULT, "amdgpu_sim_watcher");

   if (get_hooks)
      sim_watcher = get_hooks();
}

static uint8_t
read_byte(struct sim_wave *wave, unsigned lane, enum sim_space space, uint64_t address)
{
   if (space == SIM_SPACE_GLOBAL) {
      return sim_translate(wave->memory, address, AMDGPU_VM_PAGE_READABLE)
         ->data[address % SIM_PAGE_B];
   }
   if (space == SIM_SPACE_LDS)
      return wave->group->lds[address % SIM_MAX_LDS_B];

   /* Scratch is interleaved by dwords, and holds nothing beyond what the wave has reached. */
   const uint64_t offset = (address / 4 * wave->size + lane) * 4 + address % 4;
   return offset < wave->scratch.poisoned_B ? wave->scratch.data[offset] : 0;
}

static void
read_memory(struct sim_watched_wave *watched, unsigned lane, enum sim_space space, uint64_t address,
            void *to, unsigned size_B)
{
   struct sim_wave *wave = container_of(watched, struct sim_wave, watched);

   for (unsigned i = 0; i < size_B; i++)
      ((uint8_t *)to)[i] = read_byte(wave, lane, space, address + i);
}

void
sim_watch_start(struct sim_wave *wave)
{
   wave->watched = (struct sim_watched_wave){
      .pci_bus = wave->memory->chip->pci_bus,
      .size = wave->size,
      .code_va = wave->pc,
      .vgprs = wave->vgprs,
      .group_data = &wave->group->watcher_data,
      .read = read_memory,
   };
}
