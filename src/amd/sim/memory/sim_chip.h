/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* One simulated GPU: which chip it is, and its clock. */

#ifndef SIM_CHIP_H
#define SIM_CHIP_H

#include <stdbool.h>

#include "drm-shim/amdgpu_devices.h"

/* GPU time is counted, not measured, so that a run repeats exactly. */
#define SIM_INSTRUCTION_NS 4
#define SIM_PACKET_NS      200

struct sim_chip {
   /* What the kernel driver said of a real one, as Mesa recorded it. */
   const struct amdgpu_device *info;
   enum amd_gfx_level gfx_level;
   const char *llvm_processor;
   unsigned pci_bus;

   /* The rings share these, and access them atomically. */
   uint64_t clock_ns;
   const void *last_l2_user; /* the sim_memory of the ring that last began or ended a job */
};

/* The one chip that drm-shim's table lacks. */
extern const struct amdgpu_device sim_navi48;

/* Returns false if no chip of that name can be simulated. */
bool sim_chip_init(struct sim_chip *chip, const char *name);

/* Moves the GPU's clock on, and returns it in ticks of the timestamp counter. */
uint64_t sim_clock_advance(struct sim_chip *chip, uint64_t ns);

/* The time that one ring has spent. The chip's clock hears of it only when somebody looks. */
struct sim_timer {
   struct sim_chip *chip;
   uint64_t ns;
   uint64_t ns_on_clock;
};

uint64_t sim_timestamp(struct sim_timer *timer);

#endif
