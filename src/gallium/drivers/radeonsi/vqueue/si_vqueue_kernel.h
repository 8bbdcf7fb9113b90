/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The header that LLVM puts in front of each kernel for the Mesa triple. It is LLVM's
 * amd_kernel_code_t, from AMDKernelCodeT.h, of which these are the parts that we read.
 */

#pragma once

#include <assert.h>
#include <stdbool.h>
#include <stdint.h>

/* The first four ask for user SGPRs, which then come in this order. */
enum si_vqueue_kernel_property {
   SI_VQUEUE_SCRATCH_DESCRIPTOR = 1 << 0,
   SI_VQUEUE_DISPATCH_POINTER = 1 << 1,
   SI_VQUEUE_QUEUE_POINTER = 1 << 2,
   SI_VQUEUE_ARGUMENTS_POINTER = 1 << 3,
   SI_VQUEUE_WAVE32 = 1 << 10,
};

struct si_vqueue_kernel {
   uint8_t unused_start[48];
   uint32_t rsrc1, rsrc2; /* COMPUTE_PGM_RSRC1 and 2 */
   uint32_t properties;   /* enum si_vqueue_kernel_property */
   uint32_t private_B;    /* for each work-item */
   uint32_t local_B;
   uint8_t unused_end[188];
};
static_assert(sizeof(struct si_vqueue_kernel) == 256, "the instructions follow");

static inline unsigned
si_vqueue_wave_size(const struct si_vqueue_kernel *kernel)
{
   return kernel->properties & SI_VQUEUE_WAVE32 ? 32 : 64;
}

/* Whether the kernel's first four user SGPRs are for a descriptor of the scratch buffer. */
static inline bool
si_vqueue_has_scratch_descriptor(const struct si_vqueue_kernel *kernel)
{
   return kernel->properties & SI_VQUEUE_SCRATCH_DESCRIPTOR;
}
