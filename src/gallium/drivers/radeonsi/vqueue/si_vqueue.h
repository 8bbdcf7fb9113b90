/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The calls between vqueue and the rest of radeonsi. */

#pragma once

#include <stdint.h>

struct amd_kernel_code_s;
struct si_context;
struct si_screen;

/* In si_compute.c. */
void setup_scratch_rsrc_user_sgprs(struct si_context *sctx,
                                   const struct amd_kernel_code_s *code_object, uint64_t scratch_va,
                                   unsigned user_sgpr);

/* Sets pipe_screen::device_enqueue if the chip can do it. */
void si_vqueue_init_screen(struct si_screen *sscreen);
