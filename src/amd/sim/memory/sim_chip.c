/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_chip.h"

#include <strings.h>

#include "util/u_atomic.h"

static enum amd_gfx_level
gfx_level_of(const struct amdgpu_device *info)
{
   switch (info->hw_ip_gfx.hw_ip_version_major) {
   case 8:
      return GFX8;
   case 9:
      return GFX9;
   case 10:
      return info->radeon_family >= CHIP_NAVI21 ? GFX10_3 : GFX10;
   case 11:
      return info->radeon_family < CHIP_GFX1150 ? GFX11 : GFX11_5;
   case 12:
      return GFX12;
   default:
      return CLASS_UNKNOWN;
   }
}

bool
sim_chip_init(struct sim_chip *chip, const char *name)
{
   for (size_t i = 0; i <= num_amdgpu_devices; i++) {
      const struct amdgpu_device *info = i < num_amdgpu_devices ? &amdgpu_devices[i] : &sim_navi48;
      if (strcasecmp(info->name, name) != 0)
         continue;

      *chip = (struct sim_chip){
         .info = info,
         .gfx_level = gfx_level_of(info),
         .llvm_processor = ac_get_llvm_processor_name(info->radeon_family),
         /* Like a real GPU, this one has been up for a while. */
         .clock_ns = 1000000000,
      };
      return chip->gfx_level != CLASS_UNKNOWN;
   }
   return false;
}

uint64_t
sim_clock_advance(struct sim_chip *chip, uint64_t ns)
{
   const uint64_t now_ns = p_atomic_add_return(&chip->clock_ns, ns);
   const uint64_t khz = chip->info->dev.gpu_counter_freq;
   return now_ns / 1000000 * khz + now_ns % 1000000 * khz / 1000000;
}

uint64_t
sim_timestamp(struct sim_timer *timer)
{
   const uint64_t elapsed_ns = timer->ns - timer->ns_on_clock;
   timer->ns_on_clock = timer->ns;
   return sim_clock_advance(timer->chip, elapsed_ns);
}
